// Names what is left of an LLVM function once it cannot be shrunk any further. All of it is needed
// for the fault, but not all of it is the same from case to case. So the names leave out lengths,
// constants, addresses and the order of things, and do not tell a reduction from one of its steps.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <string>

namespace lanecheck {

enum class Detail {
  /// The operation and its type if the function does no more, else `any operation`.
  LoneOperation,
  LastOperation,
  Operations,
  OperationsAndTypes,
};

/// `fmul, fptrunc f16`. Shrinking leads to i32 and f32, so those types are not named.
std::string traitsOf(llvm::StringRef text, llvm::StringRef function, Detail detail);

} // namespace lanecheck
