#include "oracles/explain/ReductionShape.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace lanecheck {

StringRef nameOf(ReductionShape shape) {
  constexpr StringLiteral names[] = {"none", "sequential", "tree", "split", "butterfly", "other"};
  return names[static_cast<unsigned>(shape)];
}

static Elements mainElements(const Elements &elements, ArrayRef<Input> inputs) {
  MapVector<StringRef, Elements> byOwner;
  for (unsigned element : elements)
    byOwner[inputs[element].owner].push_back(element);
  Elements most;
  auto weightOf = [&](const Elements &group) {
    return std::pair(group.size(), group.empty() ? 0 : inputs[group.front()].type.width);
  };
  for (const Elements &group : make_second_range(byOwner))
    if (weightOf(group) > weightOf(most))
      most = group;
  return most.size() > 1 ? most : elements;
}

/// Whether the places are all those below `count` that leave one remainder: 1, 5, 9, 13 of 16.
static bool isResidueClass(ArrayRef<unsigned> places, unsigned count) {
  unsigned stride = places[1] - places[0];
  for (auto [index, place] : enumerate(places))
    if (place != places[0] + index * stride)
      return false;
  return places.front() < stride && places.back() + stride >= count;
}

Structure structureOf(const Partial &result, ArrayRef<Input> inputs) {
  DenseMap<unsigned, unsigned> placeOf;
  // The first input of a tuple stands for it.
  Elements leaves;
  for (const Partial *partial : coneOf(&result))
    if (!partial->isStep())
      leaves.push_back(partial->elements.front());
  sort(leaves);
  for (auto [place, element] : enumerate(mainElements(leaves, inputs)))
    placeOf[element] = place;
  unsigned count = placeOf.size();

  auto isData = [&](const Partial *partial) {
    return partial->isStep() || inputs[partial->elements.front()].type.width > 1;
  };
  struct Extent {
    size_t size = 0;
    unsigned depth = 0;
  };
  DenseMap<const Partial *, Extent> extents;
  Structure structure;
  unsigned stepCount = 0;
  bool isChain = true, joinsNeighbours = true, joinsHalves = true, repeats = false;
  for (const Partial *partial : coneOf(&result)) {
    SmallVector<unsigned> places;
    for (unsigned element : partial->elements)
      if (auto place = placeOf.find(element); place != placeOf.end())
        places.push_back(place->second);
    unsigned parts = 0, compoundParts = 0, depth = 0;
    size_t taken = 0;
    for (const Partial *operand : partial->operands) {
      Extent extent = extents.at(operand);
      parts += extent.size > 0;
      compoundParts += extent.size > 1;
      taken += extent.size;
      depth = std::max(depth, extent.depth);
    }
    extents[partial] = {places.size(), depth + (parts > 1)};
    // Applying a mask joins nothing, but taking in the start value does.
    bool joins = parts > 1 || count_if(partial->operands, isData) > 1;
    if (joins && (!structure.firstStep || partial->moment < structure.firstStep->moment))
      structure.firstStep = partial;
    if (parts < 2)
      continue;
    ++stepCount;

    repeats |= taken > places.size();
    isChain &= compoundParts < 2;
    joinsNeighbours &= places.back() - places.front() + 1 == places.size();
    joinsHalves &= places.size() > 1 && isResidueClass(places, count);
  }

  auto is = [&](ReductionShape shape, const Twine &remark = "") {
    return Structure{shape, remark.str(), structure.firstStep};
  };
  if (stepCount == 0)
    return is(ReductionShape::None, count ? "it holds one input" : "it depends on no input");
  if (repeats)
    return is(ReductionShape::Other, "some elements reach it by more than one way");
  if (stepCount == 1 && count > 2)
    return is(ReductionShape::Other, "one instruction joins all " + Twine(count) + " elements");
  if (isChain && count > 2)
    return is(ReductionShape::Sequential);
  if (extents.at(&result).depth > Log2_32_Ceil(count) + 1)
    return is(ReductionShape::Other, "it is deeper than a balanced tree, but no single chain");
  if (joinsNeighbours || joinsHalves)
    return is(joinsNeighbours ? ReductionShape::Tree : ReductionShape::Split);
  return is(ReductionShape::Other, "it is balanced, but joins neither only neighbours nor halves");
}

} // namespace lanecheck
