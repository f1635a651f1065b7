#include "oracles/machine/ptx/Block.h"

#include "oracles/machine/ptx/Semantics.h"
#include "oracles/machine/ptx/Warp.h"
#include "oracles/simt/Variables.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

namespace lanecheck::ptx {

uint64_t originOf(const Launch &launch, Space space, bool isKernelParameter) {
  if (space == Space::Global || !launch.isLeastAligned())
    return 0;
  return space == Space::Shared ? 0x1310'0000 : isKernelParameter ? 0x2750'0000 : 0x3d90'0000;
}

std::optional<llvm::StringRef> directiveAgainst(const Function &kernel, BlockSize block) {
  if (kernel.requiredBlock && !llvm::equal(*kernel.requiredBlock, block.sizes()))
    return ".reqntid";
  if (kernel.maxBlock) {
    auto [x, y, z] = *kernel.maxBlock;
    if (block.threads() > llvm::SaturatingMultiply(llvm::SaturatingMultiply(x, y), z))
      return ".maxntid";
  }
  return std::nullopt;
}

/// A barrier orders the accesses of the threads that take part, and here those of all others too.
/// That is what chips tend to do, which is enough for a test.
void Block::requireStorersAtBarrier(const Meeting &meeting) const {
  for (auto [warp, lanes] : llvm::enumerate(storersBeforeBarrier))
    if (lanes && meeting.warps >> warp & 1 && !run.launch.isConcrete())
      needConcreteInputs("thread " + llvm::Twine(warp * warpSize + llvm::countr_zero(lanes)) +
                         " stores, and exits without the barrier that others wait at");
}

void Block::execute(Run &run, const Program &program) {
  if (!program.entry.refusal.empty())
    undecided(program.entry.refusal);
  if (std::optional<llvm::StringRef> directive = directiveAgainst(program.entry, run.launch.block))
    fault("the kernel's " + *directive + " does not allow a block of " + run.launch.block.name());
  if (program.entry.needsClusters && !run.launch.isConcrete())
    needConcreteInputs("the kernel demands a launch in clusters, which is not modelled");
  Block block(run, program);
  std::vector<std::unique_ptr<Wave>> warps;
  warps.reserve(run.launch.waveCount());
  for (unsigned index = 0; index < run.launch.waveCount(); ++index)
    warps.push_back(std::make_unique<Warp>(block, index));
  runWaves(run, warps, [&](unsigned number) {
    block.requireStorersAtBarrier(*std::exchange(block.meetings[number], nullptr));
    return Fenced();
  });
}

/// LLVM writes `_$_` for the dots in a name.
static std::string sourceName(llvm::StringRef name) {
  return llvm::join(llvm::split(name, "_$_"), ".");
}

bool defines(const Module &module, const Global &global) {
  return llvm::any_of(module.variables, [&](const ModuleVariable &variable) {
    return sourceName(variable.name) == global.name && variable.size == global.size &&
           variable.space == global.space && !variable.isConstant;
  });
}

std::optional<uint64_t> Block::placeAsInSource(const ModuleVariable &variable,
                                               llvm::StringRef name) {
  Declaration declaration{variable.linkage, variable.space, variable.size, variable.alignment};
  if (variable.isComplete)
    declaration.bytes = variable.initializer;
  requireAsInSource(run, name, declaration);
  if (!isSharedWithSource(run, name))
    return std::nullopt;
  uint64_t address = shareWithSource(run, name, variable.isComplete ? variable.size : UINT64_MAX,
                                     declaration.bytes);
  if (llvm::is_contained(llvm::make_second_range(addresses), address))
    undecided("two variables have the name of the source's " + name);
  return address;
}

uint64_t Block::place(const ModuleVariable &variable) {
  // ptxas says so only when it links. The chips whose name ends in a letter have more.
  constexpr uint64_t maxSharedBytes = 48 << 10;
  sharedBytes += variable.space == Space::Shared ? variable.size : 0;
  if (sharedBytes > maxSharedBytes && llvm::isDigit(run.launch.target.chip->name.back()))
    undecided("with '" + variable.name + "' the shared variables pass the limit of 48 KiB");
  if (variable.space != Space::Private)
    for (const std::string &name : {variable.name.str(), sourceName(variable.name)})
      if (std::optional<uint64_t> address = placeAsInSource(variable, name))
        return *address;
  if (variable.space == Space::Shared && variable.linkage == Global::Linkage::Imported &&
      variable.size == 0)
    return placeDynamicSharedMemory(run, variable.alignment);
  if (!variable.isComplete)
    undecided("the size or the initial value of the variable '" + variable.name +
              "' is not modelled");
  Global global{variable.name.str(), variable.space, variable.size, std::nullopt,
                /*isOutput=*/false};
  if (variable.space == Space::Global) {
    global.initializer = variable.initializer;
    global.initializer->resize(variable.size);
  }
  return allocateLeastAligned(run, global, variable.alignment);
}

uint64_t Block::addressOf(unsigned variable) {
  auto [entry, isNew] = addresses.try_emplace(variable);
  if (isNew)
    entry->second = place(program.module.variables[variable]);
  return entry->second;
}

const ModuleVariable *Block::variableAt(uint64_t address) const {
  for (auto [index, start] : addresses) {
    const ModuleVariable &variable = program.module.variables[index];
    if (address - start < (variable.size ? variable.size : Launch::maxBufferBytes))
      return &variable;
  }
  return nullptr;
}

uint64_t Block::reservedSharedMemory() {
  if (!reservedAddress)
    reservedAddress = run.memory.allocate(ptx::reservedSharedMemory());
  return *reservedAddress;
}

uint64_t Block::localCopyOf(unsigned slot, llvm::StringRef name) {
  auto [entry, isNew] = localCopies.try_emplace(slot);
  if (isNew)
    entry->second = run.memory.allocate({.name = name.str(),
                                         .space = Space::Private,
                                         .size = program.slotSizes[slot],
                                         .isOutput = false});
  return entry->second;
}

Term Block::compilerChoice(const Instruction &instruction, unsigned operand, const char *what) {
  Term &choice = choices[&instruction.operands[operand]];
  if (!choice)
    choice = run.terms.undefined(1, what + (" at line " + llvm::Twine(instruction.line)));
  return choice;
}

} // namespace lanecheck::ptx
