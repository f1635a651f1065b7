// The strategies that work on MLIR.

#include "MlirSteps.h"
#include "Rewrite.h"

#include "mlir/Dialect/AMDGPU/Utils/Chipset.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/Transforms/Passes.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;
using lanecheck::protocol::Pipeline;
using lanecheck::protocol::Step;

namespace lanecheck::worker {

using MlirRewrite = Rewrite<Patterns(const Step &, const Pipeline &, MLIRContext &)>;

bool contains(Operation *root, StringRef opName) {
  OperationName wanted(opName, root->getContext());
  return root
      ->walk([&](Operation *op) {
        return op->getName() == wanted ? WalkResult::interrupt() : WalkResult::advance();
      })
      .wasInterrupted();
}

static RewritePatternSet breakDownPatterns(MLIRContext &context) {
  RewritePatternSet patterns(&context);
  populateGpuBreakDownSubgroupReducePatterns(patterns, /*maxShuffleBitwidth=*/32, /*benefit=*/2);
  return patterns;
}

static Patterns greedily(StringRef op, RewritePatternSet patterns) {
  return {op,
          [frozen = FrozenRewritePatternSet(std::move(patterns))](FunctionOpInterface function) {
            // Whether they converged does not matter: what they leave does.
            (void)applyPatternsGreedily(function, frozen);
          }};
}

static Patterns toShuffles(const Step &, const Pipeline &pipeline, MLIRContext &context) {
  RewritePatternSet patterns = breakDownPatterns(context);
  populateGpuLowerSubgroupReduceToShufflePatterns(patterns, pipeline.waveSize);
  populateGpuLowerClusteredSubgroupReduceToShufflePatterns(patterns, pipeline.waveSize);
  return greedily("gpu.subgroup_reduce", std::move(patterns));
}
static const MlirRewrite shuffle("subgroup-reduce-to-shuffle", toShuffles);

static Patterns toDpp(const Step &, const Pipeline &pipeline, MLIRContext &context) {
  RewritePatternSet patterns = breakDownPatterns(context);
  amdgpu::Chipset chipset = *amdgpu::Chipset::parse(pipeline.chipset);
  populateGpuLowerSubgroupReduceToDPPPatterns(patterns, pipeline.waveSize, chipset);
  populateGpuLowerClusteredSubgroupReduceToDPPPatterns(patterns, pipeline.waveSize, chipset);
  return greedily("gpu.subgroup_reduce", std::move(patterns));
}
static const MlirRewrite dpp("subgroup-reduce-to-dpp", toDpp);

static Patterns lowerMultiReductions(const Step &step, const Pipeline &, MLIRContext &) {
  auto apply = [pass = step.pass + "{" + step.argument + "}"](FunctionOpInterface function) {
    // The pass runs only on `func.func`, so a kernel lends its body to one.
    OwningOpRef<func::FuncOp> host = func::FuncOp::create(
        function.getLoc(), "host",
        FunctionType::get(function.getContext(), function.getArgumentTypes(), {}));
    host->getBody().takeBody(function.getFunctionBody());
    (void)runPasses(pass, *host);
    function.getFunctionBody().takeBody(host->getBody());
  };
  return {"vector.multi_reduction", apply};
}
static const MlirRewrite multiReduction("lower-vector-multi-reduction", lowerMultiReductions);

Patterns patternsFor(const Step &step, const Pipeline &pipeline, MLIRContext &context) {
  return MlirRewrite::named(step.pass)(step, pipeline, context);
}

void rewriteAllReductions(ModuleOp module) {
  // The rewrite splits blocks, which a region of `scf` does not allow.
  (void)runPasses("convert-scf-to-cf", module);
  RewritePatternSet patterns(module.getContext());
  populateGpuAllReducePatterns(patterns);
  (void)applyPatternsGreedily(module, std::move(patterns));
}

} // namespace lanecheck::worker
