// lanecheck-speed: the cost of lanecheck's whole job, beside that of three ways of only compiling
// the same cases. docs/speed.md has the method.
#include "generators/Generator.h"
#include "harness/campaign/Schedule.h"
#include "harness/check/Pipeline.h"
#include "harness/process/ChildProcess.h"
#include "harness/support/Files.h"
#include "harness/support/Text.h"
#include "harness/toolchain/StockCommands.h"
#include "tests/benchmarks/Usage.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/thread.h"

#include <map>
#include <mutex>
#include <random>

using namespace lanecheck;
using namespace llvm;

namespace {

/// In each row, the cases that the stock tools compile.
constexpr unsigned stockSample = 12;

const ExitOnError orExit("error: ", 2);

struct Settings {
  uint64_t seed = std::random_device()();
  /// For each row.
  uint64_t cases = 700;
};

/// As a campaign sets it up.
CheckerOptions campaignOptions() {
  return {.toolchain = {.ptxas = ToolchainOptions::Ptxas::NewForms}};
}

/// Each batch has a seed of its own, since one seed favours some ops and types over others.
gen::Batch batchAt(uint64_t seed, uint64_t index, const gen::Filters &filters) {
  return orExit(gen::randomBatch(seed + (index << 32), index, filters));
}

/// The whole job for one batch. The results are by recipe, then strategy.
std::vector<Result> checkBatch(Checker &checker, const gen::Batch &batch) {
  std::string text = gen::render(batch.recipes, batch.configuration.target);
  return orExit(
      checker.check(orExit(checker.read({text, "batch"}, batch.language)), casesOf(batch)));
}

/// Recipes as one module. The request refers to the text.
struct Compilation {
  Compilation(ArrayRef<gen::Recipe> recipes, const Configuration &configuration)
      : text(gen::render(recipes, configuration.target)),
        request{.source = text,
                .language = recipes.front().language(),
                .configuration = configuration} {
    for (auto [index, recipe] : enumerate(recipes))
      request.functions.push_back({gen::functionName(index), recipe.block});
  }
  Compilation(const Compilation &) = delete;

  std::string text;
  LoweringRequest request;
};

struct Cost {
  ProcessorTime time;
  uint64_t cases = 0;

  void measure(function_ref<uint64_t()> action) {
    time.measure([&] { cases += action(); });
  }
  double perCase(double seconds) const { return seconds * 1000 / static_cast<double>(cases); }
};

/// One mix of cases for one vendor.
class Row {
public:
  Row(StringRef name, gen::Filters filters) : name(name), filters(std::move(filters)) {}

  void run(const Settings &settings);

  double wholeJob() const { return whole.perCase(whole.time.total()); }
  /// These two count the compiler's process alone, not the writing and sending of its input.
  double oneToAModule() const { return single.perCase(single.time.toolchain); }
  double batched() const { return together.perCase(together.time.toolchain); }
  double stockTools() const { return stock.perCase(stock.time.programs); }

  const std::string name;
  Cost whole, single, together, stock;
  uint64_t proved = 0, passed = 0;

private:
  void compileOnly(Toolchain &toolchain, const gen::Batch &batch, ArrayRef<Result> results);
  void runStockTools(Toolchain &toolchain, const gen::Recipe &recipe,
                     const Configuration &configuration);

  const gen::Filters filters;
  std::vector<std::pair<gen::Recipe, Configuration>> compiled;
};

/// Compiles something else in the batch's configurations, so that no start-up cost is measured:
/// neither that of the process, nor that of a dialect or a subtarget.
void warmUp(Toolchain &toolchain, const gen::Batch &batch) {
  Configuration configuration = batch.configuration;
  for (Strategy strategy : batch.strategies) {
    configuration.strategy = strategy;
    orExit(toolchain.lower(Compilation(batch.recipes.back(), configuration).request));
  }
}

void Row::run(const Settings &settings) {
  Checker checker(campaignOptions());
  Toolchain toolchain({.ptxas = ToolchainOptions::Ptxas::Nothing, .onlyCompiles = true});
  // All ways take each batch in turn, so that a change in the machine's load falls on all alike.
  for (uint64_t index = 0; whole.cases < settings.cases; ++index) {
    gen::Batch batch = batchAt(settings.seed, index, filters);
    warmUp(checker.toolchain(), batch);
    warmUp(toolchain, batch);
    std::vector<Result> results;
    whole.measure([&] {
      results = checkBatch(checker, batchAt(settings.seed, index, filters));
      return results.size();
    });
    for (const Result &result : results) {
      proved += result.verdict == Verdict::Proved;
      passed += result.verdict <= Verdict::Tested;
    }
    compileOnly(toolchain, batch, results);
  }
  for (size_t sample = 0; sample < stockSample && !compiled.empty(); ++sample) {
    const auto &[recipe, configuration] = compiled[sample * compiled.size() / stockSample];
    runStockTools(toolchain, recipe, configuration);
  }
}

/// Leaves out the cases that the toolchain refuses or dies of, so only (a) pays for those.
void Row::compileOnly(Toolchain &toolchain, const gen::Batch &batch, ArrayRef<Result> results) {
  Configuration configuration = batch.configuration;
  for (auto [offset, strategy] : enumerate(batch.strategies)) {
    configuration.strategy = strategy;
    std::vector<gen::Recipe> recipes;
    for (auto [index, recipe] : enumerate(batch.recipes))
      if (Verdict verdict = results[index * batch.strategies.size() + offset].verdict;
          verdict != Verdict::Declined && verdict < Verdict::Invalid) {
        recipes.push_back(recipe);
        compiled.emplace_back(recipe, configuration);
      }
    if (recipes.empty())
      continue;
    together.measure([&] {
      return orExit(toolchain.lower(Compilation(recipes, configuration).request)).size();
    });
    single.measure([&] {
      for (const gen::Recipe &recipe : recipes)
        orExit(toolchain.lower(Compilation(recipe, configuration).request));
      return recipes.size();
    });
  }
}

void Row::runStockTools(Toolchain &toolchain, const gen::Recipe &recipe,
                        const Configuration &configuration) {
  Compilation compilation(recipe, configuration);
  compilation.request.keepStages = true;
  Lowering lowering = orExit(toolchain.lower(compilation.request)).front();
  SmallString<128> folder;
  orExit(errorCodeToError(sys::fs::createUniqueDirectory("lanecheck-speed", folder)));
  scope_exit remove([&] { std::ignore = sys::fs::remove_directories(folder); });
  for (const Stage &stage : lowering.stages)
    orExit(writeFile(folder + "/" + fileNameOf(stage), stage.text));
  std::string script = "cd " + shellWord(folder) + "\nPATH=" + shellWord(LANECHECK_LLVM_TOOLS) +
                       ":$PATH\n" + stockCommands(lowering);
  stock.measure([&] {
    Exit exit = orExit(runProgram({"sh", "-ec", script}));
    if (!exit.succeeded())
      errs() << "warning: the stock tools stopped early: " << exit.errors.substr(0, 200) << "\n";
    return 1;
  });
}

gen::Filters filtersFor(Vendor vendor, std::vector<gen::Op> ops = {}) {
  gen::Filters filters{.ops = std::move(ops)};
  copy_if(allTargets(), std::back_inserter(filters.targets),
          [&](Target target) { return target.chip->vendor == vendor; });
  return filters;
}

void printRatio(StringRef row, StringRef what, double ratio, bool isLeast, double target) {
  outs() << formatv("{0,-30}{1,-28}{2,7:F2}   {3} {4,-6:F1}{5}\n", row, what, ratio,
                    isLeast ? "at least" : "at most ", target,
                    (isLeast ? ratio >= target : ratio <= target) ? "met" : "missed");
}

void printRows(ArrayRef<Row> mixes, ArrayRef<Row> smallCases) {
  outs() << formatv("{0,-30}{1,7}{2,9}{3,11}{4,12}{5,13}{6,15}\n", "Processor ms for each case",
                    "cases", "proved", "(a) whole", "(b) single", "(c) batched", "(d) processes");
  for (const Row &row : concat<const Row>(mixes, smallCases))
    outs() << formatv("{0,-30}{1,7}{2,9:P1}{3,11:F2}{4,12:F2}{5,13:F2}{6,15:F1}\n", row.name,
                      row.whole.cases,
                      static_cast<double>(row.proved) / static_cast<double>(row.passed),
                      row.wholeJob(), row.oneToAModule(), row.batched(), row.stockTools());

  outs() << formatv("\n{0,-30}{1,10}{2,11}{3,7}{4,8}\n", "Of (a)", "toolchain", "lanecheck", "Z3",
                    "ptxas");
  for (const Row &row : concat<const Row>(mixes, smallCases)) {
    const Cost &cost = row.whole;
    outs() << formatv("{0,-30}{1,10:F2}{2,11:F2}{3,7:F2}{4,8:F2}\n", row.name,
                      cost.perCase(cost.time.toolchain), cost.perCase(cost.time.own),
                      cost.perCase(cost.time.solver), cost.perCase(cost.time.programs));
  }

  outs() << "\nTargets\n";
  for (const Row &row : smallCases)
    printRatio(row.name, "rate of (a) to (b)", row.oneToAModule() / row.wholeJob(), true, 2);
  for (const Row &row : mixes) {
    printRatio(row.name, "time of (a) to (c)", row.wholeJob() / row.batched(), false, 1.5);
    printRatio(row.name, "rate of (a) to (d)", row.stockTools() / row.wholeJob(), true, 20);
  }
  outs().flush();
}

/// The wall time that the default mix takes, up to the mean of the moments at which the workers run
/// out of work: a long run has no idle end.
double secondsWith(unsigned jobs, const Settings &settings, double &megabytes) {
  using Clock = std::chrono::steady_clock;
  Clock::time_point start = Clock::now();
  std::mutex mutex;
  std::map<Checker *, double> ends;
  uint64_t index = 0, cases = 0;
  Pipeline pipeline{.jobs = jobs, .checkerOptions = campaignOptions()};
  // `ptxas` would run only the first time, since the process remembers what it accepted.
  pipeline.checkerOptions.toolchain.ptxas = ToolchainOptions::Ptxas::Nothing;
  pipeline.next = [&]() -> Pipeline::Work {
    if (cases >= settings.cases * 3 / 2)
      return nullptr;
    gen::Batch batch = batchAt(settings.seed, index++, {});
    cases += batch.recipes.size() * batch.strategies.size();
    return [&, batch = std::move(batch)](Checker &checker) -> Expected<Pipeline::Commit> {
      checkBatch(checker, batch);
      std::scoped_lock lock(mutex);
      ends[&checker] = std::chrono::duration<double>(Clock::now() - start).count();
      megabytes = std::max(megabytes, peakMegabytes());
      return [] { return Error::success(); };
    };
  };
  orExit(pipeline.run());
  return sum_of(make_second_range(ends)) / static_cast<double>(ends.size());
}

struct Scaling {
  explicit Scaling(const Settings &settings) {
    double megabytesOfTwo = 0, one = secondsWith(1, settings, megabytes);
    gain = one / secondsWith(2, settings, megabytesOfTwo);
  }

  double gain = 0, megabytes = 0;
};

void runAll(const Settings &settings) {
  outs() << "lanecheck-speed --seed " << settings.seed << " --cases " << settings.cases << "\n\n";
  outs().flush();
  std::vector<gen::Op> small = {gen::Op::SubgroupReduce, gen::Op::VectorReduction,
                                gen::Op::VectorReduce};
  Row rows[] = {{"NVPTX, default mix", filtersFor(Vendor::Nvidia)},
                {"AMDGPU, default mix", filtersFor(Vendor::Amd)},
                {"NVPTX, subgroup and vector", filtersFor(Vendor::Nvidia, small)},
                {"AMDGPU, subgroup and vector", filtersFor(Vendor::Amd, small)}};
  // First, while this process has used no more memory than a campaign does.
  Scaling scaling(settings);
  for (Row &row : rows)
    row.run(settings);
  printRows(ArrayRef(rows).take_front(2), ArrayRef(rows).drop_front(2));
  printRatio("Needs two idle cores", "rate of two workers to one", scaling.gain, true, 1.8);
  printRatio("One worker", "peak MB", scaling.megabytes, false, 500);
}

} // namespace

int main(int argc, char **argv) {
  Settings settings;
  for (int index = 1; index < argc; index += 2) {
    StringRef option = argv[index];
    uint64_t *number = option == "--seed"    ? &settings.seed
                       : option == "--cases" ? &settings.cases
                                             : nullptr;
    if (!number || index + 1 == argc || StringRef(argv[index + 1]).getAsInteger(10, *number) ||
        settings.cases == 0) {
      errs() << "usage: lanecheck-speed [--seed N] [--cases N]\n";
      return 2;
    }
  }
  llvm::thread(checkerStackBytes, [&] { runAll(settings); }).join();
  return 0;
}
