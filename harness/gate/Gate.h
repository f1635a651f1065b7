// Tells whether a patched toolchain is worse than its base on any case. The budget is a number of
// cases, and outcomes are taken in order, so a run gives the same answer on any machine and with
// any number of jobs.
#pragma once

#include "generators/Generator.h"
#include "harness/check/Tally.h"
#include "harness/gate/Difference.h"
#include "harness/triage/write/Finding.h"

#include <set>

namespace lanecheck {

struct GateOptions {
  ToolchainOptions base;
  /// With the patched toolchain.
  CheckerOptions checker;
  std::vector<std::string> corpusFiles;
  gen::Filters filters;
  uint64_t seed = 1;
  /// The generated cases to compare.
  uint64_t cases = 8000;
  /// 0 is one for each core.
  unsigned jobs = 0;
};

/// Cases that the patch changed in the same way.
struct ChangeGroup {
  Change change = Change::Regression;
  Verdict baseVerdict = Verdict::Proved, patchedVerdict = Verdict::Proved;
  std::string title;
  uint64_t cases = 0;
  std::set<std::string> targets;
  /// One of them: on the base side if it is fixed, else on the patched side. A regression's
  /// is shrunk and blamed, unless there are too many groups, or it regresses only in company.
  Failure example;
  bool isShrunk = false;
  /// A regression's name, and its folder's files.
  std::string id;
  std::vector<NamedFile> files;
};

/// Summed over the changed cases of one lowering that pass on both sides.
struct SizeChange {
  uint64_t cases = 0;
  CodeSize base, patched;
};

struct GateOutcome {
  uint64_t compared = 0;
  /// The patched side's, for the cases that came out differently.
  VerdictCounts verdicts;
  /// In the order in which they were met. Harmless changes have none.
  std::vector<ChangeGroup> groups;
  /// By "gpu.subgroup_reduce by dpp on AMDGPU".
  std::map<std::string, SizeChange> sizes;
  double seconds = 0;

  uint64_t casesWith(Change change) const;
};

/// Is called on the thread that runs the gate.
class GateObserver {
public:
  virtual ~GateObserver() = default;
  virtual void onProgress(const GateOutcome &) {}
  /// `file` is empty for a generated case.
  virtual void onRegression(const Difference &, llvm::StringRef /*file*/) {}
};

/// An error means that a toolchain cannot be run, or a file of the corpus cannot be read.
llvm::Expected<GateOutcome> runGate(const GateOptions &options, GateObserver &observer);

} // namespace lanecheck
