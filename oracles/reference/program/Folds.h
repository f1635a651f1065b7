// Folds by a combiner that is a program of its own, for ops that promise associativity. Any tree is
// then right, so a result is one value only on inputs on which all the trees agree.
#pragma once

#include "oracles/reference/program/Program.h"
#include "oracles/reference/program/TreeAgreement.h"
#include "oracles/simt/Run.h"

#include <deque>
#include <map>

namespace lanecheck::reference {

class Arithmetic;

class Folds {
public:
  Folds(const Program &program, Run &run, Arithmetic &arithmetic)
      : program(program), run(run), terms(run.terms), arithmetic(arithmetic) {}

  /// For an instruction whose `step` is `Sequence` or `AnyTree`.
  Value evaluate(Meaning meaning, llvm::ArrayRef<Value> operands);

private:
  using Values = llvm::SmallVector<Value, 4>;
  /// Where the laws of a combiner are proved, so that all its trees agree.
  enum class Laws { Unknown, WithoutNaNs, Always };

  struct Study {
    const FoldCombiner &combiner;
    /// In `TermPool::combiners`.
    unsigned index;
    Laws laws;
    /// For the inputs that the laws leave out.
    TreeAgreement agreement;
  };
  struct Sequence {
    Study *study;
    Values inOrder;
    Term term;
    /// Whether the laws fail to show that the trees agree.
    Term escapesLaws;
    /// Unless some element is no constant.
    std::optional<TreeAgreement::Sequence> constants;
  };

  Study &studyOf(unsigned number);
  Laws lawsOf(const FoldCombiner &combiner, const Combiner &step);
  Values apply(const FoldCombiner &combiner, llvm::ArrayRef<Value> left,
               llvm::ArrayRef<Value> right);
  Term holdsNaN(const FoldCombiner &combiner, llvm::ArrayRef<Term> tuple);
  Sequence extended(unsigned number, const Sequence *before, llvm::ArrayRef<Value> element);
  Value resultOf(const Sequence &sequence, unsigned component);

  const Program &program;
  Run &run;
  TermBuilder &terms;
  Arithmetic &arithmetic;
  std::map<unsigned, Study> studies;
  /// A register holds an index into these.
  std::deque<Sequence> sequences;
};

} // namespace lanecheck::reference
