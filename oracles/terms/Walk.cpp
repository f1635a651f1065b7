#include "oracles/terms/Walk.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace lanecheck {

std::vector<Term> postOrder(ArrayRef<Term> roots, function_ref<bool(Term)> isLeaf) {
  std::vector<Term> order;
  SmallDenseSet<Term, 64> seen;
  SmallVector<std::pair<Term, ArrayRef<Term>>, 32> stack;
  auto enter = [&](Term term) {
    if (!term.isConstant() && seen.insert(term).second)
      stack.emplace_back(term, isLeaf && isLeaf(term) ? ArrayRef<Term>() : term.operands());
  };
  for (Term root : roots) {
    for (enter(root); !stack.empty();) {
      auto &[term, unvisited] = stack.back();
      if (!unvisited.empty()) {
        enter(unvisited.consume_front());
        continue;
      }
      order.push_back(term);
      stack.pop_back();
    }
  }
  return order;
}

std::vector<Term> substitute(TermBuilder &terms, ArrayRef<Term> roots,
                             function_ref<Term(Term)> replacement) {
  DenseMap<Term, Term> image;
  auto imageOf = [&](Term term) { return term.isConstant() ? term : image.at(term); };
  auto isReplaced = [&](Term term) {
    Term replaced = replacement(term);
    return replaced && image.try_emplace(term, replaced).second;
  };
  for (Term term : postOrder(roots, isReplaced)) {
    if (image.contains(term))
      continue;
    SmallVector<Term, 4> operands(map_range(term.operands(), imageOf));
    Term rebuilt = operands.empty() ? term : terms.rebuild(term, operands);
    image[term] = rebuilt;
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
