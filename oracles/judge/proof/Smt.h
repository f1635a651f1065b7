// Decides whether a predicate can hold: by decision diagrams if they stay small, else by Z3. Limits
// count work, not time. Z3 is asked each shape of question once.
#pragma once

#include "oracles/judge/Solver.h"
#include "oracles/terms/Question.h"
#include "oracles/terms/TermBuilder.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringMap.h"

namespace lanecheck {

class SmtOracle {
public:
  explicit SmtOracle(Solver &solver) : solver(solver) {}
  /// The first of the two below that knows.
  Answer ask(const Question &question);
  /// See BitLevel.h.
  Answer askDiagrams(const Question &question);
  /// Throws `Stop` if Z3 dies or replies with no answer, and does so again in a new process.
  Answer askSolver(const Question &question);

private:
  Solver &solver;
  /// Z3's replies, by script.
  llvm::StringMap<std::string> replies;
  size_t keptBytes = 0;
  /// Hashes of the shapes on which the diagrams gave up.
  llvm::DenseSet<uint64_t> hardShapes;
};

/// The script for a question. `leaves` receives the terms that it calls x0, x1 and so on.
std::string toSmtLib(const Question &question, std::vector<Term> &leaves);

/// The predicate that `a` and `b` differ, where any NaN of `format` equals any other. It is built
/// with no folding, so that both stay in it whole.
Term differ(TermBuilder &terms, Format format, Term a, Term b);

} // namespace lanecheck
