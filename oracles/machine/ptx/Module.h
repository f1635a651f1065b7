// Parsed PTX: functions and variables, with every name resolved and every mnemonic decoded.
#pragma once

#include "oracles/machine/ptx/Form.h"
#include "oracles/simt/Signature.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace lanecheck::ptx {

/// The special registers. Those with an `.x`, `.y` or `.z` keep it in `Operand::value`.
enum class Special {
  ThreadId,
  BlockSize,
  BlockId,
  GridSize,
  /// The block's place in its cluster and the size of that, as each block is a cluster of its own.
  Zero,
  One,
  LaneId,
  /// The lanes below (1), at (2) or above (4) this one, by the bits of `Operand::value`.
  LaneMask,
  /// Where the shared memory begins that CUDA keeps for `cooperative_groups`.
  ReservedShared,
  /// A clock, the number of a multiprocessor, or the like.
  Unknown,
};

struct Operand {
  enum class Kind : uint8_t {
    Sink, ///< `_`
    Register,
    Integer,
    Float32,
    Float64,
    Special,
    Variable,
    Parameter,
    Label,
    List, ///< `{a, b}` or `(a, b)`
    Name, ///< A function, or something that is not modelled.
  };

  Kind kind = Kind::Sink;
  bool isNegated = false;
  /// In brackets.
  bool isAddress = false;
  /// Of a register.
  uint8_t width = 0;
  /// Which register, special register, variable or parameter. Of a label: its instruction.
  uint32_t index = 0;
  /// The bits of a literal, or the offset from a register, variable or parameter.
  uint64_t value = 0;
  llvm::StringRef text;
  llvm::MutableArrayRef<Operand> elements;
};

/// The bits of a number as an operand of this type. Unset if it cannot have that type.
std::optional<Bits> literalBits(const Operand &literal, Type type);

struct Instruction {
  const Form *form = nullptr;
  unsigned line = 0;
  llvm::ArrayRef<Operand> operands;
  /// The `@p` in front, if any.
  const Operand *predicate = nullptr;
  /// The `q` of a destination `d|q`, if any.
  const Operand *secondResult = nullptr;
};

/// A variable in global, constant, shared or local memory.
struct ModuleVariable {
  llvm::StringRef name;
  Space space = Space::Global;
  Global::Linkage linkage = Global::Linkage::Own;
  bool isConstant = false;
  uint64_t size = 0, alignment = 1;
  /// Shorter than `size` if the rest is zero.
  std::vector<uint8_t> initializer;
  /// False if it is defined elsewhere, or its type or its initial value is not modelled.
  bool isComplete = true;
};

/// What `.ptr` promises of the memory behind a kernel's parameter.
struct Pointee {
  /// By LLVM's number. 0 is any.
  unsigned addressSpace = 0;
  uint64_t alignment = 4;
};

struct ParameterAttributes {
  uint64_t alignment = 1;
  std::optional<Pointee> pointee;
};

struct Function {
  /// Each function's first registers hold the carry flag, and whether a subtraction set it.
  static constexpr unsigned carryRegister = 0, borrowedRegister = 1;

  llvm::StringRef name;
  llvm::StringRef text;
  bool isKernel = false, isVisible = false;
  /// The sizes of its `.param` variables: results, then arguments, then those of its calls.
  std::vector<uint32_t> parameterSizes;
  std::vector<ParameterAttributes> parameterAttributes;
  unsigned resultCount = 0, argumentCount = 0;
  unsigned registerCount = 2;
  std::vector<Instruction> instructions;
  /// `.maxntid` and `.reqntid`.
  std::optional<std::array<uint64_t, 3>> maxBlock, requiredBlock;
  /// A directive demands a launch in clusters.
  bool needsClusters = false;
  /// Why it cannot run, if one of its declarations is not modelled.
  std::string refusal;
};

struct Module {
  /// The text must outlive the result.
  static llvm::Expected<std::unique_ptr<Module>> parse(llvm::MemoryBufferRef text);

  /// Only those with a body.
  llvm::StringMap<Function> functions;
  std::vector<ModuleVariable> variables;
  llvm::StringMap<Form> forms;
  llvm::BumpPtrAllocator operandArena;
};

/// The function of libdevice with this name, if it is one of the few that are modelled.
const Function *findLibraryFunction(llvm::StringRef name);

} // namespace lanecheck::ptx
