#include "oracles/judge/Judge.h"

#include "oracles/judge/HostileInputs.h"
#include "oracles/judge/Refuter.h"

using namespace llvm;

namespace lanecheck {

struct Judge::State {
  Solver &solver;
};

namespace {

/// The judging of one trial. Its lowerings share the source's run, and so its terms.
class Hearing {
public:
  explicit Hearing(const Trial &trial)
      : trial(trial), launch(terms, *trial.signature, trial.target, trial.block) {}

  Judgement judge(const Executable &code) {
    try {
      return judgeOrStop(code);
    } catch (const std::runtime_error &error) {
      return {.verdict = Verdict::Undecided, .reason = error.what()};
    }
  }

private:
  Judgement judgeOrStop(const Executable &code) {
    std::unique_ptr<Run> emitted;
    try {
      if (sourceStop)
        throw Stop(*sourceStop);
      if (!source)
        source = runSource(trial, launch);
      emitted = runToEnd(code, launch, Memory::Side::Emitted);
    } catch (const Stop &stop) {
      if (!source)
        sourceStop = stop;
      if (stop.kind == Stop::Kind::Undecided)
        throw;
      return judgeOnConstants(code, stop.what());
    }
    Judgement judgement = judgeOnTerms(code, *emitted);
    append_range(judgement.notes, source->notes);
    return judgement;
  }

  Judgement judgeOnConstants(const Executable &code, StringRef why) {
    Refuter refuter(trial, code, /*comparison=*/nullptr);
    std::optional<Counterexample> found = refuter.tryKnownInput();
    if (!found)
      found = refuter.tryHostileInputs(0, hostilePatternCount());
    Judgement judgement = found ? describe(*found, {}) : tested(refuter, why);
    append_range(judgement.notes, refuter.notes);
    return judgement;
  }

  Judgement judgeOnTerms(const Executable &code, Run &emitted) {
    Outputs outputs = pairOutputs(*source, emitted);
    requireNoRaceInSource(terms, expectedTerms(outputs.values));
    Comparison comparison(launch, outputs.values, source->undefinedIf);
    Refuter refuter(trial, code, &comparison);
    std::optional<Counterexample> found = refuter.tryKnownInput();
    if (!found)
      found =
          refuter.tryHostileInputs(0, trial.signature->isKernel ? 2 * hostilePatternCount() : 4);
    if (found)
      return describe(*found, compareInputs(terms, outputs.values[found->firstIndex]));
    requireKnownHardware(terms, actualTerms(outputs.values));
    return tested(refuter, "no proof was tried");
  }

  static Judgement tested(const Refuter &refuter, StringRef why) {
    if (refuter.passed() == 0)
      undecided("no input could be judged: " + (refuter.whyInconclusive.empty()
                                                    ? "the source allows any result"
                                                    : refuter.whyInconclusive));
    return {.verdict = Verdict::Tested, .reason = why.str()};
  }

  const Trial &trial;
  TermBuilder terms;
  Launch launch;
  std::unique_ptr<Run> source;
  std::optional<Stop> sourceStop;
};

} // namespace

Judge::Judge(Solver &solver) : state(std::make_unique<State>(solver)) {}
Judge::~Judge() = default;

std::vector<Judgement> Judge::judge(const Trial &trial) {
  Hearing hearing(trial);
  std::vector<Judgement> judgements;
  judgements.reserve(trial.candidates.size());
  for (const Candidate &candidate : trial.candidates)
    judgements.push_back(hearing.judge(*candidate.code));
  return judgements;
}

} // namespace lanecheck
