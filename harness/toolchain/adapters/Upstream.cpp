#include "harness/toolchain/Batch.h"
#include "harness/toolchain/Pipeline.h"
#include "harness/toolchain/Worker.h"
#include "harness/toolchain/adapters/Adapters.h"

using namespace llvm;
using namespace lanecheck::protocol;

namespace lanecheck {
namespace {

class UpstreamAdapter final : public Adapter {
public:
  explicit UpstreamAdapter(const ToolchainOptions &options) : options(options), worker(options) {
    worker.warmUp();
  }

  Expected<std::vector<Lowering>> lower(const LoweringRequest &request) override {
    Job prepare = jobFor(request, pipelineFor(request.configuration, options, request.tweaks));
    prepare.onlyCompiles = options.onlyCompiles;
    Job compile = {.task = Task::Compile,
                   .pipeline = prepare.pipeline,
                   .wantsEvents = request.keepEvents,
                   .machinePassLimit = request.tweaks.machinePassLimit};
    auto run = [&](const Job &job) { return worker.run(job); };
    return lowerInPhases(request, options, {{std::move(prepare), run}, {std::move(compile), run}});
  }

private:
  const ToolchainOptions &options;
  Worker worker;
};

} // namespace

std::unique_ptr<Adapter> upstreamAdapter(const ToolchainOptions &options) {
  return std::make_unique<UpstreamAdapter>(options);
}

} // namespace lanecheck
