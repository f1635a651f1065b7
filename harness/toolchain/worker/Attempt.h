// One job in progress: which of its functions are still being lowered, and why the others are not.
#pragma once

#include "Watch.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/Twine.h"

namespace lanecheck::worker {

class Attempt {
public:
  Attempt(const protocol::Job &job, protocol::Reply &reply)
      : job(job), pipeline(job.pipeline), reply(reply) {
    for (const protocol::Function &function : job.functions)
      live[function.name] = &function;
  }

  const protocol::Job &job;
  const protocol::Pipeline &pipeline;
  protocol::Reply &reply;

  bool isAmd() const { return pipeline.triple.starts_with("amdgcn"); }
  bool keepsStages() const { return job.keep != protocol::Keep::Nothing; }
  bool isLive(llvm::StringRef function) const { return live.contains(function); }
  bool isOver() const { return reply.failure || live.empty(); }

  std::vector<protocol::Step> stepsOf(StageKind kind) const {
    std::vector<protocol::Step> steps = pipeline.steps;
    std::erase_if(steps, [&](const protocol::Step &step) { return step.kind != kind; });
    return steps;
  }

  /// In the order of the job.
  std::vector<const protocol::Function *> liveFunctions() const {
    std::vector<const protocol::Function *> functions;
    for (const protocol::Function &function : job.functions)
      if (isLive(function.name))
        functions.push_back(&function);
    return functions;
  }

  /// Gives up on one function. A fault in a helper function ends the job instead, since it is not
  /// known here who calls it.
  void refuse(llvm::StringRef function, protocol::Fault fault, const llvm::Twine &message) {
    noteFunction(function);
    if (live.erase(function)) {
      refused.insert(function);
      reply.refusals.push_back(failureHere(fault, message.str()));
      // The note may have cut a long name short.
      reply.refusals.back().function = function;
    } else if (!refused.contains(function)) {
      fail(fault, message);
    }
  }

  void defer(llvm::StringRef function) {
    live.erase(function);
    reply.deferred.push_back(function.str());
  }

  /// Ends the job. The noted function is the suspect.
  void fail(protocol::Fault fault, const llvm::Twine &message) {
    if (!reply.failure)
      reply.failure = failureHere(fault, message.str());
  }

private:
  llvm::StringMap<const protocol::Function *> live;
  llvm::StringSet<> refused;
};

} // namespace lanecheck::worker
