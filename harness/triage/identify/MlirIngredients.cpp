#include "harness/triage/ParseMlir.h"
#include "harness/triage/identify/Ingredients.h"
#include "oracles/reference/triton/TritonSyntax.h"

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
  if (reference::isTritonOp(op))
    return op->getNumRegions() || op->getName().stripDialect().starts_with("atomic") ||
                   op->getName().stripDialect() == "convert_layout"
               ? Operation::Role::Computes
               : Operation::Role::Moves;
  return dialect == "memref" ? Operation::Role::Moves : Operation::Role::Computes;
}

/// Triton has a path of its own for each of these.
static void addFeaturesOfTritonFold(mlir::Operation *op, std::set<std::string> &features) {
  auto properties = llvm::dyn_cast_or_null<mlir::DictionaryAttr>(op->getPropertiesAsAttribute());
  if (auto isReverse = properties ? properties.getAs<mlir::BoolAttr>("reverse") : nullptr;
      isReverse && isReverse.getValue())
    features.emplace("reverse");
  if (op->getNumOperands() > 1)
    features.emplace("several operands");
  auto tensor = llvm::dyn_cast<mlir::RankedTensorType>(op->getOperand(0).getType());
  if (tensor && tensor.getRank() > 1)
    features.emplace("several dimensions");
  if (auto layout =
          llvm::dyn_cast_or_null<mlir::OpaqueAttr>(tensor ? tensor.getEncoding() : nullptr))
    features.insert(layout.getAttrData().split('<').first.str() + " layout");
}

Ingredients ingredientsOfMlir(llvm::StringRef text) {
  Ingredients ingredients;
  mlir::OwningOpRef<mlir::ModuleOp> module = parseMlir(text);
  if (!module)
    return ingredients;
  module->walk([&](mlir::Operation *op) {
    if (llvm::isa<mlir::LoopLikeOpInterface>(op)) {
      ingredients.features.emplace("in a loop");
      ingredients.hasBranches = true;
    } else if (llvm::isa<mlir::RegionBranchOpInterface>(op)) {
      ingredients.features.emplace("under a branch");
      ingredients.hasBranches = true;
    } else if (op->getNumOperands() && op->getNumResults()) {
      mlir::Type type = mlir::getElementTypeOrSelf(op->getResult(0));
      std::string suffix = suffixOfType(type.isBF16()      ? "bf"
                                        : type.isInteger() ? "i"
                                                           : "f",
                                        type.isIntOrFloat() ? type.getIntOrFloatBitWidth() : 0);
      ingredients.operations.push_back({nameOf(op), suffix, roleOf(op)});
      if (reference::isTritonOp(op) && op->getNumRegions())
        addFeaturesOfTritonFold(op, ingredients.features);
    }
  });
  return ingredients;
}

} // namespace lanecheck
