// Calls a plain function under the C calling convention.
//
// Values travel in 32-bit words: two 16-bit elements of a vector share one, any other element has
// its own, and a wider one has several. Arguments fill v0 to v30 and then the stack.
#include "oracles/machine/amdgcn/Abi.h"

#include "llvm/ADT/Sequence.h"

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

static bool usesBufferScratch(const Chip &chip) {
  return chip.version < 0x940 || chip.generation() == 10;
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

[[noreturn]] static void reportClobbered(const Twine &name, Term value) {
  // It may be the old value in another form.
  if (value.contains(VariableKind::Input) || value.op() == Op::Select)
    needConcreteInputs("whether the function preserves " + name + " depends on data");
  fault("the function returns with " + name + " changed, which its caller needs preserved");
}

namespace {

class Call {
public:
  Call(Run &run, const Module &module, const Function &function)
      : run(run), terms(run.terms), signature(run.launch.signature), module(module),
        function(function), hasBufferScratch(usesBufferScratch(*run.launch.target.chip)) {
    unsigned words = 0;
    // Results that do not fit in registers go at the start of scratch, and the stack follows.
    uint64_t end = 0;
    for (const Parameter &result : signature.results) {
      words += wordCount(result);
      resultOffsets.push_back(alignTo(end, alignmentOf(result)));
      end = resultOffsets.back() + allocatedSize(result);
    }
    returnsInMemory = words > resultRegisters;
    stackOffset = alignTo(end, stackAlignment) + stackAlignment;
  }

  void execute() {
    run.memory.allocateSegment(Space::Private, scratchBytes);
    Workgroup workgroup(module, run);
    uint64_t hidden = run.memory.allocate(
        {.name = "the hidden arguments", .size = hiddenArgumentBytes, .isOutput = false});
    storeHiddenArguments(run, hidden, standardHiddenArguments(0));
    uint64_t packet = createDispatchPacket(run, 0, hidden);
    run.memory.barrier();

    std::vector<std::unique_ptr<Wave>> waves;
    for (unsigned index = 0; index < run.launch.waveCount(); ++index) {
      auto wave = std::make_unique<Wavefront>(run, workgroup, index, function.entry);
      if (hasBufferScratch)
        setScalar(*wave, 0, 4, scratchResource);
      setScalar(*wave, dispatchPointer, 2, packet);
      setScalar(*wave, hiddenArgumentsPointer, 2, hidden);
      setScalar(*wave, workgroupIds, 3, 0);
      setScalar(*wave, returnAddress, 2, Linker::callerAddress);
      setScalar(*wave, stackPointer, 1, initialStackPointer(*wave));
      setArchitectedIds(*wave);
      passScalarArguments(*wave);
      for (unsigned lane = 0; lane < lanesOf(*wave); ++lane)
        passVectorArguments(*wave, lane);
      if (module.exported.contains(function.name))
        leaveArgumentsOutstanding(*wave);
      waves.push_back(std::move(wave));
    }
    runWaves(run, waves);
    for (std::unique_ptr<Wave> &finished : waves) {
      auto &wave = static_cast<Wavefront &>(*finished);
      for (unsigned lane = 0; lane < lanesOf(wave); ++lane)
        collectResults(wave, lane);
      // The callers of a local function are all known, and may leave it more registers.
      if (module.exported.contains(function.name))
        checkPreservedState(wave);
    }
  }

private:
  unsigned lanesOf(const Wavefront &wave) const {
    return std::min(wave.size, run.launch.threadCount() - wave.thread(0));
  }

  uint64_t initialStackPointer(const Wavefront &wave) const {
    return stackOffset * (hasBufferScratch ? wave.size : 1);
  }

  Access stackAccess(unsigned thread, uint64_t offset, unsigned width) const {
    return {thread, privateWindow + offset, ScalarType::integer(width)};
  }

  /// Whether some instruction reads the scalar register before any, in the order of the text,
  /// writes it.
  bool isLiveIn(unsigned number) const {
    auto covers = [&](const Operand &operand) {
      return operand.kind == Operand::Scalar && number - operand.index < operand.type.words();
    };
    for (const Instruction &instruction :
         ArrayRef(module.code).slice(function.entry, function.end - function.entry)) {
      if (any_of(drop_begin(instruction.operands, Source0), covers))
        return true;
      if (any_of(instruction.operands, covers))
        return false;
    }
    return false;
  }

  /// `inreg` words take the scalar registers below s30 that no special input has. The middle end
  /// frees those of unused special inputs, and only the code shows whether it did.
  void passScalarArguments(Wavefront &wave) {
    SmallVector<Term> words;
    for (auto [index, parameter] : enumerate(signature.parameters))
      if (parameter.isUniform)
        appendWords(run, index, 0, words);
    unsigned first = hasBufferScratch ? 4 : 0;
    auto readsAnyOf = [&](unsigned begin, unsigned end) {
      return begin < end &&
             any_of(seq(begin, end), [&](unsigned number) { return isLiveIn(number); });
    };
    unsigned end = first + words.size();
    bool keepsSpecialInputs =
        end <= dispatchPointer || readsAnyOf(firstAfterSpecialInputs, returnAddress);
    if (end > firstAfterSpecialInputs ||
        (!keepsSpecialInputs && readsAnyOf(end, firstAfterSpecialInputs)))
      undecided("where the `inreg` arguments go does not show in the assembly");
    for (auto [index, word] : enumerate(words)) {
      unsigned number = first + index;
      if (keepsSpecialInputs && number >= dispatchPointer)
        number += firstAfterSpecialInputs - dispatchPointer;
      wave.writeScalar(scalarOperand(number), word);
    }
  }

  void passVectorArguments(Wavefront &wave, unsigned lane) {
    unsigned thread = wave.thread(lane);
    SmallVector<Term, 64> words;
    if (returnsInMemory)
      words.push_back(terms.zero(32));
    for (auto [index, parameter] : enumerate(signature.parameters))
      if (!parameter.isUniform)
        appendWords(run, index, thread, words);
    for (auto [index, word] : enumerate(words)) {
      if (index < argumentRegisters)
        wave.registers().write(vectorRegister(index), lane, word);
      else
        run.memory.store(stackAccess(thread, stackOffset + 4 * (index - argumentRegisters), 32),
                         {word});
    }
    wave.registers().write(vectorRegister(idRegister), lane, packedIds(run, thread, 3));
  }

  /// LLVM's callers do not wait for their loads, since each of its functions starts with a wait.
  void leaveArgumentsOutstanding(Wavefront &wave) const {
    for (unsigned number = 0; number < argumentRegisters; ++number)
      if (wave.registers().isTouched(vectorRegister(number)))
        wave.registers().awaitArgument(vectorRegister(number));
  }

  void checkPreservedState(Wavefront &wave) const {
    Registers &registers = wave.registers();
    for (unsigned lane = 0; lane < wave.size; ++lane) {
      Term isActive = wave.isActive(lane);
      if (!isActive.isConstant())
        needConcreteInputs("whether the function preserves EXEC depends on data");
      if (isActive.isTrue() != (lane < lanesOf(wave)))
        reportClobbered("EXEC", isActive);
    }
    if (wave.mode() != Mode())
      reportClobbered("MODE", terms.constant(Mode::width, wave.mode().bits));
    if (Term top = registers.settled(scalarRegister(stackPointer));
        !top.is(initialStackPointer(wave)))
      reportClobbered("the stack pointer", top);

    auto check = [&](Register id, unsigned lanes, const Twine &name) {
      for (unsigned lane = 0; lane < lanes && registers.isTouched(id); ++lane)
        if (Term value = registers.changeTo(id, lane))
          reportClobbered(name, value);
    };
    for (unsigned number = 0; number < VccLow; ++number)
      if (isCalleeSavedScalar(number))
        check(scalarRegister(number), 1, "s" + Twine(number));
    for (unsigned number = 0; number < vectorRegisterCount; ++number)
      if (isCalleeSavedVector(number, *run.launch.target.chip))
        check(vectorRegister(number), lanesOf(wave),
              (number < firstAccumulator ? "v" : "a") + Twine(number % firstAccumulator));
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
          return returnsInMemory ? run.memory.load(stackAccess(thread, 4 * word, 32)).bits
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
  const Module &module;
  const Function &function;
  bool hasBufferScratch;
  bool returnsInMemory;
  SmallVector<uint64_t> resultOffsets;
  uint64_t stackOffset;
};

} // namespace

void runFunction(Run &run, const Module &module, const Function &function) {
  const Signature &signature = run.launch.signature;
  for (const Parameter &parameter :
       concat<const Parameter>(signature.parameters, signature.results))
    if (module.isFromOlderRelease &&
        (parameter.isUniform || parameter.element.format == Format::BF16))
      undecided("how releases before LLVM 18 pass bf16 and `inreg` values is not modelled");
  Call(run, module, function).execute();
}

} // namespace lanecheck::amdgcn
