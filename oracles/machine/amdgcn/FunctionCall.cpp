// Calls a plain function under the C calling convention.
//
// Values travel in 32-bit words: two 16-bit elements of a vector share one, any other element has
// its own, and a wider one has several. Arguments fill v0 to v30 and then the stack, where
// a `byval` argument always lies.
#include "oracles/machine/amdgcn/Abi.h"
#include "oracles/machine/amdgcn/CodeScan.h"
#include "oracles/machine/amdgcn/MemoryOrder.h"
#include "oracles/simt/Arguments.h"
#include "oracles/simt/Frames.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace lanecheck::amdgcn {

constexpr unsigned argumentRegisters = 31, resultRegisters = 32, idRegister = 31;
constexpr unsigned dispatchPointer = 4, hiddenArgumentsPointer = 8, workgroupIds = 12;
constexpr unsigned firstAfterSpecialInputs = 16, returnAddress = 30, stackPointer = 32;
constexpr uint64_t stackAlignment = 16;

static bool isPaired(const Parameter &parameter) {
  return parameter.isVector && elementWidth(parameter) == 16;
}

static unsigned wordCount(const Parameter &parameter) {
  return isPaired(parameter) ? divideCeil(parameter.length, 2)
                             : parameter.length * divideCeil(elementWidth(parameter), 32);
}

static bool isExtended(const Parameter &parameter) {
  return parameter.extension != Parameter::Extension::None && !parameter.isVector;
}

/// The bits of a dynamic mode are left open, unless the run has fixed its undefined values.
static Mode modeAtEntry(Run &run) {
  const FloatMode &stated = run.launch.signature.floatMode;
  Mode mode;
  uint32_t dynamicBits = 0;
  for (auto [bit, denormals] :
       enumerate(std::array{stated.f32.inputs, stated.f32.outputs, stated.otherFormats.inputs,
                            stated.otherFormats.outputs})) {
    mode.set(Mode::denormalShift + bit, 1, denormals == FloatMode::Denormals::Kept);
    if (denormals == FloatMode::Denormals::Dynamic)
      dynamicBits |= 1U << (Mode::denormalShift + bit);
  }
  if (run.launch.target.chip->generation() < 12) {
    mode.set(Mode::dx10ClampShift, 1, stated.clampsNaNToZero);
    mode.set(Mode::ieeeShift, 1, stated.isIeee);
  }
  if (!dynamicBits)
    return mode;
  mode.callersChoice = run.terms.undefined(Mode::width, "the caller's denormal mode");
  if (mode.callersChoice.isConstant())
    mode.bits |= mode.callersChoice.value() & dynamicBits;
  else
    mode.openBits = dynamicBits;
  return mode;
}

static void appendWords(Run &run, unsigned index, unsigned thread, SmallVectorImpl<Term> &words) {
  TermBuilder &terms = run.terms;
  const Parameter &parameter = run.launch.signature.parameters[index];
  for (unsigned element = 0; element < parameter.length; ++element) {
    Term value = argumentElement(run, index, thread, element);
    if (isPaired(parameter) && element + 1 < parameter.length)
      value = terms.concat({value, argumentElement(run, index, thread, ++element)});
    unsigned width = alignTo(value.width(), 32);
    if (isExtended(parameter))
      value = terms.extend(value, width, parameter.extension == Parameter::Extension::Sign);
    else if (width != value.width())
      value = terms.concat({value, terms.undefined(width - value.width(),
                                                   "the upper bits of " + Twine(parameter.name))});
    for (unsigned lowest = 0; lowest < width; lowest += 32)
      words.push_back(terms.extract(value, lowest, 32));
  }
}

/// From register 40 on, caller and callee take turns in blocks of eight. Older releases of LLVM
/// preserve more scalar registers.
static bool isCalleeSavedScalar(unsigned number) {
  return number > stackPointer && (number % 16 < 8 || number >= 96);
}

static bool isCalleeSavedVector(unsigned number, const Chip &chip) {
  if (number >= firstAccumulator)
    return number >= firstAccumulator + 32 && chip.version >= 0x90a;
  return number >= 40 && number % 16 >= 8;
}

static std::string nameOf(Register id) {
  auto number = static_cast<unsigned>(id);
  const char *file = number < firstAccumulator ? "v" : number < vectorRegisterCount ? "a" : "s";
  return file + utostr(number % firstAccumulator);
}

[[noreturn]] static void reportClobbered(const Twine &name, Term value, StringRef rule = "") {
  // It may be the old value in another form.
  if (value.contains(VariableKind::Input) || value.op() == Op::Select)
    needConcreteInputs("whether the function preserves " + name + " depends on data");
  fault("the function returns with " + name + " changed, which its caller needs preserved", rule);
}

namespace {

class Call {
public:
  Call(Run &run, const Module &module, const Function &function)
      : run(run), terms(run.terms), signature(run.launch.signature), module(module),
        function(function), hasBufferScratch(usesBufferScratch(*run.launch.target.chip)),
        isExported(run.launch.signature.isVisible || module.exported.contains(function.name)),
        readsIds(mayReadInitialVector(module, function, idRegister)), entryMode(modeAtEntry(run)) {
    uint64_t alignment = 4;
    for (const Parameter &result : signature.results) {
      resultWords += wordCount(result);
      resultOffsets.push_back(alignTo(resultBytes, alignmentOf(result)));
      resultBytes = resultOffsets.back() + allocatedSize(result);
      alignment = std::max(alignment, alignmentOf(result));
    }
    returnsInMemory = resultWords > resultRegisters;
    // Each lies just below a multiple of a page, and so has no more alignment than it must.
    constexpr uint64_t page = 4096;
    resultSlot = std::max(page, 2 * alignment) - alignment;
    stackOffset = alignTo(resultSlot + resultBytes + page / 2, page) - stackAlignment;
  }

  void execute() {
    allocateFrame(run, "the function's share of the caller's frame", 0, 0);
    if (returnsInMemory)
      allocateFrame(run, "the result", resultSlot, resultBytes);
    allocateFrame(run, "the stack", stackOffset, scratchBytes);
    Workgroup workgroup(module, run);
    uint64_t hidden = allocateLaunchRecord(run, "the hidden arguments", hiddenArgumentBytes);
    storeHiddenArguments(run, hidden, standardHiddenArguments(module, 0));
    uint64_t packet = createDispatchPacket(run, std::nullopt);
    run.memory.barrier();
    if (readsIds)
      run.noteUseOf(Circumstance::BlockShape);

    std::vector<std::unique_ptr<Wave>> waves;
    for (unsigned index = 0; index < run.launch.waveCount(); ++index) {
      if (!run.launch.activeLanes(index))
        continue;
      auto wave = std::make_unique<Wavefront>(run, workgroup, index, function.entry);
      wave->mode() = entryMode;
      passSpecialInputs(*wave, packet, hidden);
      passScalarArguments(*wave);
      for (unsigned lane : callingLanes(*wave))
        passVectorArguments(*wave, lane);
      if (wave->generation == 9 ? signature.isSplit : signature.isInCuMode)
        setPlacement(*wave, wave->generation == 9 ? Placement::Split : Placement::ComputeUnit);
      enterFromCaller(*wave);
      if (isExported)
        leaveArgumentsOutstanding(*wave);
      waves.push_back(std::move(wave));
    }
    runWaves(run, waves);
    for (std::unique_ptr<Wave> &finished : waves) {
      auto &wave = static_cast<Wavefront &>(*finished);
      for (unsigned lane : callingLanes(wave))
        collectResults(wave, lane);
      if (isExported || function.isDeclared) {
        checkLoadsHaveArrived(wave);
        checkControlState(wave);
        checkRegisters(wave);
      }
      returnToCaller(wave);
    }
  }

private:
  SmallVector<unsigned, 64> callingLanes(const Wavefront &wave) const {
    SmallVector<unsigned, 64> lanes;
    for (uint64_t mask = run.launch.activeLanes(wave.index); mask; mask &= mask - 1)
      lanes.push_back(countr_zero(mask));
    return lanes;
  }

  uint64_t initialStackPointer(const Wavefront &wave) const {
    return stackOffset * (hasBufferScratch ? wave.size : 1);
  }

  Access stackAccess(unsigned thread, uint64_t offset, unsigned width) const {
    return {thread, privateWindow + offset, ScalarType::integer(width)};
  }

  void passSpecialInputs(Wavefront &wave, uint64_t packet, uint64_t hidden) const {
    if (hasBufferScratch)
      setScalar(wave, 0, 4, scratchResource);
    setFlatScratch(wave);
    setScalar(wave, dispatchPointer, 2, packet);
    setScalar(wave, hiddenArgumentsPointer, 2, hidden);
    for (unsigned axis = 0; axis < 3 && wave.generation < 12; ++axis)
      setWorkgroupId(wave, workgroupIds + axis, axis);
    setArchitectedIds(wave, /*hasY=*/true, /*hasZ=*/true);
    setScalar(wave, returnAddress, 2, Linker::callerAddress);
    setScalar(wave, stackPointer, 1, initialStackPointer(wave));
  }

  /// `inreg` words take the scalar registers below s30 that no special input has. The middle end
  /// frees those of unused special inputs, and only the code shows whether it did.
  void passScalarArguments(Wavefront &wave) {
    SmallVector<Term> words;
    for (auto [index, parameter] : enumerate(signature.parameters))
      if (parameter.isUniform)
        appendWords(run, index, wave.thread(callingLanes(wave).front()), words);
    unsigned first = hasBufferScratch ? 4 : 0;
    auto readsAnyOf = [&](unsigned begin, unsigned end) {
      return begin < end &&
             any_of(
                 seq(begin, end),
                 [&](unsigned number) { return readsScalarFirst(module, function, number); });
    };
    unsigned end = first + words.size();
    // Only one of the two layouts has an argument past both.
    bool keepsSpecialInputs =
        end <= dispatchPointer || readsAnyOf(std::max(end, firstAfterSpecialInputs), returnAddress);
    bool fits = end + firstAfterSpecialInputs - dispatchPointer <= returnAddress;
    if (keepsSpecialInputs
            ? !fits
            : end > firstAfterSpecialInputs || readsAnyOf(end, firstAfterSpecialInputs))
      undecided("where the `inreg` arguments go does not show in the assembly");
    if (!keepsSpecialInputs && readsAnyOf(dispatchPointer, end))
      run.assumptions.insert("the caller passes `inreg` arguments in place of the special inputs");
    for (auto [index, word] : enumerate(words)) {
      unsigned number = first + index;
      if (keepsSpecialInputs && number >= dispatchPointer)
        number += firstAfterSpecialInputs - dispatchPointer;
      wave.writeScalar(scalarOperand(number),
                       isExported ? terms.undefined(32, "an argument before its load") : word);
      if (!isExported)
        continue;
      wave.registers().beginLoad(
          {.destination = scalarRegister(number), .counter = Counter::Scalar, .isInOrder = false});
      wave.registers().deliver(0, word);
    }
  }

  void passVectorArguments(Wavefront &wave, unsigned lane) {
    unsigned thread = wave.thread(lane);
    unsigned nextRegister = 0;
    uint64_t onStack = 0;
    auto pass = [&](Term word) {
      if (nextRegister < argumentRegisters)
        return wave.registers().write(vectorRegister(nextRegister++), lane, word);
      run.memory.store(stackAccess(thread, stackOffset + onStack, 32), {word});
      onStack += 4;
    };
    if (returnsInMemory)
      pass(terms.constant(32, resultSlot));
    for (const Argument &argument : arguments) {
      const std::optional<Parameter::Member> &whole = argument.member();
      bool isInMemory = whole && whole->isInMemory;
      if (isInMemory)
        onStack = alignTo(onStack, whole->wholeAlignment);
      SmallVector<Term, 64> words;
      for (auto [index, parameter] : enumerate(argument.parameters))
        if (isInMemory)
          storeArgument(run, argument.first + index, thread,
                        privateWindow + stackOffset + onStack + parameter.member->offset);
        else if (!parameter.isUniform)
          appendWords(run, argument.first + index, thread, words);
      for_each(words, pass);
      if (isInMemory)
        onStack += alignTo(whole->wholeBytes, 4);
    }
    if (readsIds)
      wave.registers().write(
          vectorRegister(idRegister), lane,
          terms.insert(packedIds(run, thread, 3), 30, terms.undefined(2, "the upper bits of v31")));
  }

  /// LLVM's callers do not wait for their loads, since each of its functions starts with a wait.
  void leaveArgumentsOutstanding(Wavefront &wave) const {
    for (unsigned number = 0; number < argumentRegisters; ++number)
      if (wave.registers().isTouched(vectorRegister(number)))
        wave.registers().awaitArgument(vectorRegister(number));
  }

  /// LLVM's callers use any register straight after a call. For a result, the race shows in its
  /// value.
  void checkLoadsHaveArrived(Wavefront &wave) const {
    Registers &registers = wave.registers();
    auto check = [&](Register id, unsigned lane) {
      if (registers.read(id, lane) != registers.settled(id, lane))
        lapse(Lapse::Wait, "the function returns with a load to " + nameOf(id) + " outstanding");
    };
    for (unsigned number = 0; number < M0; ++number)
      if (registers.isTouched(scalarRegister(number)))
        check(scalarRegister(number), 0);
    for (unsigned number = 0; number < vectorRegisterCount; ++number) {
      bool isResult = !returnsInMemory && number < resultWords;
      for (unsigned lane = 0; lane < wave.size && registers.isTouched(vectorRegister(number));
           ++lane)
        if (!isResult || !run.launch.isActive(wave.thread(lane)))
          check(vectorRegister(number), lane);
    }
  }

  void checkControlState(Wavefront &wave) const {
    for (unsigned lane = 0; lane < wave.size; ++lane) {
      Term isActive = wave.isActive(lane);
      if (!isActive.isConstant())
        needConcreteInputs("whether the function preserves EXEC depends on data");
      if (isActive.isTrue() != run.launch.isActive(wave.thread(lane)))
        reportClobbered("EXEC", isActive);
    }
    if (wave.mode() != entryMode || wave.isIndexing())
      reportClobbered("MODE", terms.constant(Mode::width, wave.mode().bits));
    if (wave.hasSignalled())
      fault("the function returns between the signal of a barrier and the wait for it");
    auto check = [&](unsigned first, unsigned count, Bits expected, StringRef name) {
      for (unsigned word = 0; word < count; ++word)
        if (Term value = wave.registers().settled(scalarRegister(first + word));
            !value.is(static_cast<uint32_t>(expected >> 32 * word)))
          reportClobbered(name, value);
    };
    check(stackPointer, 1, initialStackPointer(wave), "the stack pointer");
    check(FlatScratchLow, 2, flatScratchBase + scratchWaveOffset, "FLAT_SCRATCH");
    if (hasBufferScratch)
      check(0, 4, scratchResource, "the scratch resource");
  }

  /// The callers of a local function are all known, and may leave it the callee-saved registers.
  /// None can leave it the inactive lanes.
  void checkRegisters(Wavefront &wave) const {
    Registers &registers = wave.registers();
    for (unsigned number = 0; isExported && number < VccLow; ++number)
      if (isCalleeSavedScalar(number) && registers.isTouched(scalarRegister(number)))
        if (Term value = registers.changeTo(scalarRegister(number)))
          reportClobbered(nameOf(scalarRegister(number)), value);
    for (unsigned number = 0; number < vectorRegisterCount; ++number) {
      if (!registers.isTouched(vectorRegister(number)))
        continue;
      bool isSaved = isExported && isCalleeSavedVector(number, *run.launch.target.chip);
      StringRef rule = isSaved                     ? ""
                       : number < firstAccumulator ? "an inactive lane of a VGPR is changed"
                                                   : "an inactive lane of an AGPR is changed";
      for (unsigned lane = 0; lane < wave.size; ++lane) {
        if (!isSaved && run.launch.isActive(wave.thread(lane)))
          continue;
        if (Term value = registers.changeTo(vectorRegister(number), lane))
          reportClobbered((isSaved ? "" : "the inactive lane " + utostr(lane) + " of ") +
                              nameOf(vectorRegister(number)),
                          value, rule);
      }
    }
  }

  void collectResults(Wavefront &wave, unsigned lane) {
    unsigned thread = wave.thread(lane);
    uint64_t bit = 0;
    for (auto [result, offset] : zip(signature.results, resultOffsets)) {
      unsigned width = elementWidth(result);
      unsigned stride = returnsInMemory || isPaired(result) ? width : alignTo(width, 32);
      unsigned reported = isExtended(result) ? std::max(width, 32U) : width;
      bit = returnsInMemory ? 8 * offset : alignTo(bit, 32);
      for (unsigned element = 0; element < result.length; ++element, bit += stride) {
        Term value = gatherBits(bit, reported, [&](unsigned word) {
          return returnsInMemory
                     ? run.memory.load(stackAccess(thread, resultSlot + 4 * word, 32)).bits
                     : wave.registers().read(vectorRegister(word), lane);
        });
        run.returned[thread].push_back({result.addressSpace ? terms.zext(value, 64) : value});
      }
    }
  }

  Term gatherBits(uint64_t lowest, unsigned width, function_ref<Term(unsigned)> wordAt) {
    SmallVector<Term, 5> parts;
    for (uint64_t end = lowest + width; lowest < end; lowest += parts.back().width())
      parts.push_back(terms.extract(wordAt(lowest / 32), lowest % 32,
                                    std::min(end - lowest, 32 - lowest % 32)));
    return terms.concat(parts);
  }

  Run &run;
  TermBuilder &terms;
  const Signature &signature;
  SmallVector<Argument> arguments = argumentsOf(signature);
  const Module &module;
  const Function &function;
  bool hasBufferScratch, isExported, readsIds;
  Mode entryMode;
  bool returnsInMemory;
  SmallVector<uint64_t> resultOffsets;
  unsigned resultWords = 0;
  uint64_t resultBytes = 0, resultSlot, stackOffset;
};

} // namespace

/// LLVM gives such a variable its address as part of the LDS of the kernels that use it.
static void refuseLdsOfKernels(const Launch &launch, const Module &module) {
  if (none_of(module.kernels,
              [](const auto &entry) { return entry.second.descriptor.sharedBytes; }))
    return;
  for (const Buffer &buffer : launch.buffers)
    if (buffer.space == Space::Shared && !buffer.isArgument &&
        !module.sharedVariables.contains(buffer.name))
      undecided("only a kernel decides where `" + buffer.name + "` lies in LDS");
}

/// With LLVM's `enable-flat-scratch`, there is no scratch resource and s32 counts bytes of a lane.
static void refuseFlatScratchConvention(const Module &module, const Function &function) {
  if (!function.isDeclared || !usesBufferScratch(*module.target.chip))
    return;
  for (const Function *called : withCallees(module, function))
    for (const Instruction &instruction : module.codeOf(*called))
      if (instruction.mnemonic.starts_with("scratch_"))
        undecided("the calling convention in which " + module.target.chip->name + " uses `" +
                  instruction.mnemonic + "` is not modelled");
}

void runFunction(Run &run, const Module &module, const Function &function) {
  const Signature &signature = run.launch.signature;
  for (const Parameter &parameter :
       concat<const Parameter>(signature.parameters, signature.results))
    if (module.isFromOlderRelease &&
        (parameter.isUniform || parameter.element.format == Format::BF16))
      undecided("how releases before LLVM 18 pass bf16 and `inreg` values is not modelled");
  refuseLdsOfKernels(run.launch, module);
  refuseFlatScratchConvention(module, function);
  Call(run, module, function).execute();
}

} // namespace lanecheck::amdgcn
