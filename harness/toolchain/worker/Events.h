// Notes what the compiler does to each function of a job, for a search to steer by. An event is a
// hash: of a pattern that was tried, a pass that changed the function, an operation that the back
// end was given, or an edge in an LLVM built with `-fsanitize-coverage=inline-8bit-counters`.
#pragma once

#include "Protocol.h"

#include "llvm/ADT/StringRef.h"

namespace llvm {
class Module;
class Pass;
} // namespace llvm

namespace lanecheck::worker {

/// Starts a job. Unless it wants events, the functions below do nothing.
void startEvents(const protocol::Job &job);
bool wantsEvents();
std::vector<protocol::Events> takeEvents();

void noteEvent(llvm::StringRef function, llvm::StringRef what, uint64_t detail);
/// Each instruction with its types, and with the operations that feed it.
void noteOperations(const llvm::Module &module, llvm::StringRef backEnd);

/// The edges taken from here on belong to this function, or to none if the name is empty.
void countEdgesFor(llvm::StringRef function);
/// A function pass that calls `countEdgesFor`. Null if there are no edges to count.
llvm::Pass *createEdgeCountingPass();

} // namespace lanecheck::worker
