// A module's assembly, function by function, in a form in which two toolchains' can be compared.
#pragma once

#include "llvm/ADT/StringMap.h"

#include <vector>

namespace lanecheck {

struct CodeSize {
  uint64_t instructions = 0;
  /// The longest chain of instructions, in the order of the text, in which each reads a register
  /// that the one before it wrote.
  uint64_t depth = 0;

  CodeSize &operator+=(CodeSize other) {
    instructions += other.instructions;
    depth += other.depth;
    return *this;
  }
  bool operator==(const CodeSize &) const = default;
};

/// The text, PTX or AMDGCN, must outlive it.
class Listing {
public:
  explicit Listing(llvm::StringRef assembly);

  /// All that bears on what the function does: its code and kernel descriptor, and the functions
  /// and variables that it names. Comments, layout and the numbers of labels are left out.
  std::string essenceOf(llvm::StringRef function) const;
  CodeSize sizeOf(llvm::StringRef function) const;

private:
  /// The statements of each function and variable.
  llvm::StringMap<std::vector<llvm::StringRef>> lines;
};

} // namespace lanecheck
