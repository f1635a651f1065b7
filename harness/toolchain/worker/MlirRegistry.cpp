// Apart from the rest, because in MLIR 21 these headers include every dialect.

#include "Mlir.h"

#include "mlir/IR/DialectRegistry.h"
#include "mlir/IR/MLIRContext.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Target/LLVMIR/Dialect/All.h"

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
