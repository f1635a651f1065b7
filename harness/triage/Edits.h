// The edits by which a file that has no recipe is shrunk. None writes `undef` or `poison`. They
// need not keep the program valid, since the shrinker reads and judges each result.
#pragma once

#include "oracles/config/Configuration.h"

#include <memory>
#include <optional>

namespace lanecheck {

/// Each is followed by dropping what is then unused.
enum class Edit {
  /// Keeps only the function and what it refers to.
  Isolate,
  /// Erases an op whose result is unused, such as a store.
  Erase,
  /// Replaces a result by the op's first, or last, operand of the same type. A branch, or an op
  /// with regions, gives way to its first or last side.
  KeepFirst,
  KeepLast,
  /// Replaces a result by a new argument of a plain function.
  MakeArgument,
  /// Replaces a result by zero.
  MakeZero,
  /// Drops fast-math flags and the like.
  DropFlags,
};

constexpr Edit allOpEdits[] = {Edit::Erase,        Edit::KeepFirst, Edit::KeepLast,
                               Edit::MakeArgument, Edit::MakeZero,  Edit::DropFlags};

/// Edits one function of a module.
class Editor {
public:
  virtual ~Editor() = default;
  /// 0 if the text does not parse.
  virtual unsigned opCount(llvm::StringRef text) = 0;
  /// Applies the edit to `count` ops from `first` on. Nothing if it suits none of them.
  virtual std::optional<std::string> apply(llvm::StringRef text, Edit edit, unsigned first,
                                           unsigned count) = 0;
};

std::unique_ptr<Editor> makeLlvmEditor(std::string function);
std::unique_ptr<Editor> makeMlirEditor(std::string function);

inline std::unique_ptr<Editor> makeEditor(Language language, std::string function) {
  return (language == Language::Mlir ? makeMlirEditor : makeLlvmEditor)(std::move(function));
}

/// The text with all vectors of one length made shorter, for each length in it.
std::vector<std::string> withShorterVectors(llvm::StringRef text, Language language);

} // namespace lanecheck
