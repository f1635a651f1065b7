// Which toolchain is tested. One table of options serves the command line, the header of a saved
// finding, and the record of a campaign.
#pragma once

#include "oracles/config/CaseSettings.h"

#include <functional>
#include <memory>
#include <variant>

namespace lanecheck {

class Adapter;

/// What `--asm` or `--lowered` names.
struct GivenCode {
  std::string path;
  std::shared_ptr<const std::string> text;
  /// Nothing for assembly.
  std::optional<Language> language;

  bool operator==(const GivenCode &) const = default;

  static llvm::Expected<GivenCode> readAssembly(llvm::StringRef path);
  static llvm::Expected<GivenCode> readIr(llvm::StringRef path);
};

struct ToolchainOptions {
  /// The processor time that one function may take before it counts as a hang.
  unsigned hangSeconds = 20;
  /// What `ptxas` is given, if it is on the PATH. It costs more than compiling does, so campaigns
  /// should give it only the functions with an instruction form that it has not yet accepted.
  enum class Ptxas { Everything, NewForms, Nothing } ptxas = Ptxas::Everything;

  // `toolchainOptions` says what these mean.
  std::string llvmPrefix, llc;
  std::vector<std::string> backendFlags, passPlugins;
  std::string passes, mlirPipeline;
  std::vector<std::string> mlirPlugins;
  std::string compiler, compilerFolder, triton;

  /// If set, nothing is lowered.
  std::optional<GivenCode> given;
  /// If set, it takes the place of every real toolchain. For tests.
  std::function<std::unique_ptr<Adapter>()> makeAdapter;
  /// The baseline of the speed benchmark: the worker compiles in one go, and checks nothing.
  bool onlyCompiles = false;
  /// A saved finding asks for it. If it cannot be run, that is no error, and cases are undecided.
  bool isRecorded = false;
  /// If not empty, why it must not be run.
  std::string objection;

  /// Fails if the options contradict each other.
  llvm::Error validate() const;
  /// Whether it runs passes that are not upstream's, or not in upstream's order.
  bool hasOwnPasses() const;
  /// Whether it lowers this language in its own way, whatever the strategy.
  bool ignoresStrategiesFor(Language language) const;
  /// Fills in what the user has left open and the toolchain decides: the strategy, and the chip or
  /// vendor that its pipeline, command or code names. `usualTargets` are those to choose from.
  llvm::Error narrow(CaseSettings &settings, Language language,
                     llvm::ArrayRef<Target> usualTargets) const;
};

struct ToolchainOption {
  /// Without dashes.
  llvm::StringLiteral name;
  llvm::StringLiteral valueName, help;
  std::variant<std::string ToolchainOptions::*, std::vector<std::string> ToolchainOptions::*> field;
  /// A program is a path if it has a slash, and is otherwise on the PATH.
  enum class Kind { Text, Path, Program } kind = Kind::Text;
  /// It names the compiler, and so rules out the others that do.
  bool namesCompiler = false;

  bool repeats() const { return field.index() == 1; }
  llvm::ArrayRef<std::string> valuesIn(const ToolchainOptions &options) const;
  void set(ToolchainOptions &options, llvm::StringRef value) const;
};

llvm::ArrayRef<ToolchainOption> toolchainOptions();

/// `--llc=/opt/bin/llc` and so on, in a form that holds in any folder. Empty for the toolchain that
/// lanecheck was built with.
std::vector<std::string> recordOf(const ToolchainOptions &options);
/// `LLVM 22.1.8`, or the prefix or program, and then the further options.
std::string nameOf(const ToolchainOptions &options);

} // namespace lanecheck
