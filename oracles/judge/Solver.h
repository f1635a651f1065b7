// The boundary to Z3: SMT-LIB text in, text out, so that the solver can live in another process.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>

namespace lanecheck {

class Solver {
public:
  virtual ~Solver() = default;
  /// What Z3 prints for the script, which starts from a fresh state and sets its own resource
  /// limit. Nothing if the solver died or had to be killed.
  virtual std::optional<std::string> run(llvm::StringRef script) = 0;

  /// Whether the user wants to see the scripts, and so also those of questions that need no solver.
  virtual bool keepsScripts() const { return false; }
  virtual void keep(llvm::StringRef /*script*/) {}
};

} // namespace lanecheck
