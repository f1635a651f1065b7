// The syntax of one instruction: its operands in order, and its modifiers by name. An opcode's
// `bind` takes those that it understands. Whatever is left over is not modelled.
#pragma once

#include "oracles/config/Target.h"
#include "oracles/machine/SyntaxError.h"
#include "oracles/machine/amdgcn/Instruction.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/Twine.h"

#include <optional>

namespace lanecheck::amdgcn {

/// A decimal or hexadecimal integer with an optional minus sign.
std::optional<int64_t> parseInteger(llvm::StringRef text);
/// Removes a symbol's name, which may be quoted, from the front of `text`. Empty if there is none.
llvm::StringRef takeSymbol(llvm::StringRef &text);

class Statement {
public:
  static constexpr unsigned anyScalar =
      Operand::None | Operand::Scalar | Operand::Constant | Operand::Symbol;
  static constexpr unsigned anySource = anyScalar | Operand::Vector;

  /// Decodes a line without its comment, or one side of a dual issue. Throws `SyntaxError`.
  static void decode(llvm::StringRef text, Target target, Instruction &instruction);

  const Target target;
  unsigned generation() const { return target.chip->generation(); }
  Type laneMask() const { return bitsType(target.waveSize); }

  size_t operandsLeft() const { return operands.size() - taken; }
  bool lastOperandIs(Operand::Kind kind) const {
    return !operands.empty() && operands.back().operand.kind == kind;
  }
  /// The next operand, which must be of one of the `kinds`. With `isPacked` it holds two of `type`.
  Operand take(unsigned kinds, Type type, bool isPacked = false);
  /// Allows `-x` and `|x|` on the operands taken from now on.
  void allowSignModifiers() { allowsSigns = true; }

  bool hasModifiers() const { return !modifiers.empty(); }
  /// What follows `name:`, or stands in `name(...)`. Empty for a bare `name`.
  std::optional<llvm::StringRef> modifier(llvm::StringRef name);
  std::optional<int64_t> number(llvm::StringRef name);
  /// `name:[a,b,...]` with `width` bits for each element, the first one lowest.
  std::optional<uint32_t> list(llvm::StringRef name, unsigned width);

  /// Executing the instruction will be undecided, with `what` as the reason.
  void refuse(llvm::StringRef what);

private:
  struct Written {
    llvm::StringRef text;
    Operand operand;
    unsigned registers = 0;
    std::optional<double> real;
    bool isAperture = false;
  };
  struct Modifier {
    llvm::StringRef text;
    llvm::StringRef name;
    llvm::StringRef value;
    bool isUsed = false;
  };

  Statement(Target target, Instruction &instruction) : target(target), instruction(instruction) {}
  void split(llvm::StringRef text);
  void addOperand(llvm::StringRef text);
  void parseReference(llvm::StringRef text, Written &written);
  static bool parseRegister(llvm::StringRef text, Written &written);
  uint64_t constantBits(const Written &written, Type type, bool isPacked);

  Instruction &instruction;
  llvm::SmallVector<Written, 6> operands;
  llvm::SmallVector<Modifier, 6> modifiers;
  unsigned taken = 0;
  bool allowsSigns = false;
};

} // namespace lanecheck::amdgcn
