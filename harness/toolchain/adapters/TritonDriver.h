// The Python process in which Triton compiles: see triton_driver.py.
#pragma once

#include "harness/process/ChildProcess.h"
#include "oracles/config/Configuration.h"

#include "llvm/Support/JSON.h"
#include "llvm/Support/VersionTuple.h"

namespace lanecheck {

struct TritonDriver {
  /// Fails if the interpreter cannot import Triton.
  static llvm::Expected<TritonDriver> start(const std::string &python);

  /// What `triton.compile` is told, as the scripts read it.
  static llvm::json::Object optionsFor(Target target, unsigned threads);

  std::unique_ptr<ChildProcess> process;
  llvm::VersionTuple release;
  /// The file that holds its compiler.
  std::string library;
  /// Triton keeps some memory of each kernel, so the process is replaced when these are used up.
  unsigned kernelsLeft = 2000;
};

} // namespace lanecheck
