// Starts a kernel as its descriptor and metadata ask.
#include "oracles/machine/amdgcn/Abi.h"
#include "oracles/machine/amdgcn/CodeScan.h"
#include "oracles/machine/amdgcn/MemoryOrder.h"
#include "oracles/machine/amdgcn/Opcode.h"
#include "oracles/simt/Arguments.h"
#include "oracles/simt/Variables.h"

using namespace llvm;

namespace lanecheck::amdgcn {

/// The user SGPRs, which are the same in every wave. Those that the launch leaves open are null.
using UserScalars = SmallVector<Term, 24>;

static Mode modeOf(const Descriptor &descriptor) {
  Mode mode;
  mode.set(Mode::roundingShift, 2, descriptor.roundingF32);
  mode.set(Mode::roundingShift + 2, 2, descriptor.roundingOthers);
  mode.set(Mode::denormalShift, 2, descriptor.denormalsF32);
  mode.set(Mode::denormalShift + 2, 2, descriptor.denormalsOthers);
  mode.set(Mode::dx10ClampShift, 1, descriptor.clampsNaNToZero);
  mode.set(Mode::ieeeShift, 1, descriptor.isIeee);
  return mode;
}

static Placement placementOf(const Descriptor &descriptor, const Chip &chip) {
  if (descriptor.splitsWorkgroups)
    return Placement::Split;
  return chip.generation() >= 10 && descriptor.usesWorkgroupProcessor
             ? Placement::WorkgroupProcessor
             : Placement::ComputeUnit;
}

static bool isPointer(const Parameter &parameter) {
  return parameter.addressSpace && !parameter.isVector && !parameter.member;
}

/// For assembly without metadata: each argument at its natural alignment, then the hidden ones.
static KernelMetadata naturalLayout(const Module &module, const Signature &signature) {
  KernelMetadata layout;
  uint64_t offset = 0;
  for (const Argument &argument : argumentsOf(signature)) {
    const Parameter &parameter = argument.parameters.front();
    const std::optional<Parameter::Member> &member = argument.member();
    uint64_t size = member ? member->wholeBytes : allocatedSize(parameter);
    uint64_t alignment = member ? member->wholeAlignment : alignmentOf(parameter);
    offset = alignTo(offset, alignment);
    layout.arguments.push_back({isPointer(parameter) ? "global_buffer" : "by_value", offset, size});
    layout.argumentAlignment = std::max(layout.argumentAlignment, alignment);
    offset += size;
  }
  append_range(layout.arguments, standardHiddenArguments(module, alignTo(offset, 8)));
  return layout;
}

/// The last bits of an argument, as a whole byte. No document says what pads them. LLVM masks a
/// narrow argument that it loads, and takes the padding of a wide or preloaded one for zero.
static Term padded(TermBuilder &terms, Term bits, const Parameter &parameter) {
  if (parameter.extension != Parameter::Extension::None && !parameter.isVector)
    return terms.extend(bits, 8, parameter.extension == Parameter::Extension::Sign);
  bool isDisputed = parameter.isUniform || parameter.length * elementWidth(parameter) > 32;
  return terms.concat(
      {bits, terms.variable(isDisputed ? VariableKind::Unknown : VariableKind::Undefined,
                            8 - bits.width(), "the padding of " + Twine(parameter.name))});
}

void storeArgument(Run &run, unsigned parameter, unsigned thread, uint64_t address) {
  TermBuilder &terms = run.terms;
  auto store = [&](Term value) {
    run.memory.store({thread, address, ScalarType::integer(value.width())}, {value});
    address += value.width() / 8;
  };
  const Parameter &declared = run.launch.signature.parameters[parameter];
  // The bits that do not fill a byte yet.
  Term rest;
  for (unsigned element = 0; element < declared.length; ++element) {
    Term value = argumentElement(run, parameter, thread, element);
    unsigned width = value.width(), used = 0;
    if (rest) {
      used = std::min(width, 8 - rest.width());
      rest = terms.concat({rest, terms.trunc(value, used)});
      if (rest.width() == 8)
        store(std::exchange(rest, Term()));
    }
    if (unsigned whole = alignDown(width - used, 8)) {
      store(terms.extract(value, used, whole));
      used += whole;
    }
    if (used < width)
      rest = terms.extract(value, used, width - used);
  }
  if (rest)
    store(padded(terms, rest, declared));
}

ArrayRef<KernelArgument> explicitArgumentsOf(const KernelMetadata &metadata) {
  return ArrayRef(metadata.arguments).take_until([](const KernelArgument &argument) {
    return argument.kind.starts_with("hidden_");
  });
}

static uint64_t createArguments(Run &run, const Descriptor &descriptor,
                                const KernelMetadata &metadata) {
  constexpr uint64_t leastAlignment = 16, widestLoad = 64;
  SmallVector<Argument> arguments = argumentsOf(run.launch.signature);
  ArrayRef<KernelArgument> explicitOnes = explicitArgumentsOf(metadata);
  if (explicitOnes.size() < arguments.size())
    undecided("the kernel takes " + Twine(explicitOnes.size()) +
              " arguments in the assembly, and " + Twine(arguments.size()) + " in the source");
  uint64_t size = 0;
  for (const KernelArgument &argument : metadata.arguments)
    size = std::max(size, argument.offset + argument.size);
  // The runtime fills no more than either declares. A descriptor may leave the size open, as 0.
  uint64_t declared =
      std::min(metadata.argumentBytes,
               descriptor.argumentBytes ? descriptor.argumentBytes : KernelMetadata::unstated);
  if (declared != KernelMetadata::unstated)
    size = declared;
  auto fits = [&](const KernelArgument &argument) {
    return argument.offset + argument.size <= size;
  };

  uint64_t skew = skewFor(std::max(leastAlignment, PowerOf2Ceil(metadata.argumentAlignment)));
  uint64_t address =
      skew + allocateLaunchRecord(run, "the kernel arguments", skew + alignTo(size, widestLoad));
  for (auto [given, argument] : zip(arguments, explicitOnes))
    for (auto [index, parameter] : enumerate(given.parameters)) {
      uint64_t offset = parameter.member ? parameter.member->offset : 0;
      if (offset + divideCeil(parameter.length * elementWidth(parameter), 8) > argument.size ||
          isPointer(parameter) == (argument.kind == "by_value"))
        undecided("argument '" + parameter.name + "' has another type in the assembly");
      if (!fits(argument))
        fault("argument '" + parameter.name + "' lies past the " + Twine(size) +
              " bytes of arguments that the kernel declares");
      storeArgument(run, given.first + index, /*thread=*/0, address + argument.offset + offset);
    }
  for (const KernelArgument &trailing : drop_begin(explicitOnes, arguments.size()))
    for (uint64_t byte = 0; fits(trailing) && byte < trailing.size; ++byte)
      run.memory.store(
          {.address = address + trailing.offset + byte, .type = ScalarType::integer(8)},
          {trailingArgument(run.terms, 8)});
  for (const KernelArgument &hidden : drop_begin(metadata.arguments, explicitOnes.size()))
    if (fits(hidden))
      storeHiddenArguments(run, address, hidden);
  return address;
}

static UserScalars userScalars(Run &run, const Descriptor &descriptor, DispatchedKernel kernel) {
  uint64_t packet = descriptor.hasDispatchPointer ? createDispatchPacket(run, kernel) : 0;
  run.memory.barrier();

  UserScalars scalars;
  auto append = [&](bool isEnabled, unsigned count, std::optional<Bits> value) {
    for (unsigned word = 0; isEnabled && word < count; ++word)
      scalars.push_back(value ? run.terms.constant(32, *value >> 32 * word) : Term());
  };
  append(descriptor.hasScratchResource, 4, scratchResource - scratchWaveOffset);
  append(descriptor.hasDispatchPointer, 2, packet);
  append(descriptor.hasQueuePointer, 2, std::nullopt);
  append(descriptor.hasArgumentsPointer, 2, kernel.argumentsAddress);
  append(descriptor.hasDispatchId, 2, std::nullopt);
  append(descriptor.hasFlatScratchBase, 2, flatScratchBase);
  append(descriptor.hasScratchSize, 1, kernel.scratchBytes);

  constexpr uint64_t maxUserScalars = 16;
  uint64_t count = descriptor.userScalars == Descriptor::unstated
                       ? scalars.size() + descriptor.preloadedWords
                       : descriptor.userScalars;
  if (descriptor.preloadedWords > maxUserScalars || count > maxUserScalars)
    undecided("the kernel asks for more than " + Twine(maxUserScalars) + " user SGPRs");
  uint64_t address = kernel.argumentsAddress + 4 * descriptor.firstPreloadedWord;
  for (unsigned word = 0; word < descriptor.preloadedWords; ++word)
    scalars.push_back(
        run.memory.load({.address = address + 4 * word, .type = ScalarType::integer(32)}).bits);
  scalars.resize(count);
  return scalars;
}

static void setScalars(Wavefront &wave, const Descriptor &descriptor, ArrayRef<Term> user) {
  for (auto [number, value] : enumerate(user))
    if (value)
      wave.writeScalar(scalarOperand(number), value);
  unsigned next = user.size();
  for (auto [axis, isEnabled] : enumerate(std::array{
           descriptor.hasWorkgroupX, descriptor.hasWorkgroupY, descriptor.hasWorkgroupZ}))
    if (isEnabled && wave.generation < 12)
      setWorkgroupId(wave, next++, axis);
  setArchitectedIds(wave, descriptor.hasWorkgroupY, descriptor.hasWorkgroupZ);
  next += descriptor.hasWorkgroupInfo != 0;

  constexpr unsigned leastOnGfx1100 = 16;
  const Chip &chip = *wave.run.launch.target.chip;
  if (chip.has(Chip::InitialisesSixteenScalars) && wave.size == 32 && next < leastOnGfx1100 &&
      descriptor.userScalars != Descriptor::unstated)
    fault("the kernel enables " + Twine(next) + " user and system SGPRs, and in wave32 " +
          chip.name + " needs " + Twine(leastOnGfx1100) + " to initialise them");

  if (!usesBufferScratch(chip))
    setFlatScratch(wave);
  // Each thread has scratch of its own, so one offset serves all waves.
  else if (descriptor.hasScratch)
    setScalar(wave, next, 1, scratchWaveOffset);
}

static bool packsWorkItemIds(const Chip &chip) {
  return chip.generation() >= 11 || (chip.generation() == 9 && chip.version >= 0x90a);
}

static void setWorkItemIds(Wavefront &wave, unsigned dimensions) {
  bool isPacked = packsWorkItemIds(*wave.run.launch.target.chip);
  for (unsigned lane = 0; lane < wave.size && wave.isActive(lane).isTrue(); ++lane) {
    Term ids = packedIds(wave.run, wave.thread(lane), dimensions);
    if (isPacked)
      wave.registers().write(vectorRegister(0), lane, ids);
    else
      for (unsigned axis = 0; axis < dimensions; ++axis)
        wave.registers().write(vectorRegister(axis), lane,
                               wave.terms.zext(wave.terms.extract(ids, 10 * axis, 10), 32));
  }
}

/// Unoptimised code enables all three ids, whether it needs them or not.
static bool mayReadIdsPastX(const Module &module, const Function &function, unsigned dimensions) {
  static const Opcode *const bitAnd = OpcodeTable::find("v_and_b32");
  auto keepsOnlyX = [](const Instruction &instruction) {
    const Operand &mask = instruction.operands[Source0];
    return instruction.opcode == bitAnd && mask.kind == Operand::Constant && mask.value < 1024 &&
           !mask.field.width && !instruction.operands[Source1].field.width;
  };
  if (packsWorkItemIds(*module.target.chip))
    return dimensions > 1 && mayReadInitialVector(module, function, 0, keepsOnlyX);
  return (dimensions > 1 && mayReadInitialVector(module, function, 1)) ||
         (dimensions > 2 && mayReadInitialVector(module, function, 2));
}

static uint64_t scratchSizeOf(Run &run, const Descriptor &descriptor,
                              const KernelMetadata &metadata) {
  if (!descriptor.hasScratch)
    return 0;
  if (descriptor.hasDynamicStack && metadata.mayHaveDynamicStack) {
    run.assumptions.insert("the runtime gives the kernel's dynamic stack enough room");
    return scratchBytes;
  }
  // The hardware rounds the scratch of a wave up.
  Target target = run.launch.target;
  uint64_t granule = (target.chip->generation() >= 11 ? 256 : 1024) / target.waveSize;
  return alignTo(std::min({descriptor.scratchBytes, metadata.scratchBytes, scratchBytes}), granule);
}

static uint64_t sharedSizeOf(const Descriptor &descriptor, const KernelMetadata &metadata,
                             const Chip &chip) {
  uint64_t limit = (chip.version == 0x950 ? 160 : 64) << 10;
  if (descriptor.sharedBytes > limit)
    fault("the kernel asks for more than the " + Twine(limit) + " bytes of LDS that " + chip.name +
          " has");
  if (descriptor.sharedBytes && descriptor.splitsWorkgroups)
    undecided("LDS under `.amdhsa_tg_split` is not modelled");
  return std::min(descriptor.sharedBytes, metadata.sharedBytes);
}

/// How many numbered scalar registers lie below the special ones that the code uses.
static uint64_t scalarRoomOf(const Module &module, const Descriptor &descriptor,
                             ArrayRef<const Function *> functions) {
  const Chip &chip = *module.target.chip;
  // From gfx10 on, every wave has all scalar registers.
  if (chip.generation() > 9)
    return VccLow;
  std::bitset<ScalarRegisterCount> isUsed;
  for (const Function *function : functions)
    for (const Instruction &instruction : module.codeOf(*function))
      for (const Operand &operand : instruction.operands)
        if (operand.kind == Operand::Scalar)
          isUsed.set(operand.index);
  constexpr uint64_t granule = 16;
  uint64_t reserved =
      specialScalarCount(chip, descriptor.reservesVcc, descriptor.reservesFlatScratch,
                         descriptor.reservesXnackMask && module.mayReplay);
  return alignTo(std::max<uint64_t>(descriptor.scalars + reserved, 1), granule) -
         specialScalarCount(chip, isUsed[VccLow] || isUsed[VccHigh],
                            isUsed[FlatScratchLow] || isUsed[FlatScratchHigh], module.mayReplay);
}

static uint64_t vectorRoomOf(Target target, const Descriptor &descriptor) {
  const Chip &chip = *target.chip;
  bool hasLargeGranule = target.waveSize == 32 || (chip.generation() == 9 && chip.version >= 0x90a);
  return alignTo(std::max<uint64_t>(descriptor.vectors, 1), hasLargeGranule ? 8 : 4);
}

static void checkRegisterCounts(const Module &module, const Descriptor &descriptor,
                                ArrayRef<const Function *> functions, uint64_t scalarRoom) {
  // From gfx90a on, the accumulators are the vector registers from an offset up.
  bool hasOffset = descriptor.accumulatorOffset != Descriptor::unstated;
  uint64_t vectorRoom = vectorRoomOf(module.target, descriptor);

  auto check = [&](const Operand &operand, unsigned line) {
    auto exceed = [&](uint64_t count, StringRef kind) {
      fault("line " + Twine(line) + " uses more than the " + Twine(count) + " " + kind +
            " registers that the kernel declares");
    };
    uint64_t end = operand.index + operand.type.words();
    if (operand.kind == Operand::Scalar && operand.index < VccLow && end > scalarRoom)
      exceed(descriptor.scalars, "scalar");
    if (operand.kind != Operand::Vector)
      return;
    bool isAccumulator = operand.index >= firstAccumulator;
    if (isAccumulator)
      end = end - firstAccumulator + (hasOffset ? descriptor.accumulatorOffset : 0);
    if (end > vectorRoom)
      exceed(descriptor.vectors, "vector");
    if (!isAccumulator && end > descriptor.accumulatorOffset)
      undecided("a vector register past `.amdhsa_accum_offset`, at line " + Twine(line) +
                ", is not modelled");
  };
  for (const Function *function : functions)
    for (const Instruction &instruction : module.codeOf(*function))
      for (const Operand &operand : instruction.operands)
        check(operand, instruction.line);
}

/// All waves of a workgroup share the SIMDs of one compute unit or workgroup processor.
static void checkOccupancy(const Descriptor &descriptor, const Launch &launch) {
  const Chip &chip = *launch.target.chip;
  if (descriptor.vectors == Descriptor::unstated || descriptor.splitsWorkgroups)
    return;
  uint64_t perWave = vectorRoomOf(launch.target, descriptor),
           perSimd = chip.version >= 0x90a ? 512 : 256, simds = 4;
  if (chip.generation() > 9) {
    constexpr uint64_t blocksPerSimd = 64;
    uint64_t block = (chip.has(Chip::LargeRegisterFile) ? 768 : 512) / launch.waveSize();
    perWave = alignTo(perWave, block);
    perSimd = blocksPerSimd * block;
    simds = descriptor.usesWorkgroupProcessor ? 4 : 2;
  }
  if (divideCeil(launch.waveCount(), simds) * perWave > perSimd)
    undecided(chip.name + " cannot start a block of " + launch.block.name() + " with " +
              Twine(descriptor.vectors) + " vector registers for each thread");
}

static void checkLaunchBounds(const KernelMetadata &metadata, const Launch &launch) {
  BlockSize block = launch.block;
  if (block.threads() > metadata.maxThreads)
    fault("the kernel's .max_flat_workgroup_size does not allow a block of " + block.name());
  if (!metadata.requiredBlock.empty() && !equal(metadata.requiredBlock, block.sizes()))
    fault("the kernel's .reqd_workgroup_size does not allow a block of " + block.name());
  GridSize grid = launch.environment.grid;
  if (grid.x > metadata.maxWorkgroupsX || grid.y > metadata.maxWorkgroupsY ||
      grid.z > metadata.maxWorkgroupsZ)
    undecided("the kernel's metadata does not allow a grid of " + grid.name());
}

/// Whether the loader and the runtime would start this code for this target.
static void checkLoadable(const Function &function, const Kernel &kernel, Target target) {
  constexpr uint64_t descriptorAlignment = 64;
  const Descriptor &descriptor = kernel.descriptor;
  if (!descriptor.unmodelled.empty())
    undecided("`" + descriptor.unmodelled + "` is not modelled");
  if (const std::optional<KernelMetadata> &metadata = kernel.metadata)
    if (metadata->name.empty() ||
        (!metadata->symbol.empty() && metadata->symbol != function.name.str() + ".kd"))
      undecided("the metadata does not lead to the kernel `" + function.name + "`");
  if (!is_contained({Descriptor::unstated, uint64_t{target.waveSize == 32}}, descriptor.isWave32) ||
      (kernel.metadata && kernel.metadata->waveSize != KernelMetadata::unstated &&
       kernel.metadata->waveSize != target.waveSize))
    undecided("the kernel's wave size is not that of " + target.name());
  if (function.isDeclared && function.alignment < kernelAlignment)
    fault("the kernel's code is not aligned to " + Twine(kernelAlignment) + " bytes");
  if (function.isDeclared && kernel.descriptorAlignment < descriptorAlignment)
    fault("the kernel's descriptor is not aligned to " + Twine(descriptorAlignment) + " bytes");
}

/// Firmware that preloads arguments starts a kernel 256 bytes in. Other firmware starts it at a
/// header that loads them, and the code must be right with either.
static void maySkipHeader(Wavefront &wave, const Function &function) {
  constexpr unsigned longestInstruction = 8;
  if (!function.afterPadding ||
      *function.afterPadding - function.entry > kernelAlignment / longestInstruction)
    undecided(
        "a kernel that preloads arguments is modelled only with a header padded to 256 bytes");
  wave.branchIf(wave.terms.undefined(1, "whether the firmware preloads arguments"),
                *function.afterPadding);
}

void runKernel(Run &run, const Module &module, const Function &function, const Kernel &kernel) {
  const Chip &chip = *run.launch.target.chip;
  const Descriptor &descriptor = kernel.descriptor;
  checkLoadable(function, kernel, run.launch.target);
  KernelMetadata metadata =
      kernel.metadata ? *kernel.metadata : naturalLayout(module, run.launch.signature);
  checkLaunchBounds(metadata, run.launch);
  checkOccupancy(descriptor, run.launch);
  auto functions = withCallees(module, function);
  uint64_t scalarRoom = scalarRoomOf(module, descriptor, functions);
  checkRegisterCounts(module, descriptor, functions, scalarRoom);

  DispatchedKernel dispatched{scratchSizeOf(run, descriptor, metadata),
                              sharedSizeOf(descriptor, metadata, chip),
                              createArguments(run, descriptor, metadata)};
  // LLVM marks a kernel that uses dynamic LDS only if it has hidden arguments at all.
  bool mayUseDynamicLds =
      any_of(metadata.arguments,
             [](const KernelArgument &own) { return own.kind == "hidden_dynamic_lds_size"; }) ||
      (descriptor.sharedBytes == 0 && metadata.sharedBytes == 0 &&
       explicitArgumentsOf(metadata).size() == metadata.arguments.size());
  allocateSharedSegment(run, dispatched.sharedBytes, mayUseDynamicLds);
  run.memory.allocateSegment(Space::Private, dispatched.scratchBytes);
  UserScalars scalars = userScalars(run, descriptor, dispatched);
  unsigned dimensions = std::min<uint64_t>(descriptor.lastWorkItemAxis, 2) + 1;
  if (mayReadIdsPastX(module, function, dimensions))
    run.noteUseOf(Circumstance::BlockShape);

  Workgroup workgroup(module, run);
  workgroup.scalarRoom = std::min(workgroup.scalarRoom, scalarRoom);
  workgroup.vectorRoom = std::min({workgroup.vectorRoom, vectorRoomOf(module.target, descriptor),
                                   descriptor.accumulatorOffset});
  std::vector<std::unique_ptr<Wave>> waves;
  for (unsigned index = 0; index < run.launch.waveCount(); ++index) {
    auto wave = std::make_unique<Wavefront>(run, workgroup, index, function.entry);
    wave->mode() = modeOf(descriptor);
    setPlacement(*wave, placementOf(descriptor, chip));
    setScalars(*wave, descriptor, scalars);
    setWorkItemIds(*wave, dimensions);
    if (descriptor.preloadedWords)
      maySkipHeader(*wave, function);
    waves.push_back(std::move(wave));
  }
  runWaves(run, waves);
}

} // namespace lanecheck::amdgcn
