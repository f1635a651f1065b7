// Which cases of a module are wanted. The command line says it, and so may the comments at the top
// of a file, which is how a saved finding replays with no options:
//
//   // lanecheck: --target gfx942 --strategy native --block 24 --opt 2 --isel dag
//   // lanecheck-toolchain: ["--pass-plugin=/home/me/MyPass.so"]
//   // lanecheck-input: in[0..23]=1
//   // lanecheck-found: wrong-code
#pragma once

#include "harness/check/Checker.h"
#include "oracles/config/CaseSettings.h"

namespace lanecheck {

/// What is empty or unset has its default.
struct CaseOptions : CaseSettings {
  std::vector<std::string> functions;
  /// Never from a header: a file must not choose what clang loads or writes.
  std::vector<std::string> clangFlags;
  std::optional<GridSize> grid;
  /// Triton's `num_warps`.
  std::optional<unsigned> warps;
  std::map<std::string, std::string> arguments;
  std::optional<uint64_t> sharedBytes;
  std::string input;
  /// It is from the command line, and not from a header.
  bool isInputGiven = false;
  /// The verdict that a saved finding had.
  std::optional<Verdict> found;
  /// Its header says `invalid by ptxas`.
  bool foundByPtxas = false;
  /// See `Checker::follow`.
  FileToolchain toolchain;
  /// Otherwise the toolchain under test is the only one, whatever a header says.
  bool followsRecordedToolchain = false;

  /// Sets `--target` or another option that takes a value. On failure the message lists the valid
  /// choices.
  llvm::Error set(llvm::StringRef option, llvm::StringRef value);

  /// These options, and the header's where these are unset.
  llvm::Expected<CaseOptions> withHeaderOf(llvm::MemoryBufferRef text) const;
};

/// The comment lines that make `check` replay this result.
std::string headerOf(const Result &result, Language language);

/// The text without such lines.
std::string withoutHeader(llvm::StringRef text);

/// Where the tool that made a saved finding is missing, a pass does not mean that it is fixed. This
/// makes such results of its replay undecided.
void doubtPassesWithoutPtxas(llvm::MutableArrayRef<Result> results);

/// Those that the options ask for, or else the default ones of the vendor.
std::vector<Target> targetsFor(std::optional<Vendor> vendor, const CaseOptions &options);

/// The cases by function, then target, then strategy. Fails if the block size contradicts a
/// kernel's own bound.
llvm::Expected<std::vector<Case>> planCases(const SourceModule &module, const CaseOptions &options);

} // namespace lanecheck
