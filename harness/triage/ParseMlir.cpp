#include "harness/triage/ParseMlir.h"

#include "oracles/reference/triton/TritonSyntax.h"

#include "mlir/InitAllDialects.h"
#include "mlir/Parser/Parser.h"

using namespace mlir;

namespace lanecheck {

OwningOpRef<ModuleOp> parseMlir(StringRef text) {
  // Loading the dialects costs more than checking a case does.
  thread_local MLIRContext context(MLIRContext::Threading::DISABLED);
  if (!context.allowsUnregisteredDialects()) {
    DialectRegistry registry;
    registerAllDialects(registry);
    reference::registerTritonSyntax(registry);
    context.appendDialectRegistry(registry);
    context.getOrLoadDialect("arith");
    context.allowUnregisteredDialects();
    context.getDiagEngine().registerHandler([](Diagnostic &) {});
  }
  return parseSourceString<ModuleOp>(text, &context);
}

} // namespace lanecheck
