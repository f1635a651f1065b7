#include "oracles/judge/proof/Shape.h"

#include "oracles/terms/Walk.h"

#include "llvm/ADT/STLExtras.h"

#include <bit>

using namespace llvm;

namespace lanecheck {

std::string shapeOf(ArrayRef<Term> roots, function_ref<bool(Term)> isLeaf) {
  std::vector<Term> order = postOrder(roots, isLeaf);
  SmallVector<uint32_t, 512> words = {static_cast<uint32_t>(order.size()),
                                      static_cast<uint32_t>(roots.size())};
  TermTable<uint32_t> positions;
  auto putReference = [&](Term term) {
    if (!term.isConstant())
      return words.push_back(positions.lookup(term));
    words.push_back(~term.width());
    for (unsigned lowest = 0; lowest < term.width(); lowest += 32)
      words.push_back(static_cast<uint32_t>(term.value() >> lowest));
  };
  for (auto [position, term] : enumerate(order)) {
    positions.insert(term, position);
    bool isRenamed = isLeaf(term);
    words.push_back(static_cast<uint32_t>(isRenamed ? Op::Constant : term.op()) << 8 |
                    term.width());
    if (isRenamed)
      continue;
    for (uint32_t word : std::bit_cast<std::array<uint32_t, 2>>(term.attributes()))
      words.push_back(word);
    words.push_back(term.operands().size());
    for (Term operand : term.operands())
      putReference(operand);
  }
  for (Term root : roots)
    putReference(root);
  return {reinterpret_cast<const char *>(words.data()), words.size_in_bytes()};
}

} // namespace lanecheck
