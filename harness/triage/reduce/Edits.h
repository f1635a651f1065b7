// The edits by which a file that has no recipe is shrunk. None writes `undef` or `poison`. They
// need not keep the program valid, since the shrinker reads and judges each result.
#pragma once

#include "oracles/config/Configuration.h"

#include "llvm/ADT/bit.h"

#include <memory>
#include <optional>
#include <set>
#include <vector>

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
  /// Drops fast-math flags and the like, and a loop's hints.
  DropFlags,
  /// Drops those that say which values do not occur, such as `nnan`.
  DropValueFlags,
  /// Replaces a result by the nearest earlier value of its type.
  Reuse,
  /// Replaces a thread's id, or the like, by zero.
  DropId,

  // Of one op, whose result becomes the only output.

  /// A kernel becomes a plain function, and its loads become arguments.
  Return,
  /// A kernel's last store takes it.
  Store,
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
  /// The text with all vectors of one length made shorter, for each length in it.
  virtual std::vector<std::string> withShorterVectors(llvm::StringRef text) = 0;
  /// The text with one of its types replaced by a more common one, for each type in it. They lead
  /// to i32 and float, so a type that is left is one that the fault needs.
  virtual std::vector<std::string> withPlainerTypes(llvm::StringRef) { return {}; }
};

std::unique_ptr<Editor> makeLlvmEditor(std::string function);
std::unique_ptr<Editor> makeMlirEditor(std::string function);

inline std::unique_ptr<Editor> makeEditor(Language language, std::string function) {
  return (language == Language::Mlir ? makeMlirEditor : makeLlvmEditor)(std::move(function));
}

/// The boldest first. A power of two stays one, as other lengths have faults of their own.
inline std::set<unsigned> shorterLengths(unsigned length) {
  std::set<unsigned> lengths = {1, 2, 3, 4, length / 2, length - 1};
  std::erase_if(lengths, [&](unsigned shorter) {
    return !shorter || shorter >= length ||
           (llvm::has_single_bit(length) && !llvm::has_single_bit(shorter));
  });
  return lengths;
}

} // namespace lanecheck
