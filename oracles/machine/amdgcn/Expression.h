// The assembler's integer expressions, in which LLVM adds up what a kernel and its callees need.
#pragma once

#include "oracles/config/Target.h"

#include "llvm/ADT/DenseMap.h"

#include <optional>

namespace lanecheck::amdgcn {

/// How many scalar registers gfx9 takes from a wave for VCC, XNACK_MASK and FLAT_SCRATCH.
unsigned specialScalarCount(const Chip &chip, bool hasVcc, bool hasFlatScratch, bool hasXnackMask);

/// The symbols that `.set` defines.
class Symbols {
public:
  explicit Symbols(const Chip &chip) : chip(chip) {}

  /// A symbol that is defined twice has no value.
  void define(llvm::StringRef name, llvm::StringRef expression);
  /// Unset if a symbol has no value, or some part is not modelled.
  std::optional<int64_t> evaluate(llvm::StringRef expression);

private:
  using Number = std::optional<int64_t>;
  struct Definition {
    /// Emptied once it is being evaluated, which ends a cycle.
    llvm::StringRef expression;
    Number value;
  };

  // These take what they read from the front of the text.
  Number takeBinary(llvm::StringRef &text, unsigned leastPrecedence);
  Number takeOperand(llvm::StringRef &text);
  Number takeCall(llvm::StringRef function, llvm::StringRef &text);

  const Chip &chip;
  llvm::DenseMap<llvm::StringRef, Definition> definitions;
  unsigned depth = 0;
};

} // namespace lanecheck::amdgcn
