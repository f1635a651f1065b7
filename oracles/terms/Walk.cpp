#include "oracles/terms/Walk.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace lanecheck {

std::vector<Term> postOrder(ArrayRef<Term> roots, function_ref<bool(Term)> isLeaf) {
  std::vector<Term> order;
  order.reserve(64);
  TermTable<bool> seen;
  // Each term that is being visited, with what is left to visit of its user's operands.
  SmallVector<std::pair<Term, ArrayRef<Term>>, 32> stack;
  for (ArrayRef<Term> unvisited = roots; !unvisited.empty() || !stack.empty();) {
    if (unvisited.empty()) {
      order.push_back(stack.back().first);
      unvisited = stack.pop_back_val().second;
      continue;
    }
    Term term = unvisited.consume_front();
    if (term.isConstant() || !seen.insert(term))
      continue;
    if ((isLeaf && isLeaf(term)) || term.operands().empty())
      order.push_back(term);
    else
      stack.emplace_back(term, std::exchange(unvisited, term.operands()));
  }
  return order;
}

std::vector<Term> substitute(TermBuilder &terms, ArrayRef<Term> roots,
                             function_ref<Term(Term)> replacement,
                             function_ref<Term(Term, ArrayRef<Term>)> rebuild) {
  TermTable<Term> image;
  auto imageOf = [&](Term term) { return term.isConstant() ? term : image.lookup(term); };
  auto isReplaced = [&](Term term) {
    Term replaced = replacement(term);
    return replaced && image.insert(term, replaced);
  };
  for (Term term : postOrder(roots, isReplaced)) {
    if (image.contains(term))
      continue;
    SmallVector<Term, 4> operands(map_range(term.operands(), imageOf));
    image.insert(term, rebuild            ? rebuild(term, operands)
                       : operands.empty() ? term
                                          : terms.rebuild(term, operands));
  }
  auto images = map_range(roots, imageOf);
  return {images.begin(), images.end()};
}

std::vector<Term> variablesIn(const TermPool &terms, ArrayRef<Term> roots, VariableKind kind) {
  std::vector<Term> found;
  for (Term term : postOrder(roots, [&](Term term) { return !term.contains(kind); }))
    if (term.op() == Op::Variable && terms.variableOf(term).kind == kind)
      found.push_back(term);
  sort(found);
  return found;
}

} // namespace lanecheck
