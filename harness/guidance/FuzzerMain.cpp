// lanecheck-fuzzer: a plain libFuzzer program. An input is the JSON of one case, the counters hold
// its features, and a finding that is not known is a crash. See docs/guidance.md.
#include "generators/Mutate.h"
#include "harness/check/Pipeline.h"
#include "harness/guidance/Features.h"
#include "harness/triage/Triage.h"

#include "llvm/Support/thread.h"

using namespace llvm;
using namespace lanecheck;

/// libFuzzer has room for eight features of each of this many counters.
__attribute__((used, section("__libfuzzer_extra_counters"))) static uint8_t counters[1 << 18];

static const ExitOnError orExit("lanecheck-fuzzer: ", /*DefaultErrorExitCode=*/2);
/// Never destroyed, since libFuzzer exits while they are in use.
static Checker *checker;
static Triage *triage;
static Repeats *repeats;

static constexpr StringLiteral help =
    R"(A libFuzzer program for GPU reductions. A finding that is not known is a crash.
Usage: lanecheck-fuzzer [OPTIONS] [CORPUS... | INPUT...]

Options, besides libFuzzer's (-help=1):
  --llvm=PREFIX           Test this LLVM and MLIR, an install or a build tree
  --known=DIR|none        Findings that are no crash (default: those in corpus/)
  --out=DIR               Holds the findings (default lanecheck-out)

Examples:
  lanecheck-fuzzer corpus -max_total_time=600 -fork=2 -ignore_crashes=1
  lanecheck-fuzzer -merge=1 small corpus
  lanecheck-fuzzer -minimize_crash=1 -runs=100 crash-SHA1
)";

static std::optional<gen::Specimen> specimenIn(const uint8_t *data, size_t size) {
  return expectedToOptional(
      gen::parseSpecimen(StringRef(reinterpret_cast<const char *>(data), size)));
}

static gen::Specimen randomSpecimen(gen::Random &random) {
  gen::Batch batch = cantFail(gen::randomBatch(random.next(), /*index=*/0));
  batch.configuration.strategy = random.pick(batch.strategies);
  return {batch.configuration, batch.recipes.front()};
}

/// Its size, or 0 if there is no room.
static size_t store(const gen::Specimen &specimen, uint8_t *data, size_t maxSize) {
  std::string text = gen::textOf(specimen);
  return text.size() <= maxSize ? copy(text, data) - data : 0;
}

static void check(const gen::Specimen &specimen) {
  const auto &[configuration, recipe] = specimen;
  std::string text = gen::render(recipe, configuration.target);
  SourceModule module = orExit(checker->read({text, "case"}, recipe.language()));
  Case subject{gen::functionName(0), configuration, recipe.block};
  Observed observed = orExit(checkAndObserve(*checker, module, subject));
  Result &result = observed.results.front();
  for (Feature feature : observed.observations.front().features)
    counters[feature % std::size(counters)] = 1;
  if (!isFinding(result.verdict))
    return;
  Failure failure = failureOf(recipe, result);
  std::optional<Filing> filing = orExit(triage->recognise(*checker, failure));
  if (!filing)
    filing = orExit(triage->settle(*checker, failure, *repeats)).filing;
  if (!filing || filing->status == Filing::Status::Known)
    return;
  errs() << text;
  printResult(errs(), result);
  // `-minimize_crash` keeps a step only if this token stays the same.
  errs() << filing->title << "\nDEDUP_TOKEN: " << filing->id << "\n";
  std::abort();
}

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names.

/// libFuzzer leaves options with two dashes alone, and hands them on to the processes that it
/// starts.
extern "C" int LLVMFuzzerInitialize(const int *argc, char ***argv) {
  ToolchainOptions toolchain{.ptxas = ToolchainOptions::Ptxas::NewForms};
  TriageOptions options;
  std::string knownFolder;
  for (StringRef argument : ArrayRef(*argv, *argc).drop_front()) {
    if (argument == "--help") {
      outs() << help;
      std::exit(0);
    }
    if (argument.consume_front("--llvm="))
      toolchain.llvmPrefix = argument;
    else if (argument.consume_front("--known="))
      knownFolder = argument;
    else if (argument.consume_front("--out="))
      options.outFolder = argument;
    else if (argument.starts_with("--"))
      orExit(createStringError("unknown option '" + argument + "'; run with --help"));
  }
  options.known = orExit(loadKnownFindings(knownFolder));
  checker = new Checker({.toolchain = toolchain});
  triage = new Triage(std::move(options));
  repeats = new Repeats;
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  std::optional<gen::Specimen> specimen = specimenIn(data, size);
  if (specimen)
    llvm::thread(checkerStackBytes, [&] { check(*specimen); }).join();
  // libFuzzer starts from one byte if it has no corpus, and needs that to count for something.
  else
    counters[0] = 1;
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t maxSize,
                                          unsigned seed) {
  gen::Random random(seed, 0);
  std::optional<gen::Specimen> specimen = specimenIn(data, size);
  if (!specimen)
    return store(randomSpecimen(random), data, maxSize);
  // There is less room than the input takes only under `-minimize_crash`.
  if (size <= maxSize)
    return store(random.percent(5) ? randomSpecimen(random) : gen::mutate(*specimen, random), data,
                 maxSize);
  std::vector<gen::Recipe> simpler =
      gen::simplerRecipes(specimen->recipe, specimen->configuration.target);
  if (simpler.empty() || random.percent(20))
    specimen->configuration = {specimen->configuration.target};
  else
    specimen->recipe = random.pick(simpler);
  gen::repair(*specimen);
  return store(*specimen, data, maxSize);
}

extern "C" size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t firstSize,
                                            const uint8_t *second, size_t secondSize, uint8_t *out,
                                            size_t maxSize, unsigned seed) {
  gen::Random random(seed, 0);
  std::optional<gen::Specimen> base = specimenIn(first, firstSize);
  std::optional<gen::Specimen> donor = specimenIn(second, secondSize);
  return base && donor ? store(gen::crossOver(*base, *donor, random), out, maxSize) : 0;
}

// NOLINTEND(readability-identifier-naming)
