#include "harness/triage/blame/Blame.h"

#include "harness/toolchain/Diagnosis.h"

#include "llvm/Support/Regex.h"

using namespace llvm;

namespace lanecheck {

bool isWrongValue(const Judgement &finding) {
  return finding.symptom != Symptom::Fault && finding.symptom != Symptom::UndefinedValueUsed &&
         finding.symptom != Symptom::MorePoison && finding.symptom != Symptom::UndefinedBehaviour;
}

static Judgement judgeStage(Checker &checker, const SourceModule &source, const Case &subject,
                            const Stage &stage) {
  Expected<SourceModule> module = checker.read({stage.text, nameOf(stage.kind)}, stage.language);
  if (!module)
    return {Verdict::Undecided, StringRef(toString(module.takeError())).split('\n').first.str()};
  const SourceFunction *function = module->find(subject.function);
  if (!function)
    return {Verdict::Undecided, "the function is not there"};
  return checker.judge(source, subject, *function);
}

/// The interpreter only gives up on IR that does not end. If the assembly is known never to end,
/// that IR is where it began.
static bool sharesEndlessLoop(const Judgement &stage, const Judgement &assembly) {
  return stage.verdict == Verdict::Undecided && stage.doesNotEnd && assembly.doesNotEnd;
}

Stage withoutRanges(Stage stage) {
  static const Regex range(" range\\(i[0-9]+ [-0-9]+, [-0-9]+\\)");
  while (range.match(stage.text))
    stage.text = range.sub("", stage.text);
  return stage;
}

Case onKnownInput(const Result &result) {
  Case subject = result.subject;
  subject.knownInput = result.input;
  subject.usesSolver = false;
  subject.judgesIr = result.isOnlyInIr;
  return subject;
}

namespace {

/// A stage in the place of the source. The source runs first, as its loads give the inputs their
/// names and types.
struct StageAsSource final : Executable {
  StageAsSource(const Executable &source, const Executable &stage) : source(source), stage(stage) {}
  void execute(Run &run) const override {
    runToEnd(source, run.launch, Memory::Side::Source);
    stage.execute(run);
  }
  const Executable &source, &stage;
};

} // namespace

/// The interpreter takes one of the results that a stage allows, which may be a right one though
/// the stage allows wrong ones too. Then the assembly is a right lowering of that stage.
static bool allowsAssembly(Checker &checker, const SourceModule &source, const Case &subject,
                           const Stage &stage, StringRef text) {
  Stage defined = withoutRanges(stage);
  auto module =
      expectedToOptional(checker.read({defined.text, nameOf(stage.kind)}, stage.language));
  auto assembly = expectedToOptional(parseAssembly({text, "case"}, subject.configuration.target));
  const SourceFunction *function = module ? module->find(subject.function) : nullptr;
  const Executable *code = assembly ? (*assembly)->find(subject.function) : nullptr;
  if (!function || !code)
    return false;
  StageAsSource asSource(*source.find(subject.function), *function);
  return checker.judge(source, subject, *code, &asSource).verdict <= Verdict::Tested;
}

/// Judges the stages in turn. With `within`, only those after each pass of that step.
static Expected<Blame> firstWrongStage(Checker &checker, const SourceModule &source,
                                       const Result &result, std::optional<StageKind> within = {}) {
  Case subject = onKnownInput(result);
  Expected<std::vector<Lowering>> lowerings =
      checker.lower(source, subject, within ? Checker::Keep::Passes : Checker::Keep::Stages);
  if (!lowerings)
    return lowerings.takeError();
  ArrayRef<Stage> stages = lowerings->front().stages;
  std::string doubt;
  std::shared_ptr<const Blame> ofDoubtedPass;
  auto culpritOf = [&](size_t index) { return index - onlyRespells(stages[index].kind); };
  // The first is the source.
  SmallVector<size_t> judged;
  for (size_t index = 1; index < stages.size(); ++index)
    if ((index + 1 == stages.size() || !onlyRespells(stages[index + 1].kind)) && culpritOf(index) &&
        (!within || stages[culpritOf(index)].kind == within))
      judged.push_back(index);
  auto blameOn = [&](size_t index, bool onlyAllowsIt) {
    size_t culprit = culpritOf(index);
    return Blame{.stage = stages[culprit].kind,
                 .pass = stages[culprit].pass,
                 .doubt = doubt,
                 .before = stages[culprit - 1],
                 .onlyAllowsIt = onlyAllowsIt,
                 .ofDoubtedPass = ofDoubtedPass};
  };
  for (size_t index : judged) {
    const Stage &stage = stages[index];
    Judgement judgement = judgeStage(checker, source, subject, stage);
    // Poison that no later pass makes use of, or a wrong value in another buffer, must not take the
    // blame for this fault.
    auto isLatent = [&] {
      bool isElsewhere = !judgement.wrongBuffers.empty() && !result.wrongBuffers.empty() &&
                         none_of(judgement.wrongBuffers, [&](const std::string &buffer) {
                           return is_contained(result.wrongBuffers, buffer);
                         });
      return isFinding(judgement.verdict) &&
             (isElsewhere || (!isWrongValue(judgement) && isWrongValue(result)));
    };
    // The assembly knows no poison, so an undefined value there is not that of a broken range.
    if (isLatent() || (isFinding(judgement.verdict) && !isWrongValue(judgement)))
      judgement = judgeStage(checker, source, subject, withoutRanges(stage));
    if ((isFinding(judgement.verdict) && !isLatent()) || sharesEndlessLoop(judgement, result))
      return blameOn(index, judgement.isLeftOpen);
    if (judgement.verdict <= Verdict::Tested) {
      doubt.clear();
      ofDoubtedPass.reset();
    } else if (doubt.empty()) {
      if (stage.kind == StageKind::MlirPipeline)
        ofDoubtedPass = std::make_shared<Blame>(blameOn(index, /*onlyAllowsIt=*/false));
      doubt = "the IR after " + nameOf(stage.kind).str() +
              (isLatent() ? " has another fault: " : " could not be judged: ") + judgement.reason;
    }
  }
  auto allowsIt = [&](size_t index) {
    return allowsAssembly(checker, source, subject, stages[index], *lowerings->front().assembly);
  };
  if (doubt.empty() && !judged.empty() && lowerings->front().assembly && allowsIt(judged.back()))
    return blameOn(*find_if(judged, allowsIt), /*onlyAllowsIt=*/true);
  Step last = lowerings->front().lastStep.value_or(Step{StageKind::BackEnd});
  return Blame{.stage = last.kind,
               .pass = last.pass,
               .doubt = doubt,
               .before = stages.empty() ? Stage() : stages.back(),
               .ofDoubtedPass = ofDoubtedPass};
}

/// Triton's passes can be left out one by one. That settles the doubt about a pass whose output the
/// interpreter cannot read, and gives a blamed pass its cure.
static Expected<Blame> firstWrongStageOfTriton(Checker &checker, const SourceModule &source,
                                               Result result) {
  while (true) {
    Expected<Blame> blame = firstWrongStage(checker, source, result);
    if (!blame || (!blame->ofDoubtedPass && blame->stage != StageKind::MlirPipeline))
      return blame;
    Blame suspect = blame->ofDoubtedPass ? *blame->ofDoubtedPass : *blame;
    result.subject.tweaks.skippedPasses.push_back(suspect.pass);
    Expected<std::vector<Result>> without = checker.check(source, onKnownInput(result));
    if (!without)
      return without.takeError();
    suspect.isRightWithoutPass = without->front().verdict <= Verdict::Tested;
    if (suspect.isRightWithoutPass)
      return suspect;
    if (!blame->ofDoubtedPass || without->front().verdict != result.verdict)
      return blame;
  }
}

Expected<Blame> findBlame(Checker &checker, StringRef text, Language language,
                          const Result &result) {
  // Only a verifier that runs after each pass can tell which one breaks the IR.
  if (result.stage && (result.verdict != Verdict::Invalid || !hasPasses(*result.stage)))
    return Blame{*result.stage, result.pass};
  Expected<SourceModule> source = checker.read({text, "case"}, language);
  if (!source)
    return source.takeError();
  if (result.stage) {
    Expected<std::vector<Lowering>> lowerings =
        checker.lower(*source, result.subject, Checker::Keep::Passes);
    if (!lowerings)
      return lowerings.takeError();
    std::optional<Step> last = lowerings->front().lastStep;
    return Blame{*result.stage, last && last->kind == result.stage ? last->pass : result.pass};
  }
  if (!checker.toolchain().options.triton.empty())
    return firstWrongStageOfTriton(checker, *source, result);
  Expected<Blame> blame = firstWrongStage(checker, *source, result);
  if (!blame || !hasPasses(blame->stage))
    return blame;
  Expected<Blame> pass = firstWrongStage(checker, *source, result, blame->stage);
  if (!pass || pass->stage == blame->stage)
    return pass;
  return blame;
}

namespace {

/// Compiles one wrong case again with parts of the toolchain left out.
class Retrial {
public:
  Retrial(Checker &checker, const SourceModule &source, const Result &result)
      : checker(checker), source(source), wrongVerdict(result.verdict),
        subject(onKnownInput(result)) {}

  Expected<std::string> firstWrongPass() {
    // The code is wrong when `wrong` passes run, and is not when fewer than `fewest` do.
    constexpr unsigned allPasses = 1U << 12;
    unsigned fewest = 0, wrong = allPasses;
    std::string culprit;
    bool isRightBefore = false;
    // Most faults are there before the first of these passes.
    for (unsigned limit = 0; fewest < wrong; limit = (fewest + wrong) / 2) {
      Expected<Outcome> outcome = run({.machinePassLimit = limit});
      if (!outcome)
        return outcome.takeError();
      if (outcome->verdict == wrongVerdict) {
        wrong = outcome->passes.size();
        culprit = wrong ? outcome->passes.back() : "";
      } else {
        fewest = limit + 1;
        isRightBefore = outcome->verdict <= Verdict::Tested;
      }
    }
    // It erases only what nothing reads, so it can but expose an earlier fault.
    return isRightBefore && culprit != "dead-mi-elimination" ? culprit : "";
  }

  Expected<std::optional<Breach>> firstBreach() {
    Expected<std::vector<Lowering>> lowerings = lower({.verifiesEachPass = true});
    if (!lowerings)
      return lowerings.takeError();
    return lowerings->front().breach;
  }

  Expected<bool> isRightWithout(StringRef feature) {
    Expected<Outcome> outcome = run({.features = ("-" + feature).str()});
    if (!outcome)
      return outcome.takeError();
    return outcome->verdict <= Verdict::Tested;
  }

private:
  struct Outcome {
    Verdict verdict;
    std::vector<std::string> passes;
  };

  Expected<std::vector<Lowering>> lower(Tweaks tweaks) {
    Case tweaked = subject;
    tweaked.tweaks = std::move(tweaks);
    tweaked.patience = Patience::Short;
    return checker.lower(source, tweaked);
  }

  Expected<Outcome> run(Tweaks tweaks) {
    Expected<std::vector<Lowering>> lowerings = lower(std::move(tweaks));
    if (!lowerings)
      return lowerings.takeError();
    return Outcome{checker.judge(source, subject, *lowerings).front().verdict,
                   lowerings->front().machinePasses};
  }

  Checker &checker;
  const SourceModule &source;
  const Verdict wrongVerdict;
  const Case subject;
};

} // namespace

Error narrowBackEndBlame(Checker &checker, StringRef text, Language language, const Result &result,
                         Blame &blame) {
  Expected<SourceModule> source = checker.read({text, "case"}, language);
  if (!source)
    return source.takeError();
  Retrial retrial(checker, *source, result);
  // The assembler has named a rule already.
  if (result.verdict != Verdict::Hang && result.pass != assemblerPass) {
    Expected<std::optional<Breach>> breach = retrial.firstBreach();
    if (!breach)
      return breach.takeError();
    if (*breach) {
      blame.pass = (*breach)->pass;
      blame.brokenRule = (*breach)->rule;
      return Error::success();
    }
  }
  if (result.verdict == Verdict::Crash || result.verdict == Verdict::Hang)
    return Error::success();
  if (!result.stage)
    if (Error error = retrial.firstWrongPass().moveInto(blame.pass); error || !blame.pass.empty())
      return error;
  Target target = result.subject.configuration.target;
  if (!target.isAmd() || target.chip->generation() < 11)
    return Error::success();
  // It changes how every 16-bit value is held, so a fault in it shows through any operation.
  constexpr StringLiteral halfRegisters = "real-true16";
  Expected<bool> isRight = retrial.isRightWithout(halfRegisters);
  if (isRight && *isRight)
    blame.feature = halfRegisters;
  return isRight.takeError();
}

} // namespace lanecheck
