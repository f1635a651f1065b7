// A member mask, or the set of lanes that meet, may depend on a few values: a flag, the size
// of a tile, or a length that the source has checked. Each of them is then a case with a proof of
// its own.
#pragma once

#include "oracles/judge/Replay.h"
#include "oracles/judge/proof/Smt.h"

namespace lanecheck {

/// The value of a term that a source's run has stopped at, or of the one input in that term.
struct Decision {
  bool isOfInput = false;
  Bits value = 0;
};
using Decisions = std::vector<Decision>;

constexpr size_t mostCases = 300;

struct SourceInCase {
  /// Null if the decisions do not suffice. Inputs of other cases count as undefined.
  std::unique_ptr<Run> run;
  /// Then: the ways in which the next can go, or none if they are too many.
  Decisions next;
  /// With a run: the inputs of the case, and the terms that are known to be constant on them.
  Term inputs = Term::boolean(true);
  decltype(TermPool::assumed) assumed;
};

SourceInCase runSourceInCase(const Trial &trial, Launch &launch, const Decisions &decisions,
                             SmtOracle &oracle);

/// The code may test the same in another way. Null if what it needs is not constant in the case.
std::unique_ptr<Run> runCodeInCase(const Executable &code, Launch &launch, SourceInCase &source,
                                   SmtOracle &oracle);

} // namespace lanecheck
