#include "harness/toolchain/StockCommands.h"

#include "harness/support/Text.h"
#include "harness/toolchain/Pipeline.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace lanecheck {

std::string fileNameOf(const Stage &stage) {
  return (nameOf(stage.kind) + (stage.language == Language::Mlir ? ".mlir" : ".ll")).str();
}

/// mlir-translate does not look into a nested module.
static constexpr const char *translation =
    R"(in=$1; shift; sed "/^module/d; /^}/d" "$in" | )"
    R"(mlir-translate --no-implicit-module --mlir-to-llvmir "$@")";

Step stockStepFor(const protocol::Snapshot &snapshot, const Stage *before, Strategy strategy,
                  const protocol::Pipeline &pipeline, const protocol::ToolArguments &arguments) {
  using Fidelity = Step::Fidelity;
  Step step = {.kind = snapshot.stage, .pass = snapshot.pass, .passes = snapshot.stockPasses};
  std::vector<std::string> &command = step.command;
  // Stock tools cannot take the functions out of the modules round them, as the worker has done.
  bool isAfterOwnPipeline = before && before->kind == StageKind::MlirPipeline;

  switch (step.kind) {
  case StageKind::Patterns:
    step.fidelity = Fidelity::Nearest;
    if (step.pass == infoOf(strategy).patterns) {
      command = {"mlir-opt", withTarget(infoOf(strategy).nearestMlirOption, pipeline)};
    } else if (is_contained(map_range(pipeline.steps, std::mem_fn(&protocol::Step::pass)),
                            step.pass)) {
      command = {"mlir-opt", "--" + step.pass};
    } else {
      command = {"mlir-opt", "--test-gpu-rewrite"};
      step.fidelity = Fidelity::Preview;
    }
    break;
  case StageKind::Conversion:
    if (!isAfterOwnPipeline)
      command = {"mlir-opt", "--pass-pipeline=" + snapshot.stockPasses};
    break;
  case StageKind::MlirPipeline:
    if (snapshot.stockPasses.empty())
      break;
    command = {"mlir-opt"};
    append_range(command, arguments.mlirOpt);
    command.push_back("--pass-pipeline=" + snapshot.stockPasses);
    break;
  case StageKind::Translation:
    if (!isAfterOwnPipeline)
      command = {"sh", "-c", translation, "sh"};
    // The worker has defined the functions of the vendor's device library.
    if (StringRef(snapshot.text).contains("define internal"))
      step.fidelity = Fidelity::Nearest;
    break;
  case StageKind::MiddleEnd:
    if (snapshot.stockPasses.empty())
      break;
    command = {"opt", "-S", "-mtriple=" + pipeline.triple, "-mcpu=" + pipeline.cpu};
    if (!pipeline.features.empty())
      command.push_back("-mattr=" + pipeline.features);
    append_range(command, arguments.opt);
    command.push_back("-passes=" + snapshot.stockPasses);
    break;
  case StageKind::BackEnd:
    command = {"llc", "-asm-verbose=false"};
    append_range(command, llcOptionsFor(pipeline));
    append_range(command, arguments.llc);
    break;
  case StageKind::Source:
  case StageKind::Strategy:
  case StageKind::Compiler:
    break;
  }
  if (!command.empty())
    command.insert(command.end(), {"{in}", "-o", "{out}"});
  return step;
}

std::string shellLineOf(const Step &step, StringRef in, StringRef out) {
  SmallVector<std::string> words;
  for (StringRef word : step.command) {
    // The text round a file's name is quoted, and the name is not quoted again.
    std::string &quoted = words.emplace_back(word.empty() ? "''" : "");
    while (!word.empty()) {
      StringRef text = word.take_front(std::min(word.find("{in}"), word.find("{out}")));
      word = word.drop_front(text.size());
      quoted += text.empty() ? "" : shellWord(text);
      quoted += word.consume_front("{in}") ? in : word.consume_front("{out}") ? out : "";
    }
  }
  auto names = [&](StringRef file) {
    return any_of(step.command, [&](StringRef word) { return word.contains(file); });
  };
  if (!names("{in}"))
    words.push_back("< " + in.str());
  if (!names("{out}") && out != "-")
    words.push_back("> " + out.str());
  return join(words, " ");
}

std::string stockCommands(const Lowering &lowering) {
  if (lowering.stages.empty())
    return "# The toolchain gave up before it had read the source.\n";
  std::string script, file = fileNameOf(lowering.stages.front());
  for (const Stage &stage : drop_begin(lowering.stages)) {
    if (stage.fidelity == Step::Fidelity::Preview)
      continue;
    std::string in = std::exchange(file, fileNameOf(stage));
    if (stage.command.empty() || stage.fidelity == Step::Fidelity::Nearest) {
      script = "# No stock tool takes the step to " + file + " in the same way.\n";
      continue;
    }
    file.insert(0, "new-");
    script += shellLineOf(stage, in, file) + "\n";
  }
  if (lowering.lastStep && !lowering.lastStep->command.empty())
    script += shellLineOf(*lowering.lastStep, file, "out.s") + "\n";
  return script;
}

} // namespace lanecheck
