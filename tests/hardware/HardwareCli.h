// A folder in which the commands run, with bundles to read and write in it.
#pragma once

#include "harness/hardware/bundle/Bundle.h"
#include "tests/cli/Cli.h"

namespace lanecheck::hardware {

class HardwareCli : public Cli {
protected:
  std::string pathOf(const std::string &name) const {
    return llvm::StringRef(run("pwd").output).trim().str() + "/" + name;
  }

  void writeBundle(const std::string &name, const std::vector<BundledCase> &cases,
                   const std::optional<DeviceIdentity> &device = {}) const {
    BundleWriter writer(pathOf(name), device);
    for (const BundledCase &subject : cases)
      writer.add(subject);
    writer.finish();
  }

  std::vector<BundledCase> readBundle(const std::string &name) const {
    std::vector<BundledCase> cases;
    for (BundleReader reader(pathOf(name)); std::optional<BundledCase> subject = reader.next();)
      cases.push_back(std::move(*subject));
    return cases;
  }

  bool hasPtxas() const { return run("ptxas --help | grep -q sm_121").succeeded(); }

  /// As a driver would: whole, optimised and linked.
  void expectAssembles(const BundledCase &subject) const {
    write("case.ptx", subject.ptx);
    bool isTooOld = subject.target == "sm_60" || subject.target == "sm_70";
    Invocation assembled = run("ptxas case.ptx -arch=" + (isTooOld ? "sm_75" : subject.target));
    EXPECT_EQ(assembled.status, 0) << subject.name << "\n" << assembled.errors;
  }
};

} // namespace lanecheck::hardware
