#include "generators/Context.h"
#include "generators/Generator.h"
#include "generators/triton/Triton.h"

#include "llvm/ADT/StringExtras.h"

namespace lanecheck::gen {

std::string functionName(unsigned index) { return "f" + llvm::utostr(index); }

static constexpr llvm::StringLiteral calleeMark = "_callee";

std::string calleeName(llvm::StringRef caller, unsigned number) {
  return (caller + calleeMark + llvm::utostr(number)).str();
}

llvm::StringRef callerOf(llvm::StringRef function) { return function.split(calleeMark).first; }

static std::string renderFunction(const Recipe &recipe, Target target, unsigned index) {
  if (recipe.isTriton())
    return triton::render(recipe, target, index);
  auto makeWriter = recipe.language() == Language::Mlir ? Writer::forMlir : Writer::forLlvm;
  std::unique_ptr<Writer> writer = makeWriter(recipe, target, index);
  Context::Results results;
  for (const Reduction &reduction : recipe.reductions)
    results = Context(*writer, reduction, results.reduced).write();
  return writer->finish(results.returned);
}

std::string render(llvm::ArrayRef<Recipe> recipes, Target target) {
  std::string functions;
  for (auto [index, recipe] : llvm::enumerate(recipes))
    functions += (index ? "\n" : "") + renderFunction(recipe, target, index);
  if (recipes.empty() || recipes.front().isTriton())
    return functions;

  if (recipes.front().language() == Language::LlvmIr) {
    std::string triple = target.isAmd() ? "amdgcn-amd-amdhsa" : "nvptx64-nvidia-cuda";
    return "target triple = \"" + triple + "\"\n\n" + functions;
  }
  if (llvm::none_of(recipes, [](const Recipe &recipe) { return recipe.isKernel; }))
    return functions;
  std::string module = "gpu.module @kernels {\n";
  for (llvm::StringRef line : llvm::split(llvm::StringRef(functions).drop_back(), '\n'))
    module += line.empty() ? "\n" : "  " + line.str() + "\n";
  return module + "}\n";
}

} // namespace lanecheck::gen
