#include "harness/triage/ParseMlir.h"
#include "harness/triage/identify/Ingredients.h"

#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

namespace lanecheck {

/// `gpu.shuffle up`, for an op whose mode prints as `#gpu<shuffle_mode up>`.
static std::string nameOf(mlir::Operation *op) {
  std::string name = op->getName().getStringRef().str();
  for (llvm::StringRef attribute : {"op", "kind", "mode"})
    if (mlir::Attribute value = op->getAttr(attribute)) {
      std::string printed;
      llvm::raw_string_ostream(printed) << value;
      if (llvm::StringRef text = printed; text.consume_back(">"))
        name += " " + text.substr(text.find_last_of("< ") + 1).str();
    }
  return name;
}

static Operation::Role roleOf(mlir::Operation *op) {
  llvm::StringRef dialect = op->getName().getDialectNamespace();
  if (llvm::is_contained({"arith", "math", "index"}, dialect))
    return Operation::Role::Numbers;
  return dialect == "memref" ? Operation::Role::Moves : Operation::Role::Computes;
}

Ingredients ingredientsOfMlir(llvm::StringRef text) {
  Ingredients ingredients;
  mlir::OwningOpRef<mlir::ModuleOp> module = parseMlir(text);
  if (!module)
    return ingredients;
  module->walk([&](mlir::Operation *op) {
    if (llvm::isa<mlir::LoopLikeOpInterface>(op)) {
      ingredients.features.emplace("in a loop");
    } else if (llvm::isa<mlir::RegionBranchOpInterface>(op)) {
      ingredients.features.emplace("under a branch");
    } else if (op->getNumOperands() && op->getNumResults()) {
      mlir::Type type = mlir::getElementTypeOrSelf(op->getResult(0));
      std::string suffix = suffixOfType(type.isBF16()      ? "bf"
                                        : type.isInteger() ? "i"
                                                           : "f",
                                        type.isIntOrFloat() ? type.getIntOrFloatBitWidth() : 0);
      ingredients.operations.push_back({nameOf(op), suffix, roleOf(op)});
    }
  });
  ingredients.hasBranches = !ingredients.features.empty();
  return ingredients;
}

} // namespace lanecheck
