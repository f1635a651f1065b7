// Finds out what a stretch of emitted code computes, where no rule knows. Simulation suggests a
// meaning: a value that the source computes too, or one of the source's ops on the values that the
// stretch starts from. Z3 then proves that one step, once for each shape.
#pragma once

#include "oracles/judge/proof/NormalForm.h"
#include "oracles/judge/proof/Smt.h"
#include "oracles/terms/Walk.h"

#include <map>

namespace lanecheck {

/// One op that a stretch of code may amount to.
struct Meaning {
  Op op = Op::Constant;
  ScalarType operand, result;
  bool isSwapped = false, isNegated = false;

  bool operator==(const Meaning &) const = default;
};

/// What outlives one proof.
struct Lemmas {
  explicit Lemmas(Solver &solver) : oracle(solver) {}

  SmtOracle oracle;
  /// Whether a shape of code, under its assumptions, has a meaning.
  llvm::StringMap<bool> verdicts;
};

class Lifter {
public:
  /// `source` is simplified. Its terms are never lifted, for that would loosen their NaNs.
  Lifter(NormalForm &normalForm, Lemmas &lemmas, llvm::ArrayRef<Term> source);

  /// A term with the same value, or nothing. For `Simplifier::lastResort`.
  Term lift(Term term);

private:
  static constexpr unsigned sampleCount = 24;
  using Samples = std::array<Bits, sampleCount>;
  /// The values that a term is made from by glue alone. Too many to be one step if it has three.
  using Frontier = llvm::SmallVector<Term, 3>;

  void addMeanings(Term sourceTerm);
  bool isValue(Term term) const;
  Frontier frontierOf(Term term);
  Term liftToOp(Term term);
  bool holds(Term term, Term meant, const Meaning &meaning, llvm::ArrayRef<Term> operands);
  Term assumptionsOn(Format format, llvm::ArrayRef<Term> operands);
  Term departsFrom(Term term, Term meant, Format format);

  const Samples &samplesOf(Term term);
  std::optional<uint64_t> signatureOf(Term term, Format format);
  Term liftToSourceTerm(Term term);

  NormalForm &normalForm;
  Simplifier &simplifier;
  TermBuilder &terms;
  Lemmas &lemmas;
  llvm::DenseSet<Term> sourceTerms;
  llvm::SmallVector<Meaning> meanings;
  llvm::DenseMap<Term, Frontier> frontiers;
  std::map<Term, Samples> samples;
  std::map<uint64_t, Term> sourceBySignature;
  llvm::SmallVector<Format, 2> sourceFormats;
  unsigned failuresLeft = 4;
};

/// Whether Z3 can be expected to decide a question on these terms at once.
bool isEasyForSolver(llvm::ArrayRef<Term> roots, llvm::function_ref<bool(Term)> isLeaf);

} // namespace lanecheck
