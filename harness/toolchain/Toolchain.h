// Lowers source text with the toolchain under test, whichever that is.
#pragma once

#include "harness/toolchain/Lowering.h"
#include "harness/toolchain/ToolchainOptions.h"

namespace lanecheck {

/// One kind of toolchain. See adapters/.
class Adapter {
public:
  virtual ~Adapter() = default;
  /// One lowering for each function. An error means that the toolchain cannot be run at all.
  virtual llvm::Expected<std::vector<Lowering>> lower(const LoweringRequest &request) = 0;
};

/// Use one for each thread. It starts up in the background from construction on.
class Toolchain {
public:
  explicit Toolchain(ToolchainOptions options = {});
  Toolchain(const Toolchain &) = delete;

  /// One lowering for each function. They are compiled as one module. If that fails, the failure
  /// is pinned to the functions that fail alone, and the others are lowered without them. An error
  /// means that the toolchain could not be run at all.
  llvm::Expected<std::vector<Lowering>> lower(const LoweringRequest &request);

  const ToolchainOptions options;

private:
  std::unique_ptr<Adapter> adapter;
};

/// The language of the cases that are worth making for a toolchain, if there is just one. Fails for
/// a command that takes neither.
llvm::Expected<std::optional<Language>> onlyLanguageOf(const ToolchainOptions &options,
                                                       Target target);

/// The same for each function of the request.
std::vector<Lowering> allEndIn(const LoweringRequest &request, Lowering::Status status,
                               const llvm::Twine &message);

} // namespace lanecheck
