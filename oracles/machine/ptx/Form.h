// A mnemonic with its suffixes, such as `add.rn.ftz.f32`, decoded once against the opcode tables.
#pragma once

#include "oracles/simt/Synchronisation.h"
#include "oracles/terms/TermBuilder.h"

#include <array>
#include <optional>
#include <string>
#include <variant>

namespace lanecheck::ptx {

struct Type {
  enum class Kind : uint8_t { Untyped, Unsigned, Signed, Float, Predicate };

  Kind kind = Kind::Untyped;
  uint8_t elementWidth = 0;
  Format format = Format::None;
  /// 2 for a packed type such as `f16x2`.
  uint8_t count = 1;

  /// `name` has no leading dot.
  static std::optional<Type> parse(llvm::StringRef name);
  unsigned width() const { return elementWidth * count; }
  bool isSigned() const { return kind == Kind::Signed; }
  bool isFloat() const { return kind == Kind::Float; }
};

/// The suffixes that handlers ask about. Those that pick a row, or change nothing, are not here.
enum class Modifier : uint8_t {
  // clang-format off
  Ftz, Sat, Relu, NaN, Abs, XorSign, Rounded, Integral, CarryOut, High, Wide, Clamp, ShiftAmount,
  And, Or, Xor, Add, Min, Max, Popcount,
  Global, Constant, Shared, Local, Param, To, Strong, Volatile, Aligned, Uniform,
  NonCoherent, Arrive, Transposed,
  // clang-format on
};

struct Form;
class Lane;
struct Group;

/// The sources of a pure instruction. Those that it lacks are null.
struct Sources {
  TermBuilder &terms;
  const Form &form;
  Term a, b, c, d;
};

/// Gives the one result from the sources alone. If all operands have one packed type, it is called
/// for each element.
using Pure = Term (*)(const Sources &);
/// Reads and writes operands or memory itself, one lane at a time.
using PerLane = void (*)(Lane &);
/// Runs once for the lanes of one member mask, when all have arrived.
using Collective = void (*)(Group &);
/// What the warp's scheduler does itself.
enum class Control { Branch, IndexedBranch, Call, Return, Exit, Barrier, ActiveMask };

/// A row of an opcode table.
struct Opcode {
  /// The name, then its suffixes in any order but for the types: `a|b` is a choice, `a?` is
  /// optional, and `$name` is a choice defined in Pattern.cpp.
  llvm::StringLiteral pattern;
  /// A letter for each operand, the destination first: `t` the first type, `s` the second, `w`
  /// twice as wide as the first, `u` u32, `p` predicate, `m` member mask, `a` address, `x` other.
  /// Operands after a `?` are optional.
  llvm::StringLiteral operands;
  std::variant<Pure, PerLane, Collective, Control> handler;
};

llvm::ArrayRef<Opcode> integerOpcodes();
llvm::ArrayRef<Opcode> bitOpcodes();
llvm::ArrayRef<Opcode> floatOpcodes();
llvm::ArrayRef<Opcode> comparisonOpcodes();
llvm::ArrayRef<Opcode> memoryOpcodes();
llvm::ArrayRef<Opcode> warpOpcodes();
llvm::ArrayRef<Opcode> libraryOpcodes();

struct Form {
  static constexpr unsigned maxOperands = 6;

  /// `mnemonic` must outlive the result.
  static Form decode(llvm::StringRef mnemonic);

  llvm::StringRef mnemonic;
  /// The mnemonic without suffixes.
  llvm::StringRef name;
  /// Null if no row matches.
  const Opcode *opcode = nullptr;

  Type type, sourceType;
  uint64_t modifiers = 0;
  Rounding rounding = Rounding::NearestEven;
  /// Set by a comparison's suffix. An integer comparison uses the ordered predicates.
  FloatPredicate comparison = FloatPredicate::False;
  unsigned vectorLength = 1;
  /// Of an access or a fence, as its suffixes state them.
  Order order;
  std::optional<Scope> scope;

  std::array<Type, maxOperands> operandTypes;
  /// The letters of `Opcode::operands`, without the `?`.
  std::string operandLetters;
  unsigned requiredOperands = 0;
  bool isElementwise = false;

  bool has(Modifier modifier) const { return modifiers >> static_cast<unsigned>(modifier) & 1; }
  bool chainsCarry() const {
    return has(Modifier::CarryOut) || name == "addc" || name == "subc" || name == "madc";
  }
  bool is(Control control) const {
    const Control *own = opcode ? std::get_if<Control>(&opcode->handler) : nullptr;
    return own && *own == control;
  }
};

} // namespace lanecheck::ptx
