// The options that mean the same in every command.
#pragma once

#include "generators/Generator.h"
#include "harness/check/CaseOptions.h"
#include "harness/cli/Command.h"

namespace llvm::json {
class Object;
} // namespace llvm::json

namespace lanecheck {

/// `--target`, `--strategy`, `--block`, `--opt`, `--backend-only` and `--isel`.
void declareCaseOptions(Syntax &syntax, CaseOptions &options);
/// `--function` and `--input`, for the commands that take a file.
void declareFunctionOptions(Syntax &syntax, CaseOptions &options);
/// The toolchain under test and its limits, and `--dump-smt`.
void declareCheckerOptions(Syntax &syntax, CheckerOptions &options);
/// The parts of that which `gate` takes too, the first once for each side, with that side's prefix.
void declareToolchainOptions(Syntax &syntax, ToolchainOptions &options,
                             llvm::StringRef prefix = "--");
/// `--asm` and `--lowered`.
void declareGivenCode(Syntax &syntax, ToolchainOptions &options);
void declareLimits(Syntax &syntax, CheckerOptions &options);
void declareJobs(Syntax &syntax, unsigned &jobs);
/// For `loadKnownFindings`.
void declareKnown(Syntax &syntax, std::string &folder);
void declareJson(Syntax &syntax, bool &json);

/// `--op`, `--kind` and `--type`, and the case options, for the commands that generate cases.
struct FilterOptions {
  void declare(Syntax &syntax);
  gen::Filters get() const { return {caseOptions, ops, kinds, types}; }
  /// The same, kept to the cases that each of these toolchains is for.
  llvm::Expected<gen::Filters> getFor(llvm::ArrayRef<ToolchainOptions> toolchains) const;

  CaseOptions caseOptions;
  std::vector<gen::Op> ops;
  std::vector<gen::Kind> kinds;
  std::vector<ScalarType> types;
};

/// One line on standard output.
void printJsonLine(llvm::json::Object object);

} // namespace lanecheck
