// For the files of this folder only: one piece of inline PTX while it is decoded.
#pragma once

#include "oracles/machine/ptx/Module.h"
#include "oracles/reference/ptx/InlinePtx.h"

namespace lanecheck::reference {

class PtxDecoder {
public:
  PtxDecoder(ProgramBuilder &builder, const InlinePtx &code) : builder(builder), code(code) {}
  Slots decode(unsigned outputCount);

private:
  using Operand = ptx::Operand;
  using Handler = void (PtxDecoder::*)();
  struct Parsed;

  // InlinePtx.cpp
  std::string moduleText() const;
  void decodeInstruction();
  void decodeUnder(Slot condition, Handler handler);
  void compute();
  void move();
  void chainCarry();
  Slot emitPure(llvm::ArrayRef<Slot> sources, unsigned width, bool isSecond = false);
  Slots sources();
  Slot special(const Operand &operand);
  Slot read(const Operand &operand, ptx::Type type);
  Slot read(unsigned index) { return read(operand(index), form().operandTypes[index]); }
  void write(const Operand &destination, Slot value, bool isSigned = false);
  void write(Slot value) { write(operand(0), value, form().operandTypes[0].isSigned()); }
  void writeSecond(llvm::function_ref<Slot()> value);
  void assign(unsigned number, Slot value);
  Slot as(ScalarType type, Slot value) { return builder.bitcast(value, type)[0]; }
  Slot word(uint32_t value) { return builder.constant(wordType, value); }
  [[noreturn]] void refuse(const llvm::Twine &what) const;

  // PtxEffects.cpp
  /// Null for an instruction that only computes, or that is not modelled.
  Handler effectHandler() const;
  Slot addressIn(const Operand &address);
  void startAccess(bool isAtomic);
  llvm::ArrayRef<Operand> elementsOf(unsigned index, unsigned count) const;
  void load();
  void store();
  void update();
  void moveMatrices();
  void convertAddress();
  void testSpace();
  void fence();
  void shuffle();
  void vote();
  void reduce();
  void match();
  void activeMask();
  void barrier();
  void controlDependentGrid();
  void trap();
  void nothing() {}

  const ptx::Form &form() const { return *instruction->form; }
  const Operand &operand(unsigned index) const { return instruction->operands[index]; }
  bool hasSuffix(llvm::StringRef suffix) const;

  ProgramBuilder &builder;
  const InlinePtx &code;
  std::shared_ptr<Parsed> parsed;
  const ptx::Instruction *instruction = nullptr;
  /// By register. Unset before its first write.
  std::map<unsigned, Slot> registers;
  /// While it is set, a write keeps the old value where it is false.
  std::optional<Slot> predicate;
  /// Those that hold an operand with `isPointer`.
  llvm::SmallVector<Slot, 2> pointers;
  /// Whether the carry flag is a borrow.
  bool hasBorrow = false;
};

} // namespace lanecheck::reference
