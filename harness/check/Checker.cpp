#include "harness/check/Checker.h"

#include "harness/solver/Z3Process.h"
#include "oracles/judge/GivenInput.h"

#include "llvm/ADT/StringExtras.h"

#include <map>

using namespace llvm;

namespace lanecheck {

Expected<SourceModule> SourceModule::read(SourceReader &reader, MemoryBufferRef text,
                                          Language language) {
  SourceModule module;
  module.text = text.getBuffer();
  module.language = language;
  if (Error error = reader.read(text, language).moveInto(module.source))
    return error;
  for (const std::unique_ptr<SourceFunction> &function : module.source->functions())
    module.byName[function->signature.name] = function.get();
  return module;
}

bool applies(Strategy strategy, const SourceFunction &function, Target target) {
  return strategy == Strategy::Native ||
         is_contained(strategiesFor(function.constructs, target), strategy);
}

namespace {

/// Parses each text once, however many functions were lowered into it.
class AssemblyCache {
public:
  Expected<const Executable *> find(const std::string &text, const Case &subject) {
    auto [position, isNew] = entries.try_emplace(&text);
    Entry &entry = position->second;
    if (isNew)
      if (Error error = parseAssembly({text, "assembly"}, subject.configuration.target)
                            .moveInto(entry.assembly))
        entry.problem = toString(std::move(error));
    if (!entry.assembly)
      return createStringError("the emitted code is not understood: " + entry.problem);
    if (const Executable *code = entry.assembly->find(subject.function))
      return code;
    return createStringError("the emitted code does not define this function");
  }

private:
  struct Entry {
    std::unique_ptr<Assembly> assembly;
    std::string problem;
  };
  std::map<const std::string *, Entry> entries;
};

} // namespace

struct Checker::State {
  explicit State(const CheckerOptions &options)
      : isThorough(options.isThorough), toolchain(options.toolchain),
        solver({.dumpFolder = options.smtFolder}) {}

  Trial trialOf(const SourceFunction &function, const Case &subject) const {
    return {.signature = &function.signature,
            .source = &function,
            .target = subject.configuration.target,
            .block = subject.block,
            .knownInput = subject.knownInput,
            .isThorough = isThorough,
            .usesSolver = subject.usesSolver,
            .maxSourceSteps = subject.maxSourceSteps};
  }

  /// A refusal of the user's input takes the place of a pass. A finding stands, with a note.
  std::vector<Judgement> judgeTrial(Trial trial, bool isInputGiven) {
    if (!isInputGiven)
      return judge.judge(trial);
    GivenInput given(trial.knownInput);
    trial.givenInput = &given;
    std::vector<Judgement> judgements = judge.judge(trial);
    if (std::optional<std::string> refusal = given.refusal())
      for (Judgement &judgement : judgements) {
        if (judgement.verdict <= Verdict::Tested)
          judgement = {Verdict::Undecided, *refusal};
        else if (isFinding(judgement.verdict))
          judgement.notes.push_back(*refusal);
      }
    return judgements;
  }

  bool isThorough;
  SourceReader reader;
  Toolchain toolchain;
  Z3Process solver;
  Judge judge{solver};
};

Checker::Checker(const CheckerOptions &options) : state(std::make_unique<State>(options)) {}
Checker::~Checker() = default;

Toolchain &Checker::toolchain() { return state->toolchain; }
Solver &Checker::solver() { return state->solver; }

Expected<SourceModule> Checker::read(MemoryBufferRef text, Language language) {
  return SourceModule::read(state->reader, text, language);
}

/// Why there is nothing to ask of the toolchain, if that is so.
static std::optional<std::string> objectionTo(const SourceFunction &function,
                                              const Configuration &configuration) {
  if (std::optional<std::string> limit = function.limitPassed())
    return limit;
  Target target = configuration.target;
  if (function.vendor && *function.vendor != target.chip->vendor)
    return std::string("the function is written for ") + (target.isAmd() ? "NVPTX" : "AMDGPU");
  if (applies(configuration.strategy, function, target))
    return std::nullopt;
  SmallVector<StringRef> choices;
  for (Strategy strategy : strategiesFor(function.constructs, target))
    choices.push_back(nameOf(strategy));
  return "the strategy does not apply; on this target the function takes " + join(choices, ", ");
}

Expected<std::vector<Lowering>> Checker::lower(const SourceModule &module, ArrayRef<Case> cases,
                                               Keep keep) {
  struct Group {
    LoweringRequest request;
    std::vector<size_t> members;
  };
  std::vector<Group> groups;
  std::vector<Lowering> lowerings(cases.size());
  for (auto [index, subject] : enumerate(cases)) {
    const SourceFunction *function = module.find(subject.function);
    if (!function)
      return createStringError("the source has no function '" + subject.function + "'");
    if (std::optional<std::string> objection = objectionTo(*function, subject.configuration)) {
      lowerings[index] = {.status = Lowering::Status::Declined, .message = *objection};
      continue;
    }
    auto group = find_if(groups, [&](const Group &candidate) {
      return candidate.request.configuration == subject.configuration &&
             candidate.request.patience == subject.patience;
    });
    if (group == groups.end())
      group = groups.insert(group, {{.source = module.source->textToLower(),
                                     .language = module.language,
                                     .configuration = subject.configuration,
                                     .keepStages = keep >= Keep::Stages,
                                     .keepPasses = keep == Keep::Passes,
                                     .keepEvents = keep == Keep::Events,
                                     .patience = subject.patience}});
    group->request.functions.push_back({subject.function, subject.block});
    group->members.push_back(index);
  }

  for (const Group &group : groups) {
    Expected<std::vector<Lowering>> lowered = state->toolchain.lower(group.request);
    if (!lowered)
      return lowered.takeError();
    for (auto [index, lowering] : zip_equal(group.members, *lowered))
      lowerings[index] = std::move(lowering);
  }
  return lowerings;
}

static Verdict verdictOfFailure(Lowering::Status status) {
  switch (status) {
  case Lowering::Status::Declined:
    return Verdict::Declined;
  case Lowering::Status::Invalid:
    return Verdict::Invalid;
  case Lowering::Status::Crash:
    return Verdict::Crash;
  case Lowering::Status::Hang:
    return Verdict::Hang;
  case Lowering::Status::Lowered:
    break;
  }
  llvm_unreachable("not a failure");
}

static void conclude(Result &result, Verdict verdict, StringRef message) {
  auto [firstLine, rest] = message.trim().split('\n');
  result.verdict = verdict;
  result.reason = firstLine;
  if (!rest.empty())
    for (StringRef line : split(rest, '\n'))
      result.details.push_back(line.str());
}

/// A strategy's stated precondition is not its bug.
static void excuseBrokenPrecondition(Result &result) {
  Strategy strategy = result.subject.configuration.strategy;
  if (isFinding(result.verdict) && (strategy == Strategy::Shuffle || strategy == Strategy::Dpp) &&
      is_contained(result.notes, partialSubgroupNote))
    static_cast<Judgement &>(result) = {
        Verdict::Declined,
        ("the " + nameOf(strategy) + " patterns assume a full subgroup, and this one is not")
            .str()};
}

std::vector<Result> Checker::judge(const SourceModule &module, ArrayRef<Case> cases,
                                   ArrayRef<Lowering> lowerings) {
  struct Group {
    Trial trial;
    std::vector<size_t> members;
  };
  using Key = std::tuple<StringRef, std::string, std::string, StringRef>;
  std::map<Key, Group> groups;
  AssemblyCache assemblies;
  std::vector<Result> results(cases.size());

  for (auto [index, subject, lowering, result] : enumerate(cases, lowerings, results)) {
    const SourceFunction &function = *module.find(subject.function);
    result.subject = subject;
    result.subject.isInputGiven = false;
    result.reductions = function.reductions;
    if (lowering.status != Lowering::Status::Lowered) {
      conclude(result,
               function.limitPassed() ? Verdict::Undecided : verdictOfFailure(lowering.status),
               lowering.message);
      result.stage = lowering.stage;
      result.pass = lowering.pass;
      continue;
    }
    Expected<const Executable *> code = assemblies.find(*lowering.assembly, subject);
    if (!code) {
      conclude(result, Verdict::Undecided, toString(code.takeError()));
      continue;
    }
    Group &group = groups[{subject.function, subject.configuration.target.name(),
                           subject.block.name(), subject.knownInput}];
    if (group.members.empty())
      group.trial = state->trialOf(function, subject);
    group.trial.candidates.push_back({nameOf(subject.configuration.strategy).str(), *code});
    group.members.push_back(index);
  }

  for (const Group &group : make_second_range(groups)) {
    std::vector<Judgement> judgements =
        state->judgeTrial(group.trial, cases[group.members.front()].isInputGiven);
    for (auto [index, judgement] : zip_equal(group.members, judgements)) {
      static_cast<Judgement &>(results[index]) = std::move(judgement);
      excuseBrokenPrecondition(results[index]);
    }
  }
  return results;
}

Result Checker::judge(const SourceModule &module, const Case &subject, const Executable &code,
                      const Executable *source) {
  const SourceFunction &function = *module.find(subject.function);
  Trial trial = state->trialOf(function, subject);
  if (source)
    trial.source = source;
  trial.candidates.push_back({nameOf(subject.configuration.strategy).str(), &code});
  Result result{state->judgeTrial(trial, subject.isInputGiven).front(), subject,
                function.reductions};
  result.subject.isInputGiven = false;
  return result;
}

Expected<std::vector<Result>> Checker::check(const SourceModule &module, ArrayRef<Case> cases) {
  Expected<std::vector<Lowering>> lowerings = lower(module, cases);
  if (!lowerings)
    return lowerings.takeError();
  return judge(module, cases, *lowerings);
}

Expected<Result> Checker::check(StringRef text, Language language, const Case &subject) {
  Expected<SourceModule> module = read({text, "case"}, language);
  if (!module)
    return module.takeError();
  Expected<std::vector<Result>> results = check(*module, subject);
  if (!results)
    return results.takeError();
  return std::move(results->front());
}

} // namespace lanecheck
