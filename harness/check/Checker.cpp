#include "harness/check/Checker.h"

#include "harness/check/Blocks.h"
#include "harness/check/LoweredCode.h"
#include "harness/solver/Z3Process.h"
#include "harness/toolchain/Ptxas.h"
#include "oracles/judge/GivenInput.h"
#include "oracles/judge/PinnedArguments.h"

#include "llvm/ADT/DenseMap.h"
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

/// The user's input for each function and target, with what all of their launches made of it.
class GivenInputs {
public:
  GivenInput *of(const Case &subject) {
    if (!subject.isInputGiven)
      return nullptr;
    std::pair key(subject.function, subject.configuration.target.name());
    return &inputs.try_emplace(key, subject.knownInput).first->second;
  }

private:
  std::map<std::pair<std::string, std::string>, GivenInput> inputs;
};

} // namespace

struct Checker::State {
  explicit State(const CheckerOptions &options)
      : isThorough(options.isThorough), givenToolchain(options.toolchain),
        solver({.dumpFolder = options.smtFolder}) {
    rememberAsGiven(givenToolchain);
    use(givenToolchain);
  }

  void use(const ToolchainOptions &options) {
    toolchain = std::make_unique<Toolchain>(options);
    toolchainRecord = recordOf(options);
  }

  Result resultOf(const SourceFunction &function, Case subject) const {
    subject.isInputGiven = subject.isBlockOpen = false;
    // A finding's header must not name an argument that its function lacks.
    std::erase_if(subject.arguments, [&](const auto &entry) {
      return pinnedArguments({entry}, function.signature).empty();
    });
    Result result = {{}, std::move(subject), function.reductions};
    result.toolchain = toolchainRecord;
    return result;
  }

  std::vector<Result> judgeInOneBlock(const SourceModule &module, ArrayRef<Case> cases,
                                      ArrayRef<Lowering> lowerings, GivenInputs &inputs,
                                      bool isFurther);
  void judgeOptimisedIr(const SourceModule &module, ArrayRef<Case> cases,
                        ArrayRef<Lowering> lowerings, MutableArrayRef<Result> results);

  Trial trialOf(const SourceFunction &function, const Case &subject) const {
    return {.signature = &function.signature,
            .source = &function,
            .target = subject.configuration.target,
            .block = subject.block,
            .knownInput = subject.knownInput,
            .isThorough = isThorough && subject.usesSolver,
            .usesSolver = subject.usesSolver,
            .triesFewInputs = subject.triesFewInputs,
            .maxSourceSteps = subject.maxSourceSteps,
            .grid = subject.grid,
            .arguments = pinnedArguments(subject.arguments, function.signature),
            .sharedBytes = subject.sharedBytes};
  }

  /// A refusal of the user's input takes the place of a pass. A finding stands, with a note.
  static void applyRefusal(const GivenInput &given, Judgement &judgement) {
    std::optional<std::string> refusal = given.refusal();
    if (refusal && judgement.verdict <= Verdict::Tested)
      judgement = {Verdict::Undecided, *refusal};
    else if (refusal && isFinding(judgement.verdict))
      judgement.notes.push_back(*refusal);
  }

  bool isThorough;
  SourceReader reader;
  LoweredCode code{reader};
  const ToolchainOptions givenToolchain;
  std::unique_ptr<Toolchain> toolchain;
  std::vector<std::string> toolchainRecord;
  FileToolchain followed;
  Z3Process solver;
  Judge judge{solver};
};

Checker::Checker(const CheckerOptions &options) : state(std::make_unique<State>(options)) {}
Checker::~Checker() = default;

void Checker::follow(const FileToolchain &ofFile) {
  if (ofFile != state->followed)
    state->use(withRecord(state->givenToolchain, state->followed = ofFile));
}

Toolchain &Checker::toolchain() { return *state->toolchain; }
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
             candidate.request.patience == subject.patience &&
             candidate.request.tweaks == subject.tweaks;
    });
    if (group == groups.end())
      group = groups.insert(group, {{.source = module.source->textToLower(),
                                     .language = module.language,
                                     .configuration = subject.configuration,
                                     .keepStages = keep >= Keep::Stages,
                                     .keepPasses = keep == Keep::Passes,
                                     .keepEvents = keep == Keep::Events,
                                     .patience = subject.patience,
                                     .tweaks = subject.tweaks}});
    group->request.functions.push_back({subject.function, subject.block});
    group->members.push_back(index);
  }

  for (const Group &group : groups) {
    Expected<std::vector<Lowering>> lowered = toolchain().lower(group.request);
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
  case Lowering::Status::Undecided:
    return Verdict::Undecided;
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
  if (isFinding(result.verdict) && infoOf(strategy).needsFullSubgroup &&
      is_contained(result.notes, partialSubgroupNote))
    static_cast<Judgement &>(result) = {
        Verdict::Declined,
        ("the " + nameOf(strategy) + " patterns assume a full subgroup, and this one is not")
            .str()};
}

static constexpr StringLiteral keepsToBounds =
    "the block keeps to the code's bounds, which the source lacks";

std::vector<Result> Checker::State::judgeInOneBlock(const SourceModule &module,
                                                    ArrayRef<Case> cases,
                                                    ArrayRef<Lowering> lowerings,
                                                    GivenInputs &inputs, bool isFurther) {
  struct Group {
    Trial trial;
    std::vector<size_t> members;
  };
  using Key = std::tuple<StringRef, std::string, std::string, StringRef>;
  std::map<Key, Group> groups;
  std::vector<Result> results(cases.size());

  for (auto [index, subject, lowering, result] : enumerate(cases, lowerings, results)) {
    const SourceFunction &function = *module.find(subject.function);
    result = resultOf(function, subject);
    if (lowering.status != Lowering::Status::Lowered) {
      conclude(result,
               function.limitPassed() ? Verdict::Undecided : verdictOfFailure(lowering.status),
               lowering.message);
      if (lowering.lastStep) {
        result.stage = lowering.lastStep->kind;
        result.pass = lowering.lastStep->pass;
      }
      continue;
    }
    Expected<const Executable *> found = lowering.assembly
                                             ? code.inAssembly(lowering.assembly, subject)
                                             : code.inIr(lowering.ir, subject);
    if (!found) {
      conclude(result, Verdict::Undecided, toString(found.takeError()));
      continue;
    }
    // Another compiler may have been told more of the launch than the source says.
    if (isFurther && !(*found)->allows(subject.block)) {
      result.isRuledOut = true;
      result.assumes.emplace_back(keepsToBounds);
      continue;
    }
    if (lowering.sharedBytes)
      result.subject.sharedBytes = lowering.sharedBytes;
    if (subject.isBlockOpen && !isFurther)
      result.subject.block = firstBlockFor(**found, function, subject.block);
    Group &group = groups[{subject.function, subject.configuration.target.name(),
                           result.subject.block.name(), subject.knownInput}];
    if (group.members.empty()) {
      group.trial = trialOf(function, result.subject);
      group.trial.givenInput = inputs.of(subject);
    }
    group.trial.candidates.push_back({nameOf(subject.configuration.strategy).str(), *found});
    group.members.push_back(index);
  }

  for (const Group &group : make_second_range(groups)) {
    std::vector<Judgement> judgements = judge.judge(group.trial);
    for (auto [index, judgement] : zip_equal(group.members, judgements)) {
      static_cast<Judgement &>(results[index]) = std::move(judgement);
      if (results[index].verdict <= Verdict::Tested && group.trial.block != cases[index].block)
        results[index].assumes.emplace_back(keepsToBounds);
      excuseBrokenPrecondition(results[index]);
    }
  }
  return results;
}

/// A flag too many does no harm until a later pass makes use of it, which on this function none
/// may.
void Checker::State::judgeOptimisedIr(const SourceModule &module, ArrayRef<Case> cases,
                                      ArrayRef<Lowering> lowerings,
                                      MutableArrayRef<Result> results) {
  // Strategies that part only after the middle end have the same text.
  std::map<std::tuple<StringRef, std::string, std::string, const std::string *>, Judgement> judged;
  std::vector<SharedIr> texts;
  DenseMap<const std::string *, size_t> indexOfText;
  for (auto [subject, lowering, result] : zip_equal(cases, lowerings, results)) {
    if (!subject.judgesIr || !lowering.assembly || !lowering.ir.text ||
        result.verdict > Verdict::Tested)
      continue;
    auto [text, isNewText] = indexOfText.try_emplace(lowering.ir.text.get());
    if (isNewText) {
      auto isSame = [&](const SharedIr &ir) { return *ir.text == *lowering.ir.text; };
      text->second = find_if(texts, isSame) - texts.begin();
      texts.push_back(lowering.ir);
    }
    const SharedIr &ir = texts[text->second];
    auto [entry, isNew] = judged.try_emplace({subject.function, subject.configuration.target.name(),
                                              subject.block.name(), ir.text.get()});
    Judgement &judgement = entry->second;
    if (isNew) {
      Trial trial = trialOf(*module.find(subject.function), subject);
      trial.isThorough &= toolchain->options.hasOwnPasses();
      Expected<const Executable *> found = code.inIr(ir, subject);
      if (found)
        trial.candidates.push_back({"middle end", *found});
      judgement = found ? std::move(judge.judge(trial).front())
                        : Judgement{Verdict::Undecided, toString(found.takeError())};
    }
    if (isFinding(judgement.verdict)) {
      static_cast<Judgement &>(result) = judgement;
      result.isOnlyInIr = true;
      result.notes.emplace_back("this is in the IR that the back end is given; the assembly "
                                "happens to be right");
      excuseBrokenPrecondition(result);
    } else if (judgement.verdict != Verdict::Proved && toolchain->options.hasOwnPasses()) {
      result.notes.push_back("the IR that the back end is given is only " +
                             nameOf(judgement.verdict).str() + ": " + judgement.reason);
    }
  }
}

/// Judges the passing cases whose block is open in further blocks. `judgeAgain` gets those cases
/// with the blocks in place.
static void addFurtherBlocks(const SourceModule &module, ArrayRef<Case> cases,
                             MutableArrayRef<Result> results,
                             function_ref<std::vector<Result>(ArrayRef<Case>)> judgeAgain) {
  std::vector<std::vector<std::vector<BlockSize>>> plans(cases.size());
  for (auto [subject, result, plan] : zip_equal(cases, results, plans))
    if (subject.isBlockOpen && result.verdict <= Verdict::Tested)
      plan = furtherBlocks(*module.find(subject.function), result);
  while (true) {
    std::vector<Case> round;
    std::vector<size_t> indices;
    for (auto [index, plan] : enumerate(plans))
      if (!plan.empty() && results[index].verdict <= Verdict::Tested) {
        round.emplace_back(cases[index]).block = plan.front().front();
        indices.push_back(index);
      }
    if (round.empty())
      return;
    for (auto [index, further] : zip_equal(indices, judgeAgain(round))) {
      std::vector<BlockSize> &alternatives = plans[index].front();
      // The patterns' own precondition rules a block out too.
      bool counts = !further.isRuledOut && further.verdict != Verdict::Declined;
      alternatives.erase(alternatives.begin(),
                         counts ? alternatives.end() : alternatives.begin() + 1);
      if (alternatives.empty())
        plans[index].erase(plans[index].begin());
      if (counts && further.verdict > Verdict::Tested)
        results[index] = further;
      else if (counts)
        results[index].include(further);
      else if (is_contained(further.assumes, keepsToBounds) &&
               !is_contained(results[index].assumes, keepsToBounds))
        results[index].assumes.emplace_back(keepsToBounds);
    }
  }
}

/// The PTX machine does not know which instructions a chip has.
static void noteAbsentPtxas(Result &result) {
  Target target = result.subject.configuration.target;
  if (result.verdict <= Verdict::Tested && !target.isAmd() && !hasPtxasFor(*target.chip))
    result.assumes.emplace_back("ptxas accepts the code, as none for the chip is on the PATH");
}

std::vector<Result> Checker::judge(const SourceModule &module, ArrayRef<Case> cases,
                                   ArrayRef<Lowering> lowerings) {
  state->code.prune();
  GivenInputs inputs;
  std::vector<Result> results =
      state->judgeInOneBlock(module, cases, lowerings, inputs, /*isFurther=*/false);
  addFurtherBlocks(module, cases, results, [&](ArrayRef<Case> round) {
    // The toolchain is told the block size.
    std::vector<Lowering> code;
    if (Error error = lower(module, round).moveInto(code))
      code.assign(round.size(), {Lowering::Status::Undecided, toString(std::move(error))});
    return state->judgeInOneBlock(module, round, code, inputs, /*isFurther=*/true);
  });
  state->judgeOptimisedIr(module, cases, lowerings, results);
  for (auto [subject, lowering, result] : zip_equal(cases, lowerings, results)) {
    if (const GivenInput *given = inputs.of(subject))
      State::applyRefusal(*given, result);
    if (lowering.assembly)
      noteAbsentPtxas(result);
    if (lowering.status == Lowering::Status::Lowered && !lowering.message.empty())
      result.notes.push_back(lowering.message);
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
  Result result = state->resultOf(function, subject);
  static_cast<Judgement &>(result) = std::move(state->judge.judge(trial).front());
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
