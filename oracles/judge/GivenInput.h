// An input that the user gave for one case. It is used, or refused with the reason. A name may
// exist in only one of the case's launches, so this keeps count over all of them.
#pragma once

#include "oracles/judge/InputText.h"

#include <map>

namespace lanecheck {

class GivenInput {
public:
  explicit GivenInput(llvm::StringRef text);

  /// Judges one input, and says why that showed nothing, if it did not.
  using Test = llvm::function_ref<std::optional<std::string>(const Launch::InputValues &)>;

  /// Tests the input with 0 for what it leaves out. That may make the source undefined or its
  /// result poison, so other values follow, until `isDone`. Throws `Stop` for a value that does not
  /// fit its type.
  void tryWith(Test test, llvm::function_ref<bool()> isDone);

  /// After the last launch: why the input, or a part of it, was never judged.
  std::optional<std::string> refusal() const;

private:
  InputEntries entries;
  std::string syntaxError;
  /// By entry: whether a run that was judged read it.
  std::vector<bool> isUsed;
  bool wasJudged = false;
  std::string whyNotJudged = "it was not tried";

  /// What the runs read, by owner.
  struct Extent {
    std::optional<InputName::Range> elements, lanes;
  };
  std::map<std::string, Extent> read;
  std::string namesRead() const;
};

} // namespace lanecheck
