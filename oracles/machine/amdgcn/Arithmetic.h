// What one lane computes. The scalar unit, the vector unit and the atomics share these functions.
// Encodings are none of their business: they get the sources at their types, and return the result.
#pragma once

#include "oracles/machine/amdgcn/Mode.h"
#include "oracles/machine/amdgcn/Opcode.h"
#include "oracles/terms/TermBuilder.h"

namespace lanecheck::amdgcn {

struct Alu {
  TermBuilder &terms;
  const Instruction &instruction;
  Mode mode;
  unsigned generation;
  /// Null outside the vector unit.
  Wavefront *wave = nullptr;
  unsigned lane = 0;
  /// Of a packed instruction.
  bool isHighHalf = false;
  Term a, b, c;
  Term carryIn = Term::boolean(false);
  Term carryOut;

  const Opcode &opcode() const { return *instruction.opcode; }
  Type sourceType() const { return opcode().sources[0]; }
  Type resultType() const { return opcode().result; }
  bool isSigned() const { return sourceType().isSigned; }
  Term constant(unsigned width, Bits value) const { return terms.constant(width, value); }

  /// An integer op, or a float op at the first source's format. `FMinNum` and `FMaxNum` become
  /// `FMinimumNumber` and `FMaximumNumber` outside IEEE mode.
  Term combine(Op op, Term x, Term y) const;
  /// `compute` between the mode's flushing of sources and result, then the output modifiers.
  Term evaluate();
};

inline Term copy(Alu &x) { return x.a; }
/// Extends or truncates the source to the result.
inline Term resize(Alu &x) { return x.terms.extend(x.a, x.resultType().width, x.isSigned()); }
inline Term invert(Alu &x) { return x.terms.bitNot(x.a); }
inline Term reverseBits(Alu &x) { return x.terms.reverseBits(x.a); }
inline Term pack(Alu &x) { return x.terms.concat({x.a, x.b}); }

template <Op op>
Term binary(Alu &x) {
  return x.combine(op, x.a, x.b);
}
/// `(a first b) second c`.
template <Op first, Op second = first>
Term chain(Alu &x) {
  return x.combine(second, x.combine(first, x.a, x.b), x.c);
}
template <Op op>
Term inverted(Alu &x) {
  return x.terms.bitNot(binary<op>(x));
}
template <Op op>
Term withSecondInverted(Alu &x) {
  return x.combine(op, x.a, x.terms.bitNot(x.b));
}

/// Only the low bits of the amount count.
Term shifted(TermBuilder &terms, Op op, Term value, Term amount);
template <Op op>
Term shift(Alu &x) {
  return shifted(x.terms, op, x.a, x.b);
}
/// `width` bits from bit `offset`, extended.
Term bitField(TermBuilder &terms, Term value, Term offset, Term width, bool isSigned);
/// `a` ones, shifted left by `b`.
Term bitMask(Alu &x);
/// The position of the first one from either end, or -1. For a signed source, `LeadingZeros` finds
/// the first bit that differs from the sign.
Term findFirst(TermBuilder &terms, Op count, Term value, bool isSigned);
template <Op count>
Term findFirst(Alu &x) {
  return findFirst(x.terms, count, x.a, x.isSigned());
}

/// These two take the carry in, obey `clamp`, and give the unsigned carry if the row writes one.
Term addition(Alu &x);
Term subtraction(Alu &x);
/// Whether `result`, which is `a op b`, has wrapped as a signed number.
Term overflowed(TermBuilder &terms, Op op, Term a, Term b, Term result);
/// `value`, read as signed if `isSigned`, brought into the range of the narrower `type`.
Term saturate(TermBuilder &terms, Term value, bool isSigned, Type type);
Term multiplyHigh(Alu &x);

/// `Opcode::variant` is the predicate. Its bits are those of `FloatPredicate`, also for integers.
Term comparison(Alu &x);
/// As mnemonics spell them, by `FloatPredicate`.
constexpr std::array<llvm::StringLiteral, 16> predicateNames = {
    "f", "eq",  "gt",  "ge",  "lt",  "le",  "lg",  "o",
    "u", "nlg", "nle", "nlt", "nge", "ngt", "neq", "tru"};

Term floatSubtraction(Alu &x);
Term fusedMultiplyAdd(Alu &x);
/// Between the types of the source and the result. Floats become integers by truncation.
Term conversion(Alu &x);
template <Rounding rounding>
Term roundToIntegral(Alu &x) {
  return x.terms.roundToIntegral(x.sourceType().format, x.a, rounding);
}
template <Format format, Rounding rounding>
Term convertAndPack(Alu &x) {
  auto convert = [&](Term source) {
    Term half = x.terms.convert(Format::F32, format, source, rounding);
    bool flushes = format == Format::F16 && x.mode.flushesResults(format);
    return flushes ? x.terms.flushDenormal(format, half) : half;
  };
  return x.terms.concat({convert(x.a), convert(x.b)});
}

} // namespace lanecheck::amdgcn
