#include "harness/triage/reduce/Shrink.h"

#include "generators/Generator.h"
#include "harness/triage/reduce/IrShrinker.h"
#include "oracles/judge/InputText.h"

using namespace llvm;

namespace lanecheck {

namespace {

class Shrinker final : public Attempts {
public:
  using Attempts::Attempts;

  Expected<Failure> run() {
    settle();
    return finish();
  }

  /// Takes random steps, and then shrinks what they have led to.
  Expected<Failure> wander() {
    constexpr int rounds = 3, checksPerRound = 2000;
    keepsDefined = true;
    hurryIfQuick();
    keepRunsShort();
    for (int round = 0; round < rounds && isTooLong(best.text) && problem.empty(); ++round) {
      checksLeft = checksPerRound;
      needsSolver = false;
      if (!IrShrinker(*this).wander(round) || !problem.empty())
        break;
      checksLeft = checksPerRound;
      settle();
    }
    return finish();
  }

  /// The same failure, from the LLVM IR that the blamed pass was given. Nothing if it takes more.
  Expected<std::optional<Failure>> descend() {
    needsSolver = true;
    Stage input = best.blame.before;
    if (input.text.empty() && !take(lastStage(), input))
      return createStringError(problem);
    auto tryStage = [&](const Stage &stage) {
      return stage.language == Language::LlvmIr && attempt([&](Failure &failure, Case &changed) {
               changed.knownInput = inputFor(stage, changed.knownInput);
               failure = {stage.text, stage.language, std::move(failure.result), {}, best.blame};
               Configuration &configuration = changed.configuration;
               configuration.backendOnly = best.blame.isBackEnd();
               // Only the back end's own strategies are still to run.
               if (best.language == Language::Mlir || infoOf(configuration.strategy).backEndFlag.empty())
                 configuration.strategy = Strategy::Native;
             });
    };
    bool descended = tryStage(withoutRanges(input)) || tryStage(input);
    if (!problem.empty())
      return createStringError(problem);
    return descended ? std::optional(std::move(best)) : std::nullopt;
  }

private:
  Expected<Failure> finish() {
    if (!problem.empty())
      return createStringError(problem);
    return std::move(best);
  }

  /// Until no step gains.
  void settle() {
    needsSolver = !best.result.stage;
    tryWithoutSolver();
    hurryIfQuick();
    std::optional<IrShrinker> ir;
    keepsDefined = !best.recipe;
    if (!best.recipe)
      ir.emplace(*this);
    for (bool progressed = true; progressed;) {
      // Attributes may pin the launch, and a smaller launch makes each further step cheaper.
      progressed = ir && ir->strip();
      progressed |= shrinkOptions();
      progressed |= best.recipe ? shrinkRecipe() : shrinkBlock();
      progressed |= ir && ir->prune();
      // Only now: while needless ops are left, these could turn one into another fault's trigger.
      progressed = progressed || (ir && (ir->takeDetours() || ir->makePlainer()));
      if (progressed)
        tryWithoutSolver();
    }
  }

  /// Z3 is slow to prove the steps that pass, and its input does not fit a recipe of another type.
  /// It helps only while no hostile input shows the fault.
  void tryWithoutSolver() {
    if (std::exchange(needsSolver, false))
      needsSolver = !attempt([](Failure &, Case &changed) { changed.knownInput.clear(); });
  }

  std::string inputFor(const Stage &stage, StringRef input) {
    auto signatureIn = [&](StringRef text, Language language) {
      std::optional<SourceModule> module =
          expectedToOptional(checker.read({text, "case"}, language));
      const SourceFunction *function = module ? module->find(subject().function) : nullptr;
      return function ? function->signature : Signature();
    };
    return renameInput(input, signatureIn(best.text, best.language),
                       signatureIn(stage.text, stage.language));
  }

  /// What the toolchain had made when it gave up.
  Expected<Stage> lastStage() {
    Expected<SourceModule> module = checker.read({best.text, "case"}, best.language);
    if (!module)
      return module.takeError();
    Expected<std::vector<Lowering>> lowerings =
        checker.lower(*module, subject(), Checker::Keep::Stages);
    if (!lowerings)
      return lowerings.takeError();
    ArrayRef<Stage> stages = lowerings->front().stages;
    return stages.empty() ? Stage{.language = Language::Mlir} : stages.back();
  }

  template <typename Option>
  bool trySetting(Option Configuration::*option, Option value) {
    return subject().configuration.*option != value &&
           attempt([&](Failure &, Case &changed) { changed.configuration.*option = value; });
  }

  /// Towards the defaults, except that `llc` alone is the simplest way to a back-end fault.
  bool shrinkOptions() {
    const Configuration defaults;
    bool progressed = trySetting(&Configuration::selector, defaults.selector);
    progressed |= trySetting(&Configuration::optLevel, defaults.optLevel);
    // A fault that -O2 hides should not have a title for each lower level.
    if (subject().configuration.optLevel == 1)
      progressed |= trySetting(&Configuration::optLevel, 0U);
    progressed |= trySetting(&Configuration::backendOnly,
                             best.language == Language::LlvmIr && best.blame.isBackEnd());
    if (best.recipe)
      progressed |= trySetting(&Configuration::strategy,
                               strategiesFor(best.recipe->constructs(), target()).front());
    else if (subject().configuration.strategy != Strategy::Shuffle)
      progressed |= trySetting(&Configuration::strategy, defaults.strategy);
    return progressed;
  }

  bool shrinkRecipe() {
    auto tryRecipe = [&](const gen::Recipe &recipe) {
      return attempt([&](Failure &failure, Case &changed) {
        failure.recipe = recipe;
        failure.text = gen::render(recipe, target());
        changed.block = recipe.block;
        Strategy &strategy = changed.configuration.strategy;
        if (auto strategies = strategiesFor(recipe.constructs(), target());
            !is_contained(strategies, strategy))
          strategy = strategies.front();
      });
    };
    // After a step that worked, go on from the same place: those before it have just failed.
    bool progressed = false;
    std::vector<gen::Recipe> recipes = gen::simplerRecipes(*best.recipe, target());
    for (size_t index = 0; index < recipes.size();) {
      if (!tryRecipe(recipes[index])) {
        ++index;
        continue;
      }
      progressed = true;
      recipes = gen::simplerRecipes(*best.recipe, target());
    }
    return progressed;
  }

  bool shrinkBlock() {
    return any_of(gen::simplerBlocks(subject().block, target()), [&](BlockSize block) {
      return attempt([&](Failure &, Case &changed) { changed.block = block; });
    });
  }
};

} // namespace

Expected<Failure> shrinkPastBlame(Checker &checker, Failure failure, ShrinkMemory &memory,
                                  ShrinkCondition condition) {
  Expected<Failure> small =
      Shrinker(checker, memory, condition, std::move(failure), /*blamesEachStep=*/false).run();
  if (small)
    if (Error error = blameOf(checker, memory, *small).moveInto(small->blame))
      return error;
  return small;
}

static Expected<Failure> shrinkWithinStage(Checker &checker, Failure failure, ShrinkMemory &memory,
                                           ShrinkCondition condition) {
  if (Error error = blameOf(checker, memory, failure).moveInto(failure.blame))
    return error;
  // Blame costs several checks, and seldom moves. So try first without it.
  Expected<Failure> small = shrinkPastBlame(checker, failure, memory, condition);
  if (!small)
    return small;
  // A race shows on few inputs, so in a large case an early stage may have seemed right. And a
  // stage may allow a wrong result that has another cause.
  bool wasUnsure = !failure.blame.doubt.empty() || failure.blame.onlyAllowsIt ||
                   small->result.verdict == Verdict::Race;
  if (wasUnsure || small->blame.name() == failure.blame.name())
    return small;
  return Shrinker(checker, memory, condition, std::move(failure), /*blamesEachStep=*/true).run();
}

static Error narrowBlame(Checker &checker, Failure &small) {
  if (small.recipe || !small.blame.isBackEnd())
    return Error::success();
  return narrowBackEndBlame(checker, small.text, small.language, small.result, small.blame);
}

Expected<Failure> shrink(Checker &checker, Failure failure, ShrinkMemory &memory,
                         ShrinkCondition condition) {
  Expected<Failure> small = shrinkWithinStage(checker, std::move(failure), memory, condition);
  if (small)
    if (Error error = narrowBlame(checker, *small))
      return error;
  return small;
}

Expected<Failure> shrinkFurther(Checker &checker, Failure shrunk, ShrinkMemory &memory) {
  const Configuration &configuration = shrunk.result.subject.configuration;
  bool isBackEndAlone = shrunk.language == Language::LlvmIr && configuration.backendOnly &&
                        configuration.strategy == Strategy::Native;
  if (shrunk.blame.isInLlvm() && !isBackEndAlone) {
    Expected<std::optional<Failure>> lower =
        Shrinker(checker, memory, nullptr, shrunk, /*blamesEachStep=*/false).descend();
    if (!lower)
      return lower.takeError();
    if (*lower)
      return shrink(checker, std::move(**lower), memory);
  }

  // A recipe writes each step of its op and its context, needed or not.
  bool isTitledByIr = shrunk.language == Language::LlvmIr && shrunk.blame.isInLlvm();
  if (!shrunk.recipe || !(isTitledByIr || isLong(shrunk.text)))
    return shrunk;
  std::optional<gen::Recipe> recipe = std::exchange(shrunk.recipe, std::nullopt);
  Expected<Failure> small = shrink(checker, std::move(shrunk), memory);
  if (small && !isTitledByIr)
    small->recipe = std::move(recipe);
  return small;
}

bool isToldOnlyByValue(const Failure &shrunk) {
  return !shrunk.result.stage && shrunk.blame.isBackEnd() && shrunk.blame.pass.empty();
}

static Expected<bool> passesAtLevel(Checker &checker, const Failure &failure, unsigned optLevel) {
  Case subject = onKnownInput(failure.result);
  subject.configuration.optLevel = optLevel;
  subject.patience = Patience::Least;
  Expected<Result> result = checker.check(failure.text, failure.language, subject);
  if (!result)
    return result.takeError();
  return result->verdict != failure.result.verdict;
}

Expected<Failure> shrinkAtRandom(Checker &checker, Failure shrunk, ShrinkMemory &memory) {
  if (!isTooLong(shrunk.text))
    return shrunk;
  Failure start = shrunk;
  start.recipe.reset();
  // A step that fails at a level at which the case did not has met another fault.
  unsigned otherLevel = shrunk.result.subject.configuration.optLevel ? 0 : 2;
  bool needsLevel = isToldOnlyByValue(shrunk);
  if (needsLevel)
    if (Error error = passesAtLevel(checker, shrunk, otherLevel).moveInto(needsLevel))
      return error;
  auto keepsNeed = [&](const Failure &step) {
    return needsLevel ? passesAtLevel(checker, step, otherLevel) : true;
  };
  Expected<Failure> small =
      Shrinker(checker, memory, keepsNeed, std::move(start), /*blamesEachStep=*/false).wander();
  if (!small)
    return small;
  if (StringRef(small->text).count('\n') >= StringRef(shrunk.text).count('\n'))
    return shrunk;
  if (Error error = blameOf(checker, memory, *small).moveInto(small->blame))
    return error;
  if (Error error = narrowBlame(checker, *small))
    return error;
  if (small->blame.name() != shrunk.blame.name())
    return shrunk;
  small->recipe = std::move(shrunk.recipe);
  return small;
}

Failure hurried(Failure failure) {
  if (failure.result.verdict == Verdict::Hang)
    failure.result.subject.patience = Patience::Least;
  return failure;
}

Error checkPatiently(Checker &checker, Failure &failure, Patience longer) {
  Case subject = failure.result.subject;
  Patience patience = std::exchange(subject.patience, longer);
  Error error = checker.check(failure.text, failure.language, subject).moveInto(failure.result);
  // Writing a hang's files lowers it once more.
  if (failure.result.verdict == Verdict::Hang)
    failure.result.subject.patience = patience;
  return error;
}

} // namespace lanecheck
