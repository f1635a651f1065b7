// Lets MLIR parse Triton's IR without Triton. Its functions, calls and returns become those of the
// `func` dialect. Its other ops stay unregistered, with their keywords as attributes.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <string>

namespace mlir {
class DialectRegistry;
class Operation;
class Type;
} // namespace mlir

namespace lanecheck::reference {

void registerTritonSyntax(mlir::DialectRegistry &registry);

/// The mark of a function that was a `tt.func`.
constexpr llvm::StringLiteral tritonMark = "tt.function";
bool isInTritonFunction(mlir::Operation *op);
bool isTritonOp(mlir::Operation *op);
/// What MLIR prints of a module that was parsed from `original`, in a form that Triton reads.
std::string inTritonSyntax(llvm::StringRef printed, llvm::StringRef original);
/// Where parsing ends at an op whose syntax is not known, the message ends so.
constexpr llvm::StringLiteral unknownTritonOp = " is not modelled";

/// What a `!tt.ptr<f32>`, or each element of a tensor of them, points to. Null for any other type.
mlir::Type pointeeOf(mlir::Type type);

} // namespace lanecheck::reference
