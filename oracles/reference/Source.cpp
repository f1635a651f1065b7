#include "oracles/reference/Source.h"

#include "oracles/reference/llvmir/LlvmSource.h"
#include "oracles/reference/mlir/MlirSource.h"

namespace lanecheck {

struct SourceReader::Contexts {
  reference::MlirReader mlir;
};

SourceReader::SourceReader() : contexts(std::make_unique<Contexts>()) {}
SourceReader::~SourceReader() = default;

llvm::Expected<std::unique_ptr<Source>> SourceReader::read(llvm::MemoryBufferRef text,
                                                           Language language) {
  return language == Language::Mlir ? contexts->mlir.read(text) : reference::readLlvmIr(text);
}

} // namespace lanecheck
