// Turns the death of the code under test into a reply. A supervisor forks the process that serves
// jobs. That process leaves notes where the supervisor can read them: what it is working on, its
// stack when a signal came, its standard error, and its snapshots.
#pragma once

#include "Protocol.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"

namespace lanecheck::worker {

/// Answers jobs until the socket closes. `runJob` runs in a forked process, which is replaced when
/// it dies, so whatever was set up before this call is paid for once. Each reply has `arguments`.
void serveJobs(const protocol::ToolArguments &arguments,
               llvm::function_ref<void(const protocol::Job &, protocol::Reply &)> runJob);

/// Where a failure would now be blamed. Each also clears the narrower notes below it.
void noteStage(StageKind stage);
void notePass(llvm::StringRef pass, llvm::StringRef function = "");
/// See `Snapshot::stockPasses`.
void noteStockPasses(llvm::StringRef passes);
void noteFunction(llvm::StringRef function);

/// A failure in the noted stage, pass and function.
protocol::Failure failureHere(protocol::Fault fault, std::string message);
/// Adds a snapshot of the noted stage and pass to the reply, even if the job dies later.
void keepSnapshot(std::string text, bool isMlir);

} // namespace lanecheck::worker
