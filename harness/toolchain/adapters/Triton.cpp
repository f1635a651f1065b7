#include "harness/support/Text.h"
#include "harness/toolchain/Batch.h"
#include "harness/toolchain/Diagnosis.h"
#include "harness/toolchain/ForeignCode.h"
#include "harness/toolchain/adapters/Adapters.h"
#include "harness/toolchain/adapters/TritonDriver.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;
using namespace lanecheck::protocol;

namespace lanecheck {
namespace {

class TritonAdapter final : public Adapter {
public:
  explicit TritonAdapter(const ToolchainOptions &options) : options(options) {}

  Expected<std::vector<Lowering>> lower(const LoweringRequest &request) override;

private:
  Expected<Lowering> lowerKernel(const LoweringRequest &request);
  Expected<Reply> compile(const Job &job, const LoweringRequest &request);

  const ToolchainOptions &options;
  std::optional<TritonDriver> driver;
};

} // namespace

/// `step` is one of Triton's stages, by the extension of what it makes, and perhaps a pass of it.
static Snapshot stepCalled(StringRef step) {
  auto [stage, pass] = step.split(' ');
  if (stage == "ttgir")
    return {StageKind::MlirPipeline, pass.str(), "", /*isMlir=*/true};
  if (stage == "llir")
    return {StageKind::Conversion, pass.str()};
  if (stage == "optimize")
    return {StageKind::MiddleEnd};
  return {stage == "source" ? StageKind::Source : StageKind::BackEnd};
}

static Failure failureIn(StringRef step, Failure failure, const Reply &reply) {
  Snapshot snapshot = stepCalled(step);
  failure.stage = snapshot.stage;
  failure.pass = snapshot.pass;
  failure.snapshots = reply.snapshots.size();
  return failure;
}

/// What Python says of an exception comes after what MLIR has printed about it.
static Failure failureOf(StringRef exception, StringRef log) {
  StringRef diagnostic = lineAfter(log, "error: ");
  bool hasDied = log.contains(": Assertion `") || log.contains("UNREACHABLE executed") ||
                 log.contains("LLVM ERROR: ");
  return {.fault = hasDied ? Fault::Crash : Fault::Declined,
          .message = (diagnostic.empty() ? exception : diagnostic).str(),
          .log = log.str()};
}

/// They name a temporary file.
static std::string withoutLocations(StringRef ir) {
  std::string kept;
  for (StringRef line : split(ir.rtrim(), '\n')) {
    if (line.starts_with("#loc"))
      continue;
    for (size_t start = 0; (start = line.find(" loc(")) != StringRef::npos;) {
      kept += line.take_front(start);
      line = line.drop_front(start + strlen(" loc("));
      for (unsigned depth = 1; depth && !line.empty(); line = line.drop_front())
        depth += (line.front() == '(') - (line.front() == ')');
    }
    kept += line.str() + "\n";
  }
  return kept;
}

/// Each op of TTGIR, with the ops before and after it.
static std::vector<uint32_t> eventsIn(StringRef ir) {
  std::vector<uint32_t> events;
  StringRef previous;
  for (StringRef line : split(ir, '\n')) {
    StringRef op = getToken(line.split(" = ").second, " (").first;
    if (!line.ltrim().starts_with("%"))
      continue;
    events.push_back(xxh3_64bits(op));
    events.push_back(xxh3_64bits((std::exchange(previous, op) + op).str()));
  }
  return events;
}

Expected<Reply> TritonAdapter::compile(const Job &job, const LoweringRequest &request) {
  if (!driver || driver->kernelsLeft == 0)
    if (Error error = TritonDriver::start(options.triton).moveInto(driver))
      return error;
  --driver->kernelsLeft;
  std::string source = job.input;
  if (driver->release < VersionTuple(3, 3))
    source = filledIn(
        source,
        {{"#ttg.", "#triton_gpu."}, {" ttg.", " triton_gpu."}, {"\"ttg.", "\"triton_gpu."}});
  json::Object message =
      TritonDriver::optionsFor(request.configuration.target, job.functions.front().x);
  message["source"] = json::fixUTF8(source);
  message["extension"] = hasTritonLayouts(source) ? "ttgir" : "ttir";
  message["skipped_passes"] = request.tweaks.skippedPasses;
  message["keeps_stages"] = request.keepStages;
  Reply reply;
  if (request.keepStages)
    reply.snapshots.push_back({StageKind::Source, "", job.input, /*isMlir=*/true});

  std::optional<std::string> frame = driver->process->ask(
      formatv("{0}", json::Value(std::move(message))).str(), job.milliseconds / 1000.0);
  if (!frame) {
    Exit exit = std::exchange(driver, std::nullopt)->process->wait();
    StringRef step = StringRef(exit.errors).rsplit("lanecheck step: ").second.split('\n').first;
    reply.failure = failureIn(step, failureOfProgram(exit, job.input, Fault::Crash), reply);
    return reply;
  }

  std::string log = driver->process->takeErrors();
  Expected<json::Value> parsed = json::parse(*frame);
  if (!parsed)
    return parsed.takeError();
  const json::Object &answer = *parsed->getAsObject();
  for (const json::Value &made : *answer.getArray("stages")) {
    Snapshot snapshot = stepCalled(made.getAsObject()->getString("step").value_or(""));
    StringRef text = made.getAsObject()->getString("text").value_or("");
    snapshot.text = snapshot.isMlir ? withoutLocations(text) : text;
    if (snapshot.text != reply.snapshots.back().text)
      reply.snapshots.push_back(std::move(snapshot));
  }
  if (request.keepEvents)
    reply.events = {
        {job.functions.front().name, eventsIn(answer.getString("layouts").value_or(""))}};
  StringRef step = answer.getString("step").value_or("");
  reply.lastStep = stepCalled(step);
  if (std::optional<StringRef> exception = answer.getString("error")) {
    reply.failure = failureIn(step, failureOf(*exception, log), reply);
    return reply;
  }
  reply.output = answer.getString("assembly").value_or("");
  reply.product = Product::Assembly;
  reply.sharedBytes = answer.getInteger("shared");
  return reply;
}

/// Of several modules in one text, the one with this kernel, and the aliases before it.
static StringRef moduleWith(StringRef text, StringRef kernel) {
  constexpr StringLiteral end = "\n}\n";
  size_t place = text.find(("@" + kernel + "(").str());
  if (text.count("\nmodule ") + text.starts_with("module ") < 2 || place == StringRef::npos)
    return text;
  size_t before = text.take_front(place).rfind(end), after = text.find(end, place);
  return text.slice(before == StringRef::npos ? 0 : before + end.size(),
                    after == StringRef::npos ? after : after + end.size());
}

Expected<Lowering> TritonAdapter::lowerKernel(const LoweringRequest &request) {
  if (request.source.count("tt.func public ") > 1)
    return Lowering{Lowering::Status::Declined, "Triton compiles only modules with one kernel"};
  auto run = [&](const Job &addressed) { return compile(addressed, request); };
  Expected<std::vector<Lowering>> lowerings =
      lowerInPhases(request, options, {{{.input = request.source.str()}, run}});
  if (!lowerings)
    return lowerings.takeError();
  // No stock tool of LLVM takes a step as Triton does.
  Lowering &lowering = lowerings->front();
  if (lowering.lastStep)
    lowering.lastStep->command.clear();
  for (Stage &stage : lowering.stages)
    stage.command.clear();
  return std::move(lowering);
}

Expected<std::vector<Lowering>> TritonAdapter::lower(const LoweringRequest &request) {
  if (!isTritonIr(request.source))
    return allEndIn(request, Lowering::Status::Declined, "--triton takes only Triton's IR");
  std::vector<Lowering> lowerings;
  LoweringRequest alone = request;
  for (const FunctionToLower &kernel : request.functions) {
    alone.functions = {kernel};
    alone.source = moduleWith(request.source, kernel.name);
    if (Error error = lowerKernel(alone).moveInto(lowerings.emplace_back()))
      return error;
  }
  return lowerings;
}

std::unique_ptr<Adapter> tritonAdapter(const ToolchainOptions &options) {
  return std::make_unique<TritonAdapter>(options);
}

} // namespace lanecheck
