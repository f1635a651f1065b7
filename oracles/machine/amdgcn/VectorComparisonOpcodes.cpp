// The vector unit's rows for minima, maxima, medians and comparisons, of integers and floats alike.
#include "oracles/machine/amdgcn/Arithmetic.h"
#include "oracles/machine/amdgcn/VectorUnit.h"
#include "oracles/simt/Stop.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace lanecheck::amdgcn {

template <Op min, Op max>
static Term median(Alu &x) {
  return x.combine(max, binary<min>(x), x.combine(min, binary<max>(x), x.c));
}

/// It orders -0 below +0. The manuals look for the largest operand with `==`, which the chips take
/// bit for bit (LLVM pull request 201896).
static Term floatMedian(Alu &x) {
  TermBuilder &terms = x.terms;
  Format format = x.sourceType().format;
  Term hasNaN =
      terms.bitOr(terms.compare(FloatPredicate::Uno, format, x.a, x.b), terms.isNaN(format, x.c));
  return terms.select(hasNaN, chain<Op::FMinNum>(x), median<Op::FMinNum, Op::FMaxNum>(x));
}

/// `Opcode::variant` is the format: the source's type is not a float, so that it is not flushed.
static Term classify(Alu &x) {
  return x.terms.isInClass(static_cast<Format>(x.opcode().variant), x.a,
                           concrete(x.b, "a class mask"));
}

/// `min` and `max` are their spellings, and `suffix` stands between them and the type.
template <Op minOp, Op maxOp>
static void addExtrema(OpcodeTable &table, Type t, StringRef min, StringRef max,
                       StringRef suffix = "") {
  auto add = [&](const Twine &name, const Opcode &opcode) {
    table.add("v_" + name + suffix + "_%", opcode, t);
  };
  add(min, twoOf(t, binary<minOp>));
  add(max, twoOf(t, binary<maxOp>));
  if (t.width == 64)
    return;
  add(min + "3", threeOf(t, chain<minOp>));
  add(max + "3", threeOf(t, chain<maxOp>));
  add(min + max, threeOf(t, chain<minOp, maxOp>));
  add(max + min, threeOf(t, chain<maxOp, minOp>));
  if (minOp != Op::FMinimum)
    add("med3", threeOf(t, t.isFloat() ? floatMedian : median<minOp, maxOp>));
  if (t.width == 32) {
    add("dual_" + min, twoOf(t, binary<minOp>));
    add("dual_" + max, twoOf(t, binary<maxOp>));
    return;
  }
  add("pk_" + min, twoOf(t, binary<minOp>, Packed));
  add("pk_" + max, twoOf(t, binary<maxOp>, Packed));
  add("pk_" + min + "3", threeOf(t, chain<minOp>, Packed));
  add("pk_" + max + "3", threeOf(t, chain<maxOp>, Packed));
}

static void addComparisons(OpcodeTable &table, StringRef prefix, uint32_t traits) {
  for (auto [predicate, name] : enumerate(predicateNames)) {
    for (Type t : {f16, f32, f64})
      table.add(prefix + name + "_%", row(flag, {t, t}, comparison, traits, predicate), t);
    if (predicate >= static_cast<size_t>(FloatPredicate::Ord) && name != "tru")
      continue;
    StringRef integerName = name == "lg" ? "ne" : name == "tru" ? "t" : StringRef(name);
    for (Type t : {u16, i16, u32, i32, u64, i64})
      table.add(prefix + integerName + "_%", row(flag, {t, t}, comparison, traits, predicate), t);
  }
  for (Type t : {f16, f32, f64})
    table.add(prefix + "class_%",
              row(flag, {bitsType(t.width), t.width == 16 ? u16 : u32}, classify, traits,
                  static_cast<uint32_t>(t.format)),
              t);
}

void addVectorComparisonOpcodes(OpcodeTable &table) {
  for (Type t : {u16, u32})
    addExtrema<Op::UMin, Op::UMax>(table, t, "min", "max");
  for (Type t : {i16, i32})
    addExtrema<Op::SMin, Op::SMax>(table, t, "min", "max");
  for (Type t : {f16, f32, f64}) {
    addExtrema<Op::FMinNum, Op::FMaxNum>(table, t, "min", "max");
    addExtrema<Op::FMinimumNumber, Op::FMaximumNumber>(table, t, "min", "max", "_num");
    addExtrema<Op::FMinimum, Op::FMaximum>(table, t, "minimum", "maximum");
  }
  addComparisons(table, "v_cmp_", 0);
  addComparisons(table, "v_cmpx_", WritesExec);
}

} // namespace lanecheck::amdgcn
