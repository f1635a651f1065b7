// Keeps text from users' files, and from a toolchain that is dying, as plain text wherever it goes.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <string>

namespace lanecheck {

/// Valid UTF-8, with control characters other than line feed and tab written as `\x1b`.
std::string printable(llvm::StringRef text);

/// The same, and a line feed too.
std::string oneLine(llvm::StringRef text);

/// One word of a POSIX shell command. It is quoted only if it has to be.
std::string shellWord(llvm::StringRef text);
std::string shellCommand(llvm::ArrayRef<std::string> words);

/// Replaces each first text of a pair by the second. What is put in is not searched again.
std::string filledIn(llvm::StringRef text,
                     llvm::ArrayRef<std::pair<llvm::StringRef, llvm::StringRef>> replacements);

/// For the contents of an HTML or XML element, or of an attribute in quotes.
std::string xmlText(llvm::StringRef text);

/// One line of Markdown, fit for a table's cell, that follows other text on its line.
std::string markdownText(llvm::StringRef text);
/// A fenced block that the text cannot close.
std::string markdownBlock(llvm::StringRef text, llvm::StringRef language);

/// "1 case", "12,000 cases".
std::string counted(uint64_t count, llvm::StringRef noun);

} // namespace lanecheck
