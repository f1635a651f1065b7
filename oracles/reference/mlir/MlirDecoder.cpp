#include "oracles/reference/mlir/MlirDecoder.h"

#include "oracles/reference/triton/TritonSyntax.h"
#include "oracles/simt/Stop.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/RegionGraphTraits.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Support/ScopedPrinter.h"

using llvm::ArrayRef;
using llvm::cast;
using llvm::dyn_cast;
using llvm::isa;
using mlir::Operation;
namespace cf = mlir::cf;
namespace scf = mlir::scf;

namespace lanecheck::reference {

llvm::SmallVector<ScalarType> scalarsOf(mlir::TypeRange types) {
  llvm::SmallVector<ScalarType> scalars;
  for (mlir::Type type : types) {
    if (auto memref = dyn_cast<mlir::MemRefType>(type))
      scalars.append(1 + 2 * memref.getRank(), addressType);
    else if (std::optional<llvm::SmallVector<mlir::Type>> members = membersOf(type))
      scalars.append(scalarsOf(*members));
    else
      scalars.append(lengthOf(type), scalarTypeOf(type));
  }
  return scalars;
}

ScalarType scalarTypeOf(mlir::Type type) {
  mlir::Type element =
      isa<mlir::VectorType, mlir::RankedTensorType>(type) ? mlir::getElementTypeOrSelf(type) : type;
  if (element.isIndex() || addressSpaceOfPointer(element))
    return addressType;
  if (element.isInteger())
    return checkedInteger(element.getIntOrFloatBitWidth());
  Format format = element.isF32()    ? Format::F32
                  : element.isF16()  ? Format::F16
                  : element.isBF16() ? Format::BF16
                  : element.isF64()  ? Format::F64
                                     : Format::None;
  if (format == Format::None)
    undecided("the type " + llvm::to_string(type) + " is not modelled");
  return ScalarType::floating(format);
}

unsigned lengthOf(mlir::Type type) {
  if (!isa<mlir::VectorType, mlir::RankedTensorType>(type))
    return 1;
  if (auto vector = dyn_cast<mlir::VectorType>(type); vector && vector.isScalable())
    undecided("scalable vectors are not modelled");
  unsigned length = 1;
  for (int64_t size : cast<mlir::ShapedType>(type).getShape())
    length = checkedLength(uint64_t(length) * checkedLength(size));
  return length;
}

unsigned lineOf(Operation *op) {
  auto location = op->getLoc()->findInstanceOf<mlir::FileLineColRange>();
  return location ? location.getStartLine() : 0;
}

void MlirDecoder::notModelled(Operation *op) {
  undecided(op->getName().getStringRef() + " is not modelled");
}

Slots MlirDecoder::valuesOf(mlir::ValueRange range) const {
  Slots slots;
  for (mlir::Value value : range)
    slots.append(values.at(value));
  return slots;
}

void MlirDecoder::bind(mlir::ValueRange range, ArrayRef<Slot> slots) {
  for (mlir::Value value : range) {
    size_t count = scalarsOf(value.getType()).size();
    values[value] = Slots(slots.take_front(count));
    slots = slots.drop_front(count);
  }
}

Slots MlirDecoder::decodeEntry(Operation *function, const Signature &signature) {
  builder.line = lineOf(function);
  mlir::TypeRange types = cast<mlir::FunctionOpInterface>(function).getArgumentTypes();
  Slots arguments;
  for (auto [index, parameter] : llvm::enumerate(signature.parameters)) {
    Slots argument = builder.argument(index, parameter);
    if (parameter.addressSpace)
      argument = {builder.genericAddress(argument[0], *parameter.addressSpace)};
    if (auto memref = dyn_cast<mlir::MemRefType>(types[index]))
      argument = describe(argument[0], memref);
    arguments.append(argument);
  }
  return inlineCall(function, arguments);
}

Slots MlirDecoder::inlineCall(Operation *function, Slots arguments) {
  if (llvm::is_contained(callers, function) || callers.size() == limits::callDepth)
    undecided("recursive or very deep calls are not modelled");
  auto callee = cast<mlir::FunctionOpInterface>(function);
  // The further arguments of a `gpu.func` are its workgroup and private memory.
  for (mlir::Value attribution :
       callee.front().getArguments().drop_front(callee.getNumArguments())) {
    auto type = cast<mlir::MemRefType>(attribution.getType());
    if (spaceNumbered(addressSpaceOf(type)) == Space::Global)
      undecided("an attribution with no address space is not modelled");
    arguments.append(allocate(type, spaceNumbered(addressSpaceOf(type))));
  }
  // A block for each call keeps a tree of calls within the limit on blocks.
  if (!callers.empty()) {
    unsigned body = builder.addBlock();
    builder.jump({body});
    builder.continueIn(body);
  }
  callers.push_back(function);
  Slots results = inlineRegion(callee.getFunctionBody(), arguments);
  callers.pop_back();
  return results;
}

void MlirDecoder::decodeBody(mlir::Block &block) {
  for (Operation &op : llvm::drop_end(block)) {
    builder.line = lineOf(&op);
    auto alignment = op.getAttrOfType<mlir::IntegerAttr>("alignment");
    promisedAlignment = alignment ? alignment.getValue().getLimitedValue() : 0;
    // Refuses the types that are not modelled, before an op relies on them.
    scalarsOf(op.getResultTypes());
    bind(op.getResults(), decode(&op));
  }
  builder.line = lineOf(&block.back());
  bool isReturn = isInTritonFunction(&block.back()) &&
                  block.back().getName().getStringRef().ends_with(".return");
  if ((!block.back().isRegistered() && !isReturn) ||
      block.back().getName().stripDialect() == "unreachable")
    notModelled(&block.back());
}

Slots MlirDecoder::inlineRegion(mlir::Region &region, ArrayRef<Slot> arguments) {
  if (region.empty())
    return {};
  if (!region.hasOneBlock())
    return inlineBranchingRegion(region, arguments);
  bind(region.getArguments(), arguments);
  decodeBody(region.front());
  return valuesOf(region.front().back().getOperands());
}

Slots MlirDecoder::inlineBranchingRegion(mlir::Region &region, ArrayRef<Slot> arguments) {
  llvm::ReversePostOrderTraversal<mlir::Block *> order(&region.front());
  llvm::DenseMap<mlir::Block *, unsigned> blocks;
  std::optional<unsigned> exit;
  for (mlir::Block *block : order) {
    blocks[block] = builder.addBlock(scalarsOf(block->getArgumentTypes()));
    if (!exit && block->getNumSuccessors() == 0)
      exit = builder.addBlock(scalarsOf(block->back().getOperandTypes()));
  }
  if (!exit)
    undecided("a region that never ends");
  builder.jump({blocks[&region.front()], Slots(arguments)});

  for (mlir::Block *block : order) {
    builder.continueIn(blocks[block]);
    bind(block->getArguments(), builder.parametersOf(blocks[block]));
    decodeBody(*block);

    Operation *last = &block->back();
    auto edge = [&](unsigned index) {
      auto operands = cast<mlir::BranchOpInterface>(last).getSuccessorOperands(index);
      return Edge{blocks[last->getSuccessor(index)], valuesOf(operands.getForwardedOperands())};
    };
    if (last->getNumSuccessors() == 0) {
      builder.jump({*exit, valuesOf(last->getOperands())});
    } else if (isa<cf::BranchOp>(last)) {
      builder.jump(edge(0));
    } else if (auto branch = dyn_cast<cf::CondBranchOp>(last)) {
      builder.branch(scalar(branch.getCondition()), edge(0), edge(1));
    } else if (auto choice = dyn_cast<cf::SwitchOp>(last)) {
      Slot key = scalar(choice.getFlag());
      for (unsigned index = 1; index < last->getNumSuccessors(); ++index) {
        Bits value = toBits(choice.getCaseValues()->getValues<llvm::APInt>()[index - 1]);
        builder.branchIfEqual(key, value, edge(index));
      }
      builder.jump(edge(0));
    } else if (!decodeLoweredBranch(last, edge)) {
      notModelled(last);
    }
  }
  builder.continueIn(*exit);
  return builder.parametersOf(*exit);
}

Slots MlirDecoder::decodeLoop(mlir::Region &body, mlir::ValueRange carried, Counter counter) {
  unsigned line = builder.line, exit = builder.addBlock(scalarsOf(carried.getTypes()));
  unsigned header = builder.addBlock(scalarsOf(body.front().getArgumentTypes()));
  builder.assume(builder.compare(counter.isUnsigned ? IntPredicate::UGt : IntPredicate::SGt,
                                 counter.step, builder.constant(builder.typeOf(counter.step), 0)),
                 "a loop whose step is not positive");
  Slots state{counter.first};
  state.append(valuesOf(carried));
  builder.jump({header, state});

  builder.continueIn(header);
  state = builder.parametersOf(header);
  IntPredicate reaches = counter.isUnsigned ? IntPredicate::UGe : IntPredicate::SGe;
  builder.branchIf(builder.compare(reaches, state[0], counter.end),
                   {exit, Slots(llvm::drop_begin(state))});
  Slots next = inlineRegion(body, state);
  builder.line = line;
  next.insert(next.begin(), builder.binary(Op::Add, state[0], counter.step));
  builder.jump({header, next});
  builder.continueIn(exit);
  return builder.parametersOf(exit);
}

Slots MlirDecoder::decodeStructuredControl(Operation *op) {
  if (auto loop = dyn_cast<scf::ForOp>(op))
    return decodeLoop(loop.getRegion(), loop.getInitArgs(),
                      {scalar(loop.getLowerBound()), scalar(loop.getUpperBound()),
                       scalar(loop.getStep()), loop.getUnsignedCmp()});
  if (isa<scf::ExecuteRegionOp>(op))
    return inlineRegion(op->getRegion(0), {});

  unsigned exit = builder.addBlock(scalarsOf(op->getResultTypes()));
  auto decodeArm = [&](unsigned block, mlir::Region &region) {
    builder.continueIn(block);
    builder.jump({exit, inlineRegion(region, {})});
  };
  if (auto branch = dyn_cast<scf::IfOp>(op)) {
    unsigned ifTrue = builder.addBlock(), ifFalse = builder.addBlock();
    builder.branch(scalar(branch.getCondition()), {ifTrue}, {ifFalse});
    decodeArm(ifTrue, branch.getThenRegion());
    decodeArm(ifFalse, branch.getElseRegion());
  } else if (auto choice = dyn_cast<scf::IndexSwitchOp>(op)) {
    llvm::SmallVector<unsigned> arms;
    for (int64_t value : choice.getCases())
      builder.branchIfEqual(scalar(choice.getArg()), value,
                            {arms.emplace_back(builder.addBlock())});
    builder.jump({exit, inlineRegion(choice.getDefaultRegion(), {})});
    for (auto [arm, region] : llvm::zip(arms, choice.getCaseRegions()))
      decodeArm(arm, region);
  } else if (auto loop = dyn_cast<scf::WhileOp>(op)) {
    unsigned header = builder.addBlock(scalarsOf(op->getOperandTypes())), body = builder.addBlock();
    builder.jump({header, valuesOf(loop.getInits())});

    builder.continueIn(header);
    Slots yielded = inlineRegion(loop.getBefore(), builder.parametersOf(header));
    Slots forwarded(llvm::drop_begin(yielded));
    builder.branch(yielded[0], {body}, {exit, forwarded});
    builder.continueIn(body);
    builder.jump({header, inlineRegion(loop.getAfter(), forwarded)});
  } else {
    notModelled(op);
  }
  builder.continueIn(exit);
  return builder.parametersOf(exit);
}

Slots MlirDecoder::decode(Operation *op) {
  llvm::StringRef dialect = op->getName().getDialectNamespace();
  bool isInTriton = isInTritonFunction(op);
  if (!op->isRegistered() && isInTriton)
    return decodeTriton(op);
  // No back end takes a tensor of any other kind.
  if (!op->isRegistered() ||
      (!isInTriton && llvm::any_of(op->getResultTypes(), llvm::IsaPred<mlir::TensorType>)))
    notModelled(op);
  // The one thread that stands for all has nobody to wait for.
  if (isInTriton && dialect == "gpu" && op->getName().stripDialect() == "barrier")
    return {};
  if (dialect == "arith" || dialect == "math" || dialect == "index" || dialect == "ub")
    return decodeArith(op);
  if (dialect == "affine")
    return decodeAffine(op);
  if (dialect == "gpu")
    return decodeGpu(op);
  if (dialect == "memref")
    return decodeMemRef(op);
  if (dialect == "vector")
    return decodeVector(op);
  if (dialect == "scf")
    return decodeStructuredControl(op);
  if (dialect == "amdgpu")
    return decodeAmdgpu(op);
  if (dialect == "llvm" || dialect == "nvvm" || dialect == "rocdl")
    return decodeLowered(op);
  if (isa<mlir::UnrealizedConversionCastOp>(op))
    return decodeUnrealizedCast(op);

  if (auto assertion = dyn_cast<cf::AssertOp>(op)) {
    builder.trapUnless(scalar(assertion.getArg()), "a failed assertion");
    return {};
  }
  if (op->getName().getStringRef() != "func.call")
    notModelled(op);
  auto callee = cast<mlir::FunctionOpInterface>(cast<mlir::CallOpInterface>(op).resolveCallable());
  if (callee.isExternal())
    undecided(callee.getName() + " has no body");
  return inlineCall(callee, valuesOf(op->getOperands()));
}

} // namespace lanecheck::reference
