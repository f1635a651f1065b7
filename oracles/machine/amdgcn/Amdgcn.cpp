// The AMDGCN side of `Assembly`.
#include "oracles/machine/Assembly.h"
#include "oracles/machine/amdgcn/Abi.h"
#include "oracles/machine/amdgcn/Statement.h"

using namespace llvm;

namespace lanecheck::amdgcn {
namespace {

class Entry final : public Executable {
public:
  Entry(const Module &module, StringRef name) : module(module), name(name) {}

  void execute(Run &run) const override {
    if (!module.unmodelled.empty())
      undecided("`" + module.unmodelled + "` is not modelled");
    const Function &function = module.functions.at(name);
    auto kernel = module.kernels.find(name);
    bool isKernel = kernel != module.kernels.end();
    if (isKernel != run.launch.signature.isKernel)
      undecided("`" + name + "` is a kernel in the " + (isKernel ? "assembly" : "source") +
                " only");
    if (isKernel)
      runKernel(run, module, function, kernel->second);
    else
      runFunction(run, module, function);
  }

  bool keeps(const Global &variable) const override { return defines(module, variable); }

  bool allows(BlockSize block) const override {
    auto kernel = module.kernels.find(name);
    if (kernel == module.kernels.end() || !kernel->second.metadata)
      return true;
    const KernelMetadata &metadata = *kernel->second.metadata;
    return block.threads() <= metadata.maxThreads &&
           (metadata.requiredBlock.empty() || equal(metadata.requiredBlock, block.sizes()));
  }

private:
  const Module &module;
  StringRef name;
};

class AmdgcnAssembly final : public Assembly {
public:
  /// `text` may lie in `copy`.
  AmdgcnAssembly(StringRef text, Target target, std::shared_ptr<std::string> copy)
      : copy(std::move(copy)), module(text, target) {
    for (StringRef name : module.functions.keys())
      entries.try_emplace(name, module, name);
  }

  const Executable *find(StringRef function) const override {
    auto entry = entries.find(function);
    return entry == entries.end() ? nullptr : &entry->second;
  }
  StringRef textOf(StringRef function) const override {
    return module.functions.lookup(function).text;
  }

private:
  std::shared_ptr<std::string> copy;
  Module module;
  DenseMap<StringRef, Entry> entries;
};

} // namespace
} // namespace lanecheck::amdgcn

Expected<std::unique_ptr<lanecheck::Assembly>> lanecheck::parseAmdgcn(MemoryBufferRef text,
                                                                      Target target) {
  std::shared_ptr<std::string> copy;
  if (text.getBuffer().contains("/*")) {
    copy = std::make_shared<std::string>(text.getBuffer());
    amdgcn::blankBlockComments(*copy);
    text = MemoryBufferRef(*copy, text.getBufferIdentifier());
  }
  try {
    return std::make_unique<amdgcn::AmdgcnAssembly>(text.getBuffer(), target, copy);
  } catch (const SyntaxError &error) {
    return error.locatedIn(text);
  }
}
