// The PTX machine behind the `Assembly` interface.
#include "oracles/machine/Assembly.h"
#include "oracles/machine/ptx/Block.h"
#include "oracles/machine/ptx/RegisterUse.h"
#include "oracles/simt/Arguments.h"

#include <mutex>

namespace lanecheck {
namespace {

/// Lays its function out when it first runs.
class Entry final : public Executable {
public:
  Entry(const ptx::Module &module, const ptx::Function &function)
      : module(module), function(function) {}

  void execute(Run &run) const override { ptx::Block::execute(run, program()); }
  bool keeps(const Global &variable) const override { return ptx::defines(module, variable); }
  bool allows(BlockSize block) const override { return !ptx::directiveAgainst(function, block); }
  std::optional<BlockSize> requiredBlock() const override {
    if (!function.requiredBlock)
      return std::nullopt;
    return blockOfSizes(*function.requiredBlock);
  }
  std::optional<std::vector<uint64_t>> argumentBytes() const override {
    auto sizes =
        llvm::ArrayRef(function.parameterSizes).slice(function.resultCount, function.argumentCount);
    return std::vector<uint64_t>(sizes.begin(), sizes.end());
  }

private:
  const ptx::Program &program() const {
    std::scoped_lock lock(mutex);
    if (!laidOut)
      laidOut.emplace(module, function);
    return *laidOut;
  }

  const ptx::Module &module;
  const ptx::Function &function;
  mutable std::mutex mutex;
  mutable std::optional<ptx::Program> laidOut;
};

class PtxAssembly final : public Assembly {
public:
  explicit PtxAssembly(std::unique_ptr<ptx::Module> parsed) : module(std::move(parsed)) {
    for (const auto &function : module->functions)
      entries.try_emplace(function.first(), *module, function.second);
  }

  const Executable *find(llvm::StringRef function) const override {
    auto found = entries.find(function);
    return found == entries.end() ? nullptr : &found->second;
  }

  llvm::StringRef textOf(llvm::StringRef function) const override {
    auto found = module->functions.find(function);
    return found == module->functions.end() ? "" : found->second.text;
  }

  std::vector<Effects> effects() const override { return ptx::effectsOf(*module); }

private:
  std::unique_ptr<ptx::Module> module;
  llvm::StringMap<Entry> entries;
};

} // namespace

llvm::Expected<std::unique_ptr<Assembly>> parsePtx(llvm::MemoryBufferRef text, Target) {
  llvm::Expected<std::unique_ptr<ptx::Module>> module = ptx::Module::parse(text);
  if (!module)
    return module.takeError();
  return std::make_unique<PtxAssembly>(std::move(*module));
}

} // namespace lanecheck
