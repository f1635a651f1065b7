// Follows the instructions of one path of a wave, and finds those that come too soon after another.
#pragma once

#include "oracles/machine/amdgcn/HazardErrata.h"

namespace lanecheck::amdgcn {

class Hazards {
public:
  /// `rules` must outlive it.
  explicit Hazards(const HazardRules &rules) : rules(&rules) {}

  /// Call for each instruction, and for each half of a dual issue.
  Hazard issue(const Issued &issued, Assume assume);

  /// The function starts with a caller that is not known.
  void enterFromUnknownCaller();
  Hazard returnToUnknownCaller() const;
  /// Call after a call or a return within the module.
  void changeFunction();

  /// From here on, the instructions before may have been those of either path.
  void merge(const Hazards &other);

private:
  /// A producer whose wait states have not passed.
  struct Window {
    const WaitRule *rule;
    Issued producer;
    uint8_t elapsed = 0;
    bool isHalfDrained = false, spansFunctions = false;
    bool operator==(const Window &) const = default;
  };
  /// What one way of coming here has left in the pipelines.
  struct History {
    Roles previous = 0;
    HardClause clause;
    llvm::SmallVector<Window, 8> windows;
    PartialForwarding forwarding;
    bool operator==(const History &) const = default;
  };

  Hazard check(const History &history, const Issued &issued, Assume assume) const;
  void advance(History &history, const Issued &issued) const;
  void forgetRepeatedHistories();

  const HazardRules *rules;
  llvm::SmallVector<History, 1> histories = {History()};
  ScalarWrites scalarWrites;
};

} // namespace lanecheck::amdgcn
