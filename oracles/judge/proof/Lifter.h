// Finds out what a stretch of emitted code computes: a select that makes a maximum propagate NaN,
// the integer ops that round to bf16, a wide comparison done by words. Nothing here knows those
// idioms. It cuts the code at the operands of a step nearby, tries the source's ops on them in
// simulation, and has the solver prove the one that fits, once for each shape.
#pragma once

#include "oracles/judge/proof/Simplifier.h"
#include "oracles/judge/proof/Smt.h"
#include "oracles/terms/Walk.h"

#include "llvm/ADT/SetVector.h"

namespace lanecheck {

/// What outlives one proof.
struct Lemmas {
  explicit Lemmas(Solver &solver) : oracle(solver) {}

  SmtOracle oracle;
  /// By a shape of code and a meaning: the lowest bit of the result that the code gives, if any.
  llvm::StringMap<std::optional<unsigned>> known;
  /// What the diagrams have answered on a step of a fold, by its shape.
  llvm::StringMap<Answer::Kind> ofTuples;
};

class Lifter {
public:
  /// The source's own terms are never lifted, for that would loosen their NaNs.
  Lifter(Simplifier &simplifier, Lemmas &lemmas, llvm::ArrayRef<Term> source);

  /// The roots with the same values, but for the bits of NaNs. They should be as they were emitted:
  /// before any rule has touched them, all links of a chain have one shape.
  std::vector<Term> lift(llvm::ArrayRef<Term> roots);

private:
  /// One op that a stretch of code may amount to.
  struct Meaning {
    Op op;
    ScalarType operand, result;

    unsigned operandCount() const { return op == Op::FConvert || op == Op::Quiet ? 1 : 2; }
    bool operator==(const Meaning &) const = default;
  };
  using Cut = llvm::SmallVector<Term, 2>;

  void addMeanings(Term sourceTerm);
  llvm::SmallVector<Cut> cutsBelow(Term term);
  Cut beforeWidening(const Cut &cut, Format format);
  Term liftTerm(Term term);
  Term withOperandsCutOff(Term term, const Cut &cut);
  Term assumptionsOn(const Cut &cut, Format format, Op op);
  std::optional<unsigned> placeInResult(Term stretch, const Meaning &meaning, Term assumed);
  Term apply(const Meaning &meaning, llvm::ArrayRef<Term> operands);
  Term placeholder(unsigned index, unsigned width);

  Simplifier &simplifier;
  TermBuilder &terms;
  Lemmas &lemmas;
  TermTable<bool> sourceTerms;
  llvm::SmallVector<Meaning> meanings;
  /// Those that the source takes a wide minimum or maximum with. Code has them only in words.
  llvm::SmallSetVector<Term, 4> wideConstants;
  llvm::DenseMap<std::pair<unsigned, unsigned>, Term> placeholders;
  /// `Lemmas::known` again, by terms, which are quicker to look up than shapes.
  llvm::DenseMap<std::tuple<Term, const Meaning *, Term>, std::optional<unsigned>> places;
};

} // namespace lanecheck
