// The directives and keys of the metadata that the machine skips. Any other that it does not model
// makes the case undecided.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace lanecheck::amdgcn {

struct IgnoredDirective {
  /// As the assembly spells it, with spaces between several. A key of the metadata ends in a colon.
  llvm::StringLiteral names;
  llvm::StringLiteral reason;
};

llvm::ArrayRef<IgnoredDirective> ignoredDirectives();
/// Null if the machine does not ignore it.
const IgnoredDirective *findIgnoredDirective(llvm::StringRef name);

} // namespace lanecheck::amdgcn
