// Reads modules of MLIR. They share a context, since loading the dialects takes milliseconds.
#pragma once

#include "oracles/reference/Source.h"

namespace mlir {
class MLIRContext;
} // namespace mlir

namespace lanecheck::reference {

class MlirReader {
public:
  llvm::Expected<std::unique_ptr<Source>> read(llvm::MemoryBufferRef text);

private:
  std::shared_ptr<mlir::MLIRContext> context;
  size_t bytesInContext = 0;
};

} // namespace lanecheck::reference
