// Starts a kernel as its descriptor and metadata ask.
#include "oracles/machine/amdgcn/Abi.h"
#include "oracles/machine/amdgcn/Statement.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace lanecheck::amdgcn {

namespace {

/// The `.amdhsa_` directives of one kernel.
class Descriptor {
public:
  explicit Descriptor(StringRef text) {
    for (StringRef line : split(text, '\n')) {
      line = withoutComment(line);
      if (!line.consume_front(".amdhsa_"))
        continue;
      StringRef name = takeSymbol(line);
      directives.emplace_back(name, line.ltrim());
    }
  }

  uint64_t get(StringRef name, uint64_t byDefault = 0) const {
    for (auto [key, text] : directives) {
      if (key != name)
        continue;
      if (std::optional<int64_t> value = parseInteger(text))
        return *value;
      undecided("the expression in `.amdhsa_" + name + "` is not modelled");
    }
    return byDefault;
  }

  /// Unset if it is absent, or an expression over the kernel's callees.
  std::optional<uint64_t> literal(StringRef name) const {
    auto found =
        find_if(directives, [&](const auto &directive) { return directive.first == name; });
    return found == directives.end() ? std::nullopt : parseInteger(found->second);
  }

  /// Whether a switch that is off by default is on, or an expression.
  bool mayEnable(StringRef name) const {
    return any_of(directives, [&](const auto &directive) {
      return directive.first == name && parseInteger(directive.second) != 0;
    });
  }

private:
  SmallVector<std::pair<StringRef, StringRef>, 48> directives;
};

/// The first scalar registers of every wave. Those that the launch leaves open are null.
using InitialScalars = SmallVector<Term, 24>;

} // namespace

static Mode modeOf(const Descriptor &descriptor) {
  if (descriptor.get("fp16_overflow"))
    undecided("`.amdhsa_fp16_overflow 1` is not modelled");
  Mode mode;
  mode.set(Mode::roundingShift, 2, descriptor.get("float_round_mode_32"));
  mode.set(Mode::roundingShift + 2, 2, descriptor.get("float_round_mode_16_64"));
  mode.set(Mode::denormalShift, 2, descriptor.get("float_denorm_mode_32"));
  mode.set(Mode::denormalShift + 2, 2, descriptor.get("float_denorm_mode_16_64", 3));
  mode.set(Mode::dx10ClampShift, 1, descriptor.get("dx10_clamp", 1));
  mode.set(Mode::ieeeShift, 1, descriptor.get("ieee_mode", 1));
  return mode;
}

/// For assembly without metadata: each argument at its natural alignment, then the hidden ones.
static std::vector<KernelArgument> naturalLayout(const Signature &signature) {
  std::vector<KernelArgument> arguments;
  uint64_t offset = 0;
  for (const Parameter &parameter : signature.parameters) {
    uint64_t size = allocatedSize(parameter);
    offset = alignTo(offset, alignmentOf(parameter));
    arguments.push_back({"by_value", offset, size});
    offset += size;
  }
  append_range(arguments, standardHiddenArguments(alignTo(offset, 8)));
  return arguments;
}

static void storeArgument(Run &run, unsigned parameter, uint64_t address) {
  TermBuilder &terms = run.terms;
  auto store = [&](Term value) {
    run.memory.store({.address = address, .type = ScalarType::integer(value.width())}, {value});
    address += value.width() / 8;
  };
  // The bits that do not fill a byte yet.
  Term rest;
  for (unsigned element = 0; element < run.launch.signature.parameters[parameter].length;
       ++element) {
    Term value = argumentElement(run, parameter, 0, element);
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
    store(terms.zext(rest, 8));
}

static uint64_t createArguments(Run &run, const Kernel &kernel, const Descriptor &descriptor) {
  const Signature &signature = run.launch.signature;
  std::vector<KernelArgument> arguments =
      kernel.arguments ? *kernel.arguments : naturalLayout(signature);
  uint64_t size = descriptor.get("kernarg_size");
  size_t explicitCount = 0;
  for (const KernelArgument &argument : arguments) {
    size = std::max(size, argument.offset + argument.size);
    explicitCount += !argument.kind.starts_with("hidden_");
  }
  if (explicitCount != signature.parameters.size())
    undecided("the kernel takes " + Twine(explicitCount) + " arguments in the assembly, and " +
              Twine(signature.parameters.size()) + " in the source");

  uint64_t address =
      run.memory.allocate({.name = "the kernel arguments", .size = size, .isOutput = false});
  for (auto [index, parameter] : enumerate(signature.parameters)) {
    if (divideCeil(parameter.length * elementWidth(parameter), 8) > arguments[index].size ||
        (parameter.addressSpace && !parameter.isVector && arguments[index].kind == "by_value" &&
         kernel.arguments))
      undecided("argument '" + parameter.name + "' has another type in the assembly");
    storeArgument(run, index, address + arguments[index].offset);
  }
  storeHiddenArguments(run, address, ArrayRef(arguments).drop_front(explicitCount));
  run.memory.barrier();
  return address;
}

static InitialScalars userScalars(Run &run, const Descriptor &descriptor, uint64_t arguments) {
  InitialScalars scalars;
  auto append = [&](StringRef name, unsigned count, function_ref<Bits()> value) {
    if (!descriptor.get(name))
      return;
    Bits bits = value ? value() : 0;
    for (unsigned word = 0; word < count; ++word)
      scalars.push_back(value ? run.terms.constant(32, bits >> 32 * word) : Term());
  };
  append("user_sgpr_private_segment_buffer", 4, [] { return scratchResource - scratchWaveOffset; });
  append("user_sgpr_dispatch_ptr", 2, [&] {
    return createDispatchPacket(run, descriptor.get("group_segment_fixed_size"), arguments);
  });
  append("user_sgpr_queue_ptr", 2, nullptr);
  append("user_sgpr_kernarg_segment_ptr", 2, [&] { return arguments; });
  append("user_sgpr_dispatch_id", 2, nullptr);
  append("user_sgpr_flat_scratch_init", 2, [] { return 0; });
  append("user_sgpr_private_segment_size", 1, [] { return scratchBytes; });

  constexpr uint64_t maxUserScalars = 32;
  uint64_t preloaded = descriptor.get("user_sgpr_kernarg_preload_length");
  uint64_t count = descriptor.get("user_sgpr_count", scalars.size() + preloaded);
  if (preloaded > maxUserScalars || count > maxUserScalars)
    undecided("the kernel asks for more than " + Twine(maxUserScalars) + " user SGPRs");
  uint64_t address = arguments + 4 * descriptor.get("user_sgpr_kernarg_preload_offset");
  for (unsigned word = 0; word < preloaded; ++word)
    scalars.push_back(
        run.memory.load({.address = address + 4 * word, .type = ScalarType::integer(32)}).bits);
  scalars.resize(count);
  return scalars;
}

static void appendSystemScalars(Run &run, const Descriptor &descriptor, InitialScalars &scalars) {
  Term zero = run.terms.zero(32);
  scalars.append(descriptor.get("system_sgpr_workgroup_id_x", 1) != 0, zero);
  scalars.append(descriptor.get("system_sgpr_workgroup_id_y") != 0, zero);
  scalars.append(descriptor.get("system_sgpr_workgroup_id_z") != 0, zero);
  scalars.append(descriptor.get("system_sgpr_workgroup_info") != 0, Term());
  // Each thread has scratch of its own, so one offset serves all waves. Whether the register is
  // enabled may be an expression over the callees, and unused it does no harm.
  if (descriptor.get("user_sgpr_private_segment_buffer") ||
      descriptor.get("user_sgpr_flat_scratch_init"))
    scalars.push_back(run.terms.constant(32, scratchWaveOffset));
}

static void setWorkItemIds(Wavefront &wave, unsigned dimensions) {
  const Chip &chip = *wave.run.launch.target.chip;
  bool isPacked = wave.generation >= 11 || (wave.generation == 9 && chip.version >= 0x90a);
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

/// The hardware rounds the size of scratch and the number of registers up.
constexpr unsigned scratchGranule = 32, registerGranule = 8;

static uint64_t scratchSizeOf(const Descriptor &descriptor) {
  if (!descriptor.mayEnable("enable_private_segment") &&
      !descriptor.mayEnable("system_sgpr_private_segment_wavefront_offset"))
    return 0;
  std::optional<uint64_t> size = descriptor.literal("private_segment_fixed_size");
  if (!size || *size > scratchBytes || descriptor.literal("uses_dynamic_stack") != 0)
    return scratchBytes;
  return alignTo(*size, scratchGranule);
}

/// Where a count is an expression over the callees, it sets no limit.
static void checkRegisterCounts(const Descriptor &descriptor, const Chip &chip,
                                ArrayRef<Instruction> code) {
  constexpr uint64_t unlimited = 1024, scalarGranule = 16, specialScalars = 6;
  auto declared = [&](StringRef name) { return descriptor.literal(name).value_or(unlimited); };
  uint64_t vectors = declared("next_free_vgpr"), scalars = declared("next_free_sgpr");
  uint64_t vectorRoom = alignTo(std::max<uint64_t>(vectors, 1), registerGranule);
  // From gfx10 on, every wave has all scalar registers.
  uint64_t scalarRoom =
      chip.generation() == 9 ? alignTo(scalars + specialScalars, scalarGranule) : unlimited;
  // From gfx90a on, the accumulators are the vector registers from this one up.
  std::optional<uint64_t> accumulatorOffset = descriptor.literal("accum_offset");

  for (const Instruction &instruction : code) {
    auto exceed = [&](uint64_t count, StringRef kind) {
      fault("line " + Twine(instruction.line) + " uses more than the " + Twine(count) + " " + kind +
            " registers that the kernel declares");
    };
    for (const Operand &operand : instruction.operands) {
      uint64_t end = operand.index + operand.type.words();
      if (operand.kind == Operand::Scalar && operand.index < VccLow && end > scalarRoom)
        exceed(scalars, "scalar");
      if (operand.kind != Operand::Vector)
        continue;
      bool isAccumulator = operand.index >= firstAccumulator;
      if (isAccumulator)
        end = end - firstAccumulator + accumulatorOffset.value_or(0);
      if (end > vectorRoom)
        exceed(vectors, "vector");
      if (!isAccumulator && end > accumulatorOffset.value_or(unlimited))
        undecided("a vector register past `.amdhsa_accum_offset`, at line " +
                  Twine(instruction.line) + ", is not modelled");
    }
  }
}

static void checkLaunchBounds(const Kernel &kernel, BlockSize block) {
  if (block.threads() > kernel.maxThreads)
    fault("the kernel's .max_flat_workgroup_size does not allow a block of " + block.name());
  if (!kernel.requiredBlock.empty() &&
      !equal(kernel.requiredBlock, std::array<uint64_t, 3>{block.x, block.y, block.z}))
    fault("the kernel's .reqd_workgroup_size does not allow a block of " + block.name());
}

/// Firmware that preloads arguments starts a kernel 256 bytes in. Other firmware starts it at a
/// header that loads them, and the code must be right with either.
static void maySkipHeader(Wavefront &wave, const Function &function) {
  if (!function.afterPadding)
    undecided(
        "a kernel that preloads arguments is modelled only with a header padded to 256 bytes");
  wave.branchIf(wave.terms.undefined(1, "whether the firmware preloads arguments"),
                *function.afterPadding);
}

void runKernel(Run &run, const Module &module, const Function &function, const Kernel &kernel) {
  Descriptor descriptor(kernel.descriptor);
  bool isWave32 = run.launch.waveSize() == 32;
  if (descriptor.get("wavefront_size32", isWave32) != isWave32)
    undecided("the kernel's wave size is not that of " + run.launch.target.name());
  checkLaunchBounds(kernel, run.launch.block);
  run.memory.allocateSegment(Space::Shared, descriptor.get("group_segment_fixed_size"));
  run.memory.allocateSegment(Space::Private, scratchSizeOf(descriptor));
  checkRegisterCounts(descriptor, *run.launch.target.chip,
                      ArrayRef(module.code).slice(function.entry, function.end - function.entry));
  InitialScalars scalars = userScalars(run, descriptor, createArguments(run, kernel, descriptor));
  appendSystemScalars(run, descriptor, scalars);
  Mode mode = modeOf(descriptor);
  unsigned dimensions = std::min<uint64_t>(descriptor.get("system_vgpr_workitem_id"), 2) + 1;

  Workgroup workgroup(module, run);
  std::vector<std::unique_ptr<Wave>> waves;
  for (unsigned index = 0; index < run.launch.waveCount(); ++index) {
    auto wave = std::make_unique<Wavefront>(run, workgroup, index, function.entry);
    wave->mode() = mode;
    for (auto [number, value] : enumerate(scalars))
      if (value)
        wave->writeScalar(scalarOperand(number), value);
    setArchitectedIds(*wave);
    setWorkItemIds(*wave, dimensions);
    if (descriptor.get("user_sgpr_kernarg_preload_length"))
      maySkipHeader(*wave, function);
    waves.push_back(std::move(wave));
  }
  runWaves(run, waves);
}

} // namespace lanecheck::amdgcn
