#include "harness/toolchain/ToolchainOptions.h"

#include "harness/support/Files.h"
#include "harness/support/Text.h"
#include "harness/toolchain/ForeignCode.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"

using namespace llvm;

namespace lanecheck {

ArrayRef<ToolchainOption> toolchainOptions() {
  using enum ToolchainOption::Kind;
  using Options = ToolchainOptions;
  static constexpr ToolchainOption table[] = {
      {"llvm", "PREFIX", "Test this LLVM and MLIR, an install or a build tree",
       &Options::llvmPrefix, Path, /*namesCompiler=*/true},
      {"llc", "PATH", "Test this llc (LLVM IR cases, back end only)", &Options::llc, Program,
       /*namesCompiler=*/true},
      {"llvm-flag", "FLAG", "An option of LLVM or of a plugin (repeats)", &Options::backendFlags},
      {"pass-plugin", "FILE", "A pass plugin, as opt loads it (repeats)", &Options::passPlugins,
       Path},
      {"passes", "PIPELINE", "The middle end, as for opt -passes (default: that of --opt)",
       &Options::passes},
      {"mlir-pipeline", "PIPELINE", "MLIR passes to run in place of the patterns and conversions",
       &Options::mlirPipeline},
      {"mlir-plugin", "FILE", "A pass or dialect plugin, as mlir-opt loads it (repeats)",
       &Options::mlirPlugins, Path},
      {"compiler", "COMMAND",
       "Test any compiler: it reads {in}, and writes assembly or IR\nfor {chip} to {out}",
       &Options::compiler, Text, /*namesCompiler=*/true},
      {"compiler-folder", "DIR", "Where that command runs (default: here)",
       &Options::compilerFolder, Path},
      {"triton", "PYTHON", "Test the Triton that this interpreter imports", &Options::triton,
       Program, /*namesCompiler=*/true},
  };
  return table;
}

ArrayRef<std::string> ToolchainOption::valuesIn(const ToolchainOptions &options) const {
  if (repeats())
    return options.*std::get<1>(field);
  const std::string &value = options.*std::get<0>(field);
  return value.empty() ? ArrayRef<std::string>() : ArrayRef(value);
}

void ToolchainOption::set(ToolchainOptions &options, StringRef value) const {
  (repeats() ? (options.*std::get<1>(field)).emplace_back() : options.*std::get<0>(field)) = value;
}

std::vector<std::string> recordOf(const ToolchainOptions &options) {
  ToolchainOptions complete = options;
  if (!complete.compiler.empty() && complete.compilerFolder.empty())
    complete.compilerFolder = ".";
  std::vector<std::string> words;
  for (const ToolchainOption &option : toolchainOptions())
    for (const std::string &value : option.valuesIn(complete)) {
      bool isPath = option.kind == ToolchainOption::Kind::Path ||
                    (option.kind == ToolchainOption::Kind::Program && is_contained(value, '/'));
      words.push_back("--" + option.name.str() + "=" + (isPath ? absolutePath(value) : value));
    }
  return words;
}

std::string nameOf(const ToolchainOptions &options) {
  std::string compiler = "LLVM " LLVM_VERSION_STRING;
  std::vector<std::string> further;
  for (const ToolchainOption &option : toolchainOptions())
    for (const std::string &value : option.valuesIn(options))
      if (option.namesCompiler)
        compiler = value;
      else
        further.push_back(("--" + option.name + "=" + value).str());
  return further.empty() ? compiler : compiler + " and " + shellCommand(further);
}

Error ToolchainOptions::validate() const {
  if (given && !recordOf(*this).empty() && recordOf(*this) != recordOf({.llvmPrefix = llvmPrefix}))
    return createStringError(Twine(given->language ? "--lowered" : "--asm") +
                             " lowers nothing, so it takes no passes, plugins or compiler");
  if (!compiler.empty() &&
      recordOf(*this) != recordOf({.compiler = compiler, .compilerFolder = compilerFolder}))
    return createStringError(
        "--compiler is the whole toolchain; put passes, plugins and flags into its command");
  if (!triton.empty() && recordOf(*this) != recordOf({.triton = triton}))
    return createStringError(
        "--triton is the whole toolchain, and takes no passes, plugins or flags");
  if (compiler.empty() && !compilerFolder.empty())
    return createStringError("--compiler-folder needs --compiler");
  if (!llc.empty() && !mlirPipeline.empty())
    return createStringError("--llc takes LLVM IR only, so --mlir-pipeline would never run");
  return Error::success();
}

bool ToolchainOptions::hasOwnPasses() const {
  return !passPlugins.empty() || !passes.empty() || !mlirPipeline.empty();
}

bool ToolchainOptions::ignoresStrategiesFor(Language language) const {
  return given || !compiler.empty() || !triton.empty() ||
         (language == Language::Mlir && !mlirPipeline.empty());
}

Error ToolchainOptions::narrow(CaseSettings &settings, Language language,
                               ArrayRef<Target> usualTargets) const {
  if (!ignoresStrategiesFor(language))
    return Error::success();
  settings.isNativeOnly = settings.strategies.empty();
  if (given && !given->language) {
    std::optional<Target> named = targetNamedIn(*given->text);
    if (!named && settings.targets.empty())
      return createStringError(given->path + " names no known target; give --target");
    if (settings.targets.empty())
      settings.targets = {*named};
    for (Target target : settings.targets)
      if (named && !runsOn(*named, target))
        return createStringError(given->path + " is for " + named->name() + ", not " +
                                 target.name());
  }
  if (settings.targets.empty())
    settings.targets =
        targetsMentionedIn(given ? *given->text : compiler + mlirPipeline, usualTargets);
  return Error::success();
}

Expected<GivenCode> GivenCode::readAssembly(StringRef path) {
  Expected<std::string> text = readFile(path);
  if (!text)
    return text.takeError();
  if (StringRef lines = StringRef(*text).rtrim(); lines.contains('\r') && !lines.contains('\n'))
    return createStringError(path + " ends its lines with CR alone; save it with LF or CRLF");
  return GivenCode{path.str(), std::make_shared<std::string>(std::move(*text))};
}

Expected<GivenCode> GivenCode::readIr(StringRef path) {
  Expected<GivenCode> code = readAssembly(path);
  if (!code)
    return code;
  code->language = path.ends_with(".mlir") ? Language::Mlir
                   : path.ends_with(".ll") ? Language::LlvmIr
                                           : languageOfCode(*code->text);
  if (!code->language)
    return createStringError(path + " is neither MLIR nor LLVM IR; for assembly, use --asm");
  return code;
}

} // namespace lanecheck
