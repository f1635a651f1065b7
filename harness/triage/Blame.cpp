#include "harness/triage/Blame.h"

using namespace llvm;

namespace lanecheck {

static Judgement judgeStage(Checker &checker, const SourceModule &source, const Case &subject,
                            const Stage &stage) {
  Expected<SourceModule> module = checker.read({stage.text, stage.name}, stage.language);
  if (!module)
    return {Verdict::Undecided, StringRef(toString(module.takeError())).split('\n').first.str()};
  const SourceFunction *function = module->find(subject.function);
  if (!function)
    return {Verdict::Undecided, "the function is not there"};
  return checker.judge(source, subject, *function);
}

/// Judges the stages in turn. With `Keep::Passes`, only those of the middle end.
static Expected<Blame> firstWrongStage(Checker &checker, const SourceModule &source,
                                       const Case &subject, Checker::Keep keep) {
  Expected<std::vector<Lowering>> lowerings = checker.lower(source, subject, keep);
  if (!lowerings)
    return lowerings.takeError();
  ArrayRef<Stage> stages = lowerings->front().stages;
  std::string doubt;
  // The first is the source.
  for (size_t index = 1; index < stages.size(); ++index) {
    const Stage &stage = stages[index];
    // The LLVM dialect is judged in its translation, which changes the spelling and no more.
    if (stage.name == "conversion" || (keep == Checker::Keep::Passes && stage.name != "middle-end"))
      continue;
    Judgement judgement = judgeStage(checker, source, subject, stage);
    if (isFinding(judgement.verdict)) {
      size_t culprit = stages[index - 1].name == "conversion" ? index - 1 : index;
      return Blame{stages[culprit].name, stages[culprit].pass, doubt, stages[culprit - 1]};
    }
    doubt = judgement.verdict == Verdict::Undecided
                ? "the IR after " + stage.name + " could not be judged: " + judgement.reason
                : "";
  }
  return Blame{"back-end", "", doubt, stages.empty() ? Stage() : stages.back()};
}

Expected<Blame> findBlame(Checker &checker, StringRef text, Language language,
                          const Result &result) {
  if (!result.stage.empty())
    return Blame{result.stage, result.pass};
  Expected<SourceModule> source = checker.read({text, "case"}, language);
  if (!source)
    return source.takeError();
  Case subject = result.subject;
  subject.knownInput = result.input;
  Expected<Blame> blame = firstWrongStage(checker, *source, subject, Checker::Keep::Stages);
  if (!blame || blame->stage != "middle-end")
    return blame;
  Expected<Blame> pass = firstWrongStage(checker, *source, subject, Checker::Keep::Passes);
  if (!pass || !pass->isBackEnd())
    return pass;
  return blame;
}

} // namespace lanecheck
