// The ways in which a target may compute a division, a square root or an elementary function. Each
// vendor has a table of them. docs/elementary.md lists what is in the tables.
#pragma once

#include "oracles/reference/program/Denormals.h"
#include "oracles/terms/Elementary.h"

namespace lanecheck::reference {

/// One use of a function in one lane.
struct MathOp {
  TermBuilder &terms;
  Target target;
  MathFunction function;
  Format format;
  /// `b` is the divisor of a division. Neither has been flushed.
  Term a, b;
  /// If `b` is a square root that may be merged into the division, its operand.
  Term radicand;
  /// The `Flag`s of the op.
  uint32_t flags;
  /// The error that `!fpmath` allows, or 0.
  double ulps;
  Flushing flushing;
  /// The square root of `radicand` has `afn`.
  bool isRootApproximate = false;

  bool has(uint32_t flag) const { return flags & flag; }
  /// Whether an expansion with this error will do.
  bool tolerates(double error) const {
    bool isExact = function == MathFunction::Divide || function == MathFunction::Sqrt;
    return !isExact || has(Approximate) || ulps >= error;
  }
};

struct Accepted {
  /// Besides the exact result, or the library's.
  llvm::SmallVector<Term, 8> results;
  /// For `assumes`: what is taken to be accurate enough. It is a literal.
  llvm::StringRef assumption;
};

Accepted amdExpansions(const MathOp &op);
/// What `llvm.amdgcn.rcp` and its like may give. `flushes` is the mode.
Term amdInstruction(TermBuilder &terms, MathFunction function, Format format, Term a, bool flushes);
Accepted nvidiaExpansions(const MathOp &op);

} // namespace lanecheck::reference
