// Runs MLIR passes that are given as text, and takes the assembly that they may have made.

#include "MlirSteps.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassInstrumentation.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"

using namespace mlir;
using lanecheck::protocol::Fault;

namespace lanecheck::worker {
namespace {

/// Notes which pass runs, so that a fault is blamed on it, and keeps what each one makes.
class PassWatcher final : public PassInstrumentation {
public:
  PassWatcher(Attempt &attempt, ModuleOp top, std::optional<Fault> &fault)
      : top(top), fault(fault), keepsPasses(attempt.job.keep == protocol::Keep::Passes),
        lastText(keepsPasses ? textOf(top) : "") {}

  void runBeforePass(Pass *pass, Operation *op) override {
    if (!isAdaptor(*pass))
      note(*pass, op);
  }

  void runAfterPass(Pass *pass, Operation *op) override {
    if (!keepsPasses || isAdaptor(*pass) || contains(top, "gpu.binary"))
      return;
    if (std::string text = textOf(top); text != lastText) {
      note(*pass, op);
      keepSnapshot(lastText = std::move(text), /*isMlir=*/true);
    }
  }

  void runAfterPassFailed(Pass *, Operation *op) override {
    if (!fault)
      fault = failed(verify(op)) ? Fault::Invalid : Fault::Declined;
  }

private:
  /// It only runs other passes on nested ops.
  static bool isAdaptor(const Pass &pass) { return pass.getName().ends_with("OpToOpPassAdaptor"); }

  void note(Pass &pass, Operation *op) const {
    auto function = dyn_cast<FunctionOpInterface>(op);
    notePass(pass.getArgument().empty() ? pass.getName() : pass.getArgument(),
             function ? function.getName() : "");
    if (!keepsPasses)
      return;
    std::string passes;
    llvm::raw_string_ostream stream(passes);
    pass.printAsTextualPipeline(stream);
    for (; op; op = op->getParentOp())
      passes = (op->getName().getStringRef() + "(" + passes + ")").str();
    noteStockPasses(PassInfo::lookup(pass.getArgument()) ? passes : "");
  }

  ModuleOp top;
  std::optional<Fault> &fault;
  const bool keepsPasses;
  std::string lastText;
};

} // namespace

LogicalResult runPasses(StringRef passes, Operation *op) {
  PassManager manager(op->getName());
  manager.enableVerifier(false);
  std::string problem;
  llvm::raw_string_ostream stream(problem);
  if (failed(parsePassPipeline(passes, manager, stream)))
    return op->emitError(problem);
  return manager.run(op);
}

std::optional<Fault> runPipeline(Attempt &attempt, StringRef pipeline, ModuleOp top) {
  noteStage(StageKind::MlirPipeline);
  // `mlir-opt` wants the anchor, and would take a second one for a nested module.
  std::string anchored = pipeline.trim().starts_with("builtin.module(")
                             ? pipeline.trim().str()
                             : ("builtin.module(" + pipeline + ")").str();
  noteStockPasses(anchored);
  std::string problem;
  llvm::raw_string_ostream stream(problem);
  FailureOr<OpPassManager> parsed = parsePassPipeline(anchored, stream);
  if (failed(parsed)) {
    top.emitError(problem);
    return Fault::Unusable;
  }
  PassManager manager(top->getName());
  static_cast<OpPassManager &>(manager) = std::move(*parsed);
  std::optional<Fault> fault;
  manager.addInstrumentation(std::make_unique<PassWatcher>(attempt, top, fault));
  if (failed(manager.run(top)))
    return fault.value_or(Fault::Unusable);

  // With a binary, the pass that made it is the last step, and the module holds no IR to judge.
  if (contains(top, "gpu.binary")) {
    notePass("gpu-module-to-binary");
  } else {
    notePass(pipeline);
    noteStockPasses(anchored);
    if (attempt.job.keep == protocol::Keep::Stages)
      keepSnapshot(textOf(top), /*isMlir=*/true);
  }
  return std::nullopt;
}

bool takeAssembly(Attempt &attempt, ModuleOp top) {
  SmallVector<gpu::ObjectAttr> objects;
  top.walk([&](gpu::BinaryOp binary) {
    llvm::append_range(objects, binary.getObjects().getAsRange<gpu::ObjectAttr>());
  });
  if (objects.empty())
    return false;
  llvm::erase_if(objects, [](gpu::ObjectAttr object) {
    return object.getFormat() != gpu::CompilationTarget::Assembly;
  });
  if (objects.empty()) {
    attempt.fail(Fault::Unusable, "the gpu.binary holds no assembly; ask for the format isa");
    return true;
  }
  // Of several, the one for this chip.
  auto *own = llvm::find_if(objects, [&](gpu::ObjectAttr object) {
    return object.getObject().getValue().contains(attempt.pipeline.cpu);
  });
  attempt.reply.output =
      (own == objects.end() ? objects.front() : *own).getObject().getValue().rtrim('\0');
  attempt.reply.product = protocol::Product::Assembly;
  return true;
}

} // namespace lanecheck::worker
