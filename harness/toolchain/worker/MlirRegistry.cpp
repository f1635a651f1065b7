// Apart from the rest, because in MLIR 21 these headers include every dialect.

#include "Mlir.h"

#include "mlir/IR/DialectRegistry.h"
#include "mlir/IR/MLIRContext.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Target/LLVMIR/Dialect/All.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

void lanecheck::worker::registerMlir(mlir::MLIRContext &context) {
  mlir::registerAllPasses();
  mlir::DialectRegistry registry;
  mlir::registerAllDialects(registry);
  mlir::registerAllExtensions(registry);
  mlir::registerAllToLLVMIRTranslations(registry);
  context.appendDialectRegistry(registry);
  // The GPU conversions take their patterns from the dialects that are loaded, so a result must not
  // depend on which earlier jobs have loaded.
  for (const char *dialect : {"affine", "amdgpu", "arith", "cf", "func", "gpu", "index", "llvm",
                              "math", "memref", "nvvm", "rocdl", "scf", "ub", "vector"})
    context.getOrLoadDialect(dialect);
}

llvm::Expected<std::vector<std::string>>
lanecheck::worker::loadMlirPlugin(const std::string &path, mlir::MLIRContext &context) {
  std::vector<std::string> options;
  if (auto dialects = llvm::expectedToOptional(mlir::DialectPlugin::load(path))) {
    mlir::DialectRegistry registry;
    dialects->registerDialectRegistryCallbacks(registry);
    context.appendDialectRegistry(registry);
    options.push_back("--load-dialect-plugin=" + path);
  }
  llvm::Expected<mlir::PassPlugin> passes = mlir::PassPlugin::load(path);
  if (passes) {
    passes->registerPassRegistryCallbacks();
    options.push_back("--load-pass-plugin=" + path);
  } else if (options.empty()) {
    return passes.takeError();
  } else {
    llvm::consumeError(passes.takeError());
  }
  return options;
}
