#include "harness/triage/reduce/Attempts.h"

#include "harness/triage/identify/FaultKey.h"
#include "harness/triage/identify/Message.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace lanecheck {

/// In bytes. Such a program compiles in a moment, or never.
static constexpr size_t smallText = 16384;
static constexpr unsigned smallBlock = 64;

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

static std::string memoryKeyOf(const Failure &failure) {
  const Case &subject = failure.result.subject;
  return join_items(' ', optionsOf(subject), subject.usesSolver ? "z3" : "",
                    subject.judgesIr ? "ir" : "", utostr(static_cast<unsigned>(subject.patience)),
                    utostr(subject.maxSourceSteps), subject.knownInput, failure.text);
}

int costOf(const Failure &step) {
  constexpr int ofLongRun = 100, ofHurriedHang = 20, ofNoProof = 4;
  constexpr size_t bytesPerCheck = 4096, termsPerCheck = 10'000;
  const Result &result = step.result;
  if (result.verdict == Verdict::Hang)
    return result.subject.patience == Patience::Least ? ofHurriedHang : ofLongRun;
  if (result.doesNotEnd && !isFinding(result.verdict) &&
      result.subject.maxSourceSteps > stepsOfShortRun)
    return ofLongRun;
  return (result.verdict == Verdict::Tested ? ofNoProof : 1) +
         static_cast<int>(step.text.size() / bytesPerCheck + result.size / termsPerCheck);
}

Expected<Blame> blameOf(Checker &checker, ShrinkMemory &memory, const Failure &failure) {
  return memory.blames.get(memoryKeyOf(failure), [&] {
    return findBlame(checker, failure.text, failure.language, failure.result);
  });
}

Attempts::Attempts(Checker &checker, ShrinkMemory &memory, ShrinkLimits limits, Failure failure,
                   bool blamesEachStep)
    : checker(checker), best(std::move(failure)), checksLeft(limits.checks), memory(memory),
      condition(limits.condition), signature(signatureOf(best.result)),
      blamesEachStep(blamesEachStep),
      patience(best.text.size() < smallText ? std::max(subject().patience, Patience::Short)
                                            : subject().patience) {}

/// An edit may leave text that does not verify, or a launch that the kernel rules out.
Expected<Result> Attempts::check(const Failure &candidate) {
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
  return std::move(results->front());
}

/// The source judged against itself. A finding ends the judge's search at its input, and where the
/// toolchain dies nothing is judged at all, so only this shows all that is wrong with a source.
Expected<Result> Attempts::judgeSource(const Failure &failure) {
  Failure bare{failure.text, failure.language};
  Case &subject = bare.result.subject = {.function = failure.result.subject.function,
                                         .configuration = {.target = target()},
                                         .block = failure.result.subject.block};
  subject.usesSolver = false;
  subject.maxSourceSteps = maxSourceSteps;
  return memory.sources.get(memoryKeyOf(bare), [&]() -> Expected<Result> {
    Expected<SourceModule> module = checker.read({bare.text, "case"}, bare.language);
    if (!module) {
      consumeError(module.takeError());
      return Result();
    }
    return checker.judge(*module, subject, *module->find(subject.function));
  });
}

bool Attempts::staysDefined(const Failure &candidate) {
  Result source, before;
  if (!take(judgeSource(candidate), source))
    return false;
  // Wrong code shows by itself that its source can be judged.
  auto isUnjudged = [&](const Result &result) {
    return best.result.stage && result.verdict > Verdict::Tested;
  };
  if (!source.sourceMayBeUndefined && !isUnjudged(source))
    return true;
  return take(judgeSource(best), before) &&
         (before.sourceMayBeUndefined || !source.sourceMayBeUndefined) &&
         (isUnjudged(before) || !isUnjudged(source));
}

bool Attempts::allowsLaunch(const SourceFunction &function, BlockSize block) const {
  if (block == subject().block)
    return true;
  bool isPartialWave = block.threads() % target().waveSize;
  if (!function.signature.isKernel)
    return block == BlockSize{target().waveSize};
  return !function.exactBlock && block.threads() >= function.minThreads &&
         !(function.constructs.subgroupReduce && isPartialWave);
}

bool Attempts::failsAlike(const Result &result) const {
  const Result &old = best.result;
  // The judge sees only some schedules of a race, and all of those may give one wrong value.
  bool mayHaveRaced = old.symptom == Symptom::LanesDisagree ||
                      (old.verdict == Verdict::WrongCode && isWrongValue(old) &&
                       result.subject.block == old.subject.block);
  if (best.recipe && mayHaveRaced && result.verdict == Verdict::Race && !result.rule)
    return true;
  if (result.verdict != old.verdict || signatureOf(result) != signature)
    return false;
  // A recipe also changes its kind and type, and with them the way in which a value is wrong.
  if (best.recipe && isWrongValue(result) && isWrongValue(old))
    return true;
  // The symptom may be another, such as an element that is missing because a zero took its place.
  return kindOfSymptom(result.symptom) == kindOfSymptom(old.symptom) ||
         (result.confusesZeros && old.confusesZeros);
}

void Attempts::hurryIfQuick() {
  if (!best.result.stage || best.result.verdict == Verdict::Hang)
    return;
  Patience before = std::exchange(patience, Patience::Least);
  if (!attempt([](Failure &, Case &) {}))
    patience = before;
}

void Attempts::keepRunsShort() {
  constexpr uint64_t fewestSteps = 256, mostSteps = 4096;
  for (maxSourceSteps = fewestSteps; maxSourceSteps <= mostSteps; maxSourceSteps *= 4)
    if (Result source; best.result.stage
                           ? take(judgeSource(best), source) && source.verdict <= Verdict::Tested
                           : attempt([](Failure &, Case &) {})) {
      // Some steps make a run longer.
      maxSourceSteps *= 2;
      return;
    }
  // A crash needs no run at all.
  maxSourceSteps = best.result.stage ? fewestSteps : stepsOfLongRun;
}

bool Attempts::attempt(function_ref<void(Failure &, Case &)> change) {
  if (checksLeft <= 0)
    return false;
  Failure candidate = best;
  // Without an input, the cases of a recipe are the same ones that other shrinks try.
  candidate.result.subject.knownInput = best.recipe && !needsSolver ? "" : best.result.input;
  candidate.result.subject.usesSolver = needsSolver;
  candidate.result.subject.judgesIr = best.result.isOnlyInIr;
  candidate.result.subject.patience = patience;
  candidate.result.subject.maxSourceSteps = maxSourceSteps;
  change(candidate, candidate.result.subject);
  // In a large block, one step on all inputs can take many seconds.
  candidate.result.subject.triesFewInputs = candidate.result.subject.block.threads() > smallBlock;
  if (!take(memory.results.get(memoryKeyOf(candidate), [&] { return check(candidate); }),
            candidate.result))
    return false;
  checksLeft -= costOf(candidate);
  candidate.result.subject.patience = subject().patience;
  candidate.result.subject.triesFewInputs = false;
  candidate.result.subject.maxSourceSteps = subject().maxSourceSteps;
  if (candidate.result.verdict == Verdict::Hang && best.text.size() < smallText &&
      best.result.verdict != Verdict::Hang)
    patience = Patience::Least;
  if (!failsAlike(candidate.result))
    return false;
  if (blamesEachStep && !(take(blameOf(checker, memory, candidate), candidate.blame) &&
                          candidate.blame.name() == best.blame.name()))
    return false;
  if (bool holds = true; condition && !(take(condition(candidate), holds) && holds))
    return false;
  if (keepsDefined && !staysDefined(candidate))
    return false;
  best = std::move(candidate);
  return true;
}

} // namespace lanecheck
