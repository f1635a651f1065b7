#include "oracles/judge/proof/Shape.h"

#include "oracles/terms/Walk.h"

#include "llvm/ADT/DenseMap.h"

using namespace llvm;

namespace lanecheck {

Shape shapeOf(ArrayRef<Term> roots, function_ref<bool(Term)> isLeaf) {
  Shape shape;
  auto put = [&](auto value) {
    shape.key.append(reinterpret_cast<const char *>(&value), sizeof value);
  };
  std::vector<Term> order = postOrder(roots, isLeaf);
  DenseMap<Term, uint32_t> positions(order.size());
  auto putReference = [&](Term term) {
    if (!term.isConstant())
      return put(positions.at(term));
    put(~static_cast<uint32_t>(term.width()));
    put(term.value());
  };
  for (Term term : order) {
    positions[term] = shape.size++;
    bool isRenamed = isLeaf(term);
    put(std::array{static_cast<uint8_t>(isRenamed ? Op::Constant : term.op()),
                   static_cast<uint8_t>(term.width())});
    if (isRenamed) {
      shape.leaves.push_back(term);
      continue;
    }
    put(term.attributes());
    put(static_cast<uint32_t>(term.operands().size()));
    for (Term operand : term.operands())
      putReference(operand);
  }
  for (Term root : roots)
    putReference(root);
  return shape;
}

} // namespace lanecheck
