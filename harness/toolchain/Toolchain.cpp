#include "harness/toolchain/Toolchain.h"

#include "harness/process/ChildProcess.h"
#include "harness/toolchain/Diagnosis.h"
#include "harness/toolchain/Llc.h"
#include "harness/toolchain/Pipeline.h"
#include "harness/toolchain/Ptxas.h"
#include "harness/toolchain/WorkerBuild.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/Regex.h"

#include <map>

using namespace llvm;
using namespace lanecheck::protocol;

namespace lanecheck {
namespace {

/// The worker, and `llc` if that is the back end.
class Tools {
public:
  explicit Tools(ToolchainOptions options) : options(std::move(options)) {}

  const ToolchainOptions options;
  std::optional<Llc> llc;

  /// Does nothing if they are running.
  Error start();
  Expected<Reply> run(const Job &job);

private:
  std::unique_ptr<ChildProcess> worker;
};

/// Lowers one request. Its functions go through each task together until one of them fails.
class Batch {
public:
  Batch(Tools &tools, const LoweringRequest &request)
      : tools(tools), request(request), results(request.functions.size()) {}

  Expected<std::vector<Lowering>> lower();

private:
  /// Indices into the request.
  using Group = std::vector<unsigned>;
  using Assembly = std::shared_ptr<const std::string>;

  Error run(Job &job, const Group &group);
  Error runInParts(Job &job, const Group &group, const Failure &failure);
  void address(Job &job, const Group &group) const;
  void findRejections(Reply &reply, const Group &group) const;
  Error recordRefusals(const Reply &reply, const Assembly &assembly, Group &group);
  void addStages(unsigned index, ArrayRef<Snapshot> snapshots);
  void record(unsigned index, const Failure &failure);
  /// The function's index, if it is in the group.
  std::optional<unsigned> find(const Group &group, StringRef name) const;
  /// The same, and takes it out.
  std::optional<unsigned> take(Group &group, StringRef name) const;

  Tools &tools;
  const LoweringRequest &request;
  std::vector<Lowering> results;
};

} // namespace

Error Tools::start() {
  if (worker)
    return Error::success();
  if (!options.llc.empty() && !llc)
    if (Error error = Llc::open(options.llc, options.backendFlags).moveInto(llc))
      return error;
  std::vector<std::string> command(1);
  if (Error error = workerFor(options.llvmPrefix).moveInto(command[0]))
    return error;
  for (const std::string &plugin : options.passPlugins)
    command.push_back("-load-pass-plugin=" + plugin);
  if (!llc)
    append_range(command, options.backendFlags);
  return ChildProcess::start(command).moveInto(worker);
}

Expected<Reply> Tools::run(const Job &job) {
  std::optional<std::string> frame = worker->ask(encode(job));
  if (!frame) {
    Exit exit = std::exchange(worker, nullptr)->wait();
    return createStringError("the toolchain's worker stopped with status " + Twine(exit.status) +
                             ": " + StringRef(exit.errors).trim());
  }
  Reply reply = decode<Reply>(*frame);
  if (job.task == Task::Export && !reply.failure)
    return llc->compile(job, reply.output);
  return reply;
}

std::optional<unsigned> Batch::find(const Group &group, StringRef name) const {
  for (unsigned index : group)
    if (request.functions[index].name == name)
      return index;
  return std::nullopt;
}

std::optional<unsigned> Batch::take(Group &group, StringRef name) const {
  std::optional<unsigned> index = find(group, name);
  if (index)
    erase(group, *index);
  return index;
}

void Batch::addStages(unsigned index, ArrayRef<Snapshot> snapshots) {
  for (const Snapshot &snapshot : snapshots)
    results[index].stages.push_back({snapshot.stage,
                                     snapshot.isMlir ? Language::Mlir : Language::LlvmIr,
                                     snapshot.text, snapshot.pass});
}

static Lowering::Status statusOf(Fault fault) {
  switch (fault) {
  case Fault::Declined:
    return Lowering::Status::Declined;
  case Fault::Invalid:
    return Lowering::Status::Invalid;
  case Fault::Hang:
    return Lowering::Status::Hang;
  default:
    return Lowering::Status::Crash;
  }
}

void Batch::record(unsigned index, const Failure &failure) {
  Lowering &result = results[index];
  result.status = statusOf(failure.fault);
  result.message = failure.message;
  if (failure.fault == Fault::Hang) {
    double seconds = millisecondsFor(request.patience, tools.options.hangSeconds) / 1000.0;
    raw_string_ostream(result.message = "") << format("ran past %g s of processor time", seconds);
  }
  result.stage = failure.stage;
  result.pass = failure.pass;
  result.breach = breachIn(failure.log);
}

void Batch::address(Job &job, const Group &group) const {
  job.functions.clear();
  for (unsigned index : group) {
    const auto &[name, block] = request.functions[index];
    job.functions.push_back({name, block.x, block.y, block.z});
  }
  // A group that runs out of time is only split, so it need not be given the whole limit.
  unsigned millisecondsPerFunction = request.patience == Patience::Full ? 100 : 30;
  job.milliseconds = millisecondsFor(request.patience, tools.options.hangSeconds);
  if (group.size() > 1)
    job.milliseconds = job.milliseconds / 4 + group.size() * millisecondsPerFunction;
}

/// Turns the assemblers' errors into refusals, or into a failure if they are in no function of the
/// group.
void Batch::findRejections(Reply &reply, const Group &group) const {
  using Ptxas = ToolchainOptions::Ptxas;
  Target target = request.configuration.target;
  if (!target.isAmd() && tools.options.ptxas != Ptxas::Nothing && !reply.output.empty())
    reply.rejections =
        rejectionsOfPtxas(reply.output, *target.chip, tools.options.ptxas == Ptxas::NewForms);
  if (reply.rejections.empty())
    return;
  std::vector<Definition> definitions = definitionsIn(reply.output);
  SmallVector<StringRef> lines(split(reply.output, '\n'));
  for (const auto &[line, message] : reply.rejections) {
    StringRef opcode = line && line <= lines.size() ? getToken(lines[line - 1]).first : "";
    Failure failure = {Fault::Invalid, functionAtLine(definitions, line).str(),
                       (message + " (" + opcode + ")").str(), "back-end", "assembler"};
    if (find(group, failure.function))
      reply.refusals.push_back(std::move(failure));
    else if (!reply.failure)
      reply.failure = std::move(failure);
  }
}

/// Takes the functions that were refused out of the group.
Error Batch::recordRefusals(const Reply &reply, const Assembly &assembly, Group &group) {
  for (const Failure &refusal : reply.refusals) {
    if (refusal.fault == Fault::Unusable)
      return createStringError("cannot lower '" + refusal.function + "': " + refusal.message);
    if (std::optional<unsigned> index = take(group, refusal.function)) {
      addStages(*index, ArrayRef(reply.snapshots).take_front(refusal.snapshots));
      record(*index, refusal);
      if (refusal.fault == Fault::Invalid)
        results[*index].assembly = assembly;
    }
  }
  return Error::success();
}

/// Takes the group through the job, and those that survive it through the back end.
Error Batch::run(Job &job, const Group &group) {
  if (group.empty())
    return Error::success();
  address(job, group);
  Expected<Reply> reply = tools.run(job);
  if (!reply)
    return reply.takeError();
  for (const auto &[name, hashes] : reply->events)
    if (std::optional<unsigned> index = find(group, name))
      append_range(results[*index].events, hashes);
  bool isBackEnd = job.task == Task::Compile || job.task == Task::Export || job.onlyCompiles;
  Assembly assembly;
  if (isBackEnd && !reply->output.empty()) {
    findRejections(*reply, group);
    assembly = std::make_shared<const std::string>(std::move(reply->output));
  }

  if (reply->failure) {
    diagnose(*reply->failure);
    // Splitting the group would tell no more.
    if (group.size() == 1 || reply->failure->fault == Fault::Unusable) {
      reply->refusals.push_back(*reply->failure);
      reply->refusals.back().function = request.functions[group[0]].name;
    }
  }
  Group rest = group, deferred;
  if (Error error = recordRefusals(*reply, assembly, rest))
    return error;
  for (const std::string &name : reply->deferred)
    if (std::optional<unsigned> index = take(rest, name))
      deferred.push_back(*index);
  if (Error error = run(job, deferred))
    return error;
  if (reply->failure)
    return runInParts(job, rest, *reply->failure);

  for (unsigned index : rest) {
    addStages(index, reply->snapshots);
    results[index].assembly = assembly;
    results[index].machinePasses = reply->machinePasses;
  }
  if (isBackEnd)
    return Error::success();
  Job backEnd = {.task = tools.llc ? Task::Export : Task::Compile,
                 .input = std::move(reply->output),
                 .pipeline = job.pipeline,
                 .release = tools.llc ? tools.llc->release : 0,
                 .wantsEvents = job.wantsEvents,
                 .machinePassLimit = request.machinePassLimit};
  return run(backEnd, rest);
}

/// The suspect goes alone. The functions before it have come this far, so they stay together. Those
/// after it may hold more faults, so they go in a few parts, each of which risks less.
Error Batch::runInParts(Job &job, const Group &group, const Failure &failure) {
  constexpr size_t mostParts = 4, smallestPart = 12;
  if (group.empty())
    return Error::success();
  std::optional<unsigned> suspect = find(group, failure.function);
  ArrayRef<unsigned> rest = group;
  std::vector<Group> parts;
  if (suspect) {
    ArrayRef<unsigned> before = rest.take_until([&](unsigned index) { return index == *suspect; });
    parts = {before.vec(), {*suspect}};
    rest = rest.drop_front(before.size() + 1);
  }
  // With no suspect the parts must be smaller than the group, or the splitting would not end.
  size_t partSize =
      std::max<size_t>(divideCeil(rest.size(), mostParts), suspect ? smallestPart : 1);
  for (; !rest.empty(); rest = rest.drop_front(parts.back().size()))
    parts.push_back(rest.take_front(partSize));
  for (const Group &part : parts)
    if (Error error = run(job, part))
      return error;

  // A fault that needs several functions is still a fault.
  if ((failure.fault == Fault::Crash || failure.fault == Fault::Invalid) &&
      all_of(group,
             [&](unsigned index) { return results[index].status == Lowering::Status::Lowered; })) {
    unsigned index = suspect.value_or(group.front());
    record(index, failure);
    results[index].message += " (only when compiled with other functions)";
    results[index].assembly = nullptr;
  }
  return Error::success();
}

static void addFeatures(Pipeline &pipeline, StringRef features) {
  pipeline.features += (pipeline.features.empty() ? "" : ",") + features.str();
}

Expected<std::vector<Lowering>> Batch::lower() {
  Group all;
  StringMap<unsigned> names;
  for (auto [index, function] : enumerate(request.functions)) {
    if (!names.try_emplace(function.name, index).second)
      return createStringError("two functions are named '" + function.name + "'");
    all.push_back(index);
  }

  Configuration configuration = request.configuration;
  std::optional<std::string> impossible = whyImpossible(configuration);
  if (tools.llc && request.language == Language::Mlir)
    impossible = "--llc takes LLVM IR only";
  else if (tools.llc && !tools.llc->knows(configuration.target.chip->name))
    impossible = "this llc does not know " + configuration.target.chip->name.str();
  if (impossible) {
    for (unsigned index : all)
      record(index, {.fault = Fault::Declined, .message = *impossible, .stage = "source"});
    return std::move(results);
  }

  configuration.backendOnly |= tools.llc.has_value();
  Job job = {.task = request.language == Language::Mlir ? Task::PrepareMlir : Task::PrepareIr,
             .input = request.source.str(),
             .pipeline =
                 pipelineFor(configuration, tools.llc ? tools.llc->ptxVersion : newestPtxVersion),
             .keep = !request.keepStages  ? Keep::Nothing
                     : request.keepPasses ? Keep::Passes
                                          : Keep::Stages,
             .wantsEvents = request.keepEvents,
             .onlyCompiles = tools.options.onlyCompiles};
  if (!request.passes.empty())
    job.pipeline.middleEnd = request.passes;
  if (request.verifiesEachPass)
    job.pipeline.flags.emplace_back("verify-machineinstrs=1");
  if (!request.features.empty())
    addFeatures(job.pipeline, request.features);
  if (Error error = run(job, all))
    return error;
  return std::move(results);
}

struct Toolchain::State : Tools {
  using Tools::Tools;
};

Toolchain::Toolchain(ToolchainOptions options)
    : state(std::make_unique<State>(std::move(options))) {
  // Only the built-in worker starts at once: another may need building, and an error then has
  // nowhere to go. `lower` meets any error again.
  if (state->options.llvmPrefix.empty())
    consumeError(state->start());
}

Toolchain::~Toolchain() = default;

Expected<std::vector<Lowering>> Toolchain::lower(const LoweringRequest &request) {
  if (Error error = state->start())
    return error;
  return Batch(*state, request).lower();
}

Expected<std::vector<Rejection>> Toolchain::rejectionsIn(StringRef assembly, Target target) {
  if (!target.isAmd())
    return rejectionsOfPtxas(assembly, *target.chip, /*onlyNewForms=*/true);
  if (Error error = state->start())
    return error;
  // Other releases have other directives, and spell half registers in one of two ways.
  static const Regex instruction("^[ \t]*(s|v|ds|global|flat|buffer|scratch)_");
  SmallVector<StringRef> lines(split(assembly, '\n'));
  std::map<unsigned, unsigned> votesByLine;
  std::vector<Rejection> rejections;
  for (StringRef spelling : {"-real-true16", "+real-true16"}) {
    Job job = {.task = Task::Assemble,
               .input = assembly.str(),
               .pipeline = pipelineFor({.target = target}),
               .milliseconds = millisecondsFor(Patience::Full, state->options.hangSeconds)};
    if (target.chip->generation() >= 11)
      addFeatures(job.pipeline, spelling);
    Expected<Reply> reply = state->run(job);
    if (!reply)
      return reply.takeError();
    if (reply->rejections.empty())
      break;
    for (Rejection &rejection : reply->rejections)
      if (rejection.line - 1 < lines.size() && instruction.match(lines[rejection.line - 1]) &&
          ++votesByLine[rejection.line] == 2)
        rejections.push_back(std::move(rejection));
  }
  return rejections;
}

} // namespace lanecheck
