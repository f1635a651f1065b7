#include "harness/toolchain/adapters/TritonDriver.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace lanecheck {

Expected<TritonDriver> TritonDriver::start(const std::string &python) {
  constexpr double secondsToImport = 60;
  TritonDriver driver;
  if (Error error =
          ChildProcess::start({python, installedPath("share/lanecheck/toolchain/triton_driver.py")})
              .moveInto(driver.process))
    return error;
  std::optional<std::string> frame = driver.process->ask("{}", secondsToImport);
  if (!frame) {
    Exit exit = driver.process->wait();
    StringRef errors = StringRef(exit.errors).trim();
    return createStringError("--triton: '" + python +
                             "' cannot run Triton: " + errors.substr(errors.rfind('\n') + 1));
  }
  Expected<json::Value> greeting = json::parse(*frame);
  if (!greeting)
    return greeting.takeError();
  const json::Object &facts = *greeting->getAsObject();
  driver.library = facts.getString("library").value_or("");
  // A source build adds its commit.
  StringRef version = facts.getString("version").value_or("").take_while(
      [](char letter) { return isDigit(letter) || letter == '.'; });
  std::ignore = driver.release.tryParse(version.rtrim('.'));
  return driver;
}

json::Object TritonDriver::optionsFor(Target target, unsigned threads) {
  return json::Object{
      {"backend", target.isAmd() ? "hip" : "cuda"},
      {"arch", target.isAmd() ? json::Value(target.chip->name) : json::Value(target.chip->version)},
      {"wave_size", target.waveSize},
      {"warps", threads / target.waveSize}};
}

} // namespace lanecheck
