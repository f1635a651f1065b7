// Decodes a function of MLIR, and the functions that it calls, into a lane program. A vector is its
// elements in row-major order. A memref is its address, then its sizes, then its strides.
#pragma once

#include "oracles/reference/program/ProgramBuilder.h"

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Operation.h"

namespace llvm {
class SourceMgr;
} // namespace llvm

namespace lanecheck::reference {

/// Of a scalar, or of the elements of a vector. These refuse what is not modelled.
ScalarType scalarTypeOf(mlir::Type type);
unsigned lengthOf(mlir::Type type);
/// Of the scalars that a value is made of, be it a memref, or a struct or array of the LLVM
/// dialect.
llvm::SmallVector<ScalarType> scalarsOf(mlir::TypeRange types);
/// Of a pointer of the LLVM dialect, and the members of its structs and arrays.
std::optional<unsigned> addressSpaceOfPointer(mlir::Type type);
std::optional<llvm::SmallVector<mlir::Type>> membersOf(mlir::Type type);
/// As LLVM numbers it.
unsigned addressSpaceOf(mlir::MemRefType type);
/// From the start of a static memref to the end of its last element.
uint64_t bytesOf(mlir::MemRefType type);
/// See `Parameter::descriptor`.
std::vector<uint64_t> descriptorOf(mlir::MemRefType type);
uint64_t elementBytesOf(mlir::MemRefType type);
/// What its lowering takes for granted: that of an element.
uint64_t alignmentOf(mlir::MemRefType type);
/// The step of a reduction by the name that the `gpu` and `vector` dialects give it.
Meaning reductionNamed(llvm::StringRef kind, ScalarType type);
/// Of a `memref.atomic_rmw`.
llvm::StringRef atomicKindOf(mlir::Operation *op);
/// The fast-math, overflow and exactness flags.
uint32_t flagsOf(mlir::Operation *op);
bool isKernel(mlir::Operation *function);
/// Whether other modules can call it.
bool isVisible(mlir::Operation *function);
/// What Triton may make of an op of the `arith` or `math` dialect.
Meaning withTritonLatitude(Meaning meaning, mlir::Operation *op, ScalarType type);
/// The parser drops it. Empty if it is a number.
std::string nameInText(mlir::BlockArgument parameter, llvm::SourceMgr &text);
/// 0 if it has none.
unsigned lineOf(mlir::Operation *op);

class MlirDecoder {
public:
  explicit MlirDecoder(ProgramBuilder &builder) : builder(builder) {}

  /// Returns the results.
  Slots decodeEntry(mlir::Operation *function, const Signature &signature);

private:
  // Values and regions go by lists of all their scalars. Each `decode` gives those of the results.
  Slots valueOf(mlir::Value value) const { return values.at(value); }
  Slot scalar(mlir::Value value) const { return values.at(value)[0]; }
  Slots valuesOf(mlir::ValueRange range) const;
  void bind(mlir::ValueRange range, llvm::ArrayRef<Slot> slots);
  Slots inlineCall(mlir::Operation *function, Slots arguments);
  Slots inlineRegion(mlir::Region &region, llvm::ArrayRef<Slot> arguments);
  Slots inlineBranchingRegion(mlir::Region &region, llvm::ArrayRef<Slot> arguments);
  void decodeBody(mlir::Block &block);
  Slots decode(mlir::Operation *op);
  Slots decodeStructuredControl(mlir::Operation *op);
  struct Counter {
    Slot first, end, step;
    bool isUnsigned = false;
  };
  /// The body takes the counter, then the values that it carries.
  Slots decodeLoop(mlir::Region &body, mlir::ValueRange carried, Counter counter);
  [[noreturn]] static void notModelled(mlir::Operation *op);

  // MlirAffine.cpp
  Slots decodeAffine(mlir::Operation *op);
  Slot decodeAffine(mlir::AffineExpr expression, llvm::ArrayRef<Slot> dimensions,
                    llvm::ArrayRef<Slot> symbols);
  Slots applyMap(mlir::AffineMap map, mlir::ValueRange operands);

  // MlirAmdgpu.cpp
  Slots decodeAmdgpu(mlir::Operation *op);
  Slots decodeBufferAccess(mlir::Operation *op);

  // MlirLlvm.cpp
  /// An op of the `llvm`, `nvvm` or `rocdl` dialect.
  Slots decodeLowered(mlir::Operation *op);
  Slots decodeTranslation(mlir::Operation *op);
  Slots decodeUnrealizedCast(mlir::Operation *op);
  /// False if it is no terminator of the LLVM dialect. `edge` gives that to a successor.
  bool decodeLoweredBranch(mlir::Operation *op, llvm::function_ref<Edge(unsigned)> edge);

  // MlirArith.cpp
  Slots decodeArith(mlir::Operation *op);
  Slots decodeConstant(mlir::Operation *op);
  Slots elementwise(mlir::Operation *op, Meaning meaning, unsigned result = 0);

  // MlirGpu.cpp
  Slots decodeGpu(mlir::Operation *op);
  Slots decodeId(mlir::Operation *op);
  /// The op of an `all_reduce` region.
  void bindConstantsAround(mlir::Region &region);
  Meaning combinerOf(mlir::Region &region, llvm::ArrayRef<ScalarType> types,
                     bool mayCommute = true);

  // triton/TritonOps.cpp
  Slots decodeTriton(mlir::Operation *op);
  Slots decodeTritonOp(mlir::Operation *op);
  Slots decodeTritonShape(mlir::Operation *op);
  Slots decodeTritonFold(mlir::Operation *op);
  Slots decodeTritonAccess(mlir::Operation *op);

  // MlirMemRef.cpp
  Slots decodeMemRef(mlir::Operation *op);
  Slots decodeGlobal(mlir::Operation *op);
  Slots decodeSubview(mlir::Operation *op);
  void assumeSliceFits(Slot start, Slot size, Slot step, Slot sourceSize);
  Slots describe(Slot address, mlir::MemRefType type);
  Slots allocate(mlir::MemRefType type, Space space);
  Slot indexOf(mlir::OpFoldResult index);
  /// Of the first of `length` elements in the last dimension, which must all be in bounds.
  Slot addressOf(mlir::Value memref, llvm::ArrayRef<Slot> indices, unsigned length = 1);
  Slots load(Slot address, mlir::Type type);
  void store(Slot address, mlir::Value value);

  // MlirVector.cpp
  Slots decodeVector(mlir::Operation *op);
  Slots decodeVectorMovement(mlir::Operation *op);
  Slots decodeVectorAccess(mlir::Operation *op);
  /// Empty if the access is of every element.
  Slots maskOfAccess(mlir::Operation *op, mlir::Value memref, llvm::ArrayRef<Slot> indices);
  /// `mask` is empty if there is none.
  Slots decodeReduction(mlir::Operation *op, llvm::ArrayRef<Slot> mask);
  Slots decodeContraction(mlir::Operation *op, llvm::ArrayRef<Slot> mask);
  Slots decodeScan(mlir::Operation *op);
  /// Either zero, for a sum of floats that has no accumulator of its own.
  Slot startOfSum(ScalarType type);
  Slot reduce(Meaning meaning, Slots start, llvm::ArrayRef<Slot> elements,
              llvm::ArrayRef<Slot> mask);
  Slots maskBelow(mlir::VectorType type, llvm::ArrayRef<Slot> bounds);
  Slots extract(llvm::ArrayRef<Slot> elements, llvm::ArrayRef<int64_t> shape,
                llvm::ArrayRef<mlir::OpFoldResult> position);
  Slots insert(llvm::ArrayRef<Slot> elements, llvm::ArrayRef<int64_t> shape,
               llvm::ArrayRef<mlir::OpFoldResult> position, const Slots &inserted);

  ProgramBuilder &builder;
  /// The `alignment` of the op that is being decoded, until its first address is made.
  uint64_t promisedAlignment = 0;
  llvm::DenseMap<mlir::Value, Slots> values;
  llvm::DenseMap<mlir::Operation *, Slot> globals;
  llvm::SmallVector<mlir::Operation *> callers;
};

} // namespace lanecheck::reference
