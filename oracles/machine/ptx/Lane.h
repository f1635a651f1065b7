// One lane as it executes one instruction: what the handlers in the opcode tables work with.
#pragma once

#include "oracles/machine/ptx/Block.h"

namespace lanecheck::ptx {

/// The registers and `.param` variables of one warp. They take memory only once they are used.
class WarpState {
public:
  WarpState(Block &block, unsigned index) : block(block), index(index) {}

  Block &block;
  const unsigned index;

  void allocate();
  void release();

  Cell &registerAt(unsigned number, unsigned lane) {
    Row *&row = rows[number];
    if (!row)
      row = new (arena) Row();
    return (*row)[lane];
  }
  /// Makes a lane's registers of this frame undefined again.
  void forget(const Frame &frame, unsigned lane);
  ParameterBytes &parameterAt(unsigned slot, unsigned lane) {
    slots[slot].resize(warpSize);
    return slots[slot][lane];
  }

private:
  using Row = std::array<Cell, warpSize>;

  llvm::BumpPtrAllocatorImpl<llvm::MallocAllocator, 16384> arena;
  std::vector<Row *> rows;
  std::vector<std::vector<ParameterBytes>> slots;
};

class Lane {
public:
  Lane(WarpState &warp, const Step &step, unsigned id, Term guard)
      : warp(warp), run(warp.block.run), terms(run.terms), step(step),
        instruction(*step.instruction), form(*instruction.form),
        frame(warp.block.program.frames[step.frame]), id(id), guard(guard) {}

  WarpState &warp;
  Run &run;
  TermBuilder &terms;
  const Step &step;
  const Instruction &instruction;
  const Form &form;
  const Frame &frame;
  /// The lane's number in its warp.
  unsigned id;
  /// When the lane executes this. Every write happens under it.
  Term guard;

  unsigned thread() const { return warp.index * warpSize + id; }
  bool hasOperand(unsigned index) const { return index < instruction.operands.size(); }

  /// An operand, at the type that its opcode's row gives it.
  Term read(unsigned index) const {
    return read(instruction.operands[index], form.operandTypes[index]);
  }
  void write(unsigned index, Term value) const {
    write(instruction.operands[index], value, form.operandTypes[index].isSigned());
  }
  /// Writes the `q` of a destination `d|q`, if there is one.
  void writeSecond(Term value) const {
    if (instruction.secondResult)
      write(*instruction.secondResult, value);
  }

  /// A wider register is truncated, and a list is packed with its first element lowest.
  Term read(const Operand &operand, Type type) const {
    if (operand.kind == Operand::Kind::Register && operand.width == type.width() &&
        !operand.isNegated)
      return cell(operand.index).read(terms, guard, operand.width, operand.text);
    return readOther(operand, type);
  }
  /// A wider register gets the value extended, and a list gets it unpacked.
  void write(const Operand &operand, Term value, bool isSigned = false) const {
    if (operand.kind == Operand::Kind::Register && operand.width == value.width())
      cell(operand.index).write(terms, guard, value);
    else
      writeOther(operand, value, isSigned);
  }
  /// A register of the current function.
  Cell &cell(unsigned index) const { return warp.registerAt(frame.firstRegister + index, id); }

  /// Bytes of a `.param` variable. The caller checks their bounds.
  Term loadParameter(const Operand &parameter, unsigned offset, unsigned bytes) const;

  /// "'add.s32' at line 7".
  std::string place() const;
  /// Stops as undecided: `what`, a part of this instruction, is not modelled.
  [[noreturn]] void refuse(const llvm::Twine &what) const;
  /// The lane does what no program may. That is a fault if it is sure to get here.
  [[noreturn]] void misbehave(const llvm::Twine &what, llvm::StringRef rule = "") const;

private:
  Term readOther(const Operand &operand, Type type) const;
  void writeOther(const Operand &operand, Term value, bool isSigned) const;
  std::optional<uint64_t> special(const Operand &operand) const;
  uint64_t addressOfParameter(const Operand &parameter) const;
  unsigned elementWidth(const Operand &list, unsigned width) const;
};

/// The lanes that execute a warp-wide instruction together. From sm_70 on, they may be at different
/// instructions of one form.
struct Group {
  Run &run;
  TermBuilder &terms;
  const Form &form;
  unsigned warp;
  /// In rising order.
  llvm::SmallVector<const Lane *, warpSize> members;
  /// For each lane of the warp, whether it takes part. Constant unless a branch depended on data.
  std::array<Term, warpSize> takesPart;
};

} // namespace lanecheck::ptx
