// Z3 in a process of its own, because it does not always honour its limits. The process starts with
// the first script, and again after it has died or been killed.
#pragma once

#include "oracles/judge/Solver.h"

#include <memory>
#include <vector>

namespace lanecheck {

class ChildProcess;

struct Z3Options {
  /// If not empty, each script is also written into this folder, named by its hash.
  std::string dumpFolder;
  /// The processor time after which Z3 counts as stuck. The script's own limit should come first.
  double stuckSeconds = 20;
  /// If not empty, this runs in place of `lanecheck-z3`.
  std::vector<std::string> command;
};

/// Use one for each thread. Several may share a dump folder. It is a fatal error if the solver
/// program cannot be started or a dump cannot be written: neither may pass for a hard query.
class Z3Process final : public Solver {
public:
  explicit Z3Process(Z3Options options = {});
  ~Z3Process() override;

  llvm::Expected<std::string> run(llvm::StringRef script) override;
  void restart() override;
  bool keepsScripts() const override { return !options.dumpFolder.empty(); }
  void keep(llvm::StringRef script) override;

private:
  Z3Options options;
  std::unique_ptr<ChildProcess> process;
};

} // namespace lanecheck
