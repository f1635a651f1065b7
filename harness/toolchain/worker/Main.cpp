// lanecheck-worker: runs the lowering under test, one job at a time. It takes `llc`'s options, and
// `-load-pass-plugin` as `opt` does.

#include "Events.h"
#include "Llvm.h"
#include "Mlir.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/CodeGen/CommandFlags.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/Module.h"
#include "llvm/InitializePasses.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/PassRegistry.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#if LLVM_VERSION_MAJOR >= 22
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

#include <malloc.h>
#include <unistd.h>

using namespace llvm;
using namespace lanecheck::protocol;

namespace lanecheck::worker {
namespace {

/// Errors that LLVM reports and then carries on from.
struct ErrorRecorder final : DiagnosticHandler {
  Attempt &attempt;

  explicit ErrorRecorder(Attempt &attempt) : attempt(attempt) {}

  bool handleDiagnostics(const DiagnosticInfo &diagnostic) override {
    if (diagnostic.getSeverity() != DS_Error)
      return true;
    if (const auto *unsupported = dyn_cast<DiagnosticInfoUnsupported>(&diagnostic)) {
      std::string message = unsupported->getMessage().str();
      attempt.refuse(unsupported->getFunction().getName(), faultOfDiagnostic(message), message);
      return true;
    }
    std::string message;
    raw_string_ostream stream(message);
    DiagnosticPrinterRawOStream printer(stream);
    diagnostic.print(printer);
    attempt.fail(isa<DiagnosticInfoResourceLimit>(diagnostic) ? Fault::Declined : Fault::Crash,
                 message);
    return true;
  }
};

class Worker final {
public:
  std::vector<PassPlugin> plugins;

  void run(const Job &job, Reply &reply);

private:
  void setFlags(Attempt &attempt);
  TargetMachine *machineFor(Attempt &attempt);
  void prepare(Attempt &attempt, Module &module, TargetMachine &machine);

  MlirFrontEnd mlir;
  /// Kept, because a subtarget takes longer to set up than a kernel takes to compile.
  StringMap<std::unique_ptr<TargetMachine>> machines;
  std::vector<cl::Option *> flagsOfLastJob;
  /// The last `native` job that `tree` and `split` can go on from, and the bitcode that it made.
  std::string sharedJob, sharedBitcode;
};

} // namespace

void Worker::setFlags(Attempt &attempt) {
  for (cl::Option *option : std::exchange(flagsOfLastJob, {}))
    option->reset();
  for (StringRef flag : attempt.pipeline.flags) {
    auto [name, value] = flag.split('=');
    cl::Option *option = cl::getRegisteredOptions().lookup(name);
    // What the user said on the command line stands.
    if (option && option->getNumOccurrences())
      continue;
    if (!option || option->addOccurrence(0, name, value))
      return attempt.fail(Fault::Declined, "this LLVM does not take -" + flag);
    flagsOfLastJob.push_back(option);
  }
}

TargetMachine *Worker::machineFor(Attempt &attempt) {
  const Pipeline &pipeline = attempt.pipeline;
  auto level = static_cast<CodeGenOptLevel>(pipeline.optLevel);
  std::unique_ptr<TargetMachine> &machine = machines[join_items(
      ' ', pipeline.cpu, pipeline.features, utostr(pipeline.optLevel), join(pipeline.flags, " "))];
  if (!machine) {
    Triple triple(pipeline.triple);
    std::string error;
    const Target *target = TargetRegistry::lookupTarget("", triple, error);
    if (!target) {
      attempt.fail(Fault::Declined,
                   "this LLVM was built without the " + triple.getArchName() + " target");
      return nullptr;
    }
    SmallVector<StringRef> features;
    std::string userFeatures = codegen::getFeaturesStr();
    SplitString(pipeline.features, features, ",");
    SplitString(userFeatures, features, ",");
    machine.reset(target->createTargetMachine(triple, pipeline.cpu, join(features, ","),
                                              codegen::InitTargetOptionsFromCodeGenFlags(triple),
                                              std::nullopt, std::nullopt, level));
  }
  if (!machine->getMCSubtargetInfo()->isCPUStringValid(pipeline.cpu)) {
    attempt.fail(Fault::Declined, "this LLVM does not know " + pipeline.cpu);
    return nullptr;
  }
  // A fatal error in an `optnone` function leaves the level at 0.
  machine->setOptLevel(level);
  return machine.get();
}

static void snapshot(const Attempt &attempt, const Module &module) {
  if (attempt.keepsStages())
    keepSnapshot(textOf(module), /*isMlir=*/false);
}

static void enterStrategy(const Attempt &attempt) {
  noteStage("strategy");
  notePass(attempt.pipeline.strategy);
}

/// Equal for jobs that differ in their strategy alone.
static std::string keyOf(Job job) {
  job.pipeline.strategy.clear();
  return encode(job);
}

/// The steps after the middle end, which would fold an integer split back into the intrinsic.
static void finishPreparing(Attempt &attempt, Module &module, TargetMachine &machine) {
  enterStrategy(attempt);
  if (expandVectorReductions(attempt.pipeline.strategy, module, machine)) {
    snapshot(attempt, module);
    verify(attempt, module, Fault::Invalid);
  }
  if (attempt.isOver())
    return;
  if (attempt.job.onlyCompiles)
    return runBackEnd(attempt, module, machine);
  bool usesGlobalIsel = is_contained(attempt.pipeline.flags, "global-isel=1");
  noteOperations(module, attempt.pipeline.triple + (usesGlobalIsel ? " global" : ""));
  raw_string_ostream stream(attempt.reply.output);
  WriteBitcodeToFile(module, stream);
}

void Worker::prepare(Attempt &attempt, Module &module, TargetMachine &machine) {
  StringRef strategy = attempt.pipeline.strategy;
  retarget(attempt, module, machine);
  snapshot(attempt, module);
  // A source that the verifier rejects for this target is not the toolchain's fault.
  verify(attempt, module, attempt.job.task == Task::PrepareMlir ? Fault::Invalid : Fault::Declined);
  if (attempt.isOver())
    return;
  enterStrategy(attempt);
  declineWhereStrategyIsIdle(attempt, module);
  bool mayShare = strategy == "native" && !attempt.keepsStages() && !attempt.job.onlyCompiles &&
                  functionsIdleUnder("tree", attempt, module).empty();
  if (!attempt.reply.refusals.empty())
    dropUnreached(attempt, module);
  if (hintWaveReductions(strategy, module))
    snapshot(attempt, module);

  if (!attempt.pipeline.middleEnd.empty() && !attempt.isOver()) {
    runMiddleEnd(attempt, module, machine, [&](PassBuilder &builder) {
      for (const PassPlugin &plugin : plugins)
        plugin.registerPassBuilderCallbacks(builder);
    });
    if (!attempt.isOver())
      verify(attempt, module, Fault::Invalid);
  }
  if (attempt.isOver())
    return;
  finishPreparing(attempt, module, machine);
  if (mayShare && attempt.liveFunctions().size() == attempt.job.functions.size()) {
    sharedJob = keyOf(attempt.job);
    sharedBitcode = attempt.reply.output;
  }
}

void Worker::run(const Job &job, Reply &reply) {
  Attempt attempt(job, reply);
  setFlags(attempt);
  TargetMachine *machine = machineFor(attempt);
  // Such a job has no functions, so it is over at once.
  if (job.task == Task::Assemble && !reply.failure)
    reply.rejections = assemble(job.input, *machine);
  if (attempt.isOver())
    return;
  LLVMContext context;
  context.setDiagnosticHandler(std::make_unique<ErrorRecorder>(attempt));
  if (job.task == Task::Compile || job.task == Task::Export)
    noteStage("back-end");
  else if (expandsVectors(job.pipeline.strategy) && keyOf(job) == sharedJob)
    return finishPreparing(attempt, *cantFail(parseBitcodeFile({sharedBitcode, "case"}, context)),
                           *machine);
  std::unique_ptr<Module> module = job.task == Task::PrepareMlir
                                       ? mlir.lower(attempt, context)
                                       : readModule(attempt, context, *machine);
  if (attempt.isOver())
    return;
  if (job.task == Task::Compile)
    runBackEnd(attempt, *module, *machine);
  else if (job.task == Task::Export)
    reply.output = textForRelease(*module, job.release);
  else
    prepare(attempt, *module, *machine);
}

} // namespace lanecheck::worker

int main(int argc, char **argv) {
  // Each job frees what the next one needs; giving it back to the system costs page faults.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
  InitializeAllTargets();
  InitializeAllTargetMCs();
  InitializeAllAsmPrinters();
  InitializeAllAsmParsers();
  PassRegistry &registry = *PassRegistry::getPassRegistry();
  initializeCore(registry);
  initializeCodeGen(registry);
  initializeScalarOpts(registry);

  lanecheck::worker::Worker worker;
  static codegen::RegisterCodeGenFlags codeGenFlags;
  // Loaded while the options are parsed, so that a plugin's own options can follow.
  static cl::list<std::string> pluginPaths("load-pass-plugin");
  pluginPaths.setCallback([&](const std::string &path) {
    worker.plugins.push_back(ExitOnError()(PassPlugin::Load(path)));
  });
  cl::ParseCommandLineOptions(argc, argv);

  lanecheck::worker::serveJobs([&](const Job &job, Reply &reply) { worker.run(job, reply); });
  _exit(0);
}
