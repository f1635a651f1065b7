// The one list of instructions, modifiers and directives whose loss changes no verdict, each with
// its reason. `lanecheck-knockouts` checks that it has all of them, and no others.
#pragma once

#include "oracles/config/Target.h"

#include <vector>

namespace lanecheck {

struct Ignored {
  Vendor vendor;
  /// An instruction, a directive, or an instruction and its modifier: `s_clause`, `ld .nc`. A
  /// family of chips comes first if the reason holds only there: `gfx12 s_wait_expcnt`.
  std::vector<llvm::StringRef> names;
  llvm::StringRef reason;
};

llvm::ArrayRef<Ignored> ignoredParts();
/// Empty if it is not on the list.
llvm::StringRef whyIgnored(Vendor vendor, llvm::StringRef family, llvm::StringRef name);

} // namespace lanecheck
