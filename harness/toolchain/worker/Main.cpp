// lanecheck-worker: runs the lowering under test, one job at a time. See Options.h for its options.

#include "Events.h"
#include "Llvm.h"
#include "Mlir.h"
#include "Options.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/CodeGen/CommandFlags.h"
#include "llvm/Config/llvm-config.h"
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
  Worker(int argc, char **argv) : options(parseOptions(argc, argv, mlir)) {}

  void run(const Job &job, Reply &reply);

  MlirFrontEnd mlir;
  const Options options;

private:
  void setFlags(Attempt &attempt);
  TargetMachine *machineFor(Attempt &attempt);
  void prepare(Attempt &attempt, Module &module, TargetMachine &machine);

  /// Kept, because a subtarget takes longer to set up than a kernel takes to compile.
  StringMap<std::unique_ptr<TargetMachine>> machines;
  std::vector<cl::Option *> flagsOfLastJob;
  /// The last job that had no step after the middle end, and its reply. A job that only adds such
  /// steps goes on from there.
  std::string sharedJob;
  Reply sharedReply;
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

/// A strategy comes after the middle end if that would undo it.
static ArrayRef<Step> lateStepsOf(const Pipeline &pipeline) {
  auto isLate = [](const Step &step) { return step.kind == StageKind::Strategy; };
  return ArrayRef(pipeline.steps)
      .take_back(find_if_not(reverse(pipeline.steps), isLate) - pipeline.steps.rbegin());
}

/// Equal for jobs that differ in their late steps alone.
static std::string keyOf(Job job) {
  job.pipeline.steps.resize(job.pipeline.steps.size() - lateStepsOf(job.pipeline).size());
  return encode(job);
}

static void runStrategy(Attempt &attempt, const Step &step, Module &module,
                        TargetMachine &machine) {
  if (applyStrategy(step, module, machine)) {
    snapshot(attempt, module);
    verify(attempt, module, Fault::Invalid);
  }
}

static void finishPreparing(Attempt &attempt, Module &module, TargetMachine &machine) {
  for (const Step &step : lateStepsOf(attempt.pipeline))
    runStrategy(attempt, step, module, machine);
  if (attempt.isOver())
    return;
  if (attempt.job.onlyCompiles)
    return runBackEnd(attempt, module, machine);
  bool usesGlobalIsel = is_contained(attempt.pipeline.flags, "global-isel=1");
  noteOperations(module, attempt.pipeline.triple + (usesGlobalIsel ? " global" : ""));
  attempt.reply.output =
      attempt.job.onlyExtracts ? textForRelease(module, LLVM_VERSION_MAJOR) : bitcodeOf(module);
}

void Worker::prepare(Attempt &attempt, Module &module, TargetMachine &machine) {
  bool isFromMlir = attempt.job.task == Task::PrepareMlir;
  retarget(attempt, module, machine);
  snapshot(attempt, module);
  // A source that the verifier rejects for this target is not the toolchain's fault.
  verify(attempt, module, isFromMlir ? Fault::Invalid : Fault::Declined);
  if (!attempt.reply.refusals.empty() && !attempt.isOver())
    dropUnreached(attempt, module);

  ArrayRef<Step> lateSteps = lateStepsOf(attempt.pipeline);
  bool isOptimised = false;
  for (const Step &step : ArrayRef(attempt.pipeline.steps).drop_back(lateSteps.size())) {
    if (attempt.isOver())
      break;
    isOptimised |= hasPasses(step.kind) && (isFromMlir || step.kind == StageKind::MiddleEnd);
    if (step.kind == StageKind::Strategy)
      runStrategy(attempt, step, module, machine);
    if (step.kind != StageKind::MiddleEnd)
      continue;
    runMiddleEnd(attempt, step.pass, module, machine, options.addPassPlugins);
    if (!attempt.isOver())
      verify(attempt, module, Fault::Invalid);
  }
  if (attempt.isOver())
    return;
  isOptimised &= !attempt.job.onlyCompiles;
  // The GPU conversions promise ranges for ids that do not hold in wave64. Only the assembly shows
  // whether that does any harm.
  if (isOptimised && (isFromMlir || !lateSteps.empty()))
    attempt.reply.optimised = isFromMlir ? bitcodeWithoutRanges(module) : bitcodeOf(module);
  finishPreparing(attempt, module, machine);
  if (isOptimised && attempt.reply.optimised.empty())
    attempt.reply.optimised = attempt.reply.output;
  if (isOptimised && lateSteps.empty() && !attempt.keepsStages() &&
      attempt.liveFunctions().size() == attempt.job.functions.size()) {
    sharedJob = keyOf(attempt.job);
    sharedReply = attempt.reply;
  }
}

void Worker::run(const Job &job, Reply &reply) {
  Attempt attempt(job, reply);
  setFlags(attempt);
  TargetMachine *machine = machineFor(attempt);
  // These jobs have no functions, so they are over at once.
  if (job.task == Task::Assemble && !reply.failure)
    reply.rejections = assemble(job.input, *machine);
  if (job.task == Task::Unpack && !reply.failure)
    mlir.unpack(attempt);
  if (attempt.isOver())
    return;
  LLVMContext context;
  context.setDiagnosticHandler(std::make_unique<ErrorRecorder>(attempt));
  if (job.task == Task::Compile || job.task == Task::Export) {
    noteStage(StageKind::BackEnd);
  } else if (!lateStepsOf(job.pipeline).empty() && keyOf(job) == sharedJob) {
    reply.optimised = sharedReply.optimised;
    reply.remark = sharedReply.remark;
    return finishPreparing(
        attempt, *cantFail(parseBitcodeFile({sharedReply.output, "case"}, context)), *machine);
  }
  std::unique_ptr<Module> module = job.task == Task::PrepareMlir
                                       ? mlir.lower(attempt, context)
                                       : readModule(attempt, context, *machine);
  if (!module || attempt.isOver())
    return;
  if (job.task == Task::Compile)
    runBackEnd(attempt, *module, *machine);
  else if (job.task == Task::Export)
    reply.output = textForRelease(*module, job.release);
  else
    prepare(attempt, *module, *machine);
  // NVPTX numbers its calls for as long as a machine lives, which would show in the next job's
  // code.
  if (job.task == Task::Compile && StringRef(reply.output).contains("callseq"))
    for (auto &entry : machines)
      if (entry.second.get() == machine)
        entry.second.reset();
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

  static codegen::RegisterCodeGenFlags codeGenFlags;
  lanecheck::worker::Worker worker(argc, argv);
  lanecheck::worker::serveJobs(worker.options.toolArguments,
                               [&](const Job &job, Reply &reply) { worker.run(job, reply); });
  _exit(0);
}
