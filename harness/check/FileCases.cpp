#include "harness/check/FileCases.h"

#include "harness/check/SourceFile.h"

using namespace llvm;

namespace lanecheck {

Error forEachModuleOf(StringRef path, const CaseOptions &given, Checker &checker,
                      function_ref<Error(ModuleCases)> action) {
  Expected<SourceFile> file = SourceFile::read(path);
  if (!file)
    return file.takeError();
  Expected<CaseOptions> options = given.withHeaderOf(file->buffer());
  if (!options)
    return options.takeError();
  for (StringRef piece : file->pieces()) {
    std::string text = file->textOf(piece);
    Expected<SourceModule> module = checker.read({text, file->name}, file->language);
    if (!module)
      return module.takeError();
    Expected<std::vector<Case>> cases = planCases(*module, *options);
    if (!cases)
      return createStringError(file->name + ": " + toString(cases.takeError()));
    if (Error error = action({file->name, *options, *module, std::move(*cases)}))
      return error;
  }
  return Error::success();
}

Error requireWantedFunctions(const CaseOptions &given, function_ref<bool(StringRef)> isPlanned) {
  for (const std::string &name : given.functions)
    if (!isPlanned(name))
      return createStringError("--function: no function is called '" + name + "'");
  return Error::success();
}

} // namespace lanecheck
