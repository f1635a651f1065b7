// A run of the source and of emitted code on terms, which knows the line that made each term.
#pragma once

#include "oracles/judge/Judge.h"
#include "oracles/simt/Outputs.h"

namespace lanecheck {

class Trace {
public:
  /// Throws `Stop` or `TermError` if either run cannot finish.
  Trace(const Trial &trial, const Executable &code);

  /// Which instruction of the run made the term, from 1. It is 0 for a term that none made.
  unsigned momentOf(Term term) const;
  unsigned lineAt(unsigned moment) const { return moment ? lines[moment - 1] : 0; }

  /// As the code takes its arguments.
  const Signature signature;
  TermBuilder terms;
  Launch launch;
  std::vector<Output> outputs;
  /// The line of each instruction that a wave executed, in order.
  std::vector<unsigned> lines;

private:
  /// For each of `lines`, the number of terms before it ran, and then their number at the end.
  std::vector<uint32_t> termsBefore;
};

} // namespace lanecheck
