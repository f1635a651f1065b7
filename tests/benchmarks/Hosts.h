// The proved cases whose code the mutation and knock-out benchmarks edit.
#pragma once

#include "generators/Specimen.h"
#include "harness/check/Checker.h"

namespace lanecheck {

/// It is alone in its module, with its callees.
struct Host {
  const SourceModule &module;
  const Case &subject;
  const Lowering &lowering;

  Target target() const { return subject.configuration.target; }
  llvm::StringRef assembly() const { return *lowering.assembly; }

  /// Whether `llvm-mc` or `ptxas` takes this edit of the assembly. Without `ptxas` any PTX passes.
  llvm::Expected<bool> assembles(llvm::StringRef edited) const;
  /// Writes the source, the assembly and its edit into a folder, for `lanecheck check --asm`.
  llvm::Error save(const llvm::Twine &folder, llvm::StringRef edited) const;
};

using HostVisitor = llvm::function_ref<llvm::Error(const Host &)>;

/// Visits the case if it is proved.
llvm::Error visitIfProved(Checker &checker, const gen::Specimen &specimen, Checker::Keep keep,
                          HostVisitor visit);

/// Visits those that are proved among `count` cases of a random batch. Up to half of them have a
/// grid, a call, an ordering or a volatile access, which few cases of a batch do.
llvm::Error forEachHost(Checker &checker, uint64_t seed, uint64_t batchIndex, unsigned count,
                        Checker::Keep keep, HostVisitor visit);

} // namespace lanecheck
