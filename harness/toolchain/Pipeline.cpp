#include "harness/toolchain/Pipeline.h"

#include "harness/support/Text.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace lanecheck {

static void addMlirSteps(protocol::Pipeline &pipeline, const StrategyInfo &strategy, bool isAmd) {
  auto addPatterns = [&](StringRef name, StringRef argument) {
    pipeline.steps.push_back({StageKind::Patterns, name.str(), argument.str()});
  };
  constexpr StringLiteral multiReduction = "lower-vector-multi-reduction";
  if (!strategy.patterns.empty())
    addPatterns(strategy.patterns, strategy.patternsArgument);
  // No conversion takes that op.
  if (strategy.patterns != multiReduction)
    addPatterns(multiReduction, "");

  std::string gpuConversion =
      isAmd ? "convert-gpu-to-rocdl{chipset=" + pipeline.chipset + " " : "convert-gpu-to-nvvm{";
  if (!strategy.conversionOption.empty())
    gpuConversion += strategy.conversionOption.str() + " ";
  gpuConversion += "index-bitwidth=64 use-bare-ptr-memref-call-conv}";
  // The GPU conversion also converts the other dialects, but not the vector ops that must be taken
  // apart first.
  for (const char *pass :
       {"expand-strided-metadata", "lower-affine", "convert-scf-to-cf", "convert-vector-to-llvm",
        gpuConversion.c_str(), "reconcile-unrealized-casts"})
    pipeline.steps.push_back({StageKind::Conversion, pass});
}

protocol::Pipeline pipelineFor(const Configuration &configuration, const ToolchainOptions &options,
                               const Tweaks &tweaks, unsigned ptxVersion) {
  Target target = configuration.target;
  const StrategyInfo &strategy = infoOf(configuration.strategy);
  protocol::Pipeline pipeline = {
      .triple = target.isAmd() ? "amdgcn-amd-amdhsa" : "nvptx64-nvidia-cuda",
      .cpu = target.chip->name.str(),
      .chipset = target.chip->name.ends_with("-generic")
                     ? "gfx" + utohexstr(target.chip->version, /*LowerCase=*/true)
                     : target.chip->name.str(),
      .waveSize = target.waveSize,
      .optLevel = configuration.optLevel,
      .flags = tweaks.flags,
      .skippedPasses = tweaks.skippedPasses};

  // These chips came with PTX 9.0, which not every ptxas in use reads.
  if (ptxVersion == newestPtxVersion && is_contained({88U, 110U}, target.chip->version))
    ptxVersion = 90;
  SmallVector<std::string> features;
  if (!target.isAmd() && ptxVersion)
    features.push_back("+ptx" + utostr(ptxVersion));
  if (target.chip->hasBothWaveSizes)
    features.push_back("+wavefrontsize" + utostr(target.waveSize));
  if (!tweaks.features.empty())
    features.push_back(tweaks.features);
  pipeline.features = join(features, ",");

  if (configuration.selector == Selector::Global)
    pipeline.flags.emplace_back("global-isel=1");
  if (!strategy.backEndFlag.empty())
    pipeline.flags.push_back(strategy.backEndFlag.str());
  if (tweaks.verifiesEachPass)
    pipeline.flags.emplace_back("verify-machineinstrs=1");

  // After the user's pipeline, upstream's steps run only on what that leaves.
  if (!options.mlirPipeline.empty())
    pipeline.steps.push_back({StageKind::MlirPipeline, withTarget(options.mlirPipeline, pipeline)});
  addMlirSteps(pipeline, strategy, target.isAmd());
  auto addRewrite = [&](StrategyInfo::Rewrite when) {
    if (strategy.rewrite == when)
      pipeline.steps.push_back({StageKind::Strategy, strategy.name.str()});
  };
  addRewrite(StrategyInfo::Rewrite::BeforeMiddleEnd);
  if (!tweaks.passes.empty())
    pipeline.steps.push_back({StageKind::MiddleEnd, tweaks.passes});
  else if (!configuration.backendOnly && !options.passes.empty())
    pipeline.steps.push_back({StageKind::MiddleEnd, options.passes});
  else if (!configuration.backendOnly && options.llc.empty())
    pipeline.steps.push_back({StageKind::MiddleEnd, "default<O" + utostr(pipeline.optLevel) + ">"});
  addRewrite(StrategyInfo::Rewrite::AfterMiddleEnd);
  return pipeline;
}

protocol::Job jobFor(const LoweringRequest &request, protocol::Pipeline pipeline) {
  using protocol::Keep, protocol::Task;
  return {.task = request.language == Language::Mlir ? Task::PrepareMlir : Task::PrepareIr,
          .input = request.source.str(),
          .pipeline = std::move(pipeline),
          .keep = !request.keepStages  ? Keep::Nothing
                  : request.keepPasses ? Keep::Passes
                                       : Keep::Stages,
          .wantsEvents = request.keepEvents};
}

std::vector<std::string> llcOptionsFor(const protocol::Pipeline &pipeline) {
  std::vector<std::string> options = {"-mtriple=" + pipeline.triple, "-mcpu=" + pipeline.cpu,
                                      "-O" + utostr(pipeline.optLevel)};
  if (!pipeline.features.empty())
    options.push_back("-mattr=" + pipeline.features);
  for (const std::string &flag : pipeline.flags)
    options.push_back("-" + flag);
  return options;
}

std::string withTarget(StringRef text, const protocol::Pipeline &pipeline) {
  return filledIn(text, {{"{chip}", pipeline.cpu},
                         {"{triple}", pipeline.triple},
                         {"{wave}", utostr(pipeline.waveSize)}});
}

} // namespace lanecheck
