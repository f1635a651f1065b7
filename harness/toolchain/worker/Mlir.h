// From MLIR to LLVM IR: the strategy's patterns, the conversions, and the translation.
#pragma once

#include "Attempt.h"

#include <memory>

namespace llvm {
class LLVMContext;
class Module;
} // namespace llvm

namespace mlir {
class MLIRContext;
} // namespace mlir

namespace lanecheck::worker {

/// Makes upstream's dialects, passes and translations known.
void registerMlir(mlir::MLIRContext &context);

class MlirFrontEnd {
public:
  MlirFrontEnd();
  ~MlirFrontEnd();

  /// Null if the attempt is over.
  std::unique_ptr<llvm::Module> lower(Attempt &attempt, llvm::LLVMContext &context);

private:
  struct State;
  std::unique_ptr<State> state;
};

} // namespace lanecheck::worker
