// A pass plugin that changes nothing, and takes a path of its own for a function named "rare". It
// is built with edge counters, as an instrumented LLVM is.

#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"

using namespace llvm;

namespace {

struct LookAtName : PassInfoMixin<LookAtName> {
  unsigned rareFunctions = 0;

  PreservedAnalyses run(Function &function, FunctionAnalysisManager &) {
    if (function.getName() == "rare")
      ++rareFunctions;
    return PreservedAnalyses::all();
  }
};

} // namespace

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "look-at-name", "1", [](PassBuilder &builder) {
            builder.registerOptimizerLastEPCallback([](ModulePassManager &passes, auto...) {
              passes.addPass(createModuleToFunctionPassAdaptor(LookAtName()));
            });
          }};
}
