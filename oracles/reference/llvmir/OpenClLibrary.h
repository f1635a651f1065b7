// OpenCL's built-in functions, and those of AMD's `ockl`. clang leaves them as calls, for a library
// that is no part of LLVM.
#pragma once

#include "oracles/terms/Term.h"

#include "llvm/IR/IRBuilder.h"

#include <optional>

namespace llvm {
class AsmParserContext;
} // namespace llvm

namespace lanecheck::reference {

/// What the name of such a function says: `_Z3maxjj`, or `__ockl_wfred_max_u32`.
struct BuiltinName {
  /// `stem` is empty for any other function.
  explicit BuiltinName(const llvm::Function &function);

  llvm::StringRef stem;
  /// Of the integers in its first parameter.
  bool isSigned = false;
};

/// A function that all threads of a sub-group or of a work-group call together.
struct Collective {
  enum class Kind : uint8_t { Reduce, InclusiveScan, ExclusiveScan, Broadcast, Shuffle, Vote };

  static std::optional<Collective> calledBy(const llvm::CallInst &call);

  Kind kind;
  bool isOfWorkgroup;
  /// A vote combines whether its operands are not zero.
  Op step = Op::Constant;
};

/// Replaces the calls that stand for a few plain instructions, such as `fmax` and `atomic_add`, so
/// that the source and its lowering mean the same by them. Returns whether there were any.
bool expandSimpleBuiltins(llvm::Module &module, llvm::AsmParserContext &lines);

/// Whether `expandCollectives` has anything to do.
bool hasCollectives(llvm::Module &module);
/// For the toolchain only: the source means any order by them, and this is one.
void expandCollectives(llvm::Module &module);

/// Where a thread stands in its work-group, as 32-bit values.
struct ThreadPlace {
  explicit ThreadPlace(llvm::IRBuilder<> &builder);

  llvm::Value *id, *count, *waveSize, *lane, *wave, *waveCount, *lanesInWave;
};

/// Calls a function of the OpenCL library that the toolchain and the decoder both know.
llvm::Value *callBuiltin(llvm::IRBuilder<> &builder, llvm::StringRef name, llvm::Type *result,
                         unsigned argument);

} // namespace lanecheck::reference
