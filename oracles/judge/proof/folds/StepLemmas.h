// Lemmas about one step of a fold. They are stated over placeholders, so that the thousand steps of
// a workgroup are a handful of lemmas.
#pragma once

#include "oracles/judge/proof/Inquiry.h"
#include "oracles/judge/proof/Lifter.h"
#include "oracles/judge/proof/Samples.h"

#include <map>

namespace lanecheck {

/// Two terms that are claimed to be equal. Only the second may hold choices.
using Equation = std::pair<Term, Term>;

/// The `Domain` of all tuples.
inline Term everywhere(llvm::ArrayRef<Term>) { return Term::boolean(true); }

class StepLemmas {
public:
  /// `formats` are those of the terms that the lemmas will be about.
  StepLemmas(TermBuilder &terms, Lemmas &lemmas, SolverRation &ration,
             llvm::ArrayRef<Format> formats)
      : terms(terms), hostile(terms, formats), mild(terms, formats, Samples::Kind::Mild),
        lemmas(lemmas), ration(ration), inquiry(lemmas.oracle, ration) {}

  Term placeholder(unsigned index, unsigned width);

  /// Whether `code` has the very bits of `meant` wherever `assumed` holds.
  bool holds(Term code, Term meant, Term assumed);
  /// The same as an `EqualityTest`.
  bool operator()(Term a, Term b, Term assumed) { return holds(a, b, assumed); }
  /// The same for several equations, under one reading of their choices.
  bool holdTogether(llvm::ArrayRef<Equation> equations, Term assumed);

  TermBuilder &terms;
  Samples hostile, mild;

private:
  bool failsInSimulation(Term code, Term meant, Term assumed);
  bool prove(Term code, Term meant, Term assumed);
  Answer::Kind askDiagrams(Term failure);
  bool haveEqualForms(llvm::ArrayRef<Equation> equations, Term assumed);

  Lemmas &lemmas;
  SolverRation &ration;
  Inquiry inquiry;
  llvm::DenseMap<std::pair<unsigned, unsigned>, Term> placeholders;
  llvm::DenseMap<std::tuple<Term, Term, Term>, bool> known;
  std::map<std::pair<std::vector<Equation>, Term>, bool> knownTogether;
  /// Lemmas that pass simulation and then fail use this up.
  int patience = 128;
};

} // namespace lanecheck
