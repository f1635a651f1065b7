#include "harness/triage/write/Exhibit.h"

#include "harness/check/Explain.h"
#include "harness/toolchain/ParsedAssembly.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;

namespace lanecheck {

std::string Exhibit::beforeFile() const { return "before." + extensionOf(before.language).str(); }

std::string Exhibit::outputFile() const {
  bool makesIr = step.kind != StageKind::BackEnd && step.kind != StageKind::Compiler;
  // A step that died would have made IR of the language that it was given, but for this one.
  Language language = step.kind == StageKind::Translation ? Language::LlvmIr : before.language;
  return outputLanguage || (output.empty() && makesIr)
             ? "out." + extensionOf(outputLanguage.value_or(language)).str()
             : "out.s";
}

std::vector<StringRef> instructionsIn(StringRef code) {
  static const Regex instruction(instructionLines);
  std::vector<StringRef> lines;
  for (StringRef line : split(code, '\n'))
    if (instruction.match(line))
      lines.push_back(line);
  return lines;
}

/// Without what each release adds by itself, and an older one may not read.
static std::string portable(const Stage &stage) {
  LLVMContext context;
  SMDiagnostic error;
  std::unique_ptr<Module> module =
      stage.language == Language::LlvmIr ? parseIR({stage.text, "case"}, error, context) : nullptr;
  if (!module)
    return stage.text;
  module->setDataLayout("");
  for (Function &function : *module)
    if (function.isIntrinsic())
      function.setAttributes({});
  std::string text;
  raw_string_ostream(text) << *module;
  return text;
}

/// The index of the stage that the blamed step made, or the number of stages if it made none.
static size_t blamedStageIn(ArrayRef<Stage> stages, const Failure &failure, bool byPass) {
  const Blame &blame = failure.blame;
  size_t found = stages.size();
  for (size_t index = stages.size(); --index;) {
    if (stages[index].kind != blame.stage || (byPass && stages[index].pass != blame.pass))
      continue;
    // What broke is the last that was kept. A step that died has left nothing.
    if (failure.result.stage)
      return failure.result.verdict == Verdict::Invalid && index + 1 == stages.size()
                 ? index
                 : stages.size();
    found = index;
    if (stages[index - 1].text == blame.before.text)
      break;
  }
  return found;
}

static void takeStep(Exhibit &exhibit, const Lowering &lowering, const Failure &failure,
                     bool byPass) {
  ArrayRef<Stage> stages = lowering.stages;
  size_t made = blamedStageIn(stages, failure, byPass), given = made - 1;
  auto isPreview = [&](size_t index) {
    return index < stages.size() && stages[index].fidelity == Step::Fidelity::Preview;
  };
  made += isPreview(made);
  given -= isPreview(given);
  exhibit.before = stages[given];
  exhibit.step = lowering.lastStep.value_or(Step());
  if (made < stages.size()) {
    if (!failure.result.stage)
      exhibit.step = stages[made];
    exhibit.output = stages[made].text;
    exhibit.outputLanguage = stages[made].language;
  } else if (lowering.assembly) {
    exhibit.output = *lowering.assembly;
    exhibit.outputLanguage.reset();
  } else if (lowering.status == Lowering::Status::Lowered) {
    exhibit.output = *lowering.ir.text;
    exhibit.outputLanguage = lowering.ir.language;
  }
}

/// A pass may need what earlier ones have left in their analyses, or options that its name lacks.
static Expected<bool> doesTheSameAlone(Checker &checker, const Exhibit &exhibit, Case subject,
                                       Lowering::Status status) {
  if (exhibit.step.command.empty() || exhibit.step.kind != StageKind::MiddleEnd)
    return !exhibit.step.command.empty();
  auto module = expectedToOptional(checker.read({exhibit.before.text, "before"}, Language::LlvmIr));
  if (!module || !module->find(subject.function))
    return false;
  subject.configuration.strategy = Strategy::Native;
  subject.tweaks.passes = exhibit.step.passes;
  Expected<std::vector<Lowering>> alone = checker.lower(*module, subject, Checker::Keep::Stages);
  if (!alone)
    return alone.takeError();
  const Lowering &lowering = alone->front();
  bool diesHere = lowering.lastStep && lowering.lastStep->kind == StageKind::MiddleEnd;
  if (diesHere || status != Lowering::Status::Lowered)
    return diesHere && lowering.status == status;
  // The numbers in names depend on the passes before.
  auto shapeOf = [](StringRef code) {
    std::string shape = join(instructionsIn(code), "\n");
    erase_if(shape, isDigit);
    return shape;
  };
  return !lowering.stages.empty() &&
         shapeOf(lowering.stages.back().text) == shapeOf(exhibit.output);
}

static void followInput(Checker &checker, const SourceModule &module, const Result &result,
                        Exhibit &exhibit) {
  const Case &subject = result.subject;
  Trial trial = trialOf(module, result);
  if (!exhibit.outputLanguage) {
    auto assembly = expectedToOptional(
        ParsedAssembly::parse({exhibit.output, "assembly"}, subject.configuration.target));
    if (auto code = assembly ? expectedToOptional(assembly->find(subject.function)) : std::nullopt)
      exhibit.trailAfter = valueTrailOf(trial, **code, result);
    return;
  }
  auto with = [&](StringRef text, Language language,
                  function_ref<void(const Executable &)> action) {
    auto stage = expectedToOptional(checker.read({text, "stage"}, language));
    if (const SourceFunction *function = stage ? stage->find(subject.function) : nullptr)
      action(*function);
  };
  with(exhibit.output, *exhibit.outputLanguage, [&](const Executable &code) {
    if (Result shown = checker.judge(module, onKnownInput(result), code); isFinding(shown.verdict))
      exhibit.judgement = std::move(shown);
    exhibit.trailAfter = valueTrailOf(trial, code, exhibit.judgement);
  });
  if (std::optional<ValueTrail> after = exhibit.trailAfter)
    with(exhibit.before.text, exhibit.before.language, [&](const Executable &code) {
      exhibit.trailBefore = valueTrailOf(trial, code, exhibit.judgement, after->output);
    });
}

Expected<Exhibit> exhibitOf(Checker &checker, const SourceModule &module, const Failure &failure) {
  const Result &result = failure.result;
  Exhibit exhibit = {.judgement = result};
  std::vector<Lowering> lowerings;
  if (Error error =
          checker.lower(module, result.subject, Checker::Keep::Stages).moveInto(lowerings))
    return error;
  exhibit.lowering = std::move(lowerings.front());
  if (exhibit.lowering.stages.empty())
    return exhibit;

  bool isAlone = false;
  if (hasPasses(failure.blame.stage)) {
    if (Error error =
            checker.lower(module, result.subject, Checker::Keep::Passes).moveInto(lowerings))
      return error;
    takeStep(exhibit, lowerings.front(), failure, /*byPass=*/true);
    auto status = result.stage ? lowerings.front().status : Lowering::Status::Lowered;
    if (exhibit.step.kind == failure.blame.stage)
      if (Error error =
              doesTheSameAlone(checker, exhibit, result.subject, status).moveInto(isAlone))
        return error;
  }
  if (!isAlone) {
    exhibit.output.clear();
    exhibit.outputLanguage.reset();
    takeStep(exhibit, exhibit.lowering, failure, /*byPass=*/!hasPasses(failure.blame.stage));
  }
  exhibit.before.text = portable(exhibit.before);
  if (!result.stage)
    followInput(checker, module, result, exhibit);
  return exhibit;
}

} // namespace lanecheck
