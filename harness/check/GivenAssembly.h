// Assembly that some other compiler made, to be judged against a source that states its intent.
#pragma once

#include "harness/check/CaseOptions.h"

namespace lanecheck {

/// The target that the text's own directives name, if they name one that lanecheck knows.
std::optional<Target> targetNamedIn(llvm::StringRef assembly);

/// Reads the file, and gives the options its target and one strategy, unless they have their own.
llvm::Expected<std::string> readGivenAssembly(const std::string &path, CaseOptions &options);

/// The code that `checkAgainst` pairs with a source's function, or null.
const Executable *findFunction(llvm::StringRef text, const Assembly &assembly,
                               llvm::StringRef function);

/// One result for each case, all of one target. Functions pair by name, and a source's `sum` also
/// pairs with a C++ `ns::sum<float>(...)` if there is only one. Malformed assembly is an error.
llvm::Expected<std::vector<Result>> checkAgainst(llvm::MemoryBufferRef assembly, Checker &checker,
                                                 const SourceModule &module,
                                                 llvm::ArrayRef<Case> cases);

} // namespace lanecheck
