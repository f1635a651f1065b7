// The distinct instructions, modifiers and directives of a module of assembly, and how each is
// deleted or weakened. An edit may be invalid: that is for the assembler to say.
#pragma once

#include "oracles/config/Target.h"

#include <map>
#include <vector>

namespace lanecheck {

struct Part {
  /// `PTX`, `AMDGCN`, or the AMD chips that have the same rules for it, as `gfx11`.
  llvm::StringRef family;
  /// `s_nop`, `ld .volatile`, `global_load glc`, `.amdhsa_ieee_mode`.
  std::string name;

  friend bool operator<(const Part &left, const Part &right) {
    return std::tie(left.family, left.name) < std::tie(right.family, right.name);
  }
};

struct Occurrence {
  /// Within the module's text.
  llvm::StringRef text;
  /// What can take its place, in the order of `Loss`.
  std::vector<std::string> weaker;
};

/// The occurrences of a part are in the order of the text.
std::map<Part, std::vector<Occurrence>> partsOf(llvm::StringRef assembly, Target target);

/// An occurrence that has no such weaker form is deleted.
enum class Loss { Weakened, MuchWeakened, Deleted };

std::string knockOut(llvm::StringRef assembly, llvm::ArrayRef<Occurrence> occurrences, Loss loss);

} // namespace lanecheck
