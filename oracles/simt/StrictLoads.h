// Emitted code may use a plain load for an atomic one, so its plain loads do not usually race with
// atomics. That excuses nothing if the source never looks at a cell while atomics change it.
#pragma once

#include "oracles/simt/Run.h"

namespace lanecheck {

/// The same code, with plain loads that race with atomics as they do with any store.
class WithStrictLoads final : public Executable {
public:
  explicit WithStrictLoads(const Executable &code) : code(code) {}
  void execute(Run &run) const override;
  bool keeps(const Global &variable) const override { return code.keeps(variable); }

private:
  const Executable &code;
};

/// Whether `outputs` may hold what a cell held between two unordered atomics. The run must have
/// left their order open.
bool seesBetweenAtomics(const Run &source, llvm::ArrayRef<Term> outputs);

} // namespace lanecheck
