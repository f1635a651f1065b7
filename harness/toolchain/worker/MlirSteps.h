// The steps on MLIR that Mlir.cpp takes a job through.
#pragma once

#include "Attempt.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace lanecheck::worker {

std::string textOf(mlir::Operation *op);

// MlirPatterns.cpp

struct Patterns {
  /// What they lower. A function in which one is left is declined.
  llvm::StringRef op;
  std::function<void(mlir::FunctionOpInterface)> apply;
};

Patterns patternsFor(const protocol::Step &step, const protocol::Pipeline &pipeline,
                     mlir::MLIRContext &context);
/// What the GPU conversions do to `gpu.all_reduce` before anything else.
void rewriteAllReductions(mlir::ModuleOp module);
bool contains(mlir::Operation *root, llvm::StringRef opName);

// MlirPipeline.cpp

/// Runs upstream's passes on the op. An error is a diagnostic.
mlir::LogicalResult runPasses(llvm::StringRef passes, mlir::Operation *op);
/// Runs the user's passes, and says how they failed if they did. The reason is a diagnostic.
std::optional<protocol::Fault> runPipeline(Attempt &attempt, llvm::StringRef pipeline,
                                           mlir::ModuleOp top);
/// If the module has a `gpu.binary`, puts its assembly into the reply or ends the attempt.
bool takeAssembly(Attempt &attempt, mlir::ModuleOp top);

} // namespace lanecheck::worker
