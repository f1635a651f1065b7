#include "harness/hardware/SourceCase.h"

#include "harness/hardware/Caller.h"
#include "harness/hardware/Prediction.h"
#include "harness/toolchain/Ptxas.h"
#include "oracles/judge/HostileInputs.h"
#include "oracles/judge/InputText.h"
#include "oracles/judge/Launches.h"
#include "oracles/judge/Replay.h"
#include "oracles/machine/ptx/Convention.h"
#include "oracles/machine/ptx/ParameterLayout.h"
#include "oracles/terms/Evaluator.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace lanecheck::hardware {
namespace {

/// For padding, unused bits and bytes that nothing reads. Zeros would hide a use of them.
constexpr uint8_t filler = 0xa5;
/// Of each lane's own buffer, behind a pointer that a plain function takes.
constexpr uint64_t laneBufferAlignment = 128;
/// Inputs that may turn out useless, as when the source is undefined on them.
constexpr unsigned spareSamples = 4;

/// One input of one case, laid out as bytes. It throws `Stop` if that cannot be done.
class Layout {
public:
  Layout(const Trial &trial, const ptx::Module &module, const Launch::InputValues &values)
      : trial(trial), module(module), function(module.functions.at(trial.signature->name)),
        launch(terms, *trial.signature, trial.target, trial.block, values) {}

  BundledCase build(const std::string &ptx) {
    if (function.argumentCount != signature().parameters.size() ||
        any_of(signature().parameters, [](const Parameter &own) { return own.member.has_value(); }))
      undecided("a bundle cannot pass aggregates, descriptors or arguments that the source lacks");
    runBothSides();
    bundled = {.target = trial.target.name(),
               .ptx = ptx,
               .kernel = function.name.str(),
               .block = {trial.block.x, trial.block.y, trial.block.z}};
    Convention convention(*source, function);
    if (!signature().results.empty())
      addResults();
    for (auto [index, parameter] : enumerate(signature().parameters)) {
      if (parameter.addressSpace)
        addPointer(index);
      else
        addValue(index, convention);
    }
    for (const Buffer &buffer : launch.buffers)
      if (!buffer.isArgument && buffer.space == Space::Global && !buffer.initializer)
        addVariable(buffer);
    if (!function.isKernel) {
      bundled.kernel = callerName;
      bundled.ptx += callerOf(function, callerBuffers);
    }
    addWhatTheSourceAllows();
    return std::move(bundled);
  }

private:
  using Convention = ptx::Convention;

  /// Where a buffer of the launch went. Lane i has the bytes from `i * stride` on.
  struct Placement {
    unsigned index = 0;
    uint64_t stride = 0;
  };

  const Signature &signature() const { return *trial.signature; }

  /// The emitted code runs too, so that what only it reads becomes a part of the input.
  void runBothSides() {
    source = runSource(trial, launch);
    std::unique_ptr<Run> emitted;
    try {
      emitted = runToEnd(*trial.candidates.front().code, launch, Memory::Side::Emitted);
    } catch (const Stop &stop) {
      if (stop.kind != Stop::Kind::Fault)
        throw;
    }
    if (emitted && emitted->dependsOn(Circumstance::ParameterExcess))
      undecided("it accesses a parameter past its end, on which the driver may crash");
    outputs = pairOutputs(*source, emitted ? *emitted : *source).values;
    for (const std::vector<Value> &returned : source->returned)
      resultCount += returned.size();
    for (const Output &output : drop_begin(outputs, resultCount)) {
      uint64_t &end = writtenBytes[output.place.owner];
      end = std::max(end, offsetOf(output.place) + output.type().bytes());
    }
  }

  DeviceBuffer &addArgumentBuffer(StringRef name, CallerBuffer passing, uint64_t size) {
    callerBuffers.push_back(passing);
    bundled.arguments.push_back({static_cast<unsigned>(bundled.buffers.size())});
    return bundled.buffers.emplace_back(
        DeviceBuffer{.name = name.str(), .initial = Bytes(size, filler)});
  }

  void addResults() {
    if (any_of(signature().results, [](const Parameter &result) { return result.addressSpace; }))
      undecided("it returns a pointer");
    uint64_t size = function.parameterSizes.front();
    DeviceBuffer &buffer = addArgumentBuffer("result", {size}, size * launch.threadCount());
    buffer.source = Contents{buffer.initial, Bytes(buffer.initial.size(), 0xff)};
  }

  void addValue(unsigned index, Convention &convention) {
    const Parameter &parameter = signature().parameters[index];
    uint64_t size = function.parameterSizes[function.resultCount + index];
    std::vector<Term> byteTerms;
    for (unsigned thread = 0; thread < (function.isKernel ? 1 : launch.threadCount()); ++thread)
      for (unsigned offset = 0; offset < size; ++offset)
        byteTerms.push_back(convention.loadArgument(index, thread, offset, 1));
    Evaluator evaluator(byteTerms);
    evaluator.run([](Term) { return ~Bits(0) / 0xff * filler; });
    Bytes bytes(byteTerms.size());
    for (auto [offset, byte] : enumerate(bytes))
      byte = evaluator.valueOfRoot(offset);
    if (function.isKernel)
      bundled.arguments.push_back({.bytes = std::move(bytes)});
    else
      addArgumentBuffer("argument " + parameter.name, {size}, 0).initial = std::move(bytes);
  }

  static void copyInputs(const Buffer &buffer, MutableArrayRef<uint8_t> bytes) {
    for (auto [offset, byte] : enumerate(bytes))
      if (Buffer::InitialByte initial = buffer.initial.at(offset); initial.input)
        byte = initial.input.value() >> 8 * initial.index;
  }

  void addPointer(unsigned index) {
    const Parameter &parameter = signature().parameters[index];
    if (parameter.length > 1)
      undecided("it takes a vector of pointers");
    for (unsigned thread = 0; thread < launch.threadCount(); ++thread)
      launch.argument(index, thread);
    SmallVector<const Buffer *> own;
    uint64_t size = writtenBytes.lookup(parameter.name);
    for (const Buffer &buffer : launch.buffers)
      if (buffer.isArgument && buffer.name == parameter.name) {
        own.push_back(&buffer);
        size = std::max<uint64_t>(size, buffer.initial.size());
      }
    if (own.front()->space != Space::Global || parameter.addressSpace == constantSpace)
      undecided("it takes a pointer to shared, local or constant memory");

    // A narrow atomic works on the word round it.
    size = alignTo(std::max<uint64_t>(size, 1), own.size() > 1 ? laneBufferAlignment : 4);
    uint64_t stride = own.size() > 1 ? size : 0;
    place(parameter.name, stride);
    DeviceBuffer &buffer = addArgumentBuffer(parameter.name, {stride, true}, size * own.size());
    for (const Buffer *lane : own)
      copyInputs(*lane,
                 MutableArrayRef(buffer.initial).slice(lane->lane.value_or(0) * stride, size));
    buffer.source = exactly(buffer.initial);
  }

  void addVariable(const Buffer &global) {
    // LLVM writes `_$_` for the dots in a name.
    std::string symbol = join(split(global.name, '.'), "_$_");
    auto variable = find_if(module.variables, [&](const ptx::ModuleVariable &candidate) {
      return candidate.name == symbol;
    });
    if (variable == module.variables.end())
      return;
    if (variable->isConstant || variable->size > Launch::maxBufferBytes)
      undecided("an input is a variable that is constant or very large");
    place(global.name, 0);
    DeviceBuffer &buffer = bundled.buffers.emplace_back(
        DeviceBuffer{.name = symbol, .isVariable = true, .initial = Bytes(variable->size, filler)});
    copyInputs(global, buffer.initial);
    if (global.isOutput)
      buffer.source = exactly(buffer.initial);
  }

  /// As the next buffer.
  void place(StringRef name, uint64_t stride) {
    if (!placements.try_emplace(name, Placement{unsigned(bundled.buffers.size()), stride}).second)
      undecided("two buffers have one name");
  }

  /// The buffer and the offset of an output. Nothing for shared memory, which is gone by then.
  std::optional<std::pair<DeviceBuffer *, uint64_t>> locate(size_t index) {
    const Input &where = outputs[index].place;
    if (index < resultCount) {
      uint64_t element = where.element.value_or(0);
      for (auto [result, offset] : zip(signature().results, ptx::resultOffsets(signature()))) {
        if (element < result.length)
          return std::pair(&bundled.buffers.front(), *where.lane * callerBuffers.front().stride +
                                                         offset + element * ptx::strideOf(result));
        element -= result.length;
      }
    }
    auto placement = placements.find(where.owner);
    if (placement == placements.end())
      return std::nullopt;
    return std::pair(&bundled.buffers[placement->second.index],
                     where.lane.value_or(0) * placement->second.stride + offsetOf(where));
  }

  void addWhatTheSourceAllows() {
    std::vector<Term> roots = expectedTerms(outputs);
    bool dependsOnOrder = source->memory.dependsOnAtomicOrder(roots);
    for (const Output &output : outputs)
      roots.push_back(output.expected.poison);
    roots.push_back(source->undefinedIf);
    Evaluator evaluator(roots, [](Term term) { return term.op() == Op::Elementary; });
    evaluator.runOnSets([](Term variable) { return Allowed::anything(variable.width()); },
                        Accuracy::Open);
    if (evaluator.setOfRoot(roots.size() - 1).contains(1))
      undecided("the source has undefined behaviour");

    for (auto [index, output] : enumerate(outputs)) {
      auto [buffer, offset] = locate(index).value_or(std::pair(nullptr, 0));
      ScalarType type = output.type();
      if (!buffer || !buffer->source || offset + type.bytes() > buffer->initial.size())
        continue;
      Allowed set = evaluator.setOfRoot(index);
      if (evaluator.setOfRoot(outputs.size() + index).contains(1))
        set = Allowed::anything(type.width);
      else if (type.isFloat() && set.isExact() && isNaN(type.format, set.value))
        set = Allowed::anyNaN(type.format);
      allow(*buffer->source, offset, type.width, set, launch);
      buffer->elementBytes = PowerOf2Ceil(type.bytes());
    }
    // The source's run took one order of its atomics, and any other is as right.
    if (dependsOnOrder)
      for (DeviceBuffer &buffer : bundled.buffers)
        buffer.source.reset();
  }

  const Trial &trial;
  const ptx::Module &module;
  const ptx::Function &function;
  TermBuilder terms;
  Launch launch;
  std::unique_ptr<Run> source;
  /// The first `resultCount` are returned values.
  std::vector<Output> outputs;
  size_t resultCount = 0;
  /// By the name of a buffer: the end of what any lane writes.
  StringMap<uint64_t> writtenBytes;
  StringMap<Placement> placements;
  std::vector<CallerBuffer> callerBuffers;
  BundledCase bundled;
};

Expected<BundledCase> bundle(const Trial &trial, const ptx::Module &module, const std::string &ptx,
                             const Launch::InputValues &values, bool mustFail) try {
  if (mustFail && !replay(trial, *trial.candidates.front().code, values).counterexample)
    undecided("its finding does not show in one workgroup with separate, aligned buffers");
  BundledCase bundled = Layout(trial, module, values).build(ptx);
  if (Error error = predict(bundled))
    return error;
  return bundled;
} catch (const std::runtime_error &error) {
  return createStringError(error.what());
}

/// With their names: the input that was given or found, then samples.
Expected<std::vector<std::pair<std::string, Launch::InputValues>>> inputsFor(const Result &result,
                                                                             InputChoice choice) {
  std::vector<std::pair<std::string, Launch::InputValues>> inputs;
  bool hasFailed = isFinding(result.verdict);
  if (hasFailed || !result.subject.knownInput.empty()) {
    auto &[name, values] =
        inputs.emplace_back(hasFailed ? "counterexample" : "given input", nullptr);
    if (Error error =
            parseInput(hasFailed ? result.input : result.subject.knownInput).moveInto(values))
      return error;
  }
  for (unsigned index = 0; !hasFailed && index < choice.count + spareSamples; ++index)
    inputs.emplace_back("input " + utostr(choice.firstSample + index),
                        hostileInputs(choice.firstSample + index));
  return inputs;
}

} // namespace

Expected<ExportedCases> exportCase(Checker &checker, const SourceModule &module,
                                   const Case &subject, StringRef origin, InputChoice choice) {
  Target target = subject.configuration.target;
  if (target.isAmd())
    return ExportedCases{.whyLeftOut = "it is for AMDGPU, and the runner for NVIDIA's GPUs"};
  Expected<std::vector<Lowering>> lowerings = checker.lower(module, subject);
  if (!lowerings)
    return lowerings.takeError();
  Result result = checker.judge(module, subject, *lowerings).front();
  if (!is_contained({Verdict::Proved, Verdict::Tested, Verdict::WrongCode, Verdict::Race},
                    result.verdict))
    return ExportedCases{.whyLeftOut = ("its verdict is " + nameOf(result.verdict)).str(),
                         .isDeclined = result.verdict == Verdict::Declined};
  if (result.subject.block != subject.block)
    return exportCase(checker, module, result.subject, origin, choice);
  const std::string &ptx = *lowerings->front().assembly;
  if (StringRef(ptx).contains("\n.extern"))
    return ExportedCases{.whyLeftOut = "it uses a function or a variable that it does not define"};

  // It has been judged, so it parses.
  std::unique_ptr<ptx::Module> parsed = cantFail(ptx::Module::parse({ptx, "assembly"}));
  std::unique_ptr<Assembly> assembly = cantFail(parsePtx({ptx, "assembly"}, target));
  const SourceFunction &function = *module.find(subject.function);
  Trial trial{&function.signature,
              &function,
              target,
              subject.block,
              {{"", assembly->find(subject.function)}}};
  auto inputs = inputsFor(result, choice);
  if (!inputs)
    return inputs.takeError();

  // A race of values may need other schedules than a run on constants tries.
  bool mustFail = result.verdict == Verdict::WrongCode || result.rule ||
                  (isFinding(result.verdict) && result.environment != firstEnvironment(trial));
  ExportedCases exported;
  for (const auto &[inputName, values] : *inputs) {
    Expected<BundledCase> bundled = bundle(trial, *parsed, ptx, values, mustFail);
    if (!bundled) {
      exported.whyLeftOut = toString(bundled.takeError());
      continue;
    }
    bundled->name =
        formatv("{0} @{1} {2}, {3}", origin, subject.function, optionsOf(subject), inputName);
    bundled->verdict = nameOf(result.verdict);
    exported.cases.push_back(std::move(*bundled));
    if (exported.cases.size() == choice.count)
      break;
  }
  if (exported.cases.empty())
    return exported;
  // All of them have the same text.
  std::vector<protocol::Rejection> rejections =
      rejectionsOfPtxas(exported.cases.front().ptx, *target.chip, /*onlyNewForms=*/false);
  if (!rejections.empty())
    return ExportedCases{.whyLeftOut = rejections.front().message};
  return exported;
}

} // namespace lanecheck::hardware
