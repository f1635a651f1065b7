#include "oracles/reference/Source.h"

#include "oracles/reference/llvmir/LlvmSource.h"
#include "oracles/reference/mlir/MlirSource.h"

namespace lanecheck {

bool SourceFunction::allows(BlockSize block) const {
  return exactBlock.value_or(block) == block && block.threads() >= minThreads &&
         block.threads() <= maxThreads;
}

std::optional<std::vector<uint64_t>> SourceFunction::argumentBytes() const {
  std::vector<uint64_t> sizes;
  for (const Parameter &parameter : signature.parameters)
    if (!parameter.member)
      sizes.push_back(uint64_t{parameter.element.bytes()} * parameter.length);
    else if (parameter.member->isFirst)
      sizes.push_back(parameter.member->wholeBytes);
  return sizes;
}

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
