// The pieces of meaning that more than one opcode table uses.
#pragma once

#include "oracles/machine/ptx/Form.h"
#include "oracles/simt/Launch.h"

#include "llvm/ADT/SmallVector.h"

namespace lanecheck::ptx {

constexpr llvm::StringLiteral
    loneGridAssumption =
        "the launch does not overlap another grid, so griddepcontrol has no effect",
    noClusterAssumption = "the launch has no clusters of several blocks";

/// What CUDA keeps for `cooperative_groups`.
inline Global reservedSharedMemory() {
  return {
      .name = "reserved shared memory", .space = Space::Shared, .size = 1024, .isOutput = false};
}

/// Applies a pure handler, to each element if the form is packed.
inline Term evaluate(Pure handler, const Sources &sources) {
  if (!sources.form.isElementwise)
    return handler(sources);
  unsigned width = sources.form.type.elementWidth;
  auto elementAt = [&](unsigned lowest) {
    auto part = [&](Term whole) {
      return whole ? sources.terms.extract(whole, lowest, width) : whole;
    };
    return handler({sources.terms, sources.form, part(sources.a), part(sources.b), part(sources.c),
                    part(sources.d)});
  };
  return sources.terms.concat({elementAt(0), elementAt(width)});
}

inline Op minimumOp(const Form &form) {
  if (form.type.isFloat())
    return form.has(Modifier::NaN) ? Op::FMinimum : Op::FMinimumNumber;
  return form.type.isSigned() ? Op::SMin : Op::UMin;
}

inline Op maximumOp(const Form &form) {
  if (form.type.isFloat())
    return form.has(Modifier::NaN) ? Op::FMaximum : Op::FMaximumNumber;
  return form.type.isSigned() ? Op::SMax : Op::UMax;
}

/// The op that a suffix names: `.and`, `.or`, `.xor`, `.min`, `.max`, or else a sum.
inline Op combiningOp(const Form &form) {
  if (form.has(Modifier::And))
    return Op::And;
  if (form.has(Modifier::Or))
    return Op::Or;
  if (form.has(Modifier::Xor))
    return Op::Xor;
  if (form.has(Modifier::Min))
    return minimumOp(form);
  if (form.has(Modifier::Max))
    return maximumOp(form);
  return form.type.isFloat() ? Op::FAdd : Op::Add;
}

/// `op` on two scalars of the form's type.
inline Term combine(TermBuilder &terms, const Form &form, Op op, Term a, Term b) {
  return form.type.isFloat() ? terms.floatBinary(op, form.type.format, a, b)
                             : terms.binary(op, a, b);
}

/// Applies `.ftz` to a scalar.
inline Term flushed(TermBuilder &terms, const Form &form, Format format, Term value) {
  return form.has(Modifier::Ftz) ? terms.flushDenormal(format, value) : value;
}

inline bool leavesRoundingOpen(const Form &form) {
  return form.type.isFloat() && !form.sourceType.isFloat() && !form.has(Modifier::Rounded);
}
/// ptxas may fuse the one into the other.
inline bool isFusableProduct(const Form &form) {
  return leavesRoundingOpen(form) && form.name == "mul" && !form.has(Modifier::Sat);
}
inline bool isFusableSum(const Form &form) {
  return leavesRoundingOpen(form) && (form.name == "add" || form.name == "sub");
}

/// `membar` is `fence.sc`, and a `fence` that says nothing else is `fence.acq_rel`.
inline Fence fenceOf(const Form &form) {
  Order implied{.acquires = true, .releases = true, .isSequential = form.name == "membar"};
  return {*form.scope, form.order == Order() ? implied : form.order};
}

Term fusedMultiplyAdd(const Sources &in);
/// Of `setp`. The second is the upper element's outcome, or for a scalar the opposite outcome.
Term predicateOf(const Sources &in, bool isSecond);
/// Of an instruction that `chainsCarry`.
std::array<Term, 2> sumAndCarry(const Sources &in, Term carryIn);

} // namespace lanecheck::ptx
