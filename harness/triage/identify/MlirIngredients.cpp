#include "harness/triage/ParseMlir.h"
#include "harness/triage/identify/Ingredients.h"
#include "oracles/reference/triton/TritonSyntax.h"

#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "llvm/ADT/StringExtras.h"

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
  // In Triton most integers are addresses, but floats are what the kernel is about.
  if (llvm::is_contained({"arith", "math", "index"}, dialect))
    return reference::isInTritonFunction(op) &&
                   mlir::getElementTypeOrSelf(op->getResult(0)).isFloat()
               ? Operation::Role::Computes
               : Operation::Role::Numbers;
  if (reference::isTritonOp(op))
    return op->getNumRegions() || op->getName().stripDialect().starts_with("atomic") ||
                   op->getName().stripDialect() == "convert_layout"
               ? Operation::Role::Computes
               : Operation::Role::Moves;
  return dialect == "memref" ? Operation::Role::Moves : Operation::Role::Computes;
}

/// Whether one tile of a blocked layout is larger than the tensor along some axis.
static bool isWider(llvm::StringRef layout, llvm::ArrayRef<int64_t> shape) {
  llvm::SmallVector<int64_t> tile(shape.size(), 1);
  for (const char *name : {"sizePerThread = [", "threadsPerWarp = [", "warpsPerCTA = ["}) {
    llvm::SmallVector<llvm::StringRef> factors;
    layout.split(name).second.split(']').first.split(factors, ", ");
    for (auto [size, text] : llvm::zip(tile, factors))
      if (uint16_t factor = 0; llvm::to_integer(text, factor))
        size *= factor;
  }
  return layout.starts_with("blocked") && !llvm::equal(tile, shape, std::less_equal());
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
  auto layout = llvm::dyn_cast_or_null<mlir::OpaqueAttr>(tensor ? tensor.getEncoding() : nullptr);
  if (layout)
    features.insert(layout.getAttrData().split('<').first.str() + " layout");
  if (layout && isWider(layout.getAttrData(), tensor.getShape()))
    features.emplace("layout wider than the tensor");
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
