// The boundary to Z3: SMT-LIB text in, text out, so that the solver can live in another process.
#pragma once

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <string>

namespace lanecheck {

class Solver {
public:
  virtual ~Solver() = default;
  /// What Z3 prints for the script, which starts from a fresh state and sets its own resource
  /// limit. `unknown` if it was stopped for taking too long, and an error if it died.
  virtual llvm::Expected<std::string> run(llvm::StringRef script) = 0;
  /// The next script gets a new process.
  virtual void restart() {}

  /// Whether the user wants to see the scripts, and so also those of questions that need no solver.
  virtual bool keepsScripts() const { return false; }
  virtual void keep(llvm::StringRef /*script*/) {}
};

} // namespace lanecheck
