// Keeps text from users' files, and from a toolchain that is dying, as plain text wherever it goes.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <string>

namespace lanecheck {

/// Valid UTF-8, with control characters other than line feed and tab written as `\x1b`.
std::string printable(llvm::StringRef text);

/// One word of a POSIX shell command. It is quoted only if it has to be.
std::string shellWord(llvm::StringRef text);

/// "1 case", "12,000 cases".
std::string counted(uint64_t count, llvm::StringRef noun);

} // namespace lanecheck
