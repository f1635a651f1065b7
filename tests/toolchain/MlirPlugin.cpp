// An out-of-tree MLIR pass that unrolls integer `vector.reduction`s, with a fault to switch on.

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

using namespace mlir;

static llvm::cl::opt<std::string> fault("unroll-fault", llvm::cl::desc("odd-i16, nsw or invalid"));

namespace {

struct UnrollReductions : PassWrapper<UnrollReductions, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(UnrollReductions)

  StringRef getArgument() const override { return "unroll-reductions"; }

  static void unroll(vector::ReductionOp reduction) {
    VectorType type = reduction.getSourceVectorType();
    if (!type.getElementType().isInteger() || type.getRank() != 1 || reduction.isMasked())
      return;
    int64_t length = type.getNumElements();
    if (fault == "odd-i16" && type.getElementType().isInteger(16) && length > 1)
      length -= length % 2;
    OpBuilder builder(reduction);
    Location location = reduction.getLoc();
    Value result = reduction.getAcc();
    for (int64_t index = 0; index < length; ++index) {
      Value element = vector::ExtractOp::create(builder, location, reduction.getVector(), index);
      result = result ? vector::makeArithReduction(builder, location, reduction.getKind(), result,
                                                   element)
                      : element;
      if (auto sum = result.getDefiningOp<arith::AddIOp>(); sum && index && fault == "nsw")
        sum.setOverflowFlags(arith::IntegerOverflowFlags::nsw);
    }
    reduction.replaceAllUsesWith(fault == "invalid" ? reduction.getVector() : result);
    reduction.erase();
  }

  void runOnOperation() override { getOperation()->walk(unroll); }
};

} // namespace

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "unroll-reductions", "1",
          [] { PassRegistration<UnrollReductions>(); }};
}
