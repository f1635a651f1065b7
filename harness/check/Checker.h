// Reads a module, lowers its cases with the toolchain under test, and judges the assembly. What is
// wrong with a case becomes its verdict. An error means that no case could be tried: the text does
// not parse, or the toolchain cannot be run.
#pragma once

#include "harness/check/Case.h"
#include "harness/check/RecordedToolchain.h"
#include "harness/toolchain/Toolchain.h"
#include "oracles/machine/Assembly.h"
#include "oracles/reference/Source.h"

#include "llvm/ADT/StringMap.h"

namespace lanecheck {

/// It must not outlive its text, or the reader or checker that read it.
class SourceModule {
public:
  /// Failure gives `name:line:column: error: ...`.
  static llvm::Expected<SourceModule> read(SourceReader &reader, llvm::MemoryBufferRef text,
                                           Language language);

  /// Null if there is no such function.
  const SourceFunction *find(llvm::StringRef function) const { return byName.lookup(function); }

  llvm::StringRef text;
  Language language = Language::Mlir;
  std::unique_ptr<Source> source;

private:
  llvm::StringMap<const SourceFunction *> byName;
};

struct CheckerOptions {
  ToolchainOptions toolchain;
  /// See `Trial::isThorough`.
  bool isThorough = false;
  /// If set, each solver query is also written into this folder.
  std::string smtFolder;
};

/// Use one for each thread.
class Checker {
public:
  /// How much of the way a lowering keeps: see `LoweringRequest`.
  enum class Keep { Assembly, Events, Stages, Passes };

  explicit Checker(const CheckerOptions &options = {});
  ~Checker();

  llvm::Expected<SourceModule> read(llvm::MemoryBufferRef text, Language language);

  /// One lowering for each case. The module is compiled once for each configuration, in which a
  /// function may appear once. A strategy or target that does not apply is declined.
  llvm::Expected<std::vector<Lowering>>
  lower(const SourceModule &module, llvm::ArrayRef<Case> cases, Keep keep = Keep::Assembly);

  /// One result for each case, given its lowering. The cases of one function, target and block are
  /// judged together, so that their strategies are compared with each other. An open block
  /// size may take further lowerings.
  std::vector<Result> judge(const SourceModule &module, llvm::ArrayRef<Case> cases,
                            llvm::ArrayRef<Lowering> lowerings);

  /// Judges code in the case's block alone: against the case's function, or against `source` with
  /// that function's signature.
  Result judge(const SourceModule &module, const Case &subject, const Executable &code,
               const Executable *source = nullptr);

  /// Lowers, then judges.
  llvm::Expected<std::vector<Result>> check(const SourceModule &module, llvm::ArrayRef<Case> cases);

  /// Reads the text, and checks one case of it.
  llvm::Expected<Result> check(llvm::StringRef text, Language language, const Case &subject);

  /// Goes over to the toolchain that a saved finding records, where the one that it was made with
  /// leaves a choice. An empty record goes back to that one.
  void follow(const FileToolchain &ofFile);

  Toolchain &toolchain();
  Solver &solver();

private:
  struct State;
  std::unique_ptr<State> state;
};

/// Whether the strategy has anything to lower in this function. `native` always has.
bool applies(Strategy strategy, const SourceFunction &function, Target target);

} // namespace lanecheck
