// How a run ends early. Interpreters throw `Stop` from any depth, and the judge catches it.
#pragma once

#include "oracles/terms/Term.h"

#include "llvm/ADT/Twine.h"

#include <optional>
#include <stdexcept>

namespace lanecheck {

/// What emitted code lacks, so that its result depends on timing or on who else is running.
enum class Lapse : uint8_t {
  WaitState,
  Wait,
  Atomicity,
  Release,
  Acquire,
  Sequence,
  Barrier,
  Volatile,
  StrayStore
};

struct Stop : std::runtime_error {
  enum class Kind {
    /// Something is not modelled, or a limit is passed. The message names it.
    Undecided,
    /// A branch, an address or a lane number depends on data. Runs on constant inputs can go on.
    NeedsConcreteInputs,
    /// The program does what no program may: an access out of bounds, a divergent barrier, a trap.
    /// In the source that is undefined behaviour, in emitted code a wrong lowering.
    Fault,
  };

  Stop(Kind kind, const llvm::Twine &message, Term open = {})
      : std::runtime_error(message.str()), kind(kind), open(open) {}
  Kind kind;
  /// `NeedsConcreteInputs`: the term that had to be a constant, where there is one.
  Term open;
  /// `Undecided`: a limit on steps or on addresses, which a smaller count in the input may keep to.
  bool mayComeOfLargeCount = false;
  /// `Undecided`: the run passed a limit that an endless loop passes. `Fault`: it is sure not to
  /// end.
  bool doesNotEnd = false;
  /// The source's run threw it.
  bool isOfSource = false;
  /// `Fault`: set if it is reported as a race.
  std::optional<Lapse> lapse;
  /// `Fault`: what kind of operation or rule it is about, with no name, size or line.
  std::string rule;
};

[[noreturn]] inline void undecided(const llvm::Twine &message) {
  throw Stop(Stop::Kind::Undecided, message);
}
[[noreturn]] inline void undecidedForCount(const llvm::Twine &message) {
  Stop stop(Stop::Kind::Undecided, message);
  stop.mayComeOfLargeCount = true;
  throw Stop(stop);
}
[[noreturn]] inline void noEnd(Stop::Kind kind, const llvm::Twine &message,
                               bool mayComeOfLargeCount = false) {
  Stop stop(kind, message);
  stop.doesNotEnd = true;
  stop.mayComeOfLargeCount = mayComeOfLargeCount;
  throw Stop(stop);
}
[[noreturn]] inline void needConcreteInputs(const llvm::Twine &message, Term open = {}) {
  throw Stop(Stop::Kind::NeedsConcreteInputs, message, open);
}
[[noreturn]] inline void fault(const llvm::Twine &message, llvm::StringRef rule = "") {
  Stop stop(Stop::Kind::Fault, message);
  stop.rule = rule;
  throw Stop(stop);
}
/// The message names the two instructions or the source's operation, and what is missing.
[[noreturn]] inline void lapse(Lapse lapse, const llvm::Twine &message, llvm::StringRef rule = "") {
  Stop stop(Stop::Kind::Fault, message);
  stop.lapse = lapse;
  stop.rule = rule;
  throw Stop(stop);
}

/// The value of a term that must be known for the run to go on. `what` is "an address" or the like.
inline uint64_t concrete(Term term, const char *what) {
  if (!term.isConstant())
    needConcreteInputs(llvm::Twine(what) + " depends on data", term);
  return static_cast<uint64_t>(term.value());
}

} // namespace lanecheck
