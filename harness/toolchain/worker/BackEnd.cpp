#include "Events.h"
#include "Llvm.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/CodeGen/Passes.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/OptBisect.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCObjectFileInfo.h"
#include "llvm/MC/MCParser/MCAsmParser.h"
#include "llvm/MC/MCParser/MCTargetAsmParser.h"
#include "llvm/MC/MCStreamer.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Pass.h"
#include "llvm/PassInfo.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace lanecheck::worker {
namespace {

/// Leaves out one pass, or does what `-opt-bisect-limit` does. But it counts only the passes after
/// instruction selection. An earlier one mostly just sets the scene for a fault in selection, which
/// cannot be skipped.
class MachinePassGate final : public OptPassGate {
public:
  explicit MachinePassGate(Attempt &attempt) : attempt(attempt) {}

  /// Takes each pass of the pipeline in turn.
  void learn(const Pass &pass) {
    const PassInfo *info = Pass::lookupPassInfo(pass.getPassID());
    StringRef option = info ? info->getPassArgument() : pass.getPassName();
    // Releases differ in which of its two names a pass asks by.
    known[option] = known[pass.getPassName()] = {option, isPastSelection};
    isPastSelection |= option == "finalize-isel";
  }

  bool isEnabled() const override { return true; }

  bool shouldRunPass(StringRef name, StringRef /*unit*/) const override {
    auto [option, isCounted] = known.lookup(name);
    if (is_contained(attempt.pipeline.skippedPasses, name) ||
        is_contained(attempt.pipeline.skippedPasses, option))
      return false;
    if (!isCounted || !attempt.job.machinePassLimit)
      return true;
    std::vector<std::string> &passesRun = attempt.reply.machinePasses;
    if (passesRun.size() == attempt.job.machinePassLimit)
      return false;
    passesRun.push_back(option.str());
    return true;
  }

private:
  Attempt &attempt;
  StringMap<std::pair<StringRef, bool>> known;
  bool isPastSelection = false;
};

/// Runs the machine verifier once, on the code that is about to be printed. After every pass, as
/// `-verify-machineinstrs` has it, it costs more than the compilation.
class VerifyingPassManager final : public legacy::PassManager {
public:
  bool verifies = true;
  std::optional<MachinePassGate> gate;

  void add(Pass *pass) override {
    if (gate)
      gate->learn(*pass);
    if (verifies && pass->getPassName().ends_with("Assembly Printer"))
      PassManager::add(createMachineVerifierPass("Before printing"));
    // A module pass sends the functions round again.
    bool wasInFunction = std::exchange(isInFunction, pass->getPassKind() < PT_CallGraphSCC);
    if (Pass *counting = isInFunction && !wasInFunction ? createEdgeCountingPass() : nullptr)
      PassManager::add(counting);
    PassManager::add(pass);
  }

private:
  bool isInFunction = false;
};

} // namespace

std::vector<protocol::Rejection> assemble(StringRef text, const TargetMachine &machine) {
  const MCSubtargetInfo &subtarget = *machine.getMCSubtargetInfo();
  std::vector<protocol::Rejection> rejections;
  auto record = [](const SMDiagnostic &diagnostic, void *list) {
    if (diagnostic.getKind() == SourceMgr::DK_Error)
      static_cast<std::vector<protocol::Rejection> *>(list)->push_back(
          {static_cast<unsigned>(diagnostic.getLineNo()), diagnostic.getMessage().str()});
  };
  SourceMgr sources;
  sources.AddNewSourceBuffer(MemoryBuffer::getMemBuffer(text), SMLoc());
  sources.setDiagHandler(record, &rejections);

  const Target &target = machine.getTarget();
  MCContext context(machine.getTargetTriple(), machine.getMCAsmInfo(), machine.getMCRegisterInfo(),
                    &subtarget, &sources, &machine.Options.MCOptions);
  context.setDiagnosticHandler(
      [&](const SMDiagnostic &diagnostic, auto &&...) { record(diagnostic, &rejections); });
  std::unique_ptr<MCObjectFileInfo> fileInfo(target.createMCObjectFileInfo(context, /*PIC=*/true));
  context.setObjectFileInfo(fileInfo.get());
  std::unique_ptr<MCStreamer> streamer(target.createNullStreamer(context));
  std::unique_ptr<MCAsmParser> parser(
      createMCAsmParser(sources, context, *streamer, *machine.getMCAsmInfo()));
  std::unique_ptr<MCTargetAsmParser> targetParser(target.createMCAsmParser(
      subtarget, *parser, *machine.getMCInstrInfo(), machine.Options.MCOptions));
  parser->setTargetParser(*targetParser);
  parser->Run(/*NoInitialTextSection=*/false);
  return rejections;
}

/// Assembles the module, without the instructions that this target's assembler has accepted before,
/// word for word. That is most of them.
static std::vector<protocol::Rejection> assembleWhatIsNew(StringRef assembly,
                                                          const TargetMachine &machine) {
  static DenseMap<const TargetMachine *, StringSet<>> acceptedByMachine;
  StringSet<> &accepted = acceptedByMachine[&machine];
  SmallVector<StringRef> newInstructions;
  std::string text;
  for (StringRef line : split(assembly, '\n')) {
    bool isInstruction = line.size() > 1 && line[0] == '\t' && isLower(line[1]);
    if (!isInstruction || !accepted.contains(line)) {
      text += line;
      if (isInstruction)
        newInstructions.push_back(line);
    }
    text += '\n';
  }
  std::vector<protocol::Rejection> rejections = assemble(text, machine);
  if (rejections.empty())
    accepted.insert_range(newInstructions);
  return rejections;
}

void runBackEnd(Attempt &attempt, Module &module, TargetMachine &machine) {
  SmallString<0> assembly;
  raw_svector_ostream stream(assembly);
  {
    VerifyingPassManager passes;
    passes.verifies = !attempt.job.onlyCompiles;
    // The context serves this job alone, and runs no pass after these.
    if (attempt.job.machinePassLimit || !attempt.pipeline.skippedPasses.empty())
      module.getContext().setOptPassGate(passes.gate.emplace(attempt));
    passes.add(new TargetLibraryInfoWrapperPass(machine.getTargetTriple()));
    // As in `llc`. IR that the back end's own passes break would else show as any fault at all.
    if (machine.addPassesToEmitFile(passes, stream, nullptr, CodeGenFileType::AssemblyFile,
                                    /*DisableVerify=*/false))
      return attempt.fail(protocol::Fault::Unusable, "the target cannot print assembly");
    passes.run(module);
  }
  attempt.reply.output = assembly.str();
  attempt.reply.product = protocol::Product::Assembly;

  // One assembler reads the whole module, so it cannot follow a function with features of its own.
  bool hasOwnFeatures = any_of(module, [&](const Function &function) {
    StringRef features = function.getFnAttribute("target-features").getValueAsString();
    return !features.empty() && features != machine.getTargetFeatureString();
  });
  if (machine.getTarget().hasMCAsmParser() && !hasOwnFeatures && !attempt.isOver() &&
      !attempt.job.onlyCompiles) {
    notePass("assembler");
    attempt.reply.rejections = assembleWhatIsNew(attempt.reply.output, machine);
    notePass("");
  }
}

} // namespace lanecheck::worker
