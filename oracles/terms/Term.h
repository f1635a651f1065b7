// Terms: immutable, hash-consed expressions over bit vectors. Equal handles mean equal terms.
//
// Every term is a bit vector of 1 to 128 bits. A predicate has width 1. A float is its bits, so a
// bitcast is no operation, and each float op names its format.
#pragma once

#include "oracles/terms/Type.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMapInfo.h"

namespace lanecheck {

enum class Op : uint8_t {
  Constant,
  Variable,

  // Integer ops follow SMT-LIB, also for division by zero and for shifts past the width.
  Add,
  Sub,
  Mul,
  UDiv,
  SDiv,
  URem,
  SRem,
  And,
  Or,
  Xor,
  Shl,
  LShr,
  AShr,
  UMin,
  UMax,
  SMin,
  SMax,
  Eq,
  ULt,
  SLt,
  Carry,  ///< The carry out of a + b + carryIn.
  Borrow, ///< The borrow out of a - b - borrowIn.
  Popcount,
  LeadingZeros,  ///< The width, for zero.
  TrailingZeros, ///< The width, for zero.
  Select,
  Concat, ///< Any number of parts, the lowest first.
  Extract,
  SignExtend,

  // Float ops keep denormals. A NaN result stands for any quiet NaN.
  FAdd,
  FMul,
  FDiv,
  Fma,
  // All six order -0 below +0, and differ in what a NaN operand gives.
  FMinNum, ///< The other operand, but NaN if it is signalling (IEEE 754-2008).
  FMaxNum,
  FMinimumNumber, ///< The other operand.
  FMaximumNumber,
  FMinimum, ///< NaN.
  FMaximum,
  FLt, ///< False for NaN.
  FEq, ///< False for NaN.
  IsNaN,
  Quiet,         ///< The operand, but any quiet NaN for a NaN.
  FlushDenormal, ///< The operand, but a zero of its sign for a denormal.
  RoundToIntegral,
  FSqrt,
  Elementary, ///< An unknown function of its operands: see Elementary.h.
  FConvert,
  SignedToFloat,
  UnsignedToFloat,
  FloatToSigned,   ///< Saturates; 0 for NaN.
  FloatToUnsigned, ///< Saturates; 0 for NaN.

  // Choices: a source may leave these open, so each stands for a set of values.
  AnyOrder,    ///< The operands combined by `Attributes::step` in any tree.
  AnyZeroSign, ///< The operand, but either zero for a zero.
  OneOf,       ///< Any one operand.
  /// Component `number` of a fold in any tree. Operands: its value from left to right, and the
  /// `Sequence`.
  AnyTree,
  /// What an `AnyTree` folds by `TermPool::combiners[number]`. Operands: whether the trees may
  /// disagree, which is its value; the sequence before its last element, or false; that element.
  Sequence,
};

constexpr bool isChoice(Op op) { return op >= Op::AnyOrder; }
constexpr bool isBitwise(Op op) { return op >= Op::And && op <= Op::Xor; }
constexpr bool isIntegerMinMax(Op op) { return op >= Op::UMin && op <= Op::SMax; }
constexpr bool isFloatMinMax(Op op) { return op >= Op::FMinNum && op <= Op::FMaximum; }
constexpr bool isFloatMin(Op op) {
  return op == Op::FMinNum || op == Op::FMinimumNumber || op == Op::FMinimum;
}
constexpr bool isCommutative(Op op) {
  return op == Op::Add || op == Op::Mul || op == Op::Eq || isBitwise(op) || isIntegerMinMax(op) ||
         op == Op::FAdd || op == Op::FMul || op == Op::FEq || isFloatMinMax(op);
}
/// Whether the operands are floats of `Attributes::format`.
constexpr bool takesFloats(Op op) {
  return op >= Op::FAdd && op != Op::SignedToFloat && op != Op::UnsignedToFloat && op < Op::OneOf;
}

/// Only the 2008 minimum and maximum, and a flush, tell one NaN operand from another.
constexpr bool readsNaNsAlike(Op op) {
  return takesFloats(op) && !isChoice(op) && op != Op::FMinNum && op != Op::FMaxNum &&
         op != Op::FlushDenormal;
}

/// What an `AnyOrder` allows besides a tree of correctly rounded steps.
enum Leeway : uint8_t {
  NoLeeway = 0,
  /// A sum may take an operand that is a product without rounding it first, unless it is `Quiet`.
  FuseProducts = 1,
  /// Any step may flush denormal operands to zero.
  FlushOperands = 2,
  /// Any step may flush a denormal result to zero.
  FlushResults = 4,
  FlushSteps = FlushOperands | FlushResults,
  /// A minimum or maximum of -0 and +0 may be either.
  EqualZeros = 8,
};

/// The `number` of a `OneOf` that lists the accepted expansions of one op.
enum class Accuracy : uint8_t {
  Stated = 1,
  /// The source may allow further results close to these.
  Open,
};

struct Attributes {
  /// The format of the float operands, or of the result if the operands are integers.
  Format format = Format::None;
  /// `FConvert`: the format of the result.
  Format resultFormat = Format::None;
  Rounding rounding = Rounding::NearestEven;
  /// `AnyOrder`: the combining op and its `Leeway` bits.
  Op step = Op::Constant;
  /// `Extract`: the lowest bit taken. `Variable`: its index. `AnyOrder`: the leeway.
  uint32_t number = 0;

  bool operator==(const Attributes &) const = default;
};

enum class VariableKind : uint8_t {
  /// An argument, or the initial contents of a buffer.
  Input,
  /// Machine: a value that the ISA leaves open. The code must be right whatever it is.
  Undefined,
  /// Decides a race. An output that depends on one depends on scheduling.
  Schedule,
  /// Machine: references on the hardware disagree. An output that depends on one is undecided.
  Unknown,
  /// Source: `undef` or frozen poison. Every value is allowed.
  Unspecified,
};

class Term;

struct alignas(8) Node {
  Op op;
  uint8_t width;
  /// One bit for each `VariableKind` at or below this node, and the bits below.
  uint8_t contents;
  /// Rises in order of creation, so operands have lower ids than their users.
  uint32_t id;
  uint32_t operandCount;
  Attributes attributes;

  static constexpr uint8_t choiceBit = 0x80, expansionsBit = 0x40;
};

/// A handle of one word. Small constants live in the handle, everything else in a `TermBuilder`.
class Term {
public:
  Term() = default;
  explicit operator bool() const { return raw != 0; }
  bool operator==(const Term &) const = default;

  Op op() const { return isInline() ? Op::Constant : node().op; }
  unsigned width() const { return isInline() ? (raw >> 1) & 0xff : node().width; }

  bool isConstant() const { return op() == Op::Constant; }
  /// Of a constant.
  Bits value() const {
    if (isInline())
      return raw >> inlineShift;
    const auto *words = reinterpret_cast<const uint64_t *>(&node() + 1);
    return Bits(words[1]) << 64 | words[0];
  }
  bool is(Bits constant) const { return isConstant() && value() == constant; }
  bool isZero() const { return isInline() && raw >> inlineShift == 0; }
  bool isAllOnes() const { return is(lowBits(width())); }
  bool isTrue() const { return *this == boolean(true); }
  bool isFalse() const { return *this == boolean(false); }
  static Term boolean(bool value) { return inlineConstant(1, value); }

  llvm::ArrayRef<Term> operands() const {
    if (isInline())
      return {};
    return {reinterpret_cast<const Term *>(&node() + 1), node().operandCount};
  }
  Term operand(unsigned index) const { return operands()[index]; }
  Attributes attributes() const { return isInline() ? Attributes{} : node().attributes; }
  Format format() const { return attributes().format; }
  /// Of a term that is not a constant.
  uint32_t id() const { return node().id; }

  bool contains(VariableKind kind) const { return contents() >> static_cast<unsigned>(kind) & 1; }
  bool containsChoice() const { return contents() & Node::choiceBit; }
  bool containsExpansions() const { return contents() & Node::expansionsBit; }
  bool listsExpansions() const { return op() == Op::OneOf && attributes().number; }

  /// A total order that is the same in every run: by age, with constants last.
  bool operator<(Term other) const {
    return isConstant() || other.isConstant() ? precedesWithConstant(other) : id() < other.id();
  }

private:
  friend class TermPool;
  friend struct llvm::DenseMapInfo<Term>;
  static constexpr unsigned inlineShift = 9;

  explicit Term(uint64_t raw) : raw(raw) {}
  static Term inlineConstant(unsigned width, uint64_t value) {
    return Term(value << inlineShift | width << 1 | 1);
  }
  bool isInline() const { return raw & 1; }
  bool precedesWithConstant(Term other) const;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the handle is a tagged pointer.
  const Node &node() const { return *reinterpret_cast<const Node *>(raw); }
  uint8_t contents() const { return isInline() ? 0 : node().contents; }

  uint64_t raw = 0;
};

/// The format of the float that the op gives, or `None`.
inline Format resultFormatOf(Op op, Attributes attributes) {
  bool givesInteger = op == Op::FLt || op == Op::FEq || op == Op::IsNaN ||
                      op == Op::FloatToSigned || op == Op::FloatToUnsigned;
  if (givesInteger)
    return Format::None;
  return op == Op::FConvert ? attributes.resultFormat : attributes.format;
}
inline Format resultFormatOf(Term term) { return resultFormatOf(term.op(), term.attributes()); }

/// For messages and tests: `(add:32 x0:32 0x5:32)`. Subterms below `depth` are elided.
std::string toString(Term term, unsigned depth = 5);
llvm::StringRef nameOf(Op op);

} // namespace lanecheck

template <>
struct llvm::DenseMapInfo<lanecheck::Term> {
  using Term = lanecheck::Term;
  static Term getEmptyKey() { return Term(2); }
  static Term getTombstoneKey() { return Term(4); }
  static unsigned getHashValue(Term term) { return (term.raw * 0x9e3779b97f4a7c15) >> 32; }
  static bool isEqual(Term a, Term b) { return a == b; }
};
