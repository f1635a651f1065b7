#include "oracles/machine/amdgcn/Abi.h"

#include "llvm/Support/Endian.h"

using namespace llvm;

namespace lanecheck::amdgcn {

static unsigned dimensionsOf(BlockSize block) { return block.z > 1 ? 3 : block.y > 1 ? 2 : 1; }

uint64_t createDispatchPacket(Run &run, uint64_t sharedBytes, uint64_t argumentsAddress) {
  using namespace support::endian;
  constexpr unsigned kernelDispatch = 2;
  BlockSize block = run.launch.block;
  std::vector<uint8_t> packet(64);
  write16le(&packet[0], kernelDispatch);
  write16le(&packet[2], dimensionsOf(block));
  for (auto [axis, size] : enumerate(std::array{block.x, block.y, block.z})) {
    write16le(&packet[4 + 2 * axis], size);
    write32le(&packet[12 + 4 * axis], size);
  }
  write32le(&packet[24], scratchBytes);
  write32le(&packet[28], sharedBytes);
  write64le(&packet[40], argumentsAddress);
  return run.memory.allocate({"the dispatch packet", Space::Global, packet.size(), packet, false});
}

namespace {
struct HiddenArgument {
  KernelArgument standard;
  uint64_t (*value)(BlockSize);
};
} // namespace

template <uint64_t value>
static uint64_t always(BlockSize) {
  return value;
}

static constexpr HiddenArgument hiddenArguments[] = {
    {{"hidden_block_count_x", 0, 4}, always<1>},
    {{"hidden_block_count_y", 4, 4}, always<1>},
    {{"hidden_block_count_z", 8, 4}, always<1>},
    {{"hidden_group_size_x", 12, 2}, [](BlockSize block) -> uint64_t { return block.x; }},
    {{"hidden_group_size_y", 14, 2}, [](BlockSize block) -> uint64_t { return block.y; }},
    {{"hidden_group_size_z", 16, 2}, [](BlockSize block) -> uint64_t { return block.z; }},
    {{"hidden_remainder_x", 18, 2}, always<0>},
    {{"hidden_remainder_y", 20, 2}, always<0>},
    {{"hidden_remainder_z", 22, 2}, always<0>},
    {{"hidden_global_offset_x", 40, 8}, always<0>},
    {{"hidden_global_offset_y", 48, 8}, always<0>},
    {{"hidden_global_offset_z", 56, 8}, always<0>},
    {{"hidden_grid_dims", 64, 2}, [](BlockSize block) -> uint64_t { return dimensionsOf(block); }},
    {{"hidden_private_base", 192, 4}, always<(privateWindow >> 32)>},
    {{"hidden_shared_base", 196, 4}, always<(sharedWindow >> 32)>},
};

std::vector<KernelArgument> standardHiddenArguments(uint64_t offset) {
  std::vector<KernelArgument> arguments;
  for (const HiddenArgument &hidden : hiddenArguments)
    arguments.emplace_back(hidden.standard).offset += offset;
  return arguments;
}

void storeHiddenArguments(Run &run, uint64_t address, ArrayRef<KernelArgument> arguments) {
  for (const KernelArgument &argument : arguments) {
    for (const HiddenArgument &hidden : hiddenArguments) {
      if (hidden.standard.kind != argument.kind)
        continue;
      unsigned width = 8 * hidden.standard.size;
      run.memory.store({.address = address + argument.offset, .type = ScalarType::integer(width)},
                       {run.terms.constant(width, hidden.value(run.launch.block))});
    }
  }
}

Term packedIds(Run &run, unsigned thread, unsigned dimensions) {
  auto [x, y, z] = run.launch.threadId(thread);
  return run.terms.constant(32, (x | y << 10 | z << 20) & lowBits(10 * dimensions));
}

void setScalar(Wavefront &wave, unsigned first, unsigned count, Bits value) {
  wave.writeScalar(scalarOperand(first, count), wave.terms.constant(32 * count, value));
}

void setArchitectedIds(Wavefront &wave) {
  if (wave.generation < 12)
    return;
  setScalar(wave, FirstTrapTemporary + 7, 1, 0);
  setScalar(wave, FirstTrapTemporary + 9, 1, 0);
  Operand info = scalarOperand(FirstTrapTemporary + 8);
  wave.writeScalar(info,
                   wave.terms.insert(wave.read(info), 25, wave.terms.constant(5, wave.index)));
}

unsigned elementWidth(const Parameter &parameter) {
  constexpr unsigned region = 2, local = 3, scratch = 5, constant32Bit = 6;
  unsigned space = parameter.addressSpace.value_or(0);
  if (space == region || space == constant32Bit || space > constant32Bit)
    undecided("pointers to address space " + Twine(space) + " are not modelled");
  return space == local || space == scratch ? 32 : parameter.element.width;
}

Term argumentElement(Run &run, unsigned parameter, unsigned thread, unsigned element) {
  return run.terms.trunc(run.launch.argument(parameter, thread, element),
                         elementWidth(run.launch.signature.parameters[parameter]));
}

uint64_t allocatedSize(const Parameter &parameter) {
  uint64_t bytes = divideCeil(uint64_t{parameter.length} * elementWidth(parameter), 8);
  return parameter.isVector || bytes <= 8 ? PowerOf2Ceil(bytes) : alignTo(bytes, 8);
}

uint64_t alignmentOf(const Parameter &parameter) {
  uint64_t size = allocatedSize(parameter);
  return parameter.isVector ? size : std::min<uint64_t>(size, 8);
}

} // namespace lanecheck::amdgcn
