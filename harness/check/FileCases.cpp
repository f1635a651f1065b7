#include "harness/check/FileCases.h"

#include "harness/check/Clang.h"
#include "harness/check/TritonCache.h"
#include "harness/support/FunctionNames.h"
#include "harness/toolchain/ForeignCode.h"

using namespace llvm;

namespace lanecheck {

Expected<std::vector<PreparedFile>> prepareFile(StringRef path, const CaseOptions &given,
                                                const ToolchainOptions &toolchain) {
  Expected<SourceFile> file = SourceFile::read(path);
  if (!file)
    return file.takeError();
  Expected<CaseOptions> options = given.withHeaderOf(file->buffer());
  if (!options)
    return options.takeError();
  if (ToolchainOptions merged = withRecord(toolchain, options->toolchain);
      file->language == Language::Mlir && isTritonIr(file->text) && merged.triton.empty() &&
      !merged.given && !options->found)
    if (Error error = addTritonEntry(file->name, *options))
      return error;
  std::optional<KernelLanguage> language = kernelLanguageOf(path);
  std::vector<Target> usual = targetsFor(language ? vendorOf(*language) : std::nullopt, {});
  if (Error error = withRecord(toolchain, options->toolchain)
                        .narrow(*options, language ? Language::LlvmIr : file->language, usual))
    return error;
  std::vector<PreparedFile> prepared;
  if (!language) {
    prepared.push_back({std::move(*file), std::move(*options)});
    return prepared;
  }
  for (Target target : targetsFor(vendorOf(*language), *options)) {
    Expected<std::string> ir = compileDeviceCode(path, *language, target, options->clangFlags);
    if (!ir)
      return ir.takeError();
    prepared.push_back({{file->name, Language::LlvmIr, std::move(*ir)}, *options});
    prepared.back().options.targets = {target};
  }
  return prepared;
}

Error forEachModuleOf(StringRef path, const CaseOptions &given, Checker &checker,
                      function_ref<Error(ModuleCases)> action) {
  checker.follow({});
  Expected<std::vector<PreparedFile>> prepared =
      prepareFile(path, given, checker.toolchain().options);
  if (!prepared)
    return prepared.takeError();
  for (const auto &[file, options] : *prepared)
    for (StringRef piece : file.pieces()) {
      checker.follow(options.toolchain);
      std::string text = file.textOf(piece);
      Expected<SourceModule> module = checker.read({text, file.name}, file.language);
      if (!module)
        return module.takeError();
      Expected<std::vector<Case>> cases = planCases(*module, options);
      if (!cases)
        return createStringError(file.name + ": " + toString(cases.takeError()));
      if (Error error = action({file.name, options, *module, std::move(*cases)}))
        return error;
    }
  return Error::success();
}

Error requireWantedFunctions(const CaseOptions &given, const StringSet<> &planned) {
  for (const std::string &name : given.functions)
    if (none_of(planned.keys(), [&](StringRef symbol) { return isCalled(symbol, name); }))
      return createStringError("--function: no function is called '" + name + "'");
  return Error::success();
}

} // namespace lanecheck
