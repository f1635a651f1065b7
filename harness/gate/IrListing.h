// A module of LLVM IR, function by function, in a form in which two toolchains' can be compared.
#pragma once

#include "harness/toolchain/Lowering.h"

#include "llvm/ADT/StringMap.h"

namespace lanecheck {

class IrListing {
public:
  explicit IrListing(const SharedIr &ir);

  /// The text of the function and of what it names, with attributes and metadata written out in
  /// place of their numbers. Empty if the module is not LLVM IR that can be read.
  std::string essenceOf(llvm::StringRef function) const;

private:
  /// By `@name`, `#1` or `!1`.
  llvm::StringMap<std::string> definitions;
};

} // namespace lanecheck
