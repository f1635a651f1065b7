// What the runs of one lowering in one launch have shown besides their outputs, be they symbolic or
// on constants.
#pragma once

#include "oracles/judge/Counterexample.h"
#include "oracles/simt/Aliasing.h"
#include "oracles/simt/Coverage.h"

namespace lanecheck {

struct Observations {
  /// Call for each pair of runs that came to their ends. Returns what the code may omit.
  std::optional<Omission> note(const Run &source, Run &emitted);

  bool sourceDependsOn(Circumstance circumstance) const { return ofSource.contains(circumstance); }
  bool dependsOn(Circumstance circumstance) const {
    return sourceDependsOn(circumstance) || ofCode.contains(circumstance);
  }

  std::set<Circumstance> ofSource, ofCode;
  uint64_t sourceSteps = 0;
  bool isOfIr = false;

  /// What the source does with a pointer parameter.
  struct Pointer {
    uint64_t alignment = 1;
    bool isAccessed = false, isWritten = false;
    /// Lowered IR says that it is not null, and the source does not.
    bool isNewlyNonNull = false;
  };
  std::vector<Pointer> pointers;
  /// See `Run::variableAlignments`.
  std::map<std::string, uint64_t> variableAlignments;
  /// Whether the source has an atomic on global memory.
  bool hasGlobalAtomic = false;
  /// Of the internal variables that it reads before it writes them.
  Global::Persistence persistence = Global::Persistence::None;
  std::optional<Overlaps> overlaps;

  std::set<std::string> assumptions;
  /// Why there can be no proof, if a run has shown that.
  std::string obstacle;
  /// The first omission on constants. It is the finding unless an output is wrong.
  std::optional<Counterexample> lapse;
};

} // namespace lanecheck
