// JUnit XML, which CI systems show as a list of tests. Any text is safe in any field.
#pragma once

#include "harness/report/Report.h"

namespace lanecheck {

struct JUnitTest {
  enum class Outcome { Passed, Failed, Skipped };

  /// The `classname`, by which viewers group tests.
  std::string group;
  std::string name;
  Outcome outcome = Outcome::Passed;
  /// Unless passed: one line, and the rest.
  std::string message, details;
};

std::string junitOf(llvm::StringRef suite, llvm::ArrayRef<JUnitTest> tests, double seconds);

/// A new finding fails, a fixed one passes, and any other is skipped.
JUnitTest junitTestOf(const ReportedFinding &finding);

/// A test for each finding, a failing one for each gap, and a passing one for each finished shard.
std::string junitOf(const Report &report);

} // namespace lanecheck
