// `lanecheck-run`: executes a bundle on an NVIDIA GPU, and reports each disagreement.
#include "harness/hardware/bundle/Agreement.h"
#include "harness/hardware/runner/Supervisor.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <iostream>

using namespace lanecheck::hardware;

namespace {

constexpr int badUsage = 2;

struct Request {
  std::vector<std::string> bundles;
  std::string recording, only;
  GpuOptions gpu;
};

/// All of them first, so that a damaged bundle is reported at once.
std::vector<BundledCase> readCases(const Request &request) {
  std::vector<BundledCase> cases;
  for (const std::string &path : request.bundles)
    for (BundleReader reader(path); std::optional<BundledCase> subject = reader.next();)
      if (subject->name.find(request.only) != std::string::npos)
        cases.push_back(std::move(*subject));
  if (cases.empty())
    throw std::runtime_error(request.only.empty()
                                 ? "the bundle is empty"
                                 : "no case has '" + request.only + "' in its name");
  return cases;
}

int run(const Request &request) {
  std::vector<BundledCase> cases = readCases(request);
  std::optional<BundleWriter> recording;
  Score score;
  size_t done = 0;
  auto onDevice = [&](const DeviceIdentity &device) {
    std::cout << harmless(device.describe()) << "\n" << std::flush;
    if (!request.recording.empty())
      recording.emplace(request.recording, device);
  };
  auto onCase = [&](const BundledCase &subject) {
    std::cout << score.add(subject.name, assess(subject)) << std::flush;
    if (recording && subject.observed->ending != Observation::Ending::Skipped)
      recording->add(subject);
    ++done;
  };
  // What has run is kept, even if a kernel has put the GPU out of use.
  std::optional<std::string> failure;
  try {
    runOnGpu(cases, request.gpu, onDevice, onCase);
  } catch (const NoGpu &error) {
    failure = error.what();
  }
  if (recording)
    recording->finish();
  if (done)
    std::cout << score.summary();
  if (failure)
    throw std::runtime_error(*failure + "\n" + std::to_string(cases.size() - done) + " of " +
                             std::to_string(cases.size()) + " cases were not run.");
  return score.exitStatus();
}

} // namespace

int main(int argc, char **argv) try {
  Request request;
  CLI::App app("Runs bundles of `lanecheck export` on an NVIDIA GPU, and reports where it "
               "disagrees with lanecheck's model.",
               "lanecheck-run");
  app.set_version_flag("--version", "lanecheck-run " LANECHECK_VERSION);
  app.add_option("BUNDLE", request.bundles, "A bundle, or a recording to run again")
      ->required()
      ->option_text(" ");
  app.add_option("--record", request.recording, "Save the results, for `lanecheck replay`")
      ->option_text("FILE");
  app.add_option("--only", request.only, "Only the cases with this in their name")
      ->option_text("TEXT");
  app.add_option("--device", request.gpu.ordinal, "Which GPU, from 0 (default 0)")
      ->option_text("N");
  app.add_option("--hang-time", request.gpu.seconds, "When a kernel hangs (default 10)")
      ->check(CLI::Range(1, 24 * 60 * 60))
      ->option_text("SECONDS");
  app.add_option("--driver", request.gpu.driver, "The CUDA driver (default libcuda.so.1)")
      ->option_text("FILE");
  app.footer("Examples:\n"
             "  lanecheck-run finding.bundle\n"
             "  lanecheck-run model.bundle --record h100.recording\n"
             "  lanecheck-run model.bundle --only redux\n\n"
             "Exit status: 0 no disagreement, 1 a disagreement, 2 bad usage or input, or no GPU,\n"
             "             3 no disagreement, but the driver refused a case, or none could run");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError &error) {
    return app.exit(error) ? badUsage : 0;
  }
  return run(request);
} catch (const std::exception &error) {
  std::cerr << "lanecheck-run: error: " << harmless(error.what()) << "\n";
  return badUsage;
}
