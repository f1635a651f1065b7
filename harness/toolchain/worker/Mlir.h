// From MLIR to LLVM IR: the strategy's patterns and the conversions or the user's own pipeline, and
// the translation.
#pragma once

#include "Attempt.h"

#include "llvm/Support/Error.h"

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
/// Loads a pass plugin, a dialect plugin, or a file that is both. Returns the options with which
/// `mlir-opt` does the same.
llvm::Expected<std::vector<std::string>> loadMlirPlugin(const std::string &path,
                                                        mlir::MLIRContext &context);

class MlirFrontEnd {
public:
  MlirFrontEnd();
  ~MlirFrontEnd();

  mlir::MLIRContext &context();

  /// Null if the attempt is over, or if its reply has the output already.
  std::unique_ptr<llvm::Module> lower(Attempt &attempt, llvm::LLVMContext &context);
  void unpack(Attempt &attempt);

private:
  struct State;
  std::unique_ptr<State> state;
};

} // namespace lanecheck::worker
