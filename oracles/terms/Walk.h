// Visiting terms without recursion, since a loop in a kernel can make them very deep.
#pragma once

#include "oracles/terms/TermBuilder.h"
#include "oracles/terms/TermTable.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace lanecheck {

/// Each term at or below the roots once, operands first, constants left out. A term for which
/// `isLeaf` holds is listed, but not its operands.
std::vector<Term> postOrder(llvm::ArrayRef<Term> roots, llvm::function_ref<bool(Term)> isLeaf = {});

/// The roots, rebuilt with each term for which `replacement` gives one replaced. If there is a
/// `rebuild`, it makes the image of any other term from the images of its operands.
std::vector<Term> substitute(TermBuilder &terms, llvm::ArrayRef<Term> roots,
                             llvm::function_ref<Term(Term)> replacement,
                             llvm::function_ref<Term(Term, llvm::ArrayRef<Term>)> rebuild = {});

/// The variables of this kind below the roots, the oldest first.
std::vector<Term> variablesIn(const TermPool &terms, llvm::ArrayRef<Term> roots, VariableKind kind);

} // namespace lanecheck
