// Builds terms, folding constants and moving bits at no cost: shifts by constants, masks, packing
// and unpacking all become `Concat` and `Extract`, and cancel. With constant operands every method
// returns a constant, so code written against the builder also executes concretely.
//
// The operands of a binary op have one width. A mismatch throws `TermError`.
#pragma once

#include "oracles/terms/Elementary.h"
#include "oracles/terms/TermPool.h"

namespace lanecheck {

/// The bits are LLVM's `fcmp` encoding: 1 equal, 2 greater, 4 less, 8 unordered.
enum class FloatPredicate : uint8_t {
  // clang-format off
  False, OEq, OGt, OGe, OLt, OLe, ONe, Ord, Uno, UEq, UGt, UGe, ULt, ULe, UNe, True
  // clang-format on
};

enum class IntPredicate : uint8_t { Eq, Ne, UGt, UGe, ULt, ULe, SGt, SGe, SLt, SLe };

class TermBuilder : public TermPool {
public:
  /// Any op by its parts, folded as the methods below fold it.
  Term build(Op op, unsigned width, llvm::ArrayRef<Term> operands, Attributes attributes = {});
  /// `term` with other operands.
  Term rebuild(Term term, llvm::ArrayRef<Term> operands) {
    return build(term.op(), term.width(), operands, term.attributes());
  }

  Term zero(unsigned width) { return constant(width, 0); }
  Term allOnes(unsigned width) { return constant(width, ~Bits(0)); }
  Term undefined(unsigned width, const llvm::Twine &label) {
    return variable(VariableKind::Undefined, width, label);
  }
  /// `a` or `b`, as scheduling decides. Simply `a` if they are one term.
  Term race(Term a, Term b, const llvm::Twine &label, llvm::StringRef rule = "") {
    return a == b ? a : select(variable(VariableKind::Schedule, 1, label, rule), a, b);
  }

  // Integers. `binary` takes any op from `Add` to `SLt`.
  Term binary(Op op, Term a, Term b);
  Term add(Term a, Term b) { return binary(Op::Add, a, b); }
  Term sub(Term a, Term b) { return binary(Op::Sub, a, b); }
  Term mul(Term a, Term b) { return binary(Op::Mul, a, b); }
  Term bitAnd(Term a, Term b) { return binary(Op::And, a, b); }
  Term bitOr(Term a, Term b) { return binary(Op::Or, a, b); }
  Term bitXor(Term a, Term b) { return binary(Op::Xor, a, b); }
  Term bitNot(Term a) { return bitXor(a, allOnes(a.width())); }
  Term neg(Term a) { return sub(zero(a.width()), a); }
  Term eq(Term a, Term b) { return binary(Op::Eq, a, b); }
  Term isNonZero(Term a) { return bitNot(eq(a, zero(a.width()))); }
  Term compare(IntPredicate predicate, Term a, Term b);
  /// The upper half of the double-width product, for widths up to 64.
  Term mulHigh(Term a, Term b, bool isSigned);
  /// Use these two for carry chains: proofs join the words again by them. `in` has width 1.
  Term carry(Term a, Term b, Term in) { return build(Op::Carry, 1, {a, b, in}); }
  Term borrow(Term a, Term b, Term in) { return build(Op::Borrow, 1, {a, b, in}); }
  /// `Popcount`, `LeadingZeros` or `TrailingZeros`, at the operand's width.
  Term countBits(Op op, Term a) { return build(op, a.width(), {a}); }
  Term reverseBits(Term a);
  Term select(Term condition, Term ifTrue, Term ifFalse);

  // Moving bits.
  Term extract(Term a, unsigned lowest, unsigned width);
  Term bit(Term a, unsigned index) { return extract(a, index, 1); }
  Term trunc(Term a, unsigned width) { return extract(a, 0, width); }
  /// The lowest part first.
  Term concat(llvm::ArrayRef<Term> parts);
  /// `a` with `field` in place of the bits from `lowest` up.
  Term insert(Term a, unsigned lowest, Term field);
  /// These three truncate if `width` is the narrower.
  Term zext(Term a, unsigned width);
  Term sext(Term a, unsigned width);
  Term extend(Term a, unsigned width, bool isSigned) {
    return isSigned ? sext(a, width) : zext(a, width);
  }

  // Floats. `floatBinary` takes `FAdd`, `FMul`, `FDiv` and the minima and maxima.
  Term floatConstant(Format format, double value) {
    return constant(widthOf(format), fromDouble(format, value));
  }
  Term floatBinary(Op op, Format format, Term a, Term b, Rounding rounding = Rounding::NearestEven);
  Term fsub(Format format, Term a, Term b, Rounding rounding = Rounding::NearestEven) {
    return floatBinary(Op::FAdd, format, a, fneg(b), rounding);
  }
  Term fma(Format format, Term a, Term b, Term c, Rounding rounding = Rounding::NearestEven);
  Term fneg(Term a) { return bitXor(a, constant(a.width(), signBit(a.width()))); }
  Term fabs(Term a) { return bitAnd(a, constant(a.width(), signBit(a.width()) - 1)); }
  Term compare(FloatPredicate predicate, Format format, Term a, Term b);
  Term isNaN(Format format, Term a) { return build(Op::IsNaN, 1, {a}, {format}); }
  Term isInfinite(Format format, Term a) {
    return eq(fabs(a), constant(a.width(), infinityBits(format)));
  }
  /// `classes` is the mask of `llvm.is.fpclass`, which is also that of `v_cmp_class`.
  Term isInClass(Format format, Term a, unsigned classes);
  Term quiet(Format format, Term a) { return build(Op::Quiet, a.width(), {a}, {format}); }
  Term flushDenormal(Format format, Term a) {
    return build(Op::FlushDenormal, a.width(), {a}, {format});
  }
  Term roundToIntegral(Format format, Term a, Rounding rounding);
  Term squareRoot(Format format, Term a, Rounding rounding = Rounding::NearestEven) {
    return build(Op::FSqrt, a.width(), {a}, {.format = format, .rounding = rounding});
  }
  /// It folds only while `runsOnConstants`, since a proof must not rest on its value.
  Term elementary(Elementary function, Format format, llvm::ArrayRef<Term> operands);
  Term convert(Format from, Format to, Term a, Rounding rounding = Rounding::NearestEven);
  Term intToFloat(Term a, bool isSigned, Format to, Rounding rounding = Rounding::NearestEven);
  Term floatToInt(Format from, Term a, bool isSigned, unsigned width,
                  Rounding rounding = Rounding::TowardZero);

  // Choices, for the source's side only. They fold where all of the choices agree.

  /// `step` is `FAdd`, `FMul`, `FMinNum` or `FMaxNum`. Sums and products may also take `n * x` for
  /// a repeated term, and a wider accumulator. With a signalling NaN among the elements, a minimum
  /// or maximum may be NaN or any element. An `AnyOrder` among the elements stays one element.
  Term anyOrder(Op step, Format format, llvm::ArrayRef<Term> elements, unsigned leeway = NoLeeway);
  Term anyZeroSign(Format format, Term a);
  /// List the readings in the same order everywhere: a proof tries all firsts, then all seconds.
  Term oneOf(llvm::ArrayRef<Term> readings);
  /// The same for the ways to compute one float op. A proof takes the one that the code has.
  Term expansions(Format format, llvm::ArrayRef<Term> readings, Accuracy accuracy);

  /// Set while a source runs. A float op on constants then stays a term where a constant would
  /// hide a choice: the bits of a NaN, or the unrounded value of a product.
  bool keepsChoicesOpen = false;
  /// Set if all inputs are constants.
  bool runsOnConstants = false;

private:
  Term foldOrIntern(Op op, unsigned width, llvm::ArrayRef<Term> operands, Attributes attributes);
  Term foldArithmetic(Op op, Term a, Term b);
  Term foldBitwise(Op op, Term a, Term b);
  Term foldPredicates(Op op, Term a, Term b);
  Term foldBitwiseByParts(Op op, Term a, Term b);
  Term foldShift(Op op, Term a, unsigned amount);
  Term foldComparison(Op op, Term a, Term b);
  Term joinAdjacent(Term low, Term high);
};

} // namespace lanecheck
