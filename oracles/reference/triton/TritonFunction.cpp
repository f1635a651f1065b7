#include "oracles/reference/triton/TritonFunction.h"

#include "oracles/reference/mlir/MlirDecoder.h"
#include "oracles/reference/program/DecodedFunction.h"
#include "oracles/reference/triton/TritonSyntax.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/ScopedPrinter.h"

using llvm::StringRef;
using mlir::Operation;

namespace lanecheck::reference {
namespace {

class TritonKernel final : public DecodedFunction {
public:
  TritonKernel(mlir::func::FuncOp function, llvm::SourceMgr &text) : function(function) {
    signature.name = function.getName();
    signature.isKernel = isTriton = true;
    findLaunch();
    function->walk([&](Operation *op) {
      StringRef name = op->getName().getStringRef();
      if ((name == "tt.reduce" || name == "tt.scan") && op->getNumOperands())
        addReduction(name + " " + llvm::to_string(mlir::getElementTypeOrSelf(op->getOperand(0))));
    });
    describe(lineOf(function), [&] {
      if (function.getNumResults() || count("num-ctas").value_or(1) != 1)
        undecided("a kernel with results or with several CTAs is not modelled");
      for (mlir::BlockArgument argument : function.getArguments())
        addParameter(argument, text);
    });
  }

private:
  /// An attribute of the module, under today's name of the dialect or its former one.
  template <typename Attribute>
  Attribute attribute(StringRef name) const {
    for (const char *dialect : {"ttg.", "triton_gpu."})
      if (auto found = function->getParentOp()->getAttrOfType<Attribute>(dialect + name.str()))
        return found;
    return {};
  }

  std::optional<uint64_t> count(StringRef name) const {
    auto number = attribute<mlir::IntegerAttr>(name);
    return number ? std::optional(number.getValue().getLimitedValue(BlockSize::maxThreads))
                  : std::nullopt;
  }

  void findLaunch() {
    uint64_t waveSize = count("threads-per-warp").value_or(32);
    if (std::optional<uint64_t> waves = count("num-warps");
        waves && *waves * waveSize > 0 && *waves * waveSize <= BlockSize::maxThreads)
      exactBlock = BlockSize{static_cast<unsigned>(*waves * waveSize)};
    auto named = attribute<mlir::StringAttr>("target");
    auto [backend, chip] = named ? named.getValue().split(':') : std::pair<StringRef, StringRef>();
    target = llvm::expectedToOptional(Target::parse((backend == "cuda" ? "sm_" : "") + chip.str()));
    if (target)
      vendor = target->chip->vendor;
    if (target && target->chip->hasBothWaveSizes && waveSize == 64)
      target->waveSize = 64;
  }

  uint64_t divisorOf(unsigned index) const {
    auto divisor =
        mlir::func::FuncOp(function).getArgAttrOfType<mlir::IntegerAttr>(index, "tt.divisibility");
    return divisor ? std::bit_floor(std::max<uint64_t>(1, divisor.getValue().getLimitedValue(4096)))
                   : 1;
  }

  void addParameter(mlir::BlockArgument argument, llvm::SourceMgr &text) {
    mlir::Type type = argument.getType();
    if (llvm::isa<mlir::ShapedType>(type))
      undecided("a tensor as a parameter of a kernel is not modelled");
    auto named = llvm::dyn_cast<mlir::NameLoc>(argument.getLoc());
    std::string name = named ? named.getName().str() : nameInText(argument, text);
    if (name.empty() || llvm::any_of(signature.parameters,
                                     [&](const Parameter &other) { return other.name == name; }))
      name = "arg" + std::to_string(argument.getArgNumber());
    Parameter parameter = {.name = std::move(name),
                           .element = scalarTypeOf(type),
                           .addressSpace = addressSpaceOfPointer(type)};
    if (mlir::Type pointee = pointeeOf(type)) {
      parameter.alignment =
          std::max<uint64_t>(divisorOf(argument.getArgNumber()), scalarTypeOf(pointee).bytes());
      // Triton orders no accesses of different ops between threads, and does not say which thread
      // has which element. So where buffers overlap, the source itself may race.
      parameter.isNoAlias = true;
    }
    signature.parameters.push_back(std::move(parameter));
  }

  Slots decode(ProgramBuilder &builder) const override {
    builder.useOneThread();
    if (llvm::count_if(signature.parameters, std::mem_fn(&Parameter::isNoAlias)) > 1)
      builder.takeForGranted("what the kernel writes overlaps no other argument's buffer");
    for (auto [index, parameter] : llvm::enumerate(signature.parameters))
      if (uint64_t divisor = divisorOf(index);
          divisor > 1 && !parameter.addressSpace && !parameter.element.isFloat()) {
        Slot rest = builder.binary(Op::And, builder.argument(index, parameter).front(),
                                   builder.constant(parameter.element, divisor - 1));
        builder.assume(
            builder.compare(IntPredicate::Eq, rest, builder.constant(parameter.element, 0)),
            "an argument that is not as divisible as it says");
      }
    return MlirDecoder(builder).decodeEntry(function, signature);
  }

  mlir::func::FuncOp function;
};

class UnreadKernel final : public SourceFunction {
public:
  UnreadKernel(StringRef name, StringRef reason) : reason(reason) {
    signature.name = name;
    signature.isKernel = isTriton = true;
  }

  void execute(Run &) const override { undecided(reason); }
  /// So nothing is compiled for it.
  std::optional<std::string> limitPassed() const override { return reason; }

private:
  const std::string reason;
};

} // namespace

std::vector<std::unique_ptr<SourceFunction>> tritonKernelsIn(mlir::ModuleOp module,
                                                             llvm::SourceMgr &text) {
  std::vector<std::unique_ptr<SourceFunction>> kernels;
  module.walk<mlir::WalkOrder::PreOrder>([&](mlir::func::FuncOp function) {
    if (function->hasAttr(tritonMark) && function.isPublic() && !function.isExternal())
      kernels.push_back(std::make_unique<TritonKernel>(function, text));
    return mlir::WalkResult::skip();
  });
  return kernels;
}

std::unique_ptr<SourceFunction> unreadTritonKernel(StringRef text, StringRef message) {
  static const llvm::Regex kernel("tt\\.func( public)? @([a-zA-Z0-9_$.]+)"),
      refusal(":([0-9]+):[0-9]+: error: custom op '[^']*' ([^\n]*" + unknownTritonOp.str() + ")");
  llvm::SmallVector<StringRef> name, parts;
  if (!kernel.match(text, &name) || !refusal.match(message, &parts))
    return nullptr;
  return std::make_unique<UnreadKernel>(name[2], (parts[2] + ", at line " + parts[1]).str());
}

} // namespace lanecheck::reference
