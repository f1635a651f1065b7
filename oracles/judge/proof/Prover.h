// Proves that each output of the emitted code is one that the source allows, on every input.
#pragma once

#include "oracles/judge/proof/Groups.h"
#include "oracles/judge/proof/Inquiry.h"
#include "oracles/judge/proof/Lifter.h"

namespace lanecheck {

/// An output whose two normal forms differ.
struct Gap {
  size_t output = 0;
  /// The source's, with its choices made, and the emitted code's.
  Term expected, actual;
  /// They need to be equal only where all of these are false.
  std::shared_ptr<const std::vector<Term>> excluded;
  bool lacksTree = false;
};

/// If an op that passes every NaN on gives none, then none of its operands is one.
void addNaNsBelow(TermBuilder &terms, std::vector<Term> &excluded);

class Prover {
public:
  Prover(TermBuilder &terms, Lemmas &lemmas, llvm::ArrayRef<Output> outputs, Term undefinedIf,
         SolverRation &ration)
      : terms(terms), lemmas(lemmas), ration(ration), inquiry(lemmas.oracle, ration),
        outputs(outputs), undefinedIf(undefinedIf) {}

  /// Whether the normal forms are equal. If not, `gaps` holds those that are not.
  bool compareForms();
  /// Whether the solver closes all the gaps. It is worth asking once the inputs have found nothing.
  bool closeGaps();

  /// Those of the launch. Without them, no plain loop is seen to be a fold over tuples.
  llvm::ArrayRef<Input> inputs;
  bool looksForFolds = true;

  std::vector<Gap> gaps;
  /// Why there is no proof.
  std::string obstacle;
  /// Among those operands of minnum and maxnum whose NaNs no other op looks at.
  bool assumesNoSignallingNaN = false;

private:
  using Group = OutputGroup;
  /// Each includes the first two.
  enum class Effort { Rules, AssumptionsAndLemmas, MergedSteps, MergedValues };

  void dropOpenOutputs(Group &group) const;
  std::array<Group, 2> splitByAssumption(const Group &group) const;
  /// Stops once it has `enough` gaps.
  std::vector<Gap> compareGroup(const Group &group, Effort effort, size_t enough);
  bool holds(const Group &group, Effort effort) { return compareGroup(group, effort, 1).empty(); }
  std::vector<Term> expectedOf(const Group &group) const;
  bool holdsWithoutFolds(const Group &group);
  std::vector<Group> partsThatNeedMoreThanRules(const Group &group);
  std::vector<Term> assumeNoPoison(Simplifier &simplifier, Term poison);
  void assumeNoSignallingNaN(Simplifier &simplifier, const Group &group) const;
  bool holdsInBothCases(size_t output, Term condition);
  bool holdsByCases(Group group, llvm::ArrayRef<Gap> found);
  bool closes(Term expected, Term actual, Format format, llvm::ArrayRef<Term> excluded,
              unsigned depth);

  TermBuilder &terms;
  Lemmas &lemmas;
  SolverRation &ration;
  Inquiry inquiry;
  /// The given ones, then what they become in the cases of a split.
  std::vector<Output> outputs;
  Term undefinedIf;
  /// The tree that each unordered reduction became, which all groups must agree on.
  llvm::DenseMap<Term, Term> trees;
  bool treesDisagree = false;
  /// Outputs that have one assumption, and gaps among them.
  std::vector<Group> openGroups;
};

} // namespace lanecheck
