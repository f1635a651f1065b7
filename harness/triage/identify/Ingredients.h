// Names what a function is made of. The names leave out lengths, constants and addresses, and do
// not tell a reduction from one of its steps, as those differ between the cases of one fault.
#pragma once

#include "oracles/config/Configuration.h"

#include <set>

namespace lanecheck {

struct Operation {
  /// Of the operations of a reduced case, only those with the first of these roles describe it.
  enum class Role { Computes, CrossesLanes, Numbers, Moves };

  /// `fptrunc`, `amdgcn.permlane64`, `gpu.shuffle up`.
  std::string name;
  /// ` f16`, ` of odd width`. Shrinking leads to i32 and f32, so it is empty for those.
  std::string typeSuffix;
  Role role = Role::Computes;
};

struct Ingredients {
  std::vector<Operation> operations;
  /// `in a loop`, `fast math`.
  std::set<std::string> features;
  bool hasBranches = false;
};

/// Of all functions in the text. Empty if it does not parse.
Ingredients ingredientsOfLlvmIr(llvm::StringRef text);
Ingredients ingredientsOfMlir(llvm::StringRef text);

inline Ingredients ingredientsOf(llvm::StringRef text, Language language) {
  return (language == Language::Mlir ? ingredientsOfMlir : ingredientsOfLlvmIr)(text);
}

/// `Operation::typeSuffix`. `letters` is `i`, `f` or `bf`.
inline std::string suffixOfType(llvm::StringRef letters, unsigned width) {
  if (letters == "i" && width != 1 && (width < 8 || width > 128 || (width & (width - 1))))
    return " of odd width";
  return !width || width == 32 ? "" : " " + letters.str() + std::to_string(width);
}

} // namespace lanecheck
