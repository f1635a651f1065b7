// Visiting terms without recursion, since a loop in a kernel can make them very deep.
#pragma once

#include "oracles/terms/TermBuilder.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace lanecheck {

/// A table with a value for each term that is not a constant. It grows as terms are made.
template <typename T>
class TermTable {
public:
  T &operator[](Term term) {
    if (term.id() >= entries.size())
      entries.resize(std::max<size_t>(term.id() + 1, entries.size() * 2));
    return entries[term.id()];
  }
  T lookup(Term term) const { return term.id() < entries.size() ? entries[term.id()] : T(); }

private:
  std::vector<T> entries;
};

/// Each term at or below the roots once, operands first, constants left out. A term for which
/// `isLeaf` holds is listed, but not its operands.
std::vector<Term> postOrder(llvm::ArrayRef<Term> roots, llvm::function_ref<bool(Term)> isLeaf = {});

/// The roots, rebuilt with each term for which `replacement` gives one replaced.
std::vector<Term> substitute(TermBuilder &terms, llvm::ArrayRef<Term> roots,
                             llvm::function_ref<Term(Term)> replacement);

/// The variables of this kind below the roots, the oldest first.
std::vector<Term> variablesIn(const TermPool &terms, llvm::ArrayRef<Term> roots, VariableKind kind);

} // namespace lanecheck
