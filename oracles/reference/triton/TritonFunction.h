// The kernels of a module of Triton's IR, with or without layouts.
#pragma once

#include "oracles/reference/Source.h"

namespace llvm {
class SourceMgr;
} // namespace llvm

namespace mlir {
class ModuleOp;
} // namespace mlir

namespace lanecheck::reference {

/// Empty for any other MLIR. The module must outlive them.
std::vector<std::unique_ptr<SourceFunction>> tritonKernelsIn(mlir::ModuleOp module,
                                                             llvm::SourceMgr &text);

/// If the parser's message is of an op whose syntax is not known, the text's kernel, which is
/// undecided for that reason. Otherwise null.
std::unique_ptr<SourceFunction> unreadTritonKernel(llvm::StringRef text, llvm::StringRef message);

} // namespace lanecheck::reference
