#include "Events.h"
#include "Llvm.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/LazyCallGraph.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Passes/StandardInstrumentations.h"

using namespace llvm;
using lanecheck::protocol::Fault;
using lanecheck::protocol::Keep;

namespace lanecheck::worker {

/// Empty for a pass over the whole module.
static StringRef functionIn(const Any &unit) {
  if (const auto *function = any_cast<const Function *>(&unit))
    return (*function)->getName();
  if (const auto *loop = any_cast<const Loop *>(&unit))
    return (*loop)->getHeader()->getParent()->getName();
  if (const auto *component = any_cast<const LazyCallGraph::SCC *>(&unit))
    return (*component)->begin()->getFunction().getName();
  return "";
}

/// How `opt -passes` spells the pass of this class. Empty if that cannot be found out.
static std::string spellingOf(StringRef className, StringRef registered, StringRef pipeline,
                              PassBuilder &builder) {
  // Few plugins register their classes' names, but the parser shows which word makes which pass.
  StringRef bare = className.substr(className.rfind(':') + 1);
  bare.consume_back("Pass");
  std::string dashed = convertToSnakeFromCamelCase(bare);
  std::ranges::replace(dashed, '_', '-');
  SmallVector<StringRef> words = {registered, dashed};
  SplitString(pipeline, words, "(), ");
  for (StringRef word : words) {
    ModulePassManager passes;
    if (word.empty() || errorToBool(builder.parsePassPipeline(passes, word)))
      continue;
    unsigned others = 0;
    bool isMade = false;
    passes.printPipeline(nulls(), [&](StringRef name) {
      isMade |= name == className;
      others += name != className;
      return name;
    });
    // Alone, it would insist on reaching a fixed point.
    if (isMade && !others)
      return word == "instcombine" ? "instcombine<no-verify-fixpoint>" : word.str();
  }
  return "";
}

void runMiddleEnd(Attempt &attempt, StringRef pipeline, Module &module, TargetMachine &machine,
                  function_ref<void(PassBuilder &)> addPlugins) {
  noteStage(StageKind::MiddleEnd);
  noteStockPasses(pipeline);
  PassInstrumentationCallbacks callbacks;
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  PassBuilder builder(&machine, PipelineTuningOptions(), std::nullopt, &callbacks);
  auto shortName = [&](StringRef className) {
    StringRef name = callbacks.getPassNameForClassName(className);
    className.consume_front("(anonymous namespace)::");
    className.consume_front("{anonymous}::");
    return name.empty() ? className : name;
  };
  StringMap<std::string> spellings;
  auto noteSpelling = [&](StringRef className) {
    auto [entry, isNew] = spellings.try_emplace(className);
    if (isNew)
      entry->second =
          spellingOf(className, callbacks.getPassNameForClassName(className), pipeline, builder);
    noteStockPasses(entry->second);
  };
  OptNoneInstrumentation skipOptNone(/*DebugLogging=*/false);
  skipOptNone.registerCallbacks(callbacks);
  // Looking up short names costs a table for each job, which only a lone function is worth.
  bool isAlone = attempt.job.functions.size() == 1;
  if (!attempt.job.onlyCompiles)
    callbacks.registerBeforeNonSkippedPassCallback([&](StringRef pass, const Any &unit) {
      notePass(isAlone ? shortName(pass) : pass, functionIn(unit));
      if (attempt.job.keep == Keep::Passes)
        noteSpelling(pass);
    });
  if (!attempt.pipeline.skippedPasses.empty())
    callbacks.registerShouldRunOptionalPassCallback([&](StringRef pass, const Any &) {
      return !is_contained(attempt.pipeline.skippedPasses, shortName(pass));
    });
  if (wantsEvents())
    callbacks.registerAfterPassCallback(
        [](StringRef pass, const Any &unit, const PreservedAnalyses &preserved) {
          if (!preserved.areAllPreserved())
            noteEvent(functionIn(unit), pass, /*detail=*/0);
        });

  std::string lastText;
  auto afterPass = [&](StringRef pass) {
    std::string text = textOf(module);
    if (text == lastText || attempt.isOver())
      return;
    notePass(shortName(pass));
    noteSpelling(pass);
    keepSnapshot(text, /*isMlir=*/false);
    lastText = std::move(text);
    std::string problem;
    raw_string_ostream stream(problem);
    if (verifyModule(module, &stream))
      attempt.fail(Fault::Invalid, StringRef(problem).split('\n').first);
  };
  if (attempt.job.keep == Keep::Passes) {
    lastText = textOf(module);
    callbacks.registerAfterPassCallback(
        [&](StringRef pass, const Any &, const PreservedAnalyses &) { afterPass(pass); });
    callbacks.registerAfterPassInvalidatedCallback(
        [&](StringRef pass, const PreservedAnalyses &) { afterPass(pass); });
    callbacks.registerShouldRunOptionalPassCallback(
        [&](StringRef, const Any &) { return !attempt.isOver(); });
  }

  addPlugins(builder);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);
  // Parsed as `opt` parses it, which also turns the vectorisers on.
  ModulePassManager passes;
  if (Error error = builder.parsePassPipeline(passes, pipeline))
    return attempt.fail(Fault::Unusable, toString(std::move(error)));
  passes.run(module, modules);
  if (attempt.isOver())
    return;
  notePass(pipeline);
  noteStockPasses(pipeline);
  if (attempt.job.keep == Keep::Stages)
    keepSnapshot(textOf(module), /*isMlir=*/false);
}

} // namespace lanecheck::worker
