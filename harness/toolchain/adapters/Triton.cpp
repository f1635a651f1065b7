#include "harness/process/ChildProcess.h"
#include "harness/toolchain/Batch.h"
#include "harness/toolchain/Diagnosis.h"
#include "harness/toolchain/ForeignCode.h"
#include "harness/toolchain/adapters/Adapters.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace llvm;
using namespace lanecheck::protocol;

namespace lanecheck {
namespace {

class TritonAdapter final : public Adapter {
public:
  explicit TritonAdapter(const ToolchainOptions &options) : options(options) {}

  Expected<std::vector<Lowering>> lower(const LoweringRequest &request) override;

private:
  Expected<Reply> compile(const Job &job, Target target);

  const ToolchainOptions &options;
  std::unique_ptr<ChildProcess> driver;
};

} // namespace

/// One of Triton's stages, by the extension of what it makes.
static Snapshot stepCalled(StringRef stage) {
  if (stage == "ttgir")
    return {StageKind::MlirPipeline, "make_ttgir", "", /*isMlir=*/true};
  if (stage == "llir")
    return {StageKind::Conversion, "make_llir"};
  return {stage == "ptx" || stage == "amdgcn" ? StageKind::BackEnd : StageKind::Source};
}

static Failure failureIn(StringRef stage, Failure failure, const Reply &reply) {
  Snapshot step = stepCalled(stage);
  failure.stage = step.stage;
  failure.pass = step.pass;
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

Expected<Reply> TritonAdapter::compile(const Job &job, Target target) {
  if (!driver)
    if (Error error =
            ChildProcess::start(
                {options.triton, installedPath("share/lanecheck/toolchain/triton_driver.py")})
                .moveInto(driver))
      return error;
  const protocol::Function &kernel = job.functions.front();
  json::Object request{
      {"source", json::fixUTF8(job.input)},
      {"extension", hasTritonLayouts(job.input) ? "ttgir" : "ttir"},
      {"backend", target.isAmd() ? "hip" : "cuda"},
      {"arch", target.isAmd() ? json::Value(target.chip->name) : json::Value(target.chip->version)},
      {"wave_size", target.waveSize},
      {"warps", kernel.x / target.waveSize},
      {"keeps_stages", job.keep != Keep::Nothing}};
  Reply reply;
  if (job.keep != Keep::Nothing)
    reply.snapshots.push_back({StageKind::Source, "", job.input, /*isMlir=*/true});

  // The first request also pays for importing Triton.
  constexpr double secondsToImport = 10;
  std::optional<std::string> frame =
      driver->ask(formatv("{0}", json::Value(std::move(request))).str(),
                  job.milliseconds / 1000.0 + secondsToImport);
  if (!frame) {
    Exit exit = std::exchange(driver, nullptr)->wait();
    StringRef errors = StringRef(exit.errors).trim();
    if (exit.status >= 0 && !exit.signal())
      return createStringError("--triton: '" + options.triton +
                               "' cannot run Triton: " + errors.substr(errors.rfind('\n') + 1));
    StringRef stage = errors.rsplit("lanecheck stage: ").second.split('\n').first;
    reply.failure = failureIn(stage, failureOfProgram(exit, job.input, Fault::Crash), reply);
    return reply;
  }

  std::string log = driver->takeErrors();
  Expected<json::Value> parsed = json::parse(*frame);
  if (!parsed)
    return parsed.takeError();
  const json::Object &answer = *parsed->getAsObject();
  for (const json::Value &made : *answer.getArray("stages")) {
    reply.snapshots.push_back(stepCalled(made.getAsObject()->getString("stage").value_or("")));
    reply.snapshots.back().text = made.getAsObject()->getString("text").value_or("");
  }
  StringRef stage = answer.getString("stage").value_or("");
  reply.lastStep = stepCalled(stage);
  if (std::optional<StringRef> exception = answer.getString("error")) {
    reply.failure = failureIn(stage, failureOf(*exception, log), reply);
    return reply;
  }
  reply.output = answer.getString("assembly").value_or("");
  reply.product = Product::Assembly;
  reply.sharedBytes = answer.getInteger("shared");
  return reply;
}

Expected<std::vector<Lowering>> TritonAdapter::lower(const LoweringRequest &request) {
  Target target = request.configuration.target;
  if (!isTritonIr(request.source))
    return allEndIn(request, Lowering::Status::Declined, "--triton takes only Triton's IR");
  if (request.functions.size() != 1)
    return allEndIn(request, Lowering::Status::Declined, "Triton compiles one kernel of a module");
  Job job = {.input = request.source.str(),
             .keep = request.keepStages ? Keep::Stages : Keep::Nothing};
  auto run = [&](const Job &addressed) { return compile(addressed, target); };
  Expected<std::vector<Lowering>> lowerings =
      lowerInPhases(request, options, {{std::move(job), run}});
  // No stock tool of LLVM takes a step as Triton does.
  if (lowerings && lowerings->front().lastStep)
    lowerings->front().lastStep->command.clear();
  if (lowerings)
    for (Stage &stage : lowerings->front().stages)
      stage.command.clear();
  return lowerings;
}

std::unique_ptr<Adapter> tritonAdapter(const ToolchainOptions &options) {
  return std::make_unique<TritonAdapter>(options);
}

} // namespace lanecheck
