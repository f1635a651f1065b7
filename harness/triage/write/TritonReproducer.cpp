#include "harness/triage/write/TritonReproducer.h"

#include "harness/check/Explain.h"
#include "harness/process/ChildProcess.h"
#include "harness/support/Text.h"
#include "harness/toolchain/ForeignCode.h"
#include "harness/toolchain/adapters/TritonDriver.h"
#include "oracles/judge/InputText.h"
#include "oracles/judge/Replay.h"
#include "oracles/terms/Evaluator.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace lanecheck {

static std::string bytesOf(Bits value, unsigned count) {
  std::string bytes;
  for (unsigned index = 0; index < count; ++index)
    bytes += static_cast<char>(value >> 8 * index);
  return toHex(bytes, /*LowerCase=*/true);
}

static json::Object argumentOf(Launch &launch, unsigned index, uint64_t writtenBytes) {
  const Parameter &parameter = launch.signature.parameters[index];
  Bits value = launch.argument(index, 0).value();
  json::Object argument{{"name", printable(parameter.name)}};
  if (!parameter.addressSpace) {
    ScalarType type = parameter.element;
    if (type.isFloat() && !std::isfinite(toDouble(type.format, value)))
      undecided("JSON has no such number");
    argument["value"] = type.isFloat() ? json::Value(toDouble(type.format, value))
                                       : SignExtend64(static_cast<uint64_t>(value), type.width);
    return argument;
  }
  const Buffer &buffer = *find_if(
      launch.buffers, [&](const Buffer &one) { return one.isArgument && one.parameter == index; });
  std::string bytes(std::max<uint64_t>({1, writtenBytes, buffer.initial.size()}), 0);
  for (auto [offset, byte] : enumerate(bytes))
    if (Buffer::InitialByte initial = buffer.initial.at(offset); initial.input)
      byte = static_cast<char>(initial.input.value() >> 8 * initial.index);
  argument["bytes"] = toHex(bytes, /*LowerCase=*/true);
  return argument;
}

/// Returns whether the code differs from the source in one of the results that it adds.
static bool addRun(json::Object &facts, const Trial &trial, const Executable &code,
                   const Launch::InputValues &values) try {
  TermBuilder terms;
  Launch launch(terms, *trial.signature, trial.target, trial.block, values);
  std::unique_ptr<Run> source = runSource(trial, launch),
                       emitted = runToEnd(code, launch, Memory::Side::Emitted);
  std::vector<Output> outputs = pairOutputs(*source, *emitted).values;
  std::vector<Term> roots = expectedTerms(outputs);
  append_range(roots, actualTerms(outputs));
  Evaluator evaluator(roots);
  evaluator.runOnSets([](Term variable) { return Allowed::anything(variable.width()); });

  json::Array results, arguments;
  StringMap<uint64_t> writtenBytes;
  bool differs = false;
  for (auto [index, output] : enumerate(outputs)) {
    ScalarType type = output.type();
    uint64_t offset = output.place.element.value_or(0) * type.bytes() + output.place.skew;
    uint64_t &end = writtenBytes[output.place.owner];
    end = std::max(end, offset + type.bytes());
    Allowed expected = evaluator.setOfRoot(index);
    if (!expected.isExact() || !output.expected.poison.isFalse() ||
        (type.isFloat() && isNaN(type.format, expected.value)))
      continue;
    differs |= !evaluator.setOfRoot(outputs.size() + index).contains(expected.value);
    results.push_back(json::Object{{"name", printable(output.place.name())},
                                   {"argument", printable(output.place.owner)},
                                   {"offset", offset},
                                   {"bytes", bytesOf(expected.value, type.bytes())}});
  }
  for (auto [index, parameter] : enumerate(trial.signature->parameters))
    arguments.push_back(argumentOf(launch, index, writtenBytes.lookup(parameter.name)));
  if (differs) {
    facts["arguments"] = std::move(arguments);
    facts["results"] = std::move(results);
  }
  return differs;
} catch (const std::runtime_error &) {
  return false;
}

static bool addRun(json::Object &facts, const Result &result, const SourceModule &module,
                   const Lowering &lowering) {
  if (result.verdict != Verdict::WrongCode || !lowering.assembly)
    return false;
  Trial trial = trialOf(module, result);
  auto assembly = expectedToOptional(parseAssembly({*lowering.assembly, "assembly"}, trial.target));
  const Executable *code = assembly ? (*assembly)->find(result.subject.function) : nullptr;
  auto values = expectedToOptional(parseInput(result.input));
  return code && values && addRun(facts, trial, *code, *values);
}

Expected<Reproducer> tritonReproducerOf(const Failure &failure, const SourceModule &module,
                                        const Lowering &lowering, StringRef python) {
  const Case &subject = failure.result.subject;
  std::string file = hasTritonLayouts(failure.text) ? "kernel.ttgir" : "kernel.ttir";
  json::Object facts = TritonDriver::optionsFor(subject.configuration.target, subject.block.x);
  facts["file"] = file;

  Reproducer reproducer{.commands = "python reproduce.py\n"};
  SmallVector<StringRef> scripts = {"reproduce.py"};
  if (addRun(facts, failure.result, module, lowering)) {
    scripts.push_back("test_kernel.py");
    reproducer.commands += "# With a GPU:\n# pytest test_kernel.py\n";
  }
  for (StringRef script : scripts) {
    Expected<std::string> text =
        readFile(installedPath(("share/lanecheck/triton/" + script).str()));
    if (!text)
      return text.takeError();
    reproducer.files.push_back({script.str(), std::move(*text)});
  }
  reproducer.files.push_back(
      {file, lowering.stages.empty() ? failure.text : lowering.stages.front().text});
  reproducer.files.push_back({"launch.json", formatv("{0:2}\n", json::Value(std::move(facts)))});
  std::string interpreter = python.contains('/') ? absolutePath(python) : python.str();
  reproducer.files.push_back(
      {"reproduce.sh", "#!/bin/sh\n# This fails while the fault is there. PYTHON may name the "
                       "interpreter to try.\nrecorded=" +
                           shellWord(interpreter) +
                           "\nexec \"${PYTHON:-$recorded}\" \"$(dirname \"$0\")/reproduce.py\"\n"});
  return reproducer;
}

} // namespace lanecheck
