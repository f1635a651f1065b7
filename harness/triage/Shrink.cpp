#include "harness/triage/Shrink.h"

#include "generators/Generator.h"
#include "harness/triage/Edits.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"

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
/// A step that hangs takes all the time that it is given.
constexpr int checksPerHang = 100, checksPerHurriedHang = 20;
/// Shorter programs are not worth the edits that seldom help.
constexpr size_t shortEnough = 12;
/// In bytes. Such a program compiles in a moment, or never.
constexpr size_t smallText = 16384;
/// Edits of one op at a time wait until the function is this small.
constexpr unsigned fewOps = 64;

bool isLong(StringRef text) { return text.count('\n') > shortEnough; }

/// The symptom may be another, such as an element that is missing because a zero took its place.
bool confusesZeros(const Result &result) {
  StringRef reason = result.reason;
  return reason.contains("expected -0, got 0 ") || reason.contains("expected 0, got -0 ");
}

class Shrinker {
public:
  Shrinker(Checker &checker, ShrinkMemory &memory, ShrinkCondition condition, Failure failure,
           bool blamesEachStep)
      : checker(checker), memory(memory), condition(condition), best(std::move(failure)),
        signature(signatureOf(best.result)), blamesEachStep(blamesEachStep),
        patience(best.text.size() < smallText ? std::max(subject().patience, Patience::Short)
                                              : subject().patience) {}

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
      tryEdit(Edit::Isolate);
    }
    for (bool progressed = true; progressed;) {
      // Attributes may pin the launch, and a smaller launch makes each further step cheaper.
      progressed = editor && tryEdit(Edit::DropAnnotations);
      progressed |= editor && (tryEdit(Edit::DropAttributes) || tryEdit(Edit::DropOtherAttributes));
      progressed |= shrinkOptions();
      progressed |= best.recipe ? shrinkRecipe() : shrinkBlock();
      progressed |= editor && shrinkIr();
      // Only now: while needless ops are left, these could turn one into another fault's trigger.
      progressed = progressed || (editor && (takeDetours() || makePlainer()));
    }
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
               failure = {stage.text, stage.language, std::move(failure.result), {}, best.blame};
               Configuration &configuration = changed.configuration;
               configuration.backendOnly = best.blame.isBackEnd();
               // Only the back end's own strategies are still to run.
               bool isOfBackEnd =
                   best.language == Language::LlvmIr &&
                   is_contained({Strategy::Dpp, Strategy::Iterative}, configuration.strategy);
               if (!isOfBackEnd)
                 configuration.strategy = Strategy::Native;
             });
    };
    bool descended = tryStage(withoutRanges(input)) || tryStage(input);
    if (!problem.empty())
      return createStringError(problem);
    return descended ? std::optional(std::move(best)) : std::nullopt;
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
    return join_items(' ', optionsOf(subject), subject.usesSolver ? "z3" : "",
                      utostr(static_cast<unsigned>(subject.patience)), subject.knownInput,
                      failure.text);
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
    const Result &old = best.result;
    // The judge sees only some schedules of a race, and then the lanes may merely disagree.
    if (best.recipe && old.symptom == "lanes disagree" && result.verdict == Verdict::Race)
      return true;
    if (result.verdict != old.verdict || signatureOf(result) != signature)
      return false;
    // A recipe also changes its kind and type, and with them the way in which a value is wrong.
    if (best.recipe && isWrongValue(result) && isWrongValue(old))
      return true;
    return kindOfSymptom(result) == kindOfSymptom(old) ||
           (confusesZeros(result) && confusesZeros(old));
  }

  /// Makes the changed case the best if it fails in the same way.
  bool attempt(function_ref<void(Failure &, Case &)> change) {
    if (checksLeft-- <= 0)
      return false;
    Failure candidate = best;
    // Without an input, the cases of a recipe are the same ones that other shrinks try.
    candidate.result.subject.knownInput = best.recipe && !needsSolver ? "" : best.result.input;
    candidate.result.subject.usesSolver = needsSolver;
    candidate.result.subject.patience = patience;
    change(candidate, candidate.result.subject);
    if (!take(memory.results.get(keyOf(candidate), [&] { return check(candidate); }),
              candidate.result))
      return false;
    candidate.result.subject.patience = subject().patience;
    if (candidate.result.verdict == Verdict::Hang) {
      checksLeft -= patience == Patience::Least ? checksPerHurriedHang : checksPerHang;
      if (best.text.size() < smallText)
        patience = Patience::Least;
    }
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

  bool tryText(const std::string &text) {
    return attempt([&](Failure &failure, Case &) { failure.text = text; });
  }

  bool tryEdit(Edit edit, unsigned first = 0, unsigned count = 0) {
    std::optional<std::string> text = editor->apply(best.text, edit, first, count);
    auto sizeOf = [](StringRef text) { return std::pair(text.count('\n'), text.size()); };
    // Isolating also turns bitcode into text, and may spell the rest at greater length.
    bool mayGrow = is_contained(
        {Edit::Isolate, Edit::MakeSum, Edit::MakeSumOfArguments, Edit::MakeMinimum}, edit);
    if (!text || (!mayGrow && sizeOf(*text) >= sizeOf(best.text)))
      return false;
    return attempt([&](Failure &failure, Case &changed) {
      failure.text = *text;
      if (edit == Edit::Return || edit == Edit::ReturnFromMemory)
        changed.block = {target().waveSize};
    });
  }

  /// On halves of the function, then on quarters, down to single ops.
  bool tryOnRanges(Edit edit) {
    bool progressed = false;
    for (unsigned count = bit_ceil(editor->opCount(best.text)); count; count /= 2)
      for (unsigned piece = divideCeil(editor->opCount(best.text), count); piece && checksLeft > 0;
           --piece)
        progressed |= tryEdit(edit, (piece - 1) * count, count);
    return progressed;
  }

  /// The earliest value that is wrong becomes the output.
  bool tryOnEarliest(Edit edit) {
    unsigned count = editor->opCount(best.text);
    return count <= fewOps && any_of(seq(count), [&](unsigned op) { return tryEdit(edit, op, 1); });
  }

  bool tryAny(ArrayRef<std::string> texts) {
    return any_of(texts, [&](const std::string &text) { return tryText(text); });
  }

  bool shrinkIr() {
    bool progressed = false;
    for (Edit edit : {Edit::Erase, Edit::Fold, Edit::KeepFirst, Edit::KeepLast})
      progressed |= tryOnRanges(edit);
    progressed |= tryOnEarliest(Edit::Return) || tryOnEarliest(Edit::Store);
    for (Edit edit : {Edit::MakeArgument, Edit::MakeZero, Edit::DropFlags, Edit::DropValueFlags})
      progressed |= tryOnRanges(edit);
    progressed |= tryEdit(Edit::DropArguments);
    while (tryAny(withShorterVectors(best.text, best.language)))
      progressed = true;
    return progressed;
  }

  /// The text after these passes, which run in the toolchain's process as they too may crash.
  std::optional<std::string> after(StringRef passes) {
    LoweringRequest request = {.source = best.text,
                               .language = best.language,
                               .functions = {{subject().function, subject().block}},
                               .configuration = {.target = target()},
                               .keepStages = true,
                               .patience = Patience::Least,
                               .passes = passes.str()};
    std::vector<Lowering> lowerings;
    if (checksLeft-- <= 0 || !take(checker.toolchain().lower(request), lowerings))
      return std::nullopt;
    ArrayRef<Stage> stages = lowerings.front().stages;
    if (stages.size() < 2 || stages.back().text == stages.front().text)
      return std::nullopt;
    std::optional<std::string> text =
        editor->apply(stages.back().text, Edit::DropAnnotations, 0, 0);
    return text ? editor->apply(*text, Edit::DropOtherAttributes, 0, 0) : text;
  }

  /// Goes to a text that may be longer and shrinks that. Comes back unless it ends up no worse.
  bool tryDetour(const std::optional<std::string> &text, bool mustGain = true) {
    Failure start = best;
    if (!text || StringRef(*text).count('\n') > 2 * fewOps || !tryText(*text))
      return false;
    while (shrinkIr()) {
    }
    auto costOf = [](StringRef text) {
      return std::tuple(std::max(text.count('\n'), shortEnough), text.count(" label "),
                        text.count('\n'));
    };
    if (mustGain ? costOf(best.text) < costOf(start.text) : !isLong(best.text))
      return true;
    best = std::move(start);
    return false;
  }

  /// For where no single edit helps.
  bool takeDetours() {
    if (best.language == Language::Mlir || editor->opCount(best.text) > fewOps)
      return false;
    // It narrows operations, so one fault of selection would have a title for each wide form.
    if (best.blame.isBackEnd() && target().isAmd() && !std::exchange(hasPrepared, true) &&
        tryDetour(after("amdgpu-codegenprepare"), /*mustGain=*/false))
      return true;
    for (StringRef passes : {"sroa", "simplifycfg", "function(loop(loop-rotate),simplifycfg)",
                             "function(loop-unroll<O3>,simplifycfg)", "scalarizer", "early-cse"})
      if (tryDetour(after(passes)))
        return true;
    if (!isLong(best.text))
      return false;
    for (Edit edit : {Edit::EndEarly, Edit::TwoTrips})
      for (unsigned op : seq(editor->opCount(best.text)))
        if (tryDetour(editor->apply(best.text, edit, op, 1)))
          return true;
    return tryDetour(after("instcombine<no-verify-fixpoint>"));
  }

  /// What is still there afterwards is needed by the fault, and not by this case of it.
  bool makePlainer() {
    if (isLong(best.text) && (tryOnRanges(Edit::Reuse) || tryOnEarliest(Edit::ReturnFromMemory)))
      return true;
    if (best.language == Language::Mlir)
      return false;
    bool progressed = false;
    while (tryAny(withPlainerTypes(best.text)))
      progressed = true;
    // A lone operation is the subject of the fault. Another in its place may have its own.
    if (editor->opCount(best.text) <= 2)
      return progressed;
    progressed |= tryOnRanges(Edit::MakeSum);
    progressed |= tryOnRanges(Edit::MakeSumOfArguments);
    return tryOnRanges(Edit::MakeMinimum) || progressed;
  }

  Checker &checker;
  ShrinkMemory &memory;
  const ShrinkCondition condition;
  Failure best;
  const std::string signature;
  const bool blamesEachStep;
  /// That of the steps. An edit may run into a hang that is not the failure's own.
  Patience patience;
  std::unique_ptr<Editor> editor;
  /// Set for a file on which the toolchain dies, if the reference can run it. Recipes are defined.
  bool startedDefined = false;
  bool needsSolver = false;
  bool hasPrepared = false;
  int checksLeft = maxChecks;
  std::string problem;
};

} // namespace

static Expected<Failure> shrinkWithinStage(Checker &checker, Failure failure, ShrinkMemory &memory,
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
  bool wasUnsure = !failure.blame.doubt.empty() || small->result.verdict == Verdict::Race;
  if (wasUnsure || small->blame.name() == failure.blame.name())
    return small;
  return Shrinker(checker, memory, condition, std::move(failure), /*blamesEachStep=*/true).run();
}

Expected<Failure> shrink(Checker &checker, Failure failure, ShrinkMemory &memory,
                         ShrinkCondition condition) {
  Expected<Failure> small = shrinkWithinStage(checker, std::move(failure), memory, condition);
  if (small && !small->recipe && small->blame.isBackEnd() && small->blame.pass.empty() &&
      small->result.stage.empty())
    if (Error error = findMachinePass(checker, small->text, small->language, small->result)
                          .moveInto(small->blame.pass))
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

Failure hurried(Failure failure) {
  if (failure.result.verdict == Verdict::Hang)
    failure.result.subject.patience = Patience::Least;
  return failure;
}

Error checkPatiently(Checker &checker, Failure &failure) {
  Case subject = failure.result.subject;
  Patience patience = std::exchange(subject.patience, Patience::Full);
  Error error = checker.check(failure.text, failure.language, subject).moveInto(failure.result);
  // Writing a hang's files lowers it once more.
  if (failure.result.verdict == Verdict::Hang)
    failure.result.subject.patience = patience;
  return error;
}

} // namespace lanecheck
