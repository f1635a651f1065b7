// Assembly that some other compiler made, to be judged against a source that states its intent.
#pragma once

#include "harness/check/CaseOptions.h"

#include <mutex>

namespace lanecheck {

/// The target that the text's own directives name, if they name one that lanecheck knows.
std::optional<Target> targetNamedIn(llvm::StringRef assembly);

/// Threads may share one. It is parsed and assembled once for each target.
class GivenAssembly {
public:
  /// Reads the file, and gives the options its target and one strategy, unless they have their own.
  llvm::Error read(const std::string &file, CaseOptions &options);

  /// One result for each case, all of one target. Functions pair by name, and a source's `sum` also
  /// pairs with a C++ `ns::sum<float>(...)` if there is only one. Malformed assembly is an error.
  llvm::Expected<std::vector<Result>> check(Checker &checker, const SourceModule &module,
                                            llvm::ArrayRef<Case> cases) const;

  /// Null until it is read.
  std::shared_ptr<const std::string> text;

private:
  struct Parsed;
  llvm::Expected<std::shared_ptr<const Parsed>> parsedFor(Target target,
                                                          Toolchain &toolchain) const;

  std::string path;
  mutable std::mutex mutex;
  mutable llvm::StringMap<std::shared_ptr<const Parsed>> byTarget;
};

/// The code that `GivenAssembly::check` pairs with a source's function, or null.
const Executable *findFunction(llvm::StringRef text, const Assembly &assembly,
                               llvm::StringRef function);

} // namespace lanecheck
