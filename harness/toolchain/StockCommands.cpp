#include "harness/support/Text.h"
#include "harness/toolchain/Pipeline.h"
#include "harness/toolchain/Toolchain.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace lanecheck {

std::string fileNameOf(const Stage &stage) {
  return stage.name + (stage.language == Language::Mlir ? ".mlir" : ".ll");
}

namespace {

/// Writes commands, each of which reads the file that the one before it made.
struct Script {
  std::string text, file;

  void comment(const Twine &words) { text += ("# " + words + "\n").str(); }

  void run(std::vector<std::string> command, const std::string &output) {
    command.insert(command.end(), {std::exchange(file, output), "-o", output});
    text += shellCommand(command) + "\n";
  }

  /// The tools cannot get from the last file to this stage.
  void startAt(const Stage &stage, const Twine &why) {
    file = fileNameOf(stage);
    comment(why + ", so this goes on from " + file + ".");
  }
};

} // namespace

std::string stockCommands(const Configuration &configuration, ArrayRef<Stage> stages,
                          const ToolchainOptions &options) {
  if (stages.empty())
    return "# The toolchain gave up before it had read the source.\n";
  auto last = [&](StringRef name) -> const Stage * {
    auto found = find_if(reverse(stages), [&](const Stage &stage) { return stage.name == name; });
    return found == stages.rend() ? nullptr : &*found;
  };
  unsigned ptxVersion = newestPtxVersion;
  if (!options.llc.empty())
    StringRef(stages.front().text).split("+ptx").second.consumeInteger(10, ptxVersion);
  protocol::Pipeline pipeline = pipelineFor(configuration, ptxVersion);
  const Stage *patterns = last("patterns"), *translation = last("translation"),
              *strategy = last("strategy");
  Script script{.file = fileNameOf(stages.front())};

  if (stages.front().language == Language::Mlir) {
    // The conversion itself runs the rewrite of gpu.all_reduce.
    if (any_of(stages, [](const Stage &stage) {
          return stage.name == "patterns" && stage.pass != "all-reduce-lowering";
        }))
      script.startAt(*patterns, "No stock pass runs the " + pipeline.strategy +
                                    " patterns on this function for this subgroup size");
    script.run({"mlir-opt", "--pass-pipeline=builtin.module(gpu.module(" +
                                join(pipeline.conversions, ",") + "))"},
               "converted.mlir");
    // mlir-translate does not look into a nested module.
    script.text += "sed -i '/^module/d; /^}/d' converted.mlir\n";
    script.run({"mlir-translate", "--no-implicit-module", "--mlir-to-llvmir"}, "translated.ll");
    if (translation && StringRef(translation->text).contains("define internal"))
      script.startAt(*translation, "The conversion calls the vendor's device library");
  }

  // A hint is set before the middle end. Every other rewrite of LLVM IR comes after it.
  bool isHint = isUpToBackEnd(configuration.strategy);
  if (strategy && isHint)
    script.startAt(*strategy, "The strategy is the wave reduction's last operand");
  if (!pipeline.middleEnd.empty() && options.llc.empty()) {
    std::vector<std::string> command = {"opt", "-S", "-mtriple=" + pipeline.triple,
                                        "-mcpu=" + pipeline.cpu, "-passes=" + pipeline.middleEnd};
    if (!pipeline.features.empty())
      command.push_back("-mattr=" + pipeline.features);
    for (const std::string &plugin : options.passPlugins)
      command.push_back("-load-pass-plugin=" + plugin);
    append_range(command, options.backendFlags);
    script.run(command, "optimised.ll");
  }
  if (strategy && !isHint)
    script.startAt(*strategy, "No stock pass expands a reduction as a " + pipeline.strategy);

  std::vector<std::string> command = {options.llc.empty() ? "llc" : options.llc};
  append_range(command, llcOptionsFor(pipeline));
  append_range(command, options.backendFlags);
  command.emplace_back("-verify-machineinstrs");
  script.run(command, "out.s");
  return script.text;
}

} // namespace lanecheck
