// The names by which a user may call a function whose symbol is mangled.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <string>

namespace lanecheck {

/// `sum` for the symbol of `ns::sum<float>(float *)`. Empty if it is not a C++ function's.
std::string bareNameOf(llvm::StringRef symbol);

/// Whether `name` is the symbol, or `sum`, `ns::sum`, `sum<float>` or `ns::sum<float>`.
bool isCalled(llvm::StringRef symbol, llvm::StringRef name);

} // namespace lanecheck
