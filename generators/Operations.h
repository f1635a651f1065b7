// The operations that an expression is made of, each with its name in both languages.
#pragma once

#include "generators/Writer.h"

namespace lanecheck::gen {

/// What an operation takes, and so what keeps it defined.
enum class Form : uint8_t {
  Unary,
  /// An intrinsic whose second operand says whether an edge case is poison.
  UnaryWithFlag,
  Binary,
  /// The third operand of an integer one is an amount, which wraps.
  Ternary,
  Shift,
  UnsignedDivision,
  SignedDivision,
  /// Gives a value and whether it has overflowed.
  Checked,
};

/// The flags that an operation takes. Each makes it poison on some operands.
enum class Promise : uint8_t { None, NoWrap, Exact, Disjoint };

struct Operation {
  /// An intrinsic's begins with `@`.
  llvm::StringLiteral inLlvm;
  /// Empty if `arith` has no such op.
  llvm::StringLiteral inMlir;
  Form form;
  unsigned weight;
  Promise promise = Promise::None;
  /// The width is a multiple of this.
  unsigned grain = 1;

  bool suits(ScalarType type, Language language) const {
    return type.width % grain == 0 && (language == Language::LlvmIr || !inMlir.empty());
  }
};

llvm::ArrayRef<Operation> operationsOn(ScalarType type);

/// With `noWrap` other than `None` the operation makes its promise, whichever kind that is.
Value apply(Writer &writer, const Operation &operation, llvm::ArrayRef<Value> operands,
            NoWrap noWrap = NoWrap::None);
/// For `Form::Checked`.
std::pair<Value, Value> applyChecked(Writer &writer, const Operation &operation, const Value &left,
                                     const Value &right);

/// Between any two types. A float becomes an integer with saturation in LLVM IR, and by its sign
/// in MLIR, where a conversion out of range is poison.
Value cast(Writer &writer, const Value &value, ScalarType type, bool isSigned);

} // namespace lanecheck::gen
