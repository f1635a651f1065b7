#include "tests/benchmarks/Hosts.h"

#include "generators/Generator.h"
#include "generators/Random.h"
#include "harness/process/ChildProcess.h"
#include "harness/support/Files.h"
#include "harness/toolchain/Pipeline.h"
#include "harness/toolchain/Ptxas.h"

using namespace llvm;

namespace lanecheck {

Expected<bool> Host::assembles(StringRef edited) const {
  if (!target().isAmd())
    return rejectionsOfPtxas(edited, *target().chip, /*onlyNewForms=*/false).empty();
  protocol::Pipeline pipeline = pipelineFor(subject.configuration);
  Expected<Exit> exit =
      runProgram({LANECHECK_LLVM_MC, "-triple=" + pipeline.triple, "-mcpu=" + pipeline.cpu,
                  "-mattr=" + pipeline.features, "-filetype=obj"},
                 edited);
  if (!exit)
    return exit.takeError();
  return !StringRef(exit->errors).contains_insensitive("error:");
}

Error Host::save(const Twine &folder, StringRef edited) const {
  return writeFolder(folder, {{("case." + extensionOf(module.language)).str(), module.text.str()},
                              {"options", optionsOf(subject) + "\n"},
                              {"right.s", assembly().str()},
                              {"mutant.s", edited.str()}})
      .takeError();
}

Error visitIfProved(Checker &checker, const gen::Specimen &specimen, Checker::Keep keep,
                    HostVisitor visit) {
  const auto &[configuration, recipe] = specimen;
  Case subject{gen::functionName(0), configuration, recipe.block};
  std::string text = gen::render(recipe, configuration.target);
  Expected<SourceModule> module = checker.read({text, "case"}, recipe.language());
  if (!module)
    return module.takeError();
  Expected<std::vector<Lowering>> lowered = checker.lower(*module, subject, keep);
  if (!lowered)
    return lowered.takeError();
  if (checker.judge(*module, subject, *lowered).front().verdict != Verdict::Proved)
    return Error::success();
  return visit({*module, subject, lowered->front()});
}

static bool hasRareSurroundings(const gen::Recipe &recipe) {
  return any_of(recipe.reductions, [](const gen::Reduction &reduction) {
    return reduction.grid != gen::Grid::None || reduction.call != gen::Call::None ||
           reduction.ordering != gen::Ordering::Relaxed || reduction.isVolatile;
  });
}

Error forEachHost(Checker &checker, uint64_t seed, uint64_t batchIndex, unsigned count,
                  Checker::Keep keep, HostVisitor visit) {
  Expected<gen::Batch> batch = gen::randomBatch(seed, batchIndex);
  if (!batch)
    return batch.takeError();
  std::vector<gen::Recipe> &recipes = batch->recipes;
  gen::Random random(~seed, batchIndex);
  llvm::shuffle(recipes.begin(), recipes.end(), [&] { return random.next(); });
  std::partition(recipes.begin() + count / 2, recipes.end(), hasRareSurroundings);

  for (const gen::Recipe &recipe : ArrayRef(recipes).take_front(count)) {
    gen::Specimen specimen{batch->configuration, recipe};
    specimen.configuration.strategy = random.pick(batch->strategies);
    if (Error error = visitIfProved(checker, specimen, keep, visit))
      return error;
  }
  return Error::success();
}

} // namespace lanecheck
