#include "harness/toolchain/Toolchain.h"

#include "harness/toolchain/ForeignCode.h"
#include "harness/toolchain/adapters/Adapters.h"

#include "llvm/ADT/StringSet.h"

using namespace llvm;

namespace lanecheck {

static std::unique_ptr<Adapter> adapterFor(const ToolchainOptions &options) {
  if (options.makeAdapter)
    return options.makeAdapter();
  if (options.given)
    return givenCodeAdapter(options);
  if (!options.triton.empty())
    return tritonAdapter(options);
  if (!options.compiler.empty())
    return commandAdapter(options);
  return options.llc.empty() ? upstreamAdapter(options) : llcAdapter(options);
}

Toolchain::Toolchain(ToolchainOptions given)
    : options(std::move(given)),
      adapter(options.objection.empty() ? adapterFor(options) : nullptr) {}

std::vector<Lowering> allEndIn(const LoweringRequest &request, Lowering::Status status,
                               const Twine &message) {
  return std::vector(request.functions.size(), Lowering{status, message.str()});
}

/// Why no function can be lowered this way, if none can.
static std::optional<std::string> whyImpossible(const Configuration &configuration) {
  if (configuration.selector == Selector::Global && !configuration.target.isAmd())
    return "NVPTX has no GlobalISel";
  if (!infoOf(configuration.strategy).isOn(configuration.target))
    return configuration.target.name() + " has no " + nameOf(configuration.strategy).str() +
           " strategy";
  return std::nullopt;
}

Expected<std::vector<Lowering>> Toolchain::lower(const LoweringRequest &request) {
  StringSet<> names;
  for (const FunctionToLower &function : request.functions)
    if (!names.insert(function.name).second)
      return createStringError("two functions are named '" + function.name + "'");
  if (!adapter)
    return allEndIn(request, Lowering::Status::Undecided, options.objection);
  if (options.triton.empty() && options.compiler.empty() && !options.given &&
      isTritonIr(request.source))
    return allEndIn(request, Lowering::Status::Undecided, "Triton's IR needs --triton PYTHON");
  if (std::optional<std::string> impossible = whyImpossible(request.configuration))
    return allEndIn(request, Lowering::Status::Declined, *impossible);

  Expected<std::vector<Lowering>> lowerings = adapter->lower(request);
  if (!lowerings && options.isRecorded)
    return allEndIn(request, Lowering::Status::Undecided,
                    "the toolchain of this finding is not to be had: " +
                        toString(lowerings.takeError()));
  return lowerings;
}

Expected<std::optional<Language>> onlyLanguageOf(const ToolchainOptions &options, Target target) {
  if (!options.llc.empty())
    return Language::LlvmIr;
  if (!options.mlirPipeline.empty())
    return Language::Mlir;
  if (options.compiler.empty())
    return std::nullopt;

  constexpr std::pair<Language, StringLiteral> emptyFunctions[] = {
      {Language::LlvmIr, "define void @f() {\n  ret void\n}\n"},
      {Language::Mlir, "gpu.module @m {\n  gpu.func @f() kernel {\n    gpu.return\n  }\n}\n"}};
  Toolchain toolchain(options);
  std::string refusal;
  for (auto [language, source] : emptyFunctions) {
    Expected<std::vector<Lowering>> lowerings = toolchain.lower({.source = source,
                                                                 .language = language,
                                                                 .functions = {{"f"}},
                                                                 .configuration = {target},
                                                                 .patience = Patience::Short});
    if (!lowerings)
      return lowerings.takeError();
    if (lowerings->front().status != Lowering::Status::Declined)
      return language;
    refusal += "\n" + lowerings->front().message;
  }
  return createStringError("--compiler takes an empty function for " + target.name() +
                           " neither as LLVM IR nor as MLIR:" + refusal);
}

} // namespace lanecheck
