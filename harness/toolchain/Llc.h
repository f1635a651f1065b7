// Someone else's `llc` as the back end. It answers as the worker would, so the rest cannot tell.
#pragma once

#include "harness/toolchain/worker/Protocol.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace lanecheck {

class Llc {
public:
  /// Asks the program what it is. Fails unless it is an `llc` of release 17 or later.
  static llvm::Expected<Llc> open(const std::string &path, llvm::ArrayRef<std::string> flags);

  unsigned release = 0;
  /// The newest that both it and lanecheck know.
  unsigned ptxVersion = 0;

  bool knows(llvm::StringRef chip) const;
  /// `text` is what the worker exported for this release.
  llvm::Expected<protocol::Reply> compile(const protocol::Job &job, llvm::StringRef text) const;

private:
  std::string path;
  std::vector<std::string> flags;
  /// What it prints when asked for its chips and features.
  std::string chips;
};

} // namespace lanecheck
