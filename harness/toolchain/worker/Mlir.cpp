#include "Mlir.h"
#include "Events.h"
#include "Unreadable.h"

#include "mlir/Dialect/AMDGPU/Utils/Chipset.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/GPU/Transforms/Passes.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Rewrite/PatternApplicator.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "llvm/IR/Module.h"

using namespace mlir;
using lanecheck::protocol::Fault;

namespace lanecheck::worker {

static bool contains(Operation *root, StringRef opName) {
  OperationName wanted(opName, root->getContext());
  return root
      ->walk([&](Operation *op) {
        return op->getName() == wanted ? WalkResult::interrupt() : WalkResult::advance();
      })
      .wasInterrupted();
}

/// The op that a strategy lowers. Empty for one that works only on LLVM IR.
static StringRef opLoweredBy(StringRef strategy) {
  if (llvm::is_contained({"shuffle", "dpp", "redux"}, strategy))
    return "gpu.subgroup_reduce";
  return strategy.starts_with("inner-") ? "vector.multi_reduction" : "";
}

/// The function, and every symbol beside it that it refers to, however indirectly.
static llvm::SetVector<Operation *> reachedFrom(Operation *function,
                                                SymbolTableCollection &symbols) {
  llvm::SetVector<Operation *> reached;
  reached.insert(function);
  // The list grows meanwhile.
  for (size_t done = 0; done < reached.size();)
    if (std::optional<SymbolTable::UseRange> uses = SymbolTable::getSymbolUses(reached[done++]))
      for (const SymbolTable::SymbolUse &use : *uses)
        if (Operation *used = symbols.lookupSymbolIn(function->getParentOp(), use.getSymbolRef()))
          reached.insert(used);
  return reached;
}

namespace {

/// The last source, parsed. It comes back for each configuration, and for each part of a batch.
struct ParsedSource {
  std::string text;
  Unreadable unreadable;
  OwningOpRef<ModuleOp> module;
  llvm::StringMap<FunctionOpInterface> functions;
  SymbolTableCollection symbols;
};

/// Takes a job's functions through the MLIR stages, in a `gpu.module` of their own.
class Lowering final {
public:
  Lowering(Attempt &attempt, MLIRContext &context)
      : attempt(attempt), context(context), handler(&context, [this](Diagnostic &diagnostic) {
          if (diagnostic.getSeverity() == DiagnosticSeverity::Error && !errorLocation) {
            error = diagnostic.str();
            errorLocation = diagnostic.getLocation();
          }
        }) {}

  std::unique_ptr<ParsedSource> parse();
  void gather(ParsedSource &source);
  void applyPatterns();
  void convert();
  std::unique_ptr<llvm::Module> translate(llvm::LLVMContext &llvmContext);

private:
  std::string takeError();
  void failAtError(Fault fault);
  void forEachFunction(function_ref<void(FunctionOpInterface)> action);
  bool runPass(StringRef pass, Operation *op);
  void lowerSubgroupReductions();
  void lowerMultiReductions();
  void finishStage();
  void snapshot(Operation *op);

  Attempt &attempt;
  MLIRContext &context;
  ScopedDiagnosticHandler handler;
  std::string error;
  LocationAttr errorLocation;
  OwningOpRef<ModuleOp> top;
  gpu::GPUModuleOp module;
};

} // namespace

std::string Lowering::takeError() {
  errorLocation = {};
  return std::exchange(error, "");
}

/// Ends the job, and suspects the function that the error points into.
void Lowering::failAtError(Fault fault) {
  for (auto function : module.getOps<FunctionOpInterface>()) {
    auto pointsHere = [&](Operation *op) {
      return op->getLoc() == errorLocation ? WalkResult::interrupt() : WalkResult::advance();
    };
    if (function->walk(pointsHere).wasInterrupted()) {
      noteFunction(function.getName());
      break;
    }
  }
  attempt.fail(fault, takeError());
}

/// Drops a function that the action refuses, unless another calls it.
void Lowering::forEachFunction(function_ref<void(FunctionOpInterface)> action) {
  for (auto function : llvm::make_early_inc_range(module.getOps<FunctionOpInterface>())) {
    if (function.isExternal())
      continue;
    StringRef name = function.getName();
    bool wasLive = attempt.isLive(name);
    noteFunction(name);
    action(function);
    if (wasLive && !attempt.isLive(name) && SymbolTable::symbolKnownUseEmpty(function, module))
      function.erase();
  }
}

bool Lowering::runPass(StringRef pass, Operation *op) {
  PassManager manager(op->getName());
  manager.enableVerifier(false);
  std::string problem;
  llvm::raw_string_ostream stream(problem);
  if (succeeded(parsePassPipeline(pass, manager, stream)))
    return succeeded(manager.run(op));
  attempt.fail(Fault::Unusable, problem);
  return false;
}

void Lowering::snapshot(Operation *op) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  op->print(stream);
  keepSnapshot(text + "\n", /*isMlir=*/true);
}

void Lowering::finishStage() {
  if (attempt.keepsStages())
    snapshot(module);
  forEachFunction([&](FunctionOpInterface function) {
    if (failed(verify(function)))
      attempt.refuse(function.getName(), Fault::Invalid, takeError());
  });
}

std::unique_ptr<ParsedSource> Lowering::parse() {
  auto source = std::make_unique<ParsedSource>();
  source->text = attempt.job.input;
  source->unreadable.rest = source->text;
  for (;;) {
    source->module = parseSourceString<ModuleOp>(source->unreadable.rest, &context);
    if (source->module)
      break;
    auto place = dyn_cast_or_null<FileLineColLoc>(errorLocation);
    if (!source->unreadable.setAside(place ? place.getLine() : 0, takeError()))
      return source;
  }
  source->module->walk<WalkOrder::PreOrder>([&](FunctionOpInterface function) {
    if (!function.isExternal())
      source->functions.try_emplace(function.getName(), function);
    return WalkResult::skip();
  });
  return source;
}

void Lowering::gather(ParsedSource &source) {
  OpBuilder builder(&context);
  top = ModuleOp::create(builder.getUnknownLoc());
  builder.setInsertionPointToEnd(top->getBody());
  module = gpu::GPUModuleOp::create(builder, builder.getUnknownLoc(), "kernels");
  builder.setInsertionPointToEnd(module.getBody());
  Operation *container = nullptr;
  llvm::DenseMap<Operation *, Operation *> copies;

  for (const protocol::Function *wanted : attempt.liveFunctions()) {
    FunctionOpInterface function = source.functions.lookup(wanted->name);
    if (!function) {
      attempt.refuse(wanted->name, Fault::Unusable, "the source defines no such function");
      continue;
    }
    if (!container)
      container = function->getParentOp();
    if (function->getParentOp() != container) {
      attempt.defer(wanted->name);
      continue;
    }

    StringRef ownOp = opLoweredBy(attempt.pipeline.strategy);
    for (Operation *op : reachedFrom(function, source.symbols)) {
      if (Operation *&copy = copies[op]; !copy)
        copy = builder.clone(*op);
      if (!ownOp.empty() && contains(op, ownOp))
        attempt.strategyApplies.insert(wanted->name);
    }
    auto kernel = dyn_cast<gpu::GPUFuncOp>(copies[function]);
    if (kernel && kernel.isKernel() && !kernel.getKnownBlockSize())
      kernel.setKnownBlockSizeAttr(builder.getDenseI32ArrayAttr(
          {int32_t(wanted->x), int32_t(wanted->y), int32_t(wanted->z)}));
  }
  if (attempt.keepsStages())
    snapshot(module);
}

void Lowering::lowerSubgroupReductions() {
  const protocol::Pipeline &pipeline = attempt.pipeline;
  RewritePatternSet patterns(&context);
  populateGpuBreakDownSubgroupReducePatterns(patterns, /*maxShuffleBitwidth=*/32,
                                             /*benefit=*/2);
  if (pipeline.strategy == "shuffle") {
    notePass("subgroup-reduce-to-shuffle");
    populateGpuLowerSubgroupReduceToShufflePatterns(patterns, pipeline.waveSize);
    populateGpuLowerClusteredSubgroupReduceToShufflePatterns(patterns, pipeline.waveSize);
  } else {
    notePass("subgroup-reduce-to-dpp");
    amdgpu::Chipset chipset = *amdgpu::Chipset::parse(pipeline.cpu);
    populateGpuLowerSubgroupReduceToDPPPatterns(patterns, pipeline.waveSize, chipset);
    populateGpuLowerClusteredSubgroupReduceToDPPPatterns(patterns, pipeline.waveSize, chipset);
  }
  FrozenRewritePatternSet frozen(std::move(patterns));
  forEachFunction([&](FunctionOpInterface function) {
    if (!contains(function, "gpu.subgroup_reduce"))
      return;
    // Whether they converged does not matter: what they leave does.
    (void)applyPatternsGreedily(function, frozen);
    if (contains(function, "gpu.subgroup_reduce"))
      attempt.refuse(function.getName(), Fault::Declined,
                     "the " + pipeline.strategy + " patterns leave this gpu.subgroup_reduce");
  });
  finishStage();
}

void Lowering::lowerMultiReductions() {
  std::string pass = "lower-vector-multi-reduction";
  notePass(pass);
  if (attempt.pipeline.strategy.starts_with("inner-"))
    pass += "{lowering-strategy=" + attempt.pipeline.strategy + "}";
  forEachFunction([&](FunctionOpInterface function) {
    if (!contains(function, "vector.multi_reduction"))
      return;
    // The pass runs only on `func.func`, so a kernel lends its body to one.
    OpBuilder builder(&context);
    OwningOpRef<func::FuncOp> host = func::FuncOp::create(
        function.getLoc(), "host", builder.getFunctionType(function.getArgumentTypes(), {}));
    host->getBody().takeBody(function.getFunctionBody());
    bool ran = runPass(pass, *host);
    function.getFunctionBody().takeBody(host->getBody());
    takeError();
    if (!ran || contains(function, "vector.multi_reduction"))
      attempt.refuse(function.getName(), Fault::Declined,
                     "lower-vector-multi-reduction leaves this vector.multi_reduction");
  });
  finishStage();
}

void Lowering::applyPatterns() {
  noteStage("patterns");
  if (llvm::is_contained({"shuffle", "dpp"}, attempt.pipeline.strategy) &&
      contains(module, "gpu.subgroup_reduce"))
    lowerSubgroupReductions();
  if (contains(module, "vector.multi_reduction"))
    lowerMultiReductions();

  // The conversion runs this rewrite itself. A copy shows the step between, to tell which is wrong.
  if (attempt.keepsStages() && contains(module, "gpu.all_reduce")) {
    notePass("all-reduce-lowering");
    OwningOpRef<ModuleOp> copy = top->clone();
    // The rewrite splits blocks, which a region of `scf` does not allow.
    runPass("convert-scf-to-cf", *copy);
    RewritePatternSet patterns(&context);
    populateGpuAllReducePatterns(patterns);
    (void)applyPatternsGreedily(*copy, std::move(patterns));
    snapshot(&copy->front());
    takeError();
  }
}

void Lowering::convert() {
  noteStage("conversion");
  StringRef gpuConversion;
  for (const std::string &pass : attempt.pipeline.conversions) {
    StringRef name = StringRef(pass).split('{').first;
    notePass(name);
    if (name.starts_with("convert-gpu-to-"))
      gpuConversion = name;
    if (!runPass(pass, module))
      return failAtError(Fault::Declined);
    takeError();
  }
  notePass(gpuConversion);
  finishStage();

  // The conversions are partial: they say nothing about an op that they do not know.
  forEachFunction([&](FunctionOpInterface function) {
    Operation *left = nullptr;
    function->walk([&](Operation *op) {
      if (!llvm::is_contained({"llvm", "nvvm", "rocdl"}, op->getName().getDialectNamespace()) &&
          (!left || isa<UnrealizedConversionCastOp>(left)))
        left = op;
    });
    if (left)
      attempt.refuse(function.getName(), Fault::Declined,
                     "failed to legalize operation '" + left->getName().getStringRef() + "'");
  });
}

std::unique_ptr<llvm::Module> Lowering::translate(llvm::LLVMContext &llvmContext) {
  noteStage("translation");
  notePass("mlir-to-llvmir");
  // The result is verified function by function, once it has its target.
  std::unique_ptr<llvm::Module> result =
      translateModuleToLLVMIR(module, llvmContext, "case", /*disableVerification=*/true);
  if (!result)
    failAtError(Fault::Declined);
  return result;
}

/// Only the dialects that hold reductions are worth the time.
static void notePattern(function_ref<void()> transform, const tracing::Action &action) {
  if (isa<ApplyPatternAction>(action)) {
    auto *op = cast<Operation *>(action.getContextIRUnits().front());
    auto function = op->getParentOfType<FunctionOpInterface>();
    if (function && op->getNumResults() &&
        llvm::is_contained({"gpu", "vector", "amdgpu"}, op->getName().getDialectNamespace())) {
      std::string pattern;
      llvm::raw_string_ostream stream(pattern);
      action.print(stream);
      Type element = getElementTypeOrSelf(op->getResult(0));
      countEdgesFor(function.getName());
      noteEvent(function.getName(), pattern,
                element.isIntOrFloat() ? llvm::bit_ceil(element.getIntOrFloatBitWidth()) : 0);
    }
  }
  transform();
}

struct MlirFrontEnd::State {
  MLIRContext context{MLIRContext::Threading::DISABLED};
  std::unique_ptr<ParsedSource> source;
};

MlirFrontEnd::MlirFrontEnd() : state(std::make_unique<State>()) {
  state->context.allowUnregisteredDialects();
  state->context.printOpOnDiagnostic(false);
  registerMlir(state->context);
}

MlirFrontEnd::~MlirFrontEnd() = default;

std::unique_ptr<llvm::Module> MlirFrontEnd::lower(Attempt &attempt, llvm::LLVMContext &context) {
  Lowering lowering(attempt, state->context);
  state->context.registerActionHandler(wantsEvents() ? notePattern : nullptr);
  if (!state->source || state->source->text != attempt.job.input)
    state->source = lowering.parse();
  state->source->unreadable.decline(attempt);
  if (!attempt.isOver())
    lowering.gather(*state->source);
  if (!attempt.isOver())
    lowering.applyPatterns();
  if (!attempt.isOver())
    lowering.convert();
  return attempt.isOver() ? nullptr : lowering.translate(context);
}

} // namespace lanecheck::worker
