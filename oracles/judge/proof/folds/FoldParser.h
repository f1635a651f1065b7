// Finds the applications of a combiner among terms. From the elements up, it labels a term as one
// component of the fold of a part of them, once a lemma shows that it combines two smaller parts.
#pragma once

#include "oracles/judge/proof/folds/Abstraction.h"

#include <deque>
#include <set>

namespace lanecheck {

/// A combiner with what is known of it.
struct FoldRules {
  Combiner combiner;
  /// Whether all allowed trees over the same elements are proved to agree.
  bool treesAgree = false;
  /// What holds of each element and each fold of them, in terms of `combiner.left`.
  Term invariant = Term::boolean(true);
  /// Conditions that may be taken to be false.
  llvm::DenseSet<Term> excluded;

  Term invariantOf(TermBuilder &terms, llvm::ArrayRef<Term> tuple) const;
};

/// The values that an element is made of by moving bits and by steps with constants. The code may
/// well use them directly.
llvm::SmallVector<Term> atomsOf(llvm::ArrayRef<Term> element);

class FoldParser {
public:
  /// The positions of a part's elements, as ascending ranges that include both ends.
  using Runs = llvm::SmallVector<std::pair<uint32_t, uint32_t>, 1>;

  /// Some bits of a component, or its extension.
  struct View {
    uint8_t component = 0, lowest = 0;
    bool isInverted = false, isSigned = false;

    Term of(TermBuilder &terms, llvm::ArrayRef<Term> tuple, unsigned width) const;
    bool operator==(const View &) const = default;
  };
  /// The parts that one step combines, from left to right.
  using Row = llvm::SmallVector<unsigned, 4>;
  struct Label {
    unsigned part = 0;
    View view;
    /// Only `part` if the term just passes a value on.
    Row operands;
  };

  FoldParser(StepLemmas &lemmas, const FoldRules &rules);

  /// Each position has one element, and only neighbours combine unless the combiner may commute.
  /// False if the element was not shown to meet the invariant.
  bool addElement(uint32_t position, llvm::ArrayRef<Term> element);
  void parse(llvm::ArrayRef<Term> roots);

  /// The labels for parts of more than one element.
  llvm::ArrayRef<Label> labelsOf(Term term) const;
  const Runs &runsOf(unsigned part) const { return parts[part].runs; }
  /// New variables for the components of a part, and constants where they are known.
  const Tuple &symbolsOf(unsigned part);
  /// Whether these terms, which all have a label for the part, come from one and the same tree.
  bool comeFromOneTree(unsigned part, llvm::ArrayRef<Term> labelled);

private:
  struct Part {
    Runs runs;
    llvm::SmallVector<SignedRange, 2> ranges;
    /// Only of a single element.
    Tuple element, atoms;
    Tuple symbols;
  };
  /// A row as the operands of a lemma.
  struct Operands {
    Abstraction abstraction;
    /// For the parts of the row, and for those that are known to be made of them.
    llvm::SmallVector<std::pair<unsigned, Tuple>, 3> tuples;
    Tuple results;
  };
  enum class State : uint8_t { Unrelated, Open, Labelled, Lost };
  using Cut = llvm::SmallVector<Term, 8>;

  State stateOf(Term term) const { return term.isConstant() ? State() : states.lookup(term); }
  bool covers(unsigned part, Term term) const;
  const Label *labelOf(Term term, unsigned part) const;
  std::optional<Cut> cutBelow(Term term) const;
  llvm::SmallVector<View, 4> viewsFor(Term term) const;
  void parseOne(Term term);
  bool tryRow(Term term, const Row &row);
  std::optional<Row> disjointRow(Row row, const Cut &cut) const;
  std::optional<Runs> joinedRuns(const Row &row) const;
  unsigned join(unsigned left, unsigned right);
  Tuple addOperand(Abstraction &abstraction, const Part &part);
  const Operands &operandsOf(const Row &row, bool freesPositions);
  Term stepOf(Term term, const Operands &operands);
  bool combineInOrder(llvm::ArrayRef<Term> labelled, unsigned part, unsigned left, unsigned right);

  StepLemmas &lemmas;
  TermBuilder &terms;
  const FoldRules &rules;
  SignedRanges ranges;
  /// The values from outside that the combiner uses.
  llvm::DenseSet<Term> captured;
  std::deque<Part> parts;
  std::map<std::pair<Runs, std::vector<SignedRange>>, unsigned> partIndices;
  llvm::DenseMap<std::pair<unsigned, unsigned>, unsigned> joins;
  TermTable<State> states;
  llvm::DenseMap<Term, llvm::SmallVector<Label, 1>> labels;
  /// The elements that each atom is one of.
  llvm::DenseMap<Term, llvm::SmallVector<unsigned, 1>> elementsWith;
  /// The elements that have no atom, by position.
  std::map<uint32_t, unsigned> constantElements;
  std::map<std::pair<Row, bool>, Operands> operandsByRow;
  std::set<std::pair<unsigned, std::vector<Term>>> checkedTrees;
};

} // namespace lanecheck
