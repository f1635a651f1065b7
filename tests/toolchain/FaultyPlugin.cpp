// A pass plugin that plants faults in the middle end, by what a function's name contains.

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"

#include <csignal>
#include <sys/stat.h>

using namespace llvm;

static cl::opt<std::string> plantEverywhere("plant", cl::desc("Counts as part of every name"));

namespace {

struct PlantFaults : PassInfoMixin<PlantFaults> {
  static StringRef name() { return "plant-faults"; }

  PreservedAnalyses run(Function &function, FunctionAnalysisManager &) {
    std::string nameAndOption = function.getName().str() + " " + plantEverywhere;
    StringRef name = nameAndOption;
    if (name.contains("segfault") ||
        (name.contains("in_company") && function.getParent()->size() > 1))
      raise(SIGSEGV);
    if (name.contains("killed_once") && mkdir("killed", S_IRWXU) == 0)
      raise(SIGKILL);
    if (name.contains("fatal"))
      report_fatal_error("planted fatal error");
    for (volatile bool spin = name.contains("spin"); spin;) {
    }
    for (Instruction &instruction : instructions(function)) {
      if (name.contains("use_itself") && instruction.getOpcode() == Instruction::Mul)
        instruction.setOperand(0, &instruction);
      if (name.contains("miscompile") && instruction.getOpcode() == Instruction::Mul)
        instruction.setOperand(0, instruction.getOperand(1));
      if (name.contains("nsw") && instruction.getOpcode() == Instruction::Mul)
        instruction.setHasNoSignedWrap();
      // Right, as it adds 0. But NVPTX has a known fault in a conversion to i1.
      if (name.contains("expose") && instruction.getOpcode() == Instruction::Mul) {
        IRBuilder<> builder(&instruction);
        Value *factor = instruction.getOperand(0);
        Value *zero = builder.CreateIntrinsic(builder.getInt1Ty(), Intrinsic::fptosi_sat,
                                              builder.CreateUIToFP(factor, builder.getFloatTy()));
        instruction.setOperand(
            0, builder.CreateAdd(factor, builder.CreateZExt(zero, factor->getType())));
      }
      if (name.contains("rarely") && instruction.getOpcode() == Instruction::Mul) {
        IRBuilder<> builder(&instruction);
        Value *factor = instruction.getOperand(0);
        Value *isRare =
            builder.CreateICmpEQ(factor, ConstantInt::get(factor->getType(), 0x5eed1e55));
        instruction.setOperand(0, builder.CreateSelect(isRare, builder.CreateNot(factor), factor));
      }
    }
    return PreservedAnalyses::none();
  }
};

} // namespace

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "plant-faults", "1", [](PassBuilder &builder) {
            builder.registerPipelineParsingCallback(
                [](StringRef name, FunctionPassManager &passes, auto) {
                  if (name == PlantFaults::name())
                    passes.addPass(PlantFaults());
                  return name == PlantFaults::name();
                });
            builder.registerOptimizerLastEPCallback([](ModulePassManager &passes, auto...) {
              passes.addPass(createModuleToFunctionPassAdaptor(PlantFaults()));
            });
          }};
}
