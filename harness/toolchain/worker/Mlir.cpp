#include "Mlir.h"
#include "Events.h"
#include "MlirSteps.h"
#include "Unreadable.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Rewrite/PatternApplicator.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/IR/Module.h"

using namespace mlir;
using lanecheck::protocol::Fault;

namespace lanecheck::worker {

/// An op that the conversions have yet to lower. A cast is named only if there is no other.
static Operation *unconvertedOpIn(Operation *function) {
  Operation *left = nullptr;
  function->walk([&](Operation *op) {
    if (!llvm::is_contained({"llvm", "nvvm", "rocdl"}, op->getName().getDialectNamespace()) &&
        (!left || isa<UnrealizedConversionCastOp>(left)))
      left = op;
  });
  return left;
}

std::string textOf(Operation *op) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  op->print(stream);
  return text + "\n";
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

/// A module, with its functions by name.
struct IndexedModule {
  OwningOpRef<ModuleOp> module;
  llvm::StringMap<FunctionOpInterface> functions;
  SymbolTableCollection symbols;

  void index() {
    module->walk<WalkOrder::PreOrder>([&](FunctionOpInterface function) {
      if (!function.isExternal())
        functions.try_emplace(function.getName(), function);
      return WalkResult::skip();
    });
  }
};

/// The last source, parsed. It comes back for each configuration, and for each part of a batch.
struct ParsedSource : IndexedModule {
  std::string text;
  Unreadable unreadable;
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
  std::unique_ptr<llvm::Module> lower(ParsedSource &source, llvm::LLVMContext &llvmContext);

private:
  /// Whether the functions go into a new `gpu.module`, or into copies of the modules round them.
  /// The last is their own if that is a `gpu.module`.
  enum class Home { New, Own, AnyGpuModule };

  void gather(IndexedModule &source, Home home);
  Operation *copyOfContainer(Operation *container);
  void runOwnPipeline(StringRef pipeline);
  void applyPatterns(const protocol::Step &step);
  void convert();
  std::unique_ptr<llvm::Module> translate(llvm::LLVMContext &llvmContext);

  std::string takeError();
  void failAtError(Fault fault);
  void forEachFunction(function_ref<void(FunctionOpInterface)> action);
  void finishStage();
  bool isDone() const { return attempt.isOver() || !attempt.reply.output.empty(); }

  Attempt &attempt;
  MLIRContext &context;
  ScopedDiagnosticHandler handler;
  std::string error;
  LocationAttr errorLocation;
  OwningOpRef<ModuleOp> top;
  /// What holds the functions.
  Operation *module = nullptr;
};

} // namespace

std::string Lowering::takeError() {
  errorLocation = {};
  return std::exchange(error, "");
}

/// Ends the job, and suspects the function that the error points into.
void Lowering::failAtError(Fault fault) {
  top->walk<WalkOrder::PreOrder>([&](Operation *op) {
    auto function = isa<FunctionOpInterface>(op) ? cast<FunctionOpInterface>(op)
                                                 : op->getParentOfType<FunctionOpInterface>();
    if (!function || op->getLoc() != errorLocation)
      return WalkResult::advance();
    noteFunction(function.getName());
    return WalkResult::interrupt();
  });
  attempt.fail(fault, takeError());
}

/// Drops a function that the action refuses, unless another calls it.
void Lowering::forEachFunction(function_ref<void(FunctionOpInterface)> action) {
  for (auto function :
       llvm::make_early_inc_range(module->getRegion(0).getOps<FunctionOpInterface>())) {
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

void Lowering::finishStage() {
  if (attempt.keepsStages())
    keepSnapshot(textOf(*top), /*isMlir=*/true);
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
  source->index();
  return source;
}

Operation *Lowering::copyOfContainer(Operation *container) {
  Operation *copy = container->cloneWithoutRegions();
  copy->getRegion(0).emplaceBlock();
  if (Operation *parent = container->getParentOp())
    copyOfContainer(parent)->getRegion(0).front().push_back(copy);
  else
    top = cast<ModuleOp>(copy);
  return copy;
}

void Lowering::gather(IndexedModule &source, Home home) {
  OpBuilder builder(&context);
  top = ModuleOp::create(builder.getUnknownLoc());
  builder.setInsertionPointToEnd(top->getBody());
  module = gpu::GPUModuleOp::create(builder, builder.getUnknownLoc(), "kernels");
  Operation *container = nullptr;
  llvm::DenseMap<Operation *, Operation *> copies;

  for (const protocol::Function *wanted : attempt.liveFunctions()) {
    FunctionOpInterface function = source.functions.lookup(wanted->name);
    if (!function) {
      attempt.refuse(wanted->name, Fault::Unusable, "the source defines no such function");
      continue;
    }
    if (!container) {
      container = function->getParentOp();
      if (home == Home::Own || (home == Home::AnyGpuModule && isa<gpu::GPUModuleOp>(container)))
        module = copyOfContainer(container);
      builder.setInsertionPointToEnd(&module->getRegion(0).front());
    }
    if (function->getParentOp() != container) {
      attempt.defer(wanted->name);
      continue;
    }

    for (Operation *op : reachedFrom(function, source.symbols))
      if (Operation *&copy = copies[op]; !copy)
        copy = builder.clone(*op);
    auto kernel = dyn_cast<gpu::GPUFuncOp>(copies[function]);
    if (kernel && kernel.isKernel() && !kernel.getKnownBlockSize())
      kernel.setKnownBlockSizeAttr(builder.getDenseI32ArrayAttr(
          {int32_t(wanted->x), int32_t(wanted->y), int32_t(wanted->z)}));
  }
}

/// Leaves the assembly in the reply, or the functions in a `gpu.module` of their own.
void Lowering::runOwnPipeline(StringRef pipeline) {
  if (std::optional<Fault> fault = runPipeline(attempt, pipeline, *top))
    return failAtError(*fault);
  takeError();
  if (takeAssembly(attempt, *top))
    return;
  IndexedModule made{std::move(top)};
  made.index();
  for (const protocol::Function *live : attempt.liveFunctions())
    if (!made.functions.contains(live->name))
      attempt.refuse(live->name, Fault::Declined, "the pipeline leaves no function of this name");
  gather(made, Home::New);
}

void Lowering::applyPatterns(const protocol::Step &step) {
  Patterns patterns = patternsFor(step, attempt.pipeline, context);
  if (!contains(module, patterns.op))
    return;
  noteStage(step.kind);
  notePass(step.pass);
  forEachFunction([&](FunctionOpInterface function) {
    if (!contains(function, patterns.op))
      return;
    patterns.apply(function);
    takeError();
    if (contains(function, patterns.op))
      attempt.refuse(function.getName(), Fault::Declined,
                     step.pass + " leaves this " + patterns.op);
  });
  finishStage();
}

void Lowering::convert() {
  // The conversion runs this rewrite itself. A copy shows the step between, to tell which is wrong.
  if (attempt.keepsStages() && contains(module, "gpu.all_reduce")) {
    noteStage(StageKind::Patterns);
    notePass("all-reduce-lowering");
    OwningOpRef<ModuleOp> copy = top->clone();
    rewriteAllReductions(*copy);
    keepSnapshot(textOf(*copy), /*isMlir=*/true);
    takeError();
  }

  noteStage(StageKind::Conversion);
  std::vector<protocol::Step> steps = attempt.stepsOf(StageKind::Conversion);
  std::string passes;
  for (const protocol::Step &step : steps)
    passes += (passes.empty() ? "" : ",") + step.pass;
  noteStockPasses("builtin.module(gpu.module(" + passes + "))");
  StringRef gpuConversion;
  for (const protocol::Step &step : steps) {
    StringRef name = StringRef(step.pass).split('{').first;
    notePass(name);
    if (name.starts_with("convert-gpu-to-"))
      gpuConversion = name;
    if (failed(runPasses(step.pass, module)))
      return failAtError(Fault::Declined);
    takeError();
  }
  notePass(gpuConversion);
  finishStage();

  // The conversions are partial: they say nothing about an op that they do not know.
  forEachFunction([&](FunctionOpInterface function) {
    if (Operation *left = unconvertedOpIn(function))
      attempt.refuse(function.getName(), Fault::Declined,
                     "failed to legalize operation '" + left->getName().getStringRef() + "'");
  });
}

std::unique_ptr<llvm::Module> Lowering::translate(llvm::LLVMContext &llvmContext) {
  noteStage(StageKind::Translation);
  notePass("mlir-to-llvmir");
  // The result is verified function by function, once it has its target.
  std::unique_ptr<llvm::Module> result =
      translateModuleToLLVMIR(module, llvmContext, "case", /*disableVerification=*/true);
  if (!result)
    failAtError(Fault::Declined);
  return result;
}

std::unique_ptr<llvm::Module> Lowering::lower(ParsedSource &source,
                                              llvm::LLVMContext &llvmContext) {
  std::vector<protocol::Step> own = attempt.stepsOf(StageKind::MlirPipeline);
  // Passes for device code would pass over a function that stands outside.
  bool isForDevice = !own.empty() && StringRef(own.front().pass).contains("gpu.module(");
  gather(source, isForDevice                                ? Home::AnyGpuModule
                 : own.empty() && !attempt.job.onlyExtracts ? Home::New
                                                            : Home::Own);
  if (attempt.keepsStages())
    keepSnapshot(textOf(*top), /*isMlir=*/true);
  if (attempt.job.onlyExtracts)
    attempt.reply.output = textOf(*top);

  Operation *left = nullptr;
  if (!own.empty() && !isDone()) {
    runOwnPipeline(own.front().pass);
    if (!isDone())
      forEachFunction(
          [&](FunctionOpInterface function) { left = left ? left : unconvertedOpIn(function); });
  }
  if (left)
    attempt.reply.remark = ("the pipeline leaves ops such as " + left->getName().getStringRef() +
                            ", which upstream's conversions have lowered")
                               .str();
  if (own.empty() || left) {
    for (const protocol::Step &step : attempt.stepsOf(StageKind::Patterns))
      if (!isDone())
        applyPatterns(step);
    if (!isDone())
      convert();
  }
  return isDone() ? nullptr : translate(llvmContext);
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

void MlirFrontEnd::unpack(Attempt &attempt) {
  if (auto source = Lowering(attempt, state->context).parse(); source->module)
    takeAssembly(attempt, *source->module);
}

MLIRContext &MlirFrontEnd::context() { return state->context; }

std::unique_ptr<llvm::Module> MlirFrontEnd::lower(Attempt &attempt, llvm::LLVMContext &context) {
  Lowering lowering(attempt, state->context);
  state->context.registerActionHandler(wantsEvents() ? notePattern : nullptr);
  if (!state->source || state->source->text != attempt.job.input)
    state->source = lowering.parse();
  state->source->unreadable.decline(attempt);
  return attempt.isOver() ? nullptr : lowering.lower(*state->source, context);
}

} // namespace lanecheck::worker
