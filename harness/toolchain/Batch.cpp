#include "harness/toolchain/Batch.h"

#include "harness/toolchain/Diagnosis.h"
#include "harness/toolchain/ForeignCode.h"
#include "harness/toolchain/Ptxas.h"
#include "harness/toolchain/StockCommands.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"

#include <numeric>

using namespace llvm;
using namespace lanecheck::protocol;

namespace lanecheck {
namespace {

class Batch {
public:
  Batch(const LoweringRequest &request, const ToolchainOptions &options)
      : results(request.functions.size()), request(request), options(options) {}

  /// Indices into the request.
  using Group = std::vector<unsigned>;
  /// The first is the one at hand.
  using Phases = MutableArrayRef<Phase>;

  Error run(Phases phases, const Group &group);

  std::vector<Lowering> results;

private:
  using Text = std::shared_ptr<const std::string>;

  Expected<Reply> runOnce(Phase &phase, const Group &group) const;
  Error runInParts(Phases phases, const Group &group, const Failure &failure);
  void findRejections(Reply &reply, const Group &group) const;
  Error recordRefusals(const Phase &phase, const Reply &reply, const Text &output, Group &group);
  void recordSuccess(const Phase &phase, Reply &reply, const Text &output, const Group &group);
  void addSteps(Lowering &result, const Phase &phase, const Reply &reply, size_t snapshots,
                const std::optional<Snapshot> &last) const;
  void record(unsigned index, const Failure &failure);
  /// The function's index, if it is in the group.
  std::optional<unsigned> find(const Group &group, StringRef name) const;
  /// The same, and takes it out.
  std::optional<unsigned> take(Group &group, StringRef name) const;

  const LoweringRequest &request;
  const ToolchainOptions &options;
};

} // namespace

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

void Batch::addSteps(Lowering &result, const Phase &phase, const Reply &reply, size_t snapshots,
                     const std::optional<Snapshot> &last) const {
  auto stepOf = [&](const Snapshot &snapshot) -> lanecheck::Step {
    if (!request.keepStages)
      return {snapshot.stage, snapshot.pass};
    return stockStepFor(snapshot, result.stages.empty() ? nullptr : &result.stages.back(),
                        request.configuration.strategy, phase.job.pipeline, reply.toolArguments);
  };
  for (const Snapshot &snapshot : ArrayRef(reply.snapshots).take_front(snapshots))
    result.stages.push_back(
        {stepOf(snapshot), snapshot.isMlir ? Language::Mlir : Language::LlvmIr, snapshot.text});
  if (!last)
    return;
  result.lastStep = stepOf(*last);
  if (!phase.command.empty() && last->stage != StageKind::Source)
    result.lastStep->command = phase.command;
}

static Lowering::Status statusOf(Fault fault) {
  switch (fault) {
  case Fault::Declined:
    return Lowering::Status::Declined;
  case Fault::Invalid:
    return Lowering::Status::Invalid;
  case Fault::Killed:
    return Lowering::Status::Undecided;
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
    double seconds = millisecondsFor(request.patience, options.hangSeconds) / 1000.0;
    raw_string_ostream(result.message = "") << format("ran past %g s of processor time", seconds);
  }
  if (failure.fault == Fault::Killed)
    result.message = "the toolchain was killed from outside each time, perhaps for lack of memory";
  result.breach = breachIn(failure.log);
}

Expected<Reply> Batch::runOnce(Phase &phase, const Group &group) const {
  Job &job = phase.job;
  job.functions.clear();
  for (unsigned index : group) {
    const auto &[name, block] = request.functions[index];
    job.functions.push_back({name, block.x, block.y, block.z});
  }
  // A group that runs out of time is only split, so it need not be given the whole limit.
  unsigned millisecondsPerFunction = request.patience == Patience::Full ? 100 : 30;
  job.milliseconds = millisecondsFor(request.patience, options.hangSeconds);
  if (group.size() > 1)
    job.milliseconds = job.milliseconds / 4 + group.size() * millisecondsPerFunction;

  constexpr unsigned triesIfKilled = 3;
  for (unsigned tries = 1;; ++tries) {
    Expected<Reply> reply = phase.run(job);
    if (!reply || !reply->failure || reply->failure->fault != Fault::Killed ||
        tries == triesIfKilled)
      return reply;
  }
}

/// Turns the assemblers' errors into refusals, or into a failure if they are in no function of the
/// group.
void Batch::findRejections(Reply &reply, const Group &group) const {
  using Ptxas = ToolchainOptions::Ptxas;
  Target target = request.configuration.target;
  if (!target.isAmd() && options.ptxas != Ptxas::Nothing)
    reply.rejections = rejectionsOfPtxas(reply.output, chipToAssemble(reply.output, target),
                                         options.ptxas == Ptxas::NewForms);
  if (reply.rejections.empty())
    return;
  std::vector<Definition> definitions = definitionsIn(reply.output);
  SmallVector<StringRef> lines(split(reply.output, '\n'));
  for (const auto &[line, message] : reply.rejections) {
    StringRef opcode = line && line <= lines.size() ? getToken(lines[line - 1]).first : "";
    Failure failure = {Fault::Invalid, functionAtLine(definitions, line).str(),
                       (message + " (" + opcode + ")").str(), reply.lastStep.stage,
                       assemblerPass.str()};
    failure.snapshots = reply.snapshots.size();
    if (find(group, failure.function))
      reply.refusals.push_back(std::move(failure));
    else if (!reply.failure)
      reply.failure = std::move(failure);
  }
}

/// Takes the functions that were refused out of the group.
Error Batch::recordRefusals(const Phase &phase, const Reply &reply, const Text &output,
                            Group &group) {
  for (const Failure &refusal : reply.refusals) {
    if (refusal.fault == Fault::Unusable)
      return createStringError(StringRef(refusal.log + refusal.message).trim());
    std::optional<unsigned> index = take(group, refusal.function);
    if (!index)
      continue;
    Snapshot last =
        reply.lastStep.stage == refusal.stage ? reply.lastStep : Snapshot{refusal.stage};
    last.pass = refusal.pass;
    addSteps(results[*index], phase, reply, refusal.snapshots, last);
    record(*index, refusal);
    if (refusal.fault == Fault::Invalid && reply.product == Product::Assembly)
      results[*index].assembly = output;
  }
  return Error::success();
}

void Batch::recordSuccess(const Phase &phase, Reply &reply, const Text &output,
                          const Group &group) {
  SharedIr ir;
  if (reply.product == Product::Mlir || reply.product == Product::LlvmIr)
    ir = {output, reply.product == Product::Mlir ? Language::Mlir : Language::LlvmIr};
  else if (!reply.optimised.empty())
    ir = {std::make_shared<const std::string>(std::move(reply.optimised))};
  bool isLast = reply.product != Product::InputOfNextJob;
  for (unsigned index : group) {
    Lowering &result = results[index];
    addSteps(result, phase, reply, reply.snapshots.size(),
             isLast ? std::optional(reply.lastStep) : std::nullopt);
    if (ir.text)
      result.ir = ir;
    if (reply.product == Product::Assembly)
      result.assembly = output;
    result.sharedBytes = reply.sharedBytes;
    result.machinePasses = reply.machinePasses;
    result.message += reply.remark;
  }
}

/// Takes the group through the first phase, and those that survive it through the rest.
Error Batch::run(Phases phases, const Group &group) {
  if (group.empty())
    return Error::success();
  Expected<Reply> reply = runOnce(phases.front(), group);
  if (!reply)
    return reply.takeError();
  for (const auto &[name, hashes] : reply->events)
    if (std::optional<unsigned> index = find(group, name))
      append_range(results[*index].events, hashes);
  if (reply->product == Product::Assembly && !reply->output.empty()) {
    Target target = request.configuration.target;
    // LLVM's own back end has been told the chip.
    if (std::optional<Target> named = reply->lastStep.stage == StageKind::BackEnd
                                          ? std::nullopt
                                          : targetNamedIn(reply->output);
        named && !runsOn(*named, target))
      for (unsigned index : group)
        reply->refusals.push_back({Fault::Declined, request.functions[index].name,
                                   "the code is for " + named->name(), reply->lastStep.stage});
    else
      findRejections(*reply, group);
  }
  Text output = std::make_shared<const std::string>(std::move(reply->output));

  if (reply->failure) {
    diagnose(*reply->failure);
    // Splitting the group would tell no more.
    if (group.size() == 1 || reply->failure->fault == Fault::Unusable) {
      reply->refusals.push_back(*reply->failure);
      reply->refusals.back().function = request.functions[group[0]].name;
    }
  }
  Group rest = group, deferred;
  if (Error error = recordRefusals(phases.front(), *reply, output, rest))
    return error;
  for (const std::string &name : reply->deferred)
    if (std::optional<unsigned> index = take(rest, name))
      deferred.push_back(*index);
  if (Error error = run(phases, deferred))
    return error;
  if (reply->failure)
    return runInParts(phases, rest, *reply->failure);

  recordSuccess(phases.front(), *reply, output, rest);
  if (rest.empty() || reply->product != Product::InputOfNextJob)
    return Error::success();
  phases[1].job.input = *output;
  return run(phases.drop_front(), rest);
}

/// The suspect goes alone. The functions before it have come this far, so they stay together. Those
/// after it may hold more faults, so they go in a few parts, each of which risks less.
Error Batch::runInParts(Phases phases, const Group &group, const Failure &failure) {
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
    if (Error error = run(phases, part))
      return error;

  // A fault that needs several functions is still a fault.
  if ((failure.fault == Fault::Crash || failure.fault == Fault::Invalid) &&
      all_of(group,
             [&](unsigned index) { return results[index].status == Lowering::Status::Lowered; })) {
    unsigned index = suspect.value_or(group.front());
    record(index, failure);
    results[index].message += " (only when compiled with other functions)";
    results[index].lastStep = {failure.stage, failure.pass};
    results[index].assembly = nullptr;
  }
  return Error::success();
}

Expected<std::vector<Lowering>> lowerInPhases(const LoweringRequest &request,
                                              const ToolchainOptions &options,
                                              const std::vector<Phase> &phases) {
  Batch batch(request, options);
  Batch::Group all(request.functions.size());
  std::iota(all.begin(), all.end(), 0);
  if (Error error = batch.run(phases, all))
    return error;
  return std::move(batch.results);
}

} // namespace lanecheck
