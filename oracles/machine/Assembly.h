// Emitted PTX or AMDGCN text, ready to execute. What the machine does not model is never skipped:
// executing it stops the run as undecided, with its name and line.
#pragma once

#include "oracles/simt/Effects.h"
#include "oracles/simt/Run.h"

#include "llvm/Support/MemoryBufferRef.h"

namespace lanecheck {

class Assembly {
public:
  virtual ~Assembly() = default;

  /// Null if the text defines no such function. Execution takes the arguments from the launch by
  /// the target's calling convention, and a plain function fills `Run::returned`.
  virtual const Executable *find(llvm::StringRef function) const = 0;
  /// The function's lines, from its header to its end. Empty if there is no such function.
  virtual llvm::StringRef textOf(llvm::StringRef function) const = 0;
  /// Of the instructions of all functions. They must not outlive this.
  virtual std::vector<Effects> effects() const = 0;
};

/// The text must outlive the result. Malformed text gives `name:line:column: error: ...`.
llvm::Expected<std::unique_ptr<Assembly>> parsePtx(llvm::MemoryBufferRef text, Target target);
llvm::Expected<std::unique_ptr<Assembly>> parseAmdgcn(llvm::MemoryBufferRef text, Target target);

inline llvm::Expected<std::unique_ptr<Assembly>> parseAssembly(llvm::MemoryBufferRef text,
                                                               Target target) {
  return target.isAmd() ? parseAmdgcn(text, target) : parsePtx(text, target);
}

} // namespace lanecheck
