#include "oracles/machine/amdgcn/Abi.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace lanecheck::amdgcn {

bool usesBufferScratch(const Chip &chip) { return chip.version < 0x940 || chip.generation() == 10; }

void setFlatScratch(Wavefront &wave) {
  setScalar(wave, FlatScratchLow, 2, flatScratchBase + scratchWaveOffset);
}

uint64_t allocateLaunchRecord(Run &run, StringRef name, uint64_t size) {
  auto [x, y, z] = run.workgroupId;
  std::string copy = run.workgroupId == run.launch.workgroupId(0)
                         ? ""
                         : formatv(" of workgroup {0},{1},{2}", x, y, z).str();
  return run.memory.allocate({.name = name.str() + copy, .size = size, .isOutput = false});
}

namespace {
/// A number that the launch decides.
struct LaunchField {
  enum Kind : uint8_t { Constant, BlockSize, GridWorkgroups, GridThreads, Dimensions };

  Kind kind;
  /// The constant, or the axis.
  uint64_t argument = 0;
};

struct HiddenArgument {
  KernelArgument standard;
  LaunchField field;
};
} // namespace

static uint64_t valueOf(LaunchField field, const Launch &launch) {
  std::array<unsigned, 3> block = launch.block.sizes(), grid = launch.environment.grid.sizes();
  switch (field.kind) {
  case LaunchField::Constant:
    return field.argument;
  case LaunchField::BlockSize:
    return block[field.argument];
  case LaunchField::GridWorkgroups:
    return grid[field.argument];
  case LaunchField::GridThreads:
    return uint64_t{block[field.argument]} * grid[field.argument];
  case LaunchField::Dimensions:
    return block[2] > 1 || grid[2] > 1 ? 3 : block[1] > 1 || grid[1] > 1 ? 2 : 1;
  }
  llvm_unreachable("every kind is handled");
}

static void storeField(Run &run, uint64_t address, unsigned size, LaunchField field) {
  using enum LaunchField::Kind;
  run.memory.store({.address = address, .type = ScalarType::integer(8 * size)},
                   {run.terms.constant(8 * size, valueOf(field, run.launch) & lowBits(8 * size))});
  if (field.kind == GridWorkgroups || field.kind == GridThreads || field.kind == Dimensions)
    run.memory.watch(address, size, Circumstance::Grid);
  // A plain function may be called from a block of any size.
  bool countsThreads = field.kind == BlockSize || field.kind == GridThreads;
  if (field.kind == Dimensions ||
      (countsThreads && (field.argument > 0 || !run.launch.signature.isKernel)))
    run.memory.watch(address, size, Circumstance::BlockShape);
}

uint64_t createDispatchPacket(Run &run, std::optional<DispatchedKernel> kernel) {
  using enum LaunchField::Kind;
  constexpr unsigned packetBytes = 64, kernelDispatch = 2;
  uint64_t packet = allocateLaunchRecord(run, "the dispatch packet", packetBytes);
  storeField(run, packet, 1, {Constant, kernelDispatch});
  storeField(run, packet + 2, 2, {Dimensions});
  for (unsigned axis = 0; axis < 3; ++axis) {
    storeField(run, packet + 4 + 2 * axis, 2, {BlockSize, axis});
    storeField(run, packet + 12 + 4 * axis, 4, {GridThreads, axis});
  }
  // Reserved.
  storeField(run, packet + 10, 2, {Constant, 0});
  if (kernel) {
    storeField(run, packet + 24, 4, {Constant, kernel->scratchBytes});
    storeField(run, packet + 28, 4, {Constant, kernel->sharedBytes});
    storeField(run, packet + 40, 8, {Constant, kernel->argumentsAddress});
  }
  return packet;
}

/// With their places from code object version 5 on.
static constexpr HiddenArgument hiddenArguments[] = {
    {{"hidden_block_count_x", 0, 4}, {LaunchField::GridWorkgroups, 0}},
    {{"hidden_block_count_y", 4, 4}, {LaunchField::GridWorkgroups, 1}},
    {{"hidden_block_count_z", 8, 4}, {LaunchField::GridWorkgroups, 2}},
    {{"hidden_group_size_x", 12, 2}, {LaunchField::BlockSize, 0}},
    {{"hidden_group_size_y", 14, 2}, {LaunchField::BlockSize, 1}},
    {{"hidden_group_size_z", 16, 2}, {LaunchField::BlockSize, 2}},
    {{"hidden_remainder_x", 18, 2}, {LaunchField::Constant, 0}},
    {{"hidden_remainder_y", 20, 2}, {LaunchField::Constant, 0}},
    {{"hidden_remainder_z", 22, 2}, {LaunchField::Constant, 0}},
    {{"hidden_global_offset_x", 40, 8}, {LaunchField::Constant, 0}},
    {{"hidden_global_offset_y", 48, 8}, {LaunchField::Constant, 0}},
    {{"hidden_global_offset_z", 56, 8}, {LaunchField::Constant, 0}},
    {{"hidden_grid_dims", 64, 2}, {LaunchField::Dimensions}},
    {{"hidden_private_base", 192, 4}, {LaunchField::Constant, privateWindow >> 32}},
    {{"hidden_shared_base", 196, 4}, {LaunchField::Constant, sharedWindow >> 32}},
};

std::vector<KernelArgument> standardHiddenArguments(const Module &module, uint64_t offset) {
  if (module.codeObjectVersion < 5)
    return {{"hidden_global_offset_x", offset, 8},
            {"hidden_global_offset_y", offset + 8, 8},
            {"hidden_global_offset_z", offset + 16, 8}};
  std::vector<KernelArgument> arguments;
  for (const HiddenArgument &hidden : hiddenArguments)
    arguments.emplace_back(hidden.standard).offset += offset;
  return arguments;
}

void storeHiddenArguments(Run &run, uint64_t address, ArrayRef<KernelArgument> arguments) {
  for (const KernelArgument &argument : arguments)
    for (const HiddenArgument &hidden : hiddenArguments)
      if (hidden.standard.kind == argument.kind && hidden.standard.size == argument.size)
        storeField(run, address + argument.offset, argument.size, hidden.field);
}

Term packedIds(Run &run, unsigned thread, unsigned dimensions) {
  auto [x, y, z] = run.launch.threadId(thread);
  return run.terms.constant(32, (x | y << 10 | z << 20) & lowBits(10 * dimensions));
}

void setScalar(Wavefront &wave, unsigned first, unsigned count, Bits value) {
  wave.writeScalar(scalarOperand(first, count), wave.terms.constant(32 * count, value));
}

void setWorkgroupId(Wavefront &wave, unsigned number, unsigned axis) {
  setScalar(wave, number, 1, wave.run.workgroupId[axis]);
  wave.watchScalar(number, 1, Circumstance::Grid);
}

void setArchitectedIds(Wavefront &wave, bool hasY, bool hasZ) {
  if (wave.generation < 12)
    return;
  constexpr unsigned idsYZ = FirstTrapTemporary + 7, waveInfo = idsYZ + 1, idX = idsYZ + 2;
  setWorkgroupId(wave, idX, 0);
  if (hasY || hasZ) {
    auto [x, y, z] = wave.run.workgroupId;
    setScalar(wave, idsYZ, 1, (y & 0xffff) | (hasZ ? z << 16 : 0));
    wave.watchScalar(idsYZ, 1, Circumstance::Grid);
  }
  Operand info = scalarOperand(waveInfo);
  wave.writeScalar(info,
                   wave.terms.insert(wave.read(info), 25, wave.terms.constant(5, wave.index)));
  if (!wave.run.launch.signature.isKernel)
    wave.watchScalar(waveInfo, 1, Circumstance::BlockShape);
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
