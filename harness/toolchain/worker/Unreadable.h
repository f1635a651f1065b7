// lanecheck has parsed every source, but the release under test may not know all of its syntax. The
// functions that its parser stumbles over are cut out of the text, so that the others can be
// lowered.
#pragma once

#include "Attempt.h"

namespace lanecheck::worker {

struct Unreadable {
  /// MLIR or LLVM IR, without the functions that have been set aside.
  std::string rest;
  /// The parser's message, by function. Under the empty name: one that holds for the whole text.
  llvm::StringMap<std::string> messages;

  /// Cuts out the function that holds the line, which counts from 1. False if none does.
  bool setAside(int line, llvm::StringRef message);
  void decline(Attempt &attempt) const;
};

} // namespace lanecheck::worker
