#include "harness/triage/reduce/Edits.h"

#include "harness/toolchain/ForeignCode.h"
#include "harness/triage/ParseMlir.h"
#include "oracles/reference/triton/TritonSyntax.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace mlir;

namespace lanecheck {

/// Each op comes after those inside it, so erasing one never erases another that is still to come.
static SmallVector<Operation *> opsIn(FunctionOpInterface function) {
  SmallVector<Operation *> ops;
  function.getFunctionBody().walk([&](Operation *op) { ops.push_back(op); });
  return ops;
}

/// Puts one side of an `scf.if` or a `vector.mask`, or one trip of an `scf.for`, in the op's place.
static bool inlineRegion(Operation *op, Region &region) {
  if (!region.hasOneBlock() || !region.front().mightHaveTerminator())
    return false;
  Block &block = region.front();
  SmallVector<Value> arguments = op->getOperands();
  // The loop's counter takes the lower bound. The upper bound and the step have no argument.
  if (op->getName().getStringRef() == "scf.for")
    arguments.erase(arguments.begin() + 1, arguments.begin() + 3);
  else if (block.getNumArguments())
    return false;
  Operation *yield = block.getTerminator();
  if (yield->getOperandTypes() != op->getResultTypes())
    return false;
  for (auto [argument, value] : zip(block.getArguments(), arguments))
    argument.replaceAllUsesWith(value);
  op->replaceAllUsesWith(yield->getOperands());
  yield->erase();
  op->getBlock()->getOperations().splice(op->getIterator(), block.getOperations());
  op->erase();
  return true;
}

static bool replace(Operation *op, Value value) {
  op->getResult(0).replaceAllUsesWith(value);
  if (op->use_empty())
    op->erase();
  return true;
}

static bool keepOperand(Operation *op, bool keepsFirst) {
  MutableArrayRef<Region> regions = op->getRegions();
  if (!regions.empty() && inlineRegion(op, keepsFirst ? regions.front() : regions.back()))
    return true;
  Value kept;
  for (Value operand : op->getOperands())
    if (op->getNumResults() && operand.getType() == op->getResult(0).getType() &&
        !(kept && keepsFirst))
      kept = operand;
  return kept && replace(op, kept);
}

static Value nearestEarlierValue(Operation *op, Type type) {
  for (Operation *earlier = op->getPrevNode(); earlier; earlier = earlier->getPrevNode())
    for (Value result : earlier->getResults())
      if (result.getType() == type)
        return result;
  for (Value argument : op->getBlock()->getArguments())
    if (argument.getType() == type)
      return argument;
  Operation *parent = op->getParentOp();
  return isa<FunctionOpInterface>(parent) ? Value() : nearestEarlierValue(parent, type);
}

static bool change(FunctionOpInterface function, Operation *op, Edit edit) {
  Type type = op->getNumResults() ? op->getResult(0).getType() : Type();
  // Indices stay: they bound loops and accesses, and tell the threads apart.
  bool isData = type && !isa<MemRefType>(type) && getElementTypeOrSelf(type).isIntOrFloat();
  switch (edit) {
  case Edit::Erase:
    if (op->hasTrait<OpTrait::IsTerminator>() || !op->use_empty())
      return false;
    op->erase();
    return true;
  case Edit::KeepFirst:
  case Edit::KeepLast:
    return keepOperand(op, edit == Edit::KeepFirst);
  case Edit::MakeArgument: {
    unsigned position = function.getNumArguments();
    // Vectors of an odd width have faults of their own in the calling conventions.
    bool isOddVector = isData && isa<VectorType>(type) &&
                       !llvm::has_single_bit(getElementTypeOrSelf(type).getIntOrFloatBitWidth());
    bool isKernel =
        function->getName().getStringRef() != "func.func" || reference::isInTritonFunction(op);
    bool takesIt = !isKernel || (op->hasTrait<OpTrait::ConstantLike>() && !isa<ShapedType>(type));
    return isData && !isOddVector && takesIt &&
           succeeded(function.insertArgument(position, type, {}, op->getLoc())) &&
           replace(op, function.getArgument(position));
  }
  case Edit::MakeZero: {
    if (!isData || op->hasTrait<OpTrait::ConstantLike>())
      return false;
    OpBuilder builder(op);
    OperationState zero(op->getLoc(), "arith.constant");
    zero.addAttribute("value", builder.getZeroAttr(type));
    zero.addTypes(type);
    return replace(op, builder.create(zero)->getResult(0));
  }
  case Edit::DropFlags:
    if (reference::isTritonOp(op))
      return false;
    op->setDiscardableAttrs(ArrayRef<NamedAttribute>());
    return true;
  case Edit::Reuse: {
    Value earlier =
        isData || isa_and_nonnull<IndexType>(type) ? nearestEarlierValue(op, type) : Value();
    return earlier && replace(op, earlier);
  }
  default:
    return false;
  }
}

static void dropDeadCode(FunctionOpInterface function) {
  function.getFunctionBody().walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *op) {
    // MLIR knows nothing of the effects of Triton's ops.
    bool isUnusedValue = reference::isTritonOp(op) && op->getNumResults() && op->use_empty() &&
                         !op->getName().stripDialect().starts_with("atomic");
    if (isUnusedValue || isOpTriviallyDead(op))
      op->erase();
  });
  llvm::BitVector unused(function.getNumArguments());
  for (unsigned position = 0; position < unused.size(); ++position)
    unused[position] = function.getArgument(position).use_empty();
  // The text is verified afterwards.
  std::ignore = function.eraseArguments(unused);
}

/// Drops each symbol that is not the function, does not hold it, and is not named anywhere.
static void dropUnusedSymbols(ModuleOp module, Operation *function) {
  for (bool progressed = true; std::exchange(progressed, false);) {
    DenseSet<StringAttr> named;
    module.walk([&](Operation *op) {
      op->getAttrDictionary().walk(
          [&](SymbolRefAttr reference) { named.insert(reference.getLeafReference()); });
    });
    module.walk<WalkOrder::PreOrder>([&](SymbolOpInterface symbol) {
      if (symbol->isAncestor(function) || isa<ModuleOp>(*symbol))
        return WalkResult::advance();
      if (!named.contains(symbol.getNameAttr())) {
        symbol.erase();
        progressed = true;
      }
      return WalkResult::skip();
    });
  }
}

/// In each vector whose first dimension has that length.
static void shortenVectors(ModuleOp module, int64_t length, int64_t shorter) {
  auto shortened = [&](VectorType type) -> VectorType {
    if (!type.getRank() || type.getDimSize(0) != length)
      return type;
    return VectorType::Builder(type).setDim(0, shorter);
  };
  AttrTypeReplacer replacer;
  replacer.addReplacement([&](VectorType type) -> Type { return shortened(type); });
  replacer.addReplacement([&](DenseElementsAttr elements) -> Attribute {
    auto type = dyn_cast<VectorType>(elements.getType());
    if (!type)
      return elements;
    SmallVector<Attribute> values(elements.getValues<Attribute>());
    values.truncate(shortened(type).getNumElements());
    return DenseElementsAttr::get(shortened(type), values);
  });
  replacer.recursivelyReplaceElementsIn(module, /*replaceAttrs=*/true, /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
}

static bool isOfTriton(ModuleOp module) {
  return llvm::any_of(*module.getBody(),
                      [](Operation &op) { return op.hasAttr(reference::tritonMark); });
}

namespace {

class MlirEditor final : public Editor {
public:
  explicit MlirEditor(std::string name) : name(std::move(name)) {}

  unsigned opCount(StringRef text) override {
    OwningOpRef<ModuleOp> module = parseMlir(text);
    FunctionOpInterface function = find(*module);
    return function ? opsIn(function).size() : 0;
  }

  std::optional<std::string> apply(StringRef text, Edit edit, unsigned first,
                                   unsigned count) override {
    if (!llvm::is_contained({Edit::Isolate, Edit::Erase, Edit::KeepFirst, Edit::KeepLast,
                             Edit::MakeArgument, Edit::MakeZero, Edit::DropFlags, Edit::Reuse},
                            edit))
      return std::nullopt;
    OwningOpRef<ModuleOp> module = parseMlir(text);
    FunctionOpInterface function = find(*module);
    if (!function)
      return std::nullopt;
    SmallVector<Operation *> ops = opsIn(function);
    bool changed = edit == Edit::Isolate;
    for (size_t index = first; index < std::min<size_t>(first + count, ops.size()); ++index)
      changed |= change(function, ops[index], edit);
    std::optional<std::string> edited =
        changed ? finish(*module, function, edit != Edit::Isolate) : std::nullopt;
    return edited && isTritonIr(text) ? reference::inTritonSyntax(*edited, text) : edited;
  }

  std::vector<std::string> withShorterVectors(StringRef text) override {
    std::set<int64_t, std::greater<>> lengths;
    auto note = [&](VectorType type) { lengths.insert(type.getRank() ? type.getDimSize(0) : 1); };
    if (OwningOpRef<ModuleOp> module = parseMlir(text))
      module->walk([&](Operation *op) {
        for (Type type : llvm::concat<Type>(op->getOperandTypes(), op->getResultTypes()))
          type.walk(note);
      });
    std::vector<std::string> texts;
    for (int64_t length : lengths)
      for (unsigned shorter : shorterLengths(length)) {
        OwningOpRef<ModuleOp> module = parseMlir(text);
        shortenVectors(*module, length, shorter);
        if (succeeded(verify(*module)))
          texts.push_back(print(*module));
      }
    return texts;
  }

private:
  static std::optional<std::string> finish(ModuleOp module, FunctionOpInterface function,
                                           bool dropsDeadCode) {
    if (failed(verify(function)))
      return std::nullopt;
    if (dropsDeadCode)
      dropDeadCode(function);
    dropUnusedSymbols(module, function);
    if (failed(verify(module)))
      return std::nullopt;
    return print(module);
  }

  FunctionOpInterface find(ModuleOp module) const {
    FunctionOpInterface found;
    if (module)
      module.walk([&](FunctionOpInterface function) {
        if (!found && function.getName() == name && !function.isExternal())
          found = function;
      });
    return found;
  }

  /// Without the `module` round it, which the parser supplies, unless that has attributes or
  /// Triton is to read it.
  static std::string print(ModuleOp module) {
    std::string text;
    llvm::raw_string_ostream stream(text);
    OpPrintingFlags flags = OpPrintingFlags().assumeVerified().useLocalScope();
    if (!module->getAttrs().empty() || isOfTriton(module)) {
      module.print(stream, flags);
      return text + "\n";
    }
    for (Operation &op : *module.getBody()) {
      op.print(stream, flags);
      stream << "\n";
    }
    return text;
  }

  const std::string name;
};

} // namespace

std::unique_ptr<Editor> makeMlirEditor(std::string function) {
  return std::make_unique<MlirEditor>(std::move(function));
}

} // namespace lanecheck
