#include "harness/triage/Shrink.h"

#include "generators/Generator.h"
#include "harness/triage/Edits.h"

using namespace llvm;

namespace lanecheck {

template <typename T>
Expected<T> ShrinkMemory::Table<T>::get(StringRef key, function_ref<Expected<T>()> compute) {
  constexpr size_t maxEntries = 20'000, maxKeyBytes = 4096;
  std::unique_lock lock(mutex);
  if (auto entry = entries.find(key); entry != entries.end())
    return entry->second;
  lock.unlock();
  Expected<T> value = compute();
  if (!value || key.size() > maxKeyBytes)
    return value;
  lock.lock();
  if (entries.size() == maxEntries)
    entries.clear();
  entries[key] = *value;
  return value;
}

namespace {

constexpr int maxChecks = 2000;
/// A step that still hangs takes the whole time limit.
constexpr int checksPerHang = 100;

class Shrinker {
public:
  Shrinker(Checker &checker, ShrinkMemory &memory, ShrinkCondition condition, Failure failure,
           bool blamesEachStep)
      : checker(checker), memory(memory), condition(condition), best(std::move(failure)),
        signature(signatureOf(best.result)), blamesEachStep(blamesEachStep) {}

  Expected<Failure> run() {
    // Z3 is slow to prove the steps that pass. It helps only if no hostile input shows the fault.
    if (best.result.stage.empty())
      needsSolver = !attempt([](Failure &, Case &changed) { changed.knownInput.clear(); });
    if (!best.recipe) {
      Expected<SourceModule> module = checker.read({best.text, "case"}, best.language);
      if (!module)
        return module.takeError();
      startedDefined = !best.result.stage.empty() && isDefined(*module, subject());
      editor = makeEditor(best.language, subject().function);
      tryEdit(Edit::Isolate, 0, 0);
    }
    for (bool progressed = true; progressed;) {
      progressed = shrinkOptions();
      progressed |= best.recipe ? shrinkRecipe() : shrinkBlock();
      progressed |= editor && shrinkIr();
    }
    if (!problem.empty())
      return createStringError(problem);
    return std::move(best);
  }

  static Expected<Blame> blameOf(Checker &checker, ShrinkMemory &memory, const Failure &failure) {
    return memory.blames.get(keyOf(failure), [&] {
      return findBlame(checker, failure.text, failure.language, failure.result);
    });
  }

private:
  const Case &subject() const { return best.result.subject; }
  Target target() const { return subject().configuration.target; }

  static std::string keyOf(const Failure &failure) {
    const Case &subject = failure.result.subject;
    return optionsOf(subject) + (subject.usesSolver ? " z3 " : " ") + subject.knownInput + "\n" +
           failure.text;
  }

  /// An edit may leave text that does not verify, or a launch that the kernel rules out.
  Expected<Result> check(const Failure &candidate) {
    const Case &subject = candidate.result.subject;
    Expected<SourceModule> module = checker.read({candidate.text, "case"}, candidate.language);
    if (!module) {
      consumeError(module.takeError());
      return Result();
    }
    const SourceFunction *function = module->find(subject.function);
    if (!function || !allowsLaunch(*function, subject.block))
      return Result();
    Expected<std::vector<Result>> results = checker.check(*module, subject);
    if (!results)
      return results.takeError();
    // Where the toolchain dies nothing is judged, so undefined behaviour would go unseen.
    bool isUnjudged = isFinding(results->front().verdict) && !results->front().stage.empty();
    if (isUnjudged && startedDefined && !isDefined(*module, subject))
      return Result();
    return std::move(results->front());
  }

  /// Whether the source, judged against itself, has no race and no undefined behaviour.
  bool isDefined(const SourceModule &module, Case subject) {
    subject.usesSolver = false;
    return checker.judge(module, subject, *module.find(subject.function)).verdict <=
           Verdict::Tested;
  }

  bool allowsLaunch(const SourceFunction &function, BlockSize block) const {
    if (block == subject().block)
      return true;
    bool isPartialWave = block.threads() % target().waveSize;
    if (!function.signature.isKernel)
      return block == BlockSize{target().waveSize};
    return !function.exactBlock && block.threads() >= function.minThreads &&
           !(function.constructs.subgroupReduce && isPartialWave);
  }

  template <typename T>
  bool take(Expected<T> value, T &destination) {
    if (Error error = std::move(value).moveInto(destination)) {
      problem = toString(std::move(error));
      checksLeft = 0;
    }
    return problem.empty();
  }

  bool failsAlike(const Result &result) const {
    if (result.verdict != best.result.verdict || signatureOf(result) != signature)
      return false;
    // A recipe also changes its kind and type, and with them the way in which a value is wrong.
    return result.symptom == best.result.symptom ||
           (best.recipe && isWrongValue(result) && isWrongValue(best.result));
  }

  /// Makes the changed case the best if it fails in the same way.
  bool attempt(function_ref<void(Failure &, Case &)> change) {
    if (checksLeft-- <= 0)
      return false;
    Failure candidate = best;
    // Without an input, the cases of a recipe are the same ones that other shrinks try.
    candidate.result.subject.knownInput = best.recipe && !needsSolver ? "" : best.result.input;
    candidate.result.subject.usesSolver = needsSolver;
    change(candidate, candidate.result.subject);
    if (!take(memory.results.get(keyOf(candidate), [&] { return check(candidate); }),
              candidate.result))
      return false;
    if (candidate.result.verdict == Verdict::Hang)
      checksLeft -= checksPerHang;
    if (!failsAlike(candidate.result))
      return false;
    if (blamesEachStep && !(take(blameOf(checker, memory, candidate), candidate.blame) &&
                            candidate.blame.name() == best.blame.name()))
      return false;
    if (bool holds = true; condition && !(take(condition(candidate), holds) && holds))
      return false;
    best = std::move(candidate);
    return true;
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

  bool tryEdit(Edit edit, unsigned first, unsigned count) {
    std::optional<std::string> text = editor->apply(best.text, edit, first, count);
    auto sizeOf = [](StringRef text) { return std::pair(text.count('\n'), text.size()); };
    // Isolating also turns bitcode into text, and may spell the rest at greater length.
    return text && (edit == Edit::Isolate || sizeOf(*text) < sizeOf(best.text)) &&
           attempt([&](Failure &failure, Case &) { failure.text = *text; });
  }

  /// Each edit on halves of the function, then on quarters, down to single ops.
  bool shrinkIr() {
    bool progressed = false;
    for (Edit edit : allOpEdits)
      for (unsigned count = bit_ceil(editor->opCount(best.text)); count; count /= 2)
        for (unsigned piece = divideCeil(editor->opCount(best.text), count);
             piece && checksLeft > 0; --piece)
          progressed |= tryEdit(edit, (piece - 1) * count, count);
    for (std::string &text : withShorterVectors(best.text, best.language))
      if (attempt([&](Failure &failure, Case &) { failure.text = text; }))
        return true;
    return progressed;
  }

  Checker &checker;
  ShrinkMemory &memory;
  const ShrinkCondition condition;
  Failure best;
  const std::string signature;
  const bool blamesEachStep;
  std::unique_ptr<Editor> editor;
  /// Set for a file on which the toolchain dies, if the reference can run it. Recipes are defined.
  bool startedDefined = false;
  bool needsSolver = false;
  int checksLeft = maxChecks;
  std::string problem;
};

} // namespace

Expected<Failure> shrink(Checker &checker, Failure failure, ShrinkMemory &memory,
                         ShrinkCondition condition) {
  if (Error error = Shrinker::blameOf(checker, memory, failure).moveInto(failure.blame))
    return error;
  // Blame costs several checks, and seldom moves. So try first without it.
  Expected<Failure> small =
      Shrinker(checker, memory, condition, failure, /*blamesEachStep=*/false).run();
  if (!small)
    return small;
  if (Error error = Shrinker::blameOf(checker, memory, *small).moveInto(small->blame))
    return error;
  // A race shows on few inputs, so in a large case an early stage may have seemed right.
  bool wasUnsure = !failure.blame.doubt.empty() || failure.result.verdict == Verdict::Race;
  if (wasUnsure || small->blame.name() == failure.blame.name())
    return small;
  return Shrinker(checker, memory, condition, std::move(failure), /*blamesEachStep=*/true).run();
}

Expected<Failure> shrinkHang(Checker &checker, ToolchainOptions toolchain, Failure failure) {
  toolchain.hangSeconds = 1;
  Checker impatient({.toolchain = toolchain});
  ShrinkMemory memory;
  Expected<Failure> small = shrink(impatient, failure, memory);
  if (!small)
    return small;
  // The recipe gives the title. The text may get shorter than any recipe's.
  if (std::optional<gen::Recipe> recipe = std::exchange(small->recipe, std::nullopt)) {
    small = shrink(impatient, std::move(*small), memory);
    if (!small)
      return small;
    small->recipe = std::move(recipe);
  }
  failure.blame = small->blame;
  if (Error error = checker.check(small->text, small->language, small->result.subject)
                        .moveInto(small->result))
    return error;
  return small->result.verdict == Verdict::Hang ? std::move(*small) : std::move(failure);
}

} // namespace lanecheck
