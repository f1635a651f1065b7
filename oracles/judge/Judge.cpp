#include "oracles/judge/Judge.h"

#include "oracles/judge/LaunchJudge.h"
#include "oracles/judge/Launches.h"
#include "oracles/simt/Arguments.h"
#include "oracles/simt/LatitudeNotes.h"
#include "oracles/terms/MemoryBudget.h"
#include "oracles/terms/TermTable.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace lanecheck {

struct Judge::State {
  explicit State(Solver &solver) : solver(solver), lemmas(solver) {}
  Solver &solver;
  Lemmas lemmas;
};

static void appendNew(std::vector<std::string> &known, ArrayRef<std::string> more) {
  for (const std::string &text : more)
    if (!is_contained(known, text))
      known.push_back(text);
}

void Judgement::include(Judgement further) {
  if (further.verdict > Verdict::Tested) {
    *this = std::move(further);
    return;
  }
  if (further.verdict > verdict) {
    verdict = further.verdict;
    reason = "with " + further.launches.front() + ": " + further.reason;
  }
  appendNew(launches, further.launches);
  appendNew(assumes, further.assumes);
  appendNew(notes, further.notes);
}

namespace {

/// Runs the launches of one trial. The lowerings that need one share the source's run in it.
class Launches {
public:
  Launches(const Trial &given, Lemmas &lemmas) : trial(given), lemmas(lemmas) {
    trial.environment = firstEnvironment(trial);
  }

  std::vector<Judgement> judgeAll() {
    judgeFirst();
    for (LaunchJudgement &judgement : judgements) {
      plans.push_back(judgement.verdict <= Verdict::Tested
                          ? planLaunches(trial, judgement.observations)
                          : std::vector<Alternatives>());
      conclude(judgement);
    }
    for (auto [candidate, plan] : enumerate(plans))
      for (const Alternatives &alternatives : plan)
        for (const FurtherLaunch &launch : alternatives)
          if (judgements[candidate].verdict > Verdict::Tested || judgeFurther(candidate, launch))
            break;
    return {judgements.begin(), judgements.end()};
  }

private:
  struct Done {
    FurtherLaunch launch;
    size_t candidate;
    bool counts;
  };

  void judgeFirst() {
    judgements = judgeLaunch(trial, lemmas);
    for (const FurtherLaunch &launch : otherFirstLaunches(trial)) {
      if (!all_of(judgements, std::mem_fn(&LaunchJudgement::isRuledOut)))
        return;
      Trial other = trial;
      other.environment = launch.environment;
      if (auto found = judgeLaunch(other, lemmas); !found.front().isRuledOut) {
        judgements = std::move(found);
        trial = other;
      }
    }
  }

  static void conclude(LaunchJudgement &judgement) {
    const Observations &seen = judgement.observations;
    if (judgement.verdict == Verdict::Proved && !seen.obstacle.empty()) {
      judgement.verdict = Verdict::Tested;
      judgement.reason = seen.obstacle;
    }
    if (judgement.verdict <= Verdict::Tested)
      judgement.assumes.assign(seen.assumptions.begin(), seen.assumptions.end());
  }

  /// Returns whether the launch counts. Later candidates that may need it are judged along.
  bool judgeFurther(size_t candidate, const FurtherLaunch &launch) {
    auto findDone = [&](size_t index) {
      return find_if(done, [&](const Done &entry) {
        return entry.candidate == index && entry.launch == launch;
      });
    };
    if (auto known = findDone(candidate); known != done.end())
      return known->counts;

    Trial further = trial;
    further.block = launch.block;
    further.environment = launch.environment;
    further.isFurther = true;
    further.triesFewInputs |= !trial.isThorough;
    // A loop over the workgroups would not end in the largest grids.
    if (launch.environment.runsLastOnly)
      further.maxSourceSteps =
          std::min(trial.maxSourceSteps, 4 * judgements[candidate].observations.sourceSteps + 1000);
    further.candidates.clear();
    SmallVector<size_t> members;
    for (size_t index = candidate; index < plans.size(); ++index)
      if (judgements[index].verdict <= Verdict::Tested &&
          any_of(plans[index],
                 [&](const Alternatives &other) { return is_contained(other, launch); })) {
        members.push_back(index);
        further.candidates.push_back(trial.candidates[index]);
      }
    // No proof is at stake for those that have none, so a few inputs will do.
    further.usesSolver &= trial.isThorough || any_of(members, [&](size_t index) {
                            return judgements[index].verdict == Verdict::Proved;
                          });
    std::vector<LaunchJudgement> found = judgeLaunch(further, lemmas);
    for (auto [index, judgement] : zip_equal(members, found))
      done.push_back({launch, index, takeIn(judgements[index], std::move(judgement), launch)});
    return findDone(candidate)->counts;
  }

  static bool takeIn(Judgement &whole, LaunchJudgement part, const FurtherLaunch &launch) {
    if (part.isRuledOut)
      return false;
    if (is_contained(part.notes, partialSubgroupNote) &&
        !is_contained(whole.notes, partialSubgroupNote)) {
      appendNew(whole.assumes, {"all lanes of a subgroup reach gpu.subgroup_reduce"});
      return false;
    }
    if (part.holdsForOneOrder && launch.allowsOneOrder)
      part.verdict = Verdict::Proved;
    if (launch.mayBeImpossible && part.verdict > Verdict::Tested) {
      part.verdict = Verdict::Tested;
      part.reason = "it fails for some contents of an internal variable, which may never arise";
    }
    conclude(part);
    if (part.verdict == Verdict::Undecided)
      part.reason = "with " + part.launches.front() + ": " + part.reason;
    whole.include(std::move(part));
    return true;
  }

  Trial trial;
  Lemmas &lemmas;
  /// By candidate.
  std::vector<LaunchJudgement> judgements;
  std::vector<std::vector<Alternatives>> plans;
  std::vector<Done> done;
};

} // namespace

Judge::Judge(Solver &solver) : state(std::make_unique<State>(solver)) {}
Judge::~Judge() = default;

/// Code with memref descriptors has a signature of its own, and so cannot share the source's run.
static Judgement judgeAs(const Signature &signature, Trial trial, const Candidate &candidate,
                         Lemmas &lemmas) {
  trial.signature = &signature;
  trial.candidates = {candidate};
  return Launches(trial, lemmas).judgeAll().front();
}

static std::vector<Judgement> judgeCandidates(const Trial &trial, Lemmas &lemmas) {
  auto takesDescriptors = [&](const Candidate &candidate) {
    return withDescriptors(*trial.signature, *candidate.code) && candidate.code->argumentBytes();
  };
  Trial bare = trial;
  erase_if(bare.candidates, takesDescriptors);
  std::vector<Judgement> judgements;
  if (!bare.candidates.empty())
    judgements = Launches(bare, lemmas).judgeAll();
  for (auto [index, candidate] : enumerate(trial.candidates)) {
    std::optional<Signature> expanded = withDescriptors(*trial.signature, *candidate.code);
    if (expanded && candidate.code->argumentBytes()) {
      judgements.insert(judgements.begin() + index, judgeAs(*expanded, trial, candidate, lemmas));
    } else if (expanded && judgements[index].verdict > Verdict::Tested) {
      // A plain function in AMDGCN does not declare its parameters.
      Judgement other = judgeAs(*expanded, trial, candidate, lemmas);
      other.assumes.emplace_back("callers pass each memref as a descriptor");
      if (other.verdict <= Verdict::Tested)
        judgements[index] = std::move(other);
    }
  }
  return judgements;
}

std::vector<Judgement> Judge::judge(const Trial &trial) {
  MemoryBudget budget;
  std::vector<Judgement> judgements;
  try {
    judgements = judgeCandidates(trial, state->lemmas);
  } catch (const std::bad_alloc &) {
    // It may have come in the middle of anything, even of a question to the solver.
    state->solver.restart();
    state = std::make_unique<State>(state->solver);
    judgements.assign(trial.candidates.size(),
                      {Verdict::Undecided, "the system has too little memory for the case"});
  }
  SpareTables::dropLargeOnes();
  return judgements;
}

} // namespace lanecheck
