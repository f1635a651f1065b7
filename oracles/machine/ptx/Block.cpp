#include "oracles/machine/ptx/Block.h"

#include "oracles/machine/ptx/Warp.h"
#include "oracles/simt/Variables.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

namespace lanecheck::ptx {

constexpr unsigned maxPollingRounds = 1024;

static void checkLaunchBounds(const Function &kernel, BlockSize block) {
  if (kernel.requiredBlock &&
      *kernel.requiredBlock != std::array<uint64_t, 3>{block.x, block.y, block.z})
    fault("the kernel's .reqntid does not allow a block of " + block.name());
  if (kernel.maxBlock) {
    auto [x, y, z] = *kernel.maxBlock;
    if (block.threads() > llvm::SaturatingMultiply(llvm::SaturatingMultiply(x, y), z))
      fault("the kernel's .maxntid does not allow a block of " + block.name());
  }
}

/// A barrier orders the accesses of the threads that take part, and here those of all others too.
/// That is what chips tend to do, which is enough for a test.
void Block::requireStorersAtBarrier() const {
  for (auto [warp, lanes] : llvm::enumerate(storersBeforeBarrier))
    if (lanes && !run.launch.isConcrete())
      needConcreteInputs("thread " + llvm::Twine(warp * warpSize + llvm::countr_zero(lanes)) +
                         " stores, and exits without the barrier that others wait at");
}

void Block::execute(Run &run, const Program &program) {
  if (!program.entry.refusal.empty())
    undecided(program.entry.refusal);
  checkLaunchBounds(program.entry, run.launch.block);
  Block block(run, program);
  std::deque<Warp> warps;
  std::vector<Warp *> ready, atBarrier;
  for (unsigned index = 0; index < run.launch.waveCount(); ++index)
    ready.push_back(&warps.emplace_back(block, index));

  for (unsigned rounds = 0; !ready.empty();) {
    llvm::erase_if(ready, [&](Warp *warp) {
      Warp::Pause pause = warp->resume();
      if (pause == Warp::Pause::AtBarrier)
        atBarrier.push_back(warp);
      return pause != Warp::Pause::Polling;
    });
    if (ready.empty()) {
      if (!atBarrier.empty())
        block.requireStorersAtBarrier();
      run.memory.barrier();
      std::swap(ready, atBarrier);
    } else if (++rounds > maxPollingRounds) {
      undecided("a loop polls memory without end");
    }
  }
}

/// LLVM writes `_$_` for the dots in a name.
static std::string sourceName(llvm::StringRef name) {
  return llvm::join(llvm::split(name, "_$_"), ".");
}

uint64_t Block::place(const ModuleVariable &variable) {
  for (const std::string &name : {variable.name.str(), sourceName(variable.name)})
    if (variable.space != Space::Private && isSharedWithSource(run, name))
      return shareWithSource(run, name, variable.isComplete ? variable.size : UINT64_MAX);
  if (!variable.isComplete)
    undecided("the size or the initial value of the variable '" + variable.name +
              "' is not modelled");
  Global global{variable.name.str(), variable.space, variable.size, std::nullopt,
                /*isOutput=*/false};
  if (variable.space == Space::Global) {
    global.initializer = variable.initializer;
    global.initializer->resize(variable.size);
  }
  return run.memory.allocate(global);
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
    reservedAddress = run.memory.allocate({.name = "reserved shared memory",
                                           .space = Space::Shared,
                                           .size = 1024,
                                           .isOutput = false});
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
