#include "harness/triage/Underlying.h"

#include "harness/triage/Edits.h"

#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace lanecheck {

/// Two passes that each get one tiny case wrong do so in code that they share, such as the constant
/// folder. The fault is filed under the one that runs first.
static Expected<std::optional<Failure>> faultInSharedCode(Checker &checker, const Failure &small,
                                                          ShrinkMemory &memory) {
  auto isWrongInSamePass = [&](const Failure &step) {
    return isWrongAfterPass(checker, step.text, step.result, small.blame.pass);
  };
  Expected<Failure> tiny = shrinkPastBlame(checker, small, memory, isWrongInSamePass);
  if (!tiny)
    return tiny.takeError();
  if (tiny->blame.stage != small.blame.stage || tiny->blame.pass == small.blame.pass)
    return std::nullopt;
  return shrinkFurther(checker, std::move(*tiny), memory);
}

/// An intrinsic that has no lowering even on i32 or f32 reaches the legaliser with its types as
/// they are, and each odd type stops that in another way.
static Expected<std::optional<Failure>> missingLowering(Checker &checker, const Failure &small,
                                                        ShrinkMemory &memory) {
  std::unique_ptr<Editor> editor = makeLlvmEditor(small.result.subject.function);
  for (unsigned op : seq(editor->opCount(small.text))) {
    std::optional<std::string> text = editor->apply(small.text, Edit::PlainCall, op, 1);
    if (!text)
      continue;
    Failure plain{*text, Language::LlvmIr};
    Case subject = small.result.subject;
    subject.block = {subject.configuration.target.waveSize};
    subject.knownInput.clear();
    subject.usesSolver = false;
    if (Error error = checker.check(plain.text, plain.language, subject).moveInto(plain.result))
      return error;
    if (lacksIntrinsic(plain.result))
      return shrink(checker, std::move(plain), memory);
  }
  return std::nullopt;
}

Expected<std::optional<Failure>> underlyingFailure(Checker &checker, const Failure &small,
                                                   ShrinkMemory &memory) {
  const Result &result = small.result;
  if (small.language != Language::LlvmIr || !small.blame.isInLlvm())
    return std::nullopt;
  if (!small.blame.isBackEnd() && result.stage.empty())
    return faultInSharedCode(checker, small, memory);
  bool isStuck = result.verdict == Verdict::Crash || result.verdict == Verdict::Hang;
  if (small.blame.isBackEnd() && isStuck && !lacksIntrinsic(result))
    return missingLowering(checker, small, memory);
  return std::nullopt;
}

} // namespace lanecheck
