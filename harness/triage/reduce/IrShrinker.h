// Shrinks a function that has no recipe, by edits of its IR. Each call says whether it gained.
#pragma once

#include "harness/triage/reduce/Attempts.h"
#include "harness/triage/reduce/Edits.h"

namespace lanecheck {

/// Shorter programs are not worth the edits that seldom help.
bool isLong(llvm::StringRef text);
/// Only longer ones are worth random steps.
bool isTooLong(llvm::StringRef text);

class IrShrinker {
public:
  /// Starts by isolating the function.
  explicit IrShrinker(Attempts &attempts);

  /// Drops annotations and attributes.
  bool strip();
  /// Drops ops, operands, flags, arguments and elements.
  bool prune();
  /// For where no single edit helps: reshapes the function, and prunes that.
  bool takeDetours();
  /// Leads to common types and operations. What is still there afterwards is needed by the fault,
  /// and not by this case of it.
  bool makePlainer();
  /// For where nothing else helps: takes random steps that keep the failure and add no line, until
  /// it is no longer too long or the checks are used up.
  bool wander(uint64_t seed);

private:
  bool tryText(const std::string &text);
  bool tryEdit(Edit edit, unsigned first = 0, unsigned count = 0);
  bool tryOnRanges(Edit edit);
  bool tryOnEarliest(Edit edit);
  bool tryAny(llvm::ArrayRef<std::string> texts);
  std::optional<std::string> after(llvm::StringRef passes, llvm::StringRef start);
  void tryRandomStep(gen::Random &random);
  bool tryDetour(const std::optional<std::string> &text, bool mustGain = true);

  Attempts &attempts;
  const Failure &best;
  const std::unique_ptr<Editor> editor;
  bool hasExpanded = false, hasNarrowed = false;
};

} // namespace lanecheck
