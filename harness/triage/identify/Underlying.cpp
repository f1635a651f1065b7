#include "harness/triage/identify/Underlying.h"

#include "harness/triage/reduce/Edits.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/Support/Regex.h"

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

/// The function after that edit, checked with the options of `small`.
static Expected<std::optional<Failure>> checkEdited(Checker &checker, const Failure &small,
                                                    Edit edit, unsigned op) {
  Case subject = small.result.subject;
  std::optional<std::string> text =
      makeLlvmEditor(subject.function)->apply(small.text, edit, op, 1);
  if (!text)
    return std::nullopt;
  Failure edited{*text, Language::LlvmIr};
  if (edit != Edit::Store)
    subject.block = {subject.configuration.target.waveSize};
  subject.knownInput.clear();
  subject.usesSolver = false;
  subject.patience = Patience::Least;
  if (Error error = checker.check(edited.text, edited.language, subject).moveInto(edited.result))
    return error;
  return edited;
}

static unsigned opCountOf(const Failure &small) {
  return makeLlvmEditor(small.result.subject.function)->opCount(small.text);
}

/// An intrinsic that has no lowering even on i32 or f32 reaches the legaliser with its types as
/// they are, and each odd type stops that in another way.
static Expected<std::optional<Failure>> missingLowering(Checker &checker, const Failure &small,
                                                        ShrinkMemory &memory) {
  for (unsigned op : seq(opCountOf(small))) {
    Expected<std::optional<Failure>> plain = checkEdited(checker, small, Edit::PlainCall, op);
    if (!plain)
      return plain;
    if (*plain && lacksIntrinsic((*plain)->result))
      return shrink(checker, std::move(**plain), memory);
  }
  return std::nullopt;
}

/// A shrunk case needs each of its steps. If the first few already give a node that cannot be
/// selected, the rest only decide what becomes of that node.
static Expected<std::optional<Failure>> faultInFirstSteps(Checker &checker, const Failure &small) {
  // Any other type may have a fault of its own in the store or the return.
  static const Regex plainOutput(" (store|ret) (<[0-9]+ x )?(i32|float)>? %");
  for (unsigned op : seq(opCountOf(small))) {
    Edit edit = StringRef(small.text).contains("_kernel ") ? Edit::Store : Edit::Return;
    Expected<std::optional<Failure>> first = checkEdited(checker, small, edit, op);
    if (!first)
      return first;
    if (*first && opCountOf(**first) < opCountOf(small) && plainOutput.match((*first)->text) &&
        StringRef((*first)->result.reason).starts_with("Cannot select"))
      return first;
  }
  return std::nullopt;
}

Expected<std::optional<Failure>> underlyingFailure(Checker &checker, const Failure &small,
                                                   ShrinkMemory &memory) {
  const Result &result = small.result;
  if (small.language != Language::LlvmIr || !small.blame.isInLlvm())
    return std::nullopt;
  if (!small.blame.isBackEnd() && !result.stage)
    return faultInSharedCode(checker, small, memory);
  bool isStuck = result.verdict == Verdict::Crash || result.verdict == Verdict::Hang;
  if (!small.blame.isBackEnd() || !isStuck || lacksIntrinsic(result))
    return std::nullopt;
  Expected<std::optional<Failure>> missing = missingLowering(checker, small, memory);
  if (!missing || *missing)
    return missing;
  Expected<std::optional<Failure>> first = faultInFirstSteps(checker, small);
  if (!first)
    return first;
  if (!*first || (*first)->result.pass != small.blame.pass)
    return std::nullopt;
  return shrink(checker, std::move(**first), memory);
}

Expected<std::optional<std::string>> titleByFirstSteps(Checker &checker, const Failure &small) {
  if (small.language != Language::LlvmIr || !isToldOnlyByValue(small))
    return std::nullopt;
  Expected<std::optional<Failure>> first = faultInFirstSteps(checker, small);
  if (!first)
    return first.takeError();
  std::optional<std::string> title = *first ? titleFromMessage((*first)->result) : std::nullopt;
  return title ? "wrong code from steps that alone give " + *title : title;
}

} // namespace lanecheck
