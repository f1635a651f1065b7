#include "Options.h"
#include "Mlir.h"

#include "llvm/Config/llvm-config.h"
#include "llvm/Support/CommandLine.h"
#if LLVM_VERSION_MAJOR >= 22
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

using namespace llvm;

namespace lanecheck::worker {

Options parseOptions(int argc, char **argv, MlirFrontEnd &mlir) {
  enum class Owner { Llvm, PassPlugin, MlirPlugin };
  StringMap<Owner> owners;
  auto claimNewOptions = [&](Owner owner) {
    for (const auto &entry : cl::getRegisteredOptions())
      owners.try_emplace(entry.second->ArgStr, owner);
  };
  claimNewOptions(Owner::Llvm);

  protocol::ToolArguments tools;
  std::vector<PassPlugin> plugins;
  std::vector<const char *> flags = {argv[0]};
  Owner owner = Owner::Llvm;
  for (const char *argument : ArrayRef(argv, argc).drop_front()) {
    StringRef word = argument;
    if (word.consume_front("-load-pass-plugin=")) {
      plugins.push_back(ExitOnError()(PassPlugin::Load(word.str())));
      claimNewOptions(Owner::PassPlugin);
      tools.opt.emplace_back(argument);
    } else if (word.consume_front("-load-mlir-plugin=")) {
      append_range(tools.mlirOpt, ExitOnError()(loadMlirPlugin(word.str(), mlir.context())));
      claimNewOptions(Owner::MlirPlugin);
    } else {
      flags.push_back(argument);
      // Any other word is the value of the option before it.
      if (word.starts_with("-"))
        owner = owners.lookup(word.ltrim('-').split('=').first);
      (owner == Owner::MlirPlugin ? tools.mlirOpt : tools.opt).emplace_back(argument);
      if (owner == Owner::Llvm)
        tools.llc.emplace_back(argument);
    }
  }
  cl::ParseCommandLineOptions(static_cast<int>(flags.size()), flags.data());

  return {[plugins = std::move(plugins)](PassBuilder &builder) {
            for (const PassPlugin &plugin : plugins)
              plugin.registerPassBuilderCallbacks(builder);
          },
          std::move(tools)};
}

} // namespace lanecheck::worker
