// A guess at which inputs make up each element of a fold over tuples: those with one index in
// several arrays, and neighbours in an array of structures.
#pragma once

#include "oracles/simt/Launch.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringMap.h"

#include <map>

namespace lanecheck {

class ElementLayout {
public:
  static constexpr unsigned likelySizes[] = {1, 2, 4, 3};

  /// An element has `size` neighbours from the array of which the fold has `used` least.
  ElementLayout(llvm::ArrayRef<Input> inputs, const llvm::DenseSet<Term> &used, unsigned size);

  /// Counts the elements that are used, in the order of their addresses.
  std::optional<uint32_t> positionOf(Term variable) const;
  /// The input that is to another element what `variable` is to its own, if there is one.
  Term counterpart(Term variable, uint32_t position) const;

  /// By position: the element's index in its array.
  std::vector<uint64_t> numbers;
  /// The inputs that are part of no array.
  llvm::SmallVector<Term> single;

private:
  uint64_t numberOf(const Input &input) const;
  uint64_t slotOf(const Input &input) const;

  /// By array: the inputs in one element.
  llvm::StringMap<uint64_t> strides;
  llvm::DenseMap<Term, const Input *> byTerm;
  /// By array, number, slot and width.
  std::map<std::tuple<llvm::StringRef, uint64_t, uint64_t, unsigned>, Term> byPlace;
};

} // namespace lanecheck
