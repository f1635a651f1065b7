// Comparisons and selections.
#include "oracles/machine/ptx/Lane.h"
#include "oracles/machine/ptx/Semantics.h"

#include "llvm/ADT/FloatingPointMode.h"

namespace lanecheck::ptx {
namespace {

IntPredicate integerPredicate(FloatPredicate comparison, bool isSigned) {
  using enum IntPredicate;
  switch (comparison) {
  case FloatPredicate::OLt:
    return isSigned ? SLt : ULt;
  case FloatPredicate::OLe:
    return isSigned ? SLe : ULe;
  case FloatPredicate::OGt:
    return isSigned ? SGt : UGt;
  case FloatPredicate::OGe:
    return isSigned ? SGe : UGe;
  case FloatPredicate::OEq:
    return Eq;
  default:
    return Ne;
  }
}

/// Compares one element of a and b, which have this type.
Term compare(const Sources &in, Type type, unsigned element) {
  TermBuilder &terms = in.terms;
  auto take = [&](Term whole) {
    return terms.extract(whole, element * type.elementWidth, type.elementWidth);
  };
  if (!type.isFloat())
    return terms.compare(integerPredicate(in.form.comparison, type.isSigned()), in.a, in.b);
  return terms.compare(in.form.comparison, type.format,
                       flushed(terms, in.form, type.format, take(in.a)),
                       flushed(terms, in.form, type.format, take(in.b)));
}

/// Combines an outcome with the predicate c, if there is one.
Term combined(const Sources &in, Term outcome) {
  return in.c ? in.terms.binary(combiningOp(in.form), outcome, in.c) : outcome;
}

void setPredicate(Lane &lane) {
  Sources in{lane.terms, lane.form, lane.read(1), lane.read(2),
             lane.hasOperand(3) ? lane.read(3) : Term()};
  lane.write(0, predicateOf(in, /*isSecond=*/false));
  if (lane.instruction.secondResult)
    lane.writeSecond(predicateOf(in, /*isSecond=*/true));
}

Term set(const Sources &in) {
  TermBuilder &terms = in.terms;
  Type type = in.form.type, source = in.form.sourceType;
  unsigned width = type.width() / source.count;
  Term truth = terms.constant(width, type.isFloat() ? oneBits(type.format) : ~Bits(0));
  llvm::SmallVector<Term, 2> parts;
  for (unsigned element = 0; element < source.count; ++element)
    parts.push_back(
        terms.select(combined(in, compare(in, source, element)), truth, terms.zero(width)));
  return terms.concat(parts);
}

Term selectByPredicate(const Sources &in) { return in.terms.select(in.c, in.a, in.b); }

Term selectBySign(const Sources &in) {
  TermBuilder &terms = in.terms;
  Term zero = terms.zero(32);
  Term isNotNegative = in.form.sourceType.isFloat()
                           ? terms.compare(FloatPredicate::OGe, Format::F32,
                                           flushed(terms, in.form, Format::F32, in.c), zero)
                           : terms.compare(IntPredicate::SGe, in.c, zero);
  return terms.select(isNotNegative, in.a, in.b);
}

template <unsigned Classes>
Term testClass(const Sources &in) {
  return in.terms.isInClass(in.form.type.format, in.a, Classes);
}

constexpr Opcode opcodes[] = {
    {"setp eq|ne $bits", "ptt", setPredicate},
    {"setp $ordered $int", "ptt", setPredicate},
    {"setp $unsigned u16|u32|u64", "ptt", setPredicate},
    {"setp $ordered|$unordered ftz? $float|f16x2|bf16x2", "ptt", setPredicate},
    {"setp eq|ne $logic $bits", "pttp", setPredicate},
    {"setp $ordered $logic $int", "pttp", setPredicate},
    {"setp $unsigned $logic u16|u32|u64", "pttp", setPredicate},
    {"setp $ordered|$unordered $logic ftz? $float|f16x2|bf16x2", "pttp", setPredicate},

    {"set $ordered|$unsigned u32|s32|$float $bits|$int", "tss", set},
    {"set $ordered|$unordered ftz? $int|$float|$float2 $float|f16x2|bf16x2", "tss", set},
    {"set $ordered|$unsigned $logic u32|s32|$float $bits|$int", "tssp", set},
    {"set $ordered|$unordered $logic ftz? $int|$float|$float2 $float|f16x2|bf16x2", "tssp", set},

    {"selp $bits|$int|f32|f64", "tttp", selectByPredicate},
    {"slct ftz? $bits|$int|f32|f64 s32|f32", "ttts", selectBySign},

    {"testp finite f32|f64", "pt", testClass<llvm::fcFinite>},
    {"testp infinite f32|f64", "pt", testClass<llvm::fcInf>},
    {"testp number f32|f64", "pt", testClass<unsigned(llvm::fcFinite) | unsigned(llvm::fcInf)>},
    {"testp notanumber f32|f64", "pt", testClass<llvm::fcNan>},
    // PTX counts the zeros as normal.
    {"testp normal f32|f64", "pt", testClass<unsigned(llvm::fcNormal) | unsigned(llvm::fcZero)>},
    {"testp subnormal f32|f64", "pt", testClass<llvm::fcSubnormal>},
};

} // namespace

Term predicateOf(const Sources &in, bool isSecond) {
  Type type = in.form.type;
  bool isPacked = type.count > 1;
  Term outcome = compare(in, type, isSecond && isPacked);
  return combined(in, isSecond && !isPacked ? in.terms.bitNot(outcome) : outcome);
}

llvm::ArrayRef<Opcode> comparisonOpcodes() { return opcodes; }

} // namespace lanecheck::ptx
