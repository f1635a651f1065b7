// Constants among the elements of a reduction reach the emitted code folded into fewer.
#include "oracles/judge/proof/TreeMatcher.h"
#include "oracles/terms/Apply.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace lanecheck {
namespace {

/// Fills one folded constant after another with a group of the constants that are left.
class Grouping {
public:
  Grouping(Op step, Format format, ArrayRef<Bits> constants, ArrayRef<Bits> folded)
      : step(step), format(format), constants(constants), folded(folded), isUsed(constants.size()) {
  }

  bool fill(size_t group) {
    if (group == folded.size())
      return all_of(isUsed, [](bool used) { return used; });
    return extend(group, 0, std::nullopt);
  }

private:
  bool extend(size_t group, size_t from, std::optional<Bits> value) {
    if (value == folded[group] && fill(group + 1))
      return true;
    bool takesAll = group + 1 == folded.size();
    std::optional<Bits> tried;
    for (size_t index = from; index < constants.size() && --budget > 0; ++index) {
      if (isUsed[index] || constants[index] == tried)
        continue;
      tried = constants[index];
      isUsed[index] = true;
      if (extend(group, index + 1, value ? applyFloat(step, format, *value, *tried) : *tried))
        return true;
      isUsed[index] = false;
      if (takesAll)
        break;
    }
    return false;
  }

  Op step;
  Format format;
  ArrayRef<Bits> constants, folded;
  SmallVector<bool> isUsed;
  int budget = 20'000;
};

} // namespace

bool isFoldingOf(const TreeRequest &request, SmallVector<Bits> constants,
                 SmallVector<Bits> folded) {
  Op step = request.attributes.step;
  Format format = request.attributes.format;
  Bits identity = identityOf(step, ScalarType::floating(format));
  for (SmallVector<Bits> *list : {&constants, &folded}) {
    erase_if(*list, [&](Bits value) {
      return value == identity || (request.ignoresZeros && step == Op::FAdd && value == 0);
    });
    sort(*list);
  }
  if (constants == folded)
    return true;
  // A group may have come out as the identity, and gone. Each group is a chain that the search
  // computes step by step, so whatever it finds is a tree.
  if (Grouping(step, format, constants, folded).fill(0))
    return true;
  folded.insert(folded.begin(), request.ignoresZeros && step == Op::FAdd ? 0 : identity);
  return Grouping(step, format, constants, folded).fill(0);
}

} // namespace lanecheck
