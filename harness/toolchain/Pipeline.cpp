#include "harness/toolchain/Pipeline.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace lanecheck {

std::optional<std::string> whyImpossible(const Configuration &configuration) {
  Target target = configuration.target;
  Strategy strategy = configuration.strategy;
  if (configuration.selector == Selector::Global && !target.isAmd())
    return "NVPTX has no GlobalISel";
  if ((strategy == Strategy::Dpp || strategy == Strategy::Iterative) && !target.isAmd())
    return ("the " + nameOf(strategy) + " strategy is for AMDGPU only").str();
  if (strategy == Strategy::Redux && (target.isAmd() || target.chip->version < 80))
    return "the redux strategy needs sm_80 or later";
  return std::nullopt;
}

static std::vector<std::string> conversionsFor(const Configuration &configuration) {
  Target target = configuration.target;
  std::string gpuConversion =
      target.isAmd() ? ("convert-gpu-to-rocdl{chipset=" + target.chip->name + " ").str()
      : configuration.strategy == Strategy::Redux ? "convert-gpu-to-nvvm{has-redux "
                                                  : "convert-gpu-to-nvvm{";
  // The GPU conversion also converts the other dialects, but not the vector ops that must be taken
  // apart first.
  return {"expand-strided-metadata",
          "lower-affine",
          "convert-scf-to-cf",
          "convert-vector-to-llvm",
          gpuConversion + "index-bitwidth=64 use-bare-ptr-memref-call-conv}",
          "reconcile-unrealized-casts"};
}

protocol::Pipeline pipelineFor(const Configuration &configuration, unsigned ptxVersion) {
  Target target = configuration.target;
  protocol::Pipeline pipeline;
  pipeline.triple = target.isAmd() ? "amdgcn-amd-amdhsa" : "nvptx64-nvidia-cuda";
  pipeline.cpu = target.chip->name;
  if (!target.isAmd())
    pipeline.features = "+ptx" + utostr(ptxVersion);
  else if (target.chip->hasBothWaveSizes)
    pipeline.features = "+wavefrontsize" + utostr(target.waveSize);
  pipeline.waveSize = target.waveSize;
  pipeline.strategy = nameOf(configuration.strategy);
  pipeline.conversions = conversionsFor(configuration);
  if (!configuration.backendOnly)
    pipeline.middleEnd = "default<O" + utostr(configuration.optLevel) + ">";
  pipeline.optLevel = configuration.optLevel;
  if (configuration.selector == Selector::Global)
    pipeline.flags.emplace_back("global-isel=1");
  if (configuration.strategy == Strategy::Dpp)
    pipeline.flags.emplace_back("amdgpu-atomic-optimizer-strategy=DPP");
  if (configuration.strategy == Strategy::Iterative)
    pipeline.flags.emplace_back("amdgpu-atomic-optimizer-strategy=Iterative");
  return pipeline;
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

} // namespace lanecheck
