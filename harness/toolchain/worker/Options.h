// The worker's command line: `-load-pass-plugin=FILE` as `opt` takes it, `-load-mlir-plugin=FILE`,
// and then the options of LLVM and of those plugins.
#pragma once

#include "Protocol.h"

#include <functional>

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace lanecheck::worker {

class MlirFrontEnd;

struct Options {
  std::function<void(llvm::PassBuilder &)> addPassPlugins;
  protocol::ToolArguments toolArguments;
};

/// Loads the plugins and sets the options. If it cannot, it says why and exits.
Options parseOptions(int argc, char **argv, MlirFrontEnd &mlir);

} // namespace lanecheck::worker
