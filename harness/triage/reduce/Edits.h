// The edits by which a file that has no recipe is shrunk. None writes `undef` or `poison`. They
// need not keep the program valid, since the shrinker reads and judges each result.
#pragma once

#include "generators/Random.h"
#include "oracles/config/Configuration.h"

#include <memory>
#include <optional>

namespace lanecheck {

/// Each is followed by dropping what is then unused. An editor may know only some of them.
enum class Edit {
  // Of the whole function.

  /// Keeps only the function and what it refers to.
  Isolate,
  /// Drops the triple, the attributes of calls, and all metadata but that of loops.
  DropAnnotations,
  /// Drops the function's own attributes.
  DropAttributes,
  /// The same, but for its denormal modes.
  DropOtherAttributes,
  /// Drops unused arguments. Other edits leave them where there are many: a fault may need the
  /// place of an argument.
  DropArguments,

  // Of a range of ops.

  /// Erases an op whose result is unused, such as a store.
  Erase,
  /// Replaces a result by the op's first, or last, operand of the same type. A branch, or an op
  /// with regions, gives way to its first or last side, and a reduction to one of its elements.
  KeepFirst,
  KeepLast,
  /// Replaces a result by an existing value that it is known to equal, or that as an index it does.
  Fold,
  /// Replaces a result by a new argument.
  MakeArgument,
  /// Replaces a result by zero.
  MakeZero,
  /// Replaces a result that only phis use by one, which unlike zero differs from most other sides.
  MakeOne,
  /// Drops fast-math flags and the like, and a loop's hints.
  DropFlags,
  /// Drops those that say which values do not occur, such as `nnan`.
  DropValueFlags,
  /// Replaces a result by the nearest earlier value of its type.
  Reuse,
  /// Replaces a thread's id, or the like, by zero or by a new argument.
  DropId,
  PassId,
  /// Runs the one side of a branch always, and selects its results.
  Flatten,
  /// Makes a loop end in its second trip, with no counter.
  TwoTrips,
  /// Replaces a jump by the function's end, with the block's last value as the output.
  EndEarly,
  /// Replaces a short reduction of integers by its steps, one after another.
  Unroll,
  /// Replaces the constant operands of a computation by new arguments.
  DropConstants,
  /// Replaces a computation by a `freeze` of a new argument, which no pattern sees through either.
  /// A reduction becomes the first element of one.
  MakeOpaque,
  /// Replaces an operation by an addition.
  MakeSum,
  /// Replaces any computation that is no addition, or adds a constant, by a sum of new arguments.
  MakeSumOfArguments,
  /// Replaces a maximum, a lane exchange, or any integer operation but a sum, by the plain minimum.
  MakeMinimum,

  // Of one op, whose result becomes the only output.

  /// A kernel becomes a plain function, and its loads become arguments.
  Return,
  /// The same, but the loads stay.
  ReturnFromMemory,
  /// A kernel's last store takes it.
  Store,
  /// The function becomes one call of that target-independent intrinsic, on i32 or f32.
  PlainCall,
};

/// Edits one function of a module.
class Editor {
public:
  virtual ~Editor() = default;
  /// 0 if the text does not parse.
  virtual unsigned opCount(llvm::StringRef text) = 0;
  /// Applies the edit to `count` ops from `first` on. Nothing if it suits none of them.
  virtual std::optional<std::string> apply(llvm::StringRef text, Edit edit, unsigned first,
                                           unsigned count) = 0;
  /// Makes a few changes at random, out of the ops that are there. Nothing if the text is then not
  /// valid.
  virtual std::optional<std::string> mutate(llvm::StringRef text, gen::Random &random) = 0;
};

std::unique_ptr<Editor> makeLlvmEditor(std::string function);
std::unique_ptr<Editor> makeMlirEditor(std::string function);

inline std::unique_ptr<Editor> makeEditor(Language language, std::string function) {
  return (language == Language::Mlir ? makeMlirEditor : makeLlvmEditor)(std::move(function));
}

/// The text with all vectors of one length made shorter, for each length in it.
std::vector<std::string> withShorterVectors(llvm::StringRef text, Language language);

/// LLVM IR with all vectors of one length made twice as long, for each length in it. What a fault
/// needs to run out of registers can then come from fewer values.
std::vector<std::string> withLongerVectors(llvm::StringRef text);

/// LLVM IR with one of its types replaced by a more common one, for each type in it. They lead to
/// i32 and float.
std::vector<std::string> withPlainerTypes(llvm::StringRef text);

} // namespace lanecheck
