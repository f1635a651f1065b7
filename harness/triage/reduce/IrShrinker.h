// Shrinks a function that has no recipe, by edits of its IR. Each call says whether it gained.
#pragma once

#include "harness/triage/reduce/Attempts.h"
#include "harness/triage/reduce/Edits.h"

namespace lanecheck {

class IrShrinker {
public:
  /// Starts by isolating the function.
  explicit IrShrinker(Attempts &attempts);

  /// Drops annotations and attributes.
  bool strip();
  /// Drops ops, operands, flags, arguments and elements.
  bool prune();
  /// For a long function that no single edit shortens: runs a pass on it, and prunes that.
  bool takeDetours();
  /// Replaces values by earlier ones, and types by common ones.
  bool makePlainer();

private:
  bool tryText(const std::string &text);
  bool tryEdit(Edit edit, unsigned first = 0, unsigned count = 0);
  bool tryOnRanges(Edit edit);
  bool tryOnEarliest(Edit edit);
  bool tryAny(llvm::ArrayRef<std::string> texts);
  std::optional<std::string> after(llvm::StringRef passes);

  Attempts &attempts;
  const Failure &best;
  const std::unique_ptr<Editor> editor;
};

} // namespace lanecheck
