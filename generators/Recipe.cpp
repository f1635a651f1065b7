#include "generators/Recipe.h"
#include "generators/Fields.h"
#include "generators/Ops.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace lanecheck::gen {

unsigned Reduction::length() const {
  unsigned product = shape.empty() ? 0 : 1;
  for (unsigned size : shape)
    product *= size;
  return product;
}

Language Recipe::language() const { return infoOf(reductions.front().op).language; }

bool Recipe::hasExpression() const {
  return llvm::any_of(reductions, [](const Reduction &reduction) {
    return reduction.stepsBefore || reduction.stepsAfter;
  });
}

bool Recipe::isTriton() const { return infoOf(reductions.front().op).has(IsTriton); }

Constructs Recipe::constructs() const {
  Constructs constructs;
  for (const Reduction &reduction : reductions) {
    Op op = reduction.op;
    bool isOrdered = rounds(reduction) && !(reduction.fastMath & Reassoc);
    // The conversion of a masked `vector.reduction` drops its flags.
    isOrdered |= rounds(reduction) && op == Op::VectorReduction && reduction.mask != Mask::None;
    constructs.reorderableVectorReduce |=
        is_contained({Op::VectorReduce, Op::VpReduce, Op::VectorReduction}, op) && !isOrdered;
    constructs.multiReduction |= op == Op::MultiReduction;
    constructs.subgroupReduce |= op == Op::SubgroupReduce;
    constructs.waveReduceOrAtomic |= op == Op::WaveReduce || infoOf(op).has(IsAtomic);
  }
  return constructs;
}

StringRef nameOf(Op op) { return infoOf(op).name; }

StringRef nameOf(Kind kind) {
  static constexpr const char *names[] = {
      "add",  "mul",    "and",    "or",      "xor",     "smin", "smax",       "umin",
      "umax", "minnum", "maxnum", "minimum", "maximum", "sub",  "minimumnum", "maximumnum"};
  return nameIn(names, kind);
}

/// A name may leave out leading parts, so `all_reduce` is `gpu.all_reduce`.
template <typename Enum>
static Expected<Enum> parseName(StringRef what, StringRef text) {
  SmallVector<StringRef> choices;
  SmallVector<Enum> matches;
  for (Enum value : allOf<Enum>()) {
    StringRef name = nameOf(value);
    if (name == text || name.ends_with(("." + text).str()))
      matches.push_back(value);
    choices.push_back(name);
  }
  if (matches.size() == 1)
    return matches.front();
  return createStringError("unknown " + what + " '" + text + "'; choose from " +
                           join(choices, ", "));
}

Expected<Op> parseOp(StringRef text) { return parseName<Op>("op", text); }

Expected<Kind> parseKind(StringRef text) { return parseName<Kind>("kind", text); }

Expected<ScalarType> parseType(StringRef text) {
  for (ScalarType type : {f16, bf16, f32, f64})
    if (text == type.name())
      return type;
  unsigned width = 0;
  if (text.starts_with("i") && to_integer(text.drop_front(), width, 10) && width >= 1 &&
      width <= maxWidth)
    return ScalarType::integer(width);
  return createStringError("unknown type '" + text +
                           "'; choose from i1 to i128, f16, bf16, f32, f64");
}

} // namespace lanecheck::gen
