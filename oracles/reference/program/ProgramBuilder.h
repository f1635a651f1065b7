// Appends instructions to a program, and holds the decoding that both languages have in common.
// What passes a limit or is not modelled throws `Stop`.
#pragma once

#include "oracles/reference/program/Program.h"
#include "oracles/simt/Stop.h"

#include "llvm/ADT/DenseMap.h"

namespace lanecheck::reference {

namespace limits {
/// Scalars in one vector or aggregate.
constexpr uint64_t elements = 1 << 14;
/// Scalar values and blocks in one function, with its calls inlined.
constexpr unsigned slots = 500'000;
constexpr unsigned blocks = 10'000;
constexpr unsigned callDepth = 64;
/// Bytes in one global or stack variable.
constexpr uint64_t variableBytes = 16 << 20;
} // namespace limits

/// How decoding ends past one of the `limits`.
struct PastLimit : Stop {
  explicit PastLimit(const llvm::Twine &message) : Stop(Kind::Undecided, message) {}
};

/// Refuses a vector or aggregate that is too long.
unsigned checkedLength(uint64_t elements);
/// Refuses an integer that is too wide.
ScalarType checkedInteger(unsigned width);

/// Of LLVM's address spaces, those that both vendors have.
constexpr bool isModelledAddressSpace(uint64_t number) { return number <= 5 && number != 2; }
constexpr Space spaceNumbered(unsigned number) {
  return number == 3 ? Space::Shared : number == 5 ? Space::Private : Space::Global;
}

class ProgramBuilder {
public:
  ProgramBuilder() { addBlock(); }

  /// The source line of what is added next.
  unsigned line = 0;
  /// That of the accesses, fences and barriers that are added next.
  Effect effect;
  /// The mode of the function that it stands in.
  FloatMode floatMode;
  /// The variable that all inline PTX of the function means by `%reserved_smem_offset_1`.
  std::optional<Slot> reservedSharedMemory;
  /// See `Instruction::isWholeWave`. Instructions with side effects stay in the active lanes.
  bool isWholeWave = false;

  ScalarType typeOf(Slot slot) const { return types[slot]; }
  std::optional<Bits> constantOf(Slot slot) const;

  Slot constant(ScalarType type, Bits value);
  Slot address(int64_t value) { return constant(addressType, value); }
  Slot poison(ScalarType type);
  /// The elements of a parameter.
  Slots argument(unsigned index, const Parameter &parameter);

  Slot emit(Meaning meaning, ScalarType type, llvm::ArrayRef<Slot> operands = {});
  /// With the type of the first operand.
  Slot apply(Meaning meaning, llvm::ArrayRef<Slot> operands) {
    return emit(meaning, typeOf(operands[0]), operands);
  }
  /// Element by element. An operand of one element stands for all.
  Slots map(Meaning meaning, ScalarType type, llvm::ArrayRef<Slots> operands);

  Slot binary(Op step, Slot a, Slot b) { return apply(combining(step), {a, b}); }
  Slot compare(IntPredicate predicate, Slot a, Slot b) {
    return emit(variant(Opcode::CompareInt, predicate), boolType, {a, b});
  }
  Slot select(Slot condition, Slot ifTrue, Slot ifFalse) {
    return emit({Opcode::Select}, typeOf(ifTrue), {condition, ifTrue, ifFalse});
  }
  Slot resize(Slot value, ScalarType type, uint32_t flags = 0);
  Slot offset(Slot base, Slot index, int64_t scale, uint32_t flags = 0);
  /// From an address within its space.
  Slot genericAddress(Slot pointer, unsigned addressSpace) {
    return offset(resize(pointer, addressType), address(windowOf(spaceNumbered(addressSpace))), 1);
  }
  /// A generic address, or poison if it is not null and lies in another space.
  Slot castToSpace(Slot pointer, Space space);
  Slot isInSpace(Slot pointer, Space space);
  unsigned addPtxForm(std::shared_ptr<const ptx::Form> form) {
    program.ptxForms.push_back(std::move(form));
    return program.ptxForms.size() - 1;
  }
  Slot id(Id id, ScalarType type) { return emit(variant(Opcode::Id, id), type); }
  /// What leaves any value unchanged under `meaning`, and keeps the promises of its flags.
  Slot identity(Meaning meaning, ScalarType type);
  /// The same bits, as elements of another type.
  Slots bitcast(llvm::ArrayRef<Slot> elements, ScalarType type);
  /// An index that is out of range gives poison.
  Slots extractAt(llvm::ArrayRef<Slot> elements, Slot index, unsigned length = 1);
  Slots insertAt(llvm::ArrayRef<Slot> elements, Slot index, llvm::ArrayRef<Slot> inserted);

  /// Decodes a combiner in the builder that it is given. It takes the components of the left
  /// operand and then those of the right, and returns those of the result.
  using CombinerBody = llvm::function_ref<Slots(ProgramBuilder &, llvm::ArrayRef<Slot>)>;
  /// The step of an op that promises that `body` is associative, and perhaps that it commutes. It
  /// serves the next two, and for one component also a `ReduceWorkgroup`.
  Meaning combiner(llvm::ArrayRef<ScalarType> types, bool mayCommute, CombinerBody body);
  /// Of at least one tuple, in any tree. `step` may also be a single op on tuples of one.
  Slots fold(Meaning step, llvm::ArrayRef<Slots> elements) {
    return foldPrefixes(step, elements, elements.size())[0];
  }
  /// The fold of each prefix. Reverse the elements for a reverse scan, and put the start in front
  /// of them for an exclusive one.
  std::vector<Slots> scan(Meaning step, llvm::ArrayRef<Slots> elements) {
    return foldPrefixes(step, elements, /*shortest=*/1);
  }

  /// Vectors are packed bit by bit, as LLVM lays them out.
  Slots load(Slot pointer, ScalarType type, unsigned length, uint64_t alignment = 1);
  void store(Slot pointer, llvm::ArrayRef<Slot> elements, uint64_t alignment = 1);
  void promiseAlignment(Slot pointer, uint64_t alignment) {
    emit(variant(Opcode::Aligned, alignment), boolType, pointer);
  }
  void fence(Fence fence);
  /// It is also a fence of the workgroup for `fenced`.
  void barrier(Fenced fenced = {});
  void noteDisjoint(unsigned a, unsigned b) { program.disjointClasses.insert(std::minmax(a, b)); }
  void useOneThread() { program.hasOneThread = true; }
  void noteUseOfAddress() { program.looksAtAddresses = true; }
  /// `opcode` is `GlobalAddress` or `Allocate`. The address is valid in every block.
  Slot variable(Opcode opcode, Global global);

  /// `fault` names the undefined behaviour, as "a division by zero". Both texts must be literals.
  void assume(Slot condition, llvm::StringRef fault);
  /// The run is undecided if it gets here. The name must outlive the program.
  void refuseIfReached(llvm::StringRef name);
  void trapUnless(Slot condition, llvm::StringRef fault);
  void note(llvm::StringRef text);
  /// See `Run::assumptions`. It must be a literal.
  void takeForGranted(llvm::StringRef clause) { program.assumptions.insert(clause); }
  /// See `Program::unchecked`.
  void noteUnchecked(const llvm::Twine &what) { program.unchecked = what.str(); }

  unsigned addBlock(llvm::ArrayRef<ScalarType> parameterTypes = {});
  Slots parametersOf(unsigned block) const { return program.blocks[block].parameters; }
  void continueIn(unsigned block) { current = block; }
  void jump(Edge edge);
  void branch(Slot condition, Edge ifTrue, Edge ifFalse);
  /// Takes `edge` if `condition` holds, and continues in a new block if not.
  void branchIf(Slot condition, Edge edge);
  void branchIfEqual(Slot key, Bits value, Edge edge) {
    branchIf(compare(IntPredicate::Eq, key, constant(typeOf(key), value)), std::move(edge));
  }
  void unreachable();

  Program finish(Slots results);

private:
  Slot addSlot(ScalarType type);
  std::vector<Slots> foldPrefixes(Meaning step, llvm::ArrayRef<Slots> elements, size_t shortest);
  Slot indexEquals(Slot index, uint64_t value);
  Slot indexIsBelow(Slot index, uint64_t count);

  Program program;
  std::vector<ScalarType> types;
  /// Indices into `Program::constants`.
  llvm::DenseMap<Slot, unsigned> constantIndices;
  llvm::DenseMap<std::tuple<unsigned, uint64_t, uint64_t>, Slot> constantSlots;
  std::vector<Instruction> prologue;
  unsigned current = 0;
};

} // namespace lanecheck::reference
