// The AMDGCN side of `Assembly`.
#include "oracles/machine/Assembly.h"
#include "oracles/machine/amdgcn/Abi.h"
#include "oracles/machine/amdgcn/RegisterUse.h"
#include "oracles/machine/amdgcn/Statement.h"
#include "oracles/simt/Arguments.h"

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
    const KernelMetadata *own = metadata();
    return !own || (block.threads() <= own->maxThreads &&
                    (own->requiredBlock.empty() || equal(own->requiredBlock, block.sizes())));
  }
  std::optional<BlockSize> requiredBlock() const override {
    return metadata() ? blockOfSizes(metadata()->requiredBlock) : std::nullopt;
  }
  std::optional<std::vector<uint64_t>> argumentBytes() const override {
    if (!metadata())
      return std::nullopt;
    std::vector<uint64_t> sizes;
    for (const KernelArgument &argument : explicitArgumentsOf(*metadata()))
      sizes.push_back(argument.size);
    return sizes;
  }

private:
  const KernelMetadata *metadata() const {
    auto kernel = module.kernels.find(name);
    return kernel == module.kernels.end() || !kernel->second.metadata ? nullptr
                                                                      : &*kernel->second.metadata;
  }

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
  std::vector<Effects> effects() const override { return effectsOf(module); }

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
