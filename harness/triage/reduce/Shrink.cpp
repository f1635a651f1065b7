#include "harness/triage/reduce/Shrink.h"

#include "generators/Generator.h"
#include "generators/Specimen.h"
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
    if (!problem.empty())
      return createStringError(problem);
    return std::move(best);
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
               if (best.language == Language::Mlir ||
                   infoOf(configuration.strategy).backEndFlag.empty())
                 configuration.strategy = Strategy::Native;
             });
    };
    bool descended = tryStage(withoutRanges(input)) || tryStage(input);
    if (!problem.empty())
      return createStringError(problem);
    return descended ? std::optional(std::move(best)) : std::nullopt;
  }

private:
  /// Until no step gains.
  void settle() {
    needsSolver = !best.result.stage;
    keepRunsShort();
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

  bool tryRecipe(const gen::Recipe &recipe) {
    return attempt([&](Failure &failure, Case &changed) {
      failure.recipe = recipe;
      failure.text = gen::render(recipe, target());
      changed.block = recipe.block;
      Strategy &strategy = changed.configuration.strategy;
      if (auto strategies = strategiesFor(recipe.constructs(), target());
          !is_contained(strategies, strategy))
        strategy = strategies.front();
    });
  }

  /// Two kinds may each have a fault of their own. So a step to another kind counts only if a third
  /// one fails too.
  bool tryStep(const gen::Recipe &recipe) {
    Failure start = best;
    if (!tryRecipe(recipe))
      return false;
    gen::Kind before = start.recipe->reductions.front().kind,
              after = recipe.reductions.front().kind;
    if (before == after || recipe.reductions.size() != start.recipe->reductions.size())
      return true;
    Failure stepped = best;
    bool isOfAnyKind = any_of(gen::allOf<gen::Kind>(), [&](gen::Kind third) {
      gen::Specimen other{subject().configuration, recipe};
      other.recipe.reductions.front().kind = third;
      gen::repair(other);
      return third != before && third != after && other.recipe.reductions.front().kind == third &&
             tryRecipe(other.recipe);
    });
    best = std::move(isOfAnyKind ? stepped : start);
    return isOfAnyKind;
  }

  bool shrinkRecipe() {
    // After a step that worked, go on from the same place: those before it have just failed.
    bool progressed = false;
    std::vector<gen::Recipe> recipes = gen::simplerRecipes(*best.recipe, target());
    for (size_t index = 0; index < recipes.size();) {
      if (!tryStep(recipes[index])) {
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

static Expected<Failure> shrinkWithinStage(Checker &checker, Failure failure, ShrinkMemory &memory,
                                           ShrinkLimits limits) {
  if (Error error = blameOf(checker, memory, failure).moveInto(failure.blame))
    return error;
  // Blame costs several checks, and seldom moves. So try first without it.
  Expected<Failure> small =
      Shrinker(checker, memory, limits, failure, /*blamesEachStep=*/false).run();
  if (!small)
    return small;
  if (Error error = blameOf(checker, memory, *small).moveInto(small->blame))
    return error;
  // A race shows on few inputs, so in a large case an early stage may have seemed right. And a
  // stage may allow a wrong result that has another cause.
  bool wasUnsure = !failure.blame.doubt.empty() || failure.blame.onlyAllowsIt ||
                   small->result.verdict == Verdict::Race;
  if (wasUnsure || small->blame.name() == failure.blame.name())
    return small;
  return Shrinker(checker, memory, limits, std::move(failure), /*blamesEachStep=*/true).run();
}

Expected<Failure> shrink(Checker &checker, Failure failure, ShrinkMemory &memory,
                         ShrinkLimits limits) {
  Expected<Failure> small = shrinkWithinStage(checker, std::move(failure), memory, limits);
  if (small && !small->recipe && small->blame.isBackEnd())
    if (Error error =
            narrowBackEndBlame(checker, small->text, small->language, small->result, small->blame))
      return error;
  return small;
}

Expected<Failure> shrinkFurther(Checker &checker, Failure shrunk, ShrinkMemory &memory,
                                ShrinkLimits limits) {
  const Configuration &configuration = shrunk.result.subject.configuration;
  bool isBackEndAlone = shrunk.language == Language::LlvmIr && configuration.backendOnly &&
                        configuration.strategy == Strategy::Native;
  if (shrunk.blame.isInLlvm() && !isBackEndAlone) {
    Expected<std::optional<Failure>> lower =
        Shrinker(checker, memory, limits, shrunk, /*blamesEachStep=*/false).descend();
    if (!lower)
      return lower.takeError();
    if (*lower)
      return shrink(checker, std::move(**lower), memory, limits);
  }
  // A recipe writes each step of its op and its context, needed or not.
  if (!std::exchange(shrunk.recipe, std::nullopt))
    return shrunk;
  return shrink(checker, std::move(shrunk), memory, limits);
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
