// Faults such as a compiler makes, planted as one edit of a function's LLVM IR, PTX or AMDGCN text.
// An edit may be invalid: that is for the verifier or the assembler to say.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <optional>
#include <random>
#include <string>
#include <vector>

namespace lanecheck {

enum class Layer { Ir, Ptx, Amdgcn };

/// One way to plant a fault. In the replacement `\1` is a group of the match, `#1` is a number near
/// that group's, and `<a;b>` is one of its parts.
struct MutationRule {
  Layer layer;
  llvm::StringLiteral pattern, replacement;
  /// If set, the line stays as it is, and moves past the next one in its block that matches this.
  llvm::StringLiteral movesPast = "";
};

struct FaultKind {
  llvm::StringLiteral name;
  std::vector<MutationRule> rules;
};

llvm::ArrayRef<FaultKind> faultKinds();

struct Mutation {
  const FaultKind *kind = nullptr;
  /// The lines as they were, within the module's text, and those that take their place.
  llvm::StringRef line;
  std::string replacement;

  /// `module` is the text that holds `line`.
  std::string applyTo(llvm::StringRef module) const;
  /// On one line.
  std::string describe() const;
};

/// The lines of a module that are instructions.
std::vector<llvm::StringRef> instructionsOf(llvm::StringRef module, Layer layer);

/// Nothing if no rule of this kind fits a line that was drawn.
std::optional<Mutation> drawMutation(const FaultKind &kind, Layer layer,
                                     llvm::ArrayRef<llvm::StringRef> instructions,
                                     std::mt19937_64 &random);

} // namespace lanecheck
