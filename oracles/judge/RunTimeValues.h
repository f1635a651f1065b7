// Inputs for a source in which an argument decides a loop, an address or a member mask. Hostile
// values are mostly too large to be run or leave the source undefined, so these arguments also get
// the values that mean something in the launch.
#pragma once

#include "oracles/judge/Refuter.h"

namespace lanecheck {

class RunTimeValues {
public:
  /// `open` is the term that the source's symbolic run needed as a constant, if it is known.
  RunTimeValues(const Launch &launch, Term open);

  /// Those values, and then the hostile inputs.
  std::optional<Counterexample> tryAll(const Trial &trial, Refuter &refuter) const;

private:
  /// The value of an integer argument, or nothing if it keeps the hostile one.
  using Setting = std::function<std::optional<Bits>(const Input &)>;

  std::vector<Setting> lengths(const Trial &trial) const;
  std::vector<Setting> memberMasks() const;

  /// By name: the integer arguments, and those of them that the run has stopped at.
  std::vector<std::string> integers, deciding;
};

} // namespace lanecheck
