// Finds out what it is that another compiler has made.
#pragma once

#include "harness/toolchain/worker/Protocol.h"
#include "oracles/config/Configuration.h"

namespace lanecheck {

class Worker;

/// Nothing for assembly.
std::optional<Language> languageOfCode(llvm::StringRef text);

bool isTritonIr(llvm::StringRef text);
/// Whether it is TTGIR.
bool hasTritonLayouts(llvm::StringRef text);

/// The target that the assembly's own directives name, if they name one that lanecheck knows.
std::optional<Target> targetNamedIn(llvm::StringRef assembly);
/// PTX runs on later chips too. AMDGCN is for one.
bool runsOn(Target ofCode, Target target);
/// The target's, unless the PTX names another name of that chip, as `sm_90a` is of `sm_90`.
const Chip &chipToAssemble(llvm::StringRef ptx, Target target);
/// The chips that a command, a pipeline or IR names. Failing that, those of `usual` that belong to
/// the only vendor that it names. Failing that too, none.
std::vector<Target> targetsMentionedIn(llvm::StringRef text, llvm::ArrayRef<Target> usual);

/// The instructions in AMDGCN that LLVM's assembler rejects.
llvm::Expected<std::vector<protocol::Rejection>>
rejectionsOfLlvm(Worker &worker, llvm::StringRef assembly, Target target);

/// For MLIR with a `gpu.binary`, its assembly. Otherwise nothing.
llvm::Expected<std::optional<std::string>> assemblyInside(Worker &worker, llvm::StringRef code,
                                                          Target target);

} // namespace lanecheck
