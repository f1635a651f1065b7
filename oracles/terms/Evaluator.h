// Evaluates a set of terms on many inputs: the terms are put in order once, and run for each input.
#pragma once

#include "oracles/terms/Allowed.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLFunctionalExtras.h"

#include <vector>

namespace lanecheck {

class Evaluator {
public:
  /// Terms for which `isLeaf` holds count as variables.
  explicit Evaluator(llvm::ArrayRef<Term> roots, llvm::function_ref<bool(Term)> isLeaf = {});

  /// Gives each term one value. A choice takes its first reading.
  void run(llvm::function_ref<Bits(Term variable)> valueOfVariable);
  Bits valueOfRoot(size_t index) const { return values[rootSlots[index]]; }
  /// Of any term at or below the roots.
  Bits valueOf(Term term) const { return term.isConstant() ? term.value() : values[slotOf(term)]; }

  /// Gives each term the set of values that its choices allow. With `Accuracy::Open`, an op of that
  /// accuracy may also have an expansion that is not listed.
  void runOnSets(llvm::function_ref<Allowed(Term variable)> setOfVariable,
                 Accuracy accuracy = Accuracy::Stated);
  const Allowed &setOfRoot(size_t index) const { return sets[rootSlots[index]]; }
  Allowed setOf(Term term) const {
    return term.isConstant() ? Allowed::exactly(term.value()) : sets[slotOf(term)];
  }

  /// The terms that are not constants, operands first.
  llvm::ArrayRef<Term> terms() const { return order; }

private:
  uint32_t slotOf(Term term) const;
  uint32_t slotForConstant(Bits value);
  bool isRoundedProduct(Term element, unsigned leeway) const;

  std::vector<Term> order;
  llvm::BitVector isVariable;
  /// `order[i]` has slot i, and the constants follow. Filled when it is first needed.
  mutable llvm::DenseMap<Term, uint32_t> slots;
  std::vector<uint32_t> operandSlots, rootSlots;
  std::vector<Bits> values;
  std::vector<Allowed> sets;
};

} // namespace lanecheck
