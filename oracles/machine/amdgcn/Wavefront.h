// One wave executing a module, and what instructions use to reach its state.
//
// Divergence within the wave is the program's own business, by EXEC. A scalar branch on data forks
// the whole state instead: the path that is furthest behind runs, and paths merge where they meet.
#pragma once

#include "oracles/machine/amdgcn/Hazards.h"
#include "oracles/machine/amdgcn/Linker.h"
#include "oracles/machine/amdgcn/Mode.h"
#include "oracles/machine/amdgcn/Registers.h"
#include "oracles/machine/amdgcn/ScalarCache.h"
#include "oracles/machine/amdgcn/SharedLoads.h"
#include "oracles/simt/LoopProbe.h"

namespace lanecheck::amdgcn {

/// What the waves of one run share, besides memory.
struct Workgroup {
  Workgroup(const Module &module, Run &run)
      : linker(module, run), hazardRules(module.target, module.mayReplay) {}

  Linker linker;
  VectorStores vectorStores;
  HazardRules hazardRules;
  /// The unknown results of the helpers of division, by their kind and operands.
  llvm::DenseMap<std::tuple<unsigned, Term, Term, Term, Term>, Term> divisionSteps;
  /// How many numbered registers each wave has.
  uint64_t vectorRoom = firstAccumulator, scalarRoom = VccLow;
};

class Wavefront final : public Wave {
public:
  /// Starts at instruction `entry`, with the lanes active that are threads of the launch.
  Wavefront(Run &run, Workgroup &workgroup, unsigned index, unsigned entry);
  Pause resume() override;

  Run &run;
  TermBuilder &terms;
  Workgroup &workgroup;
  /// Its number in the workgroup.
  const unsigned index;
  const unsigned size;
  const unsigned generation;
  Conditions conditions;

  Registers &registers() { return path.registers; }
  SharedLoads &sharedLoads() { return path.sharedLoads; }
  Mode &mode() { return path.mode; }
  /// Whether M0 indexes the operands of every vector ALU instruction.
  bool &isIndexing() { return path.isIndexing; }
  Indexing indexingOf(const Instruction &instruction);
  /// Whether it is between the two halves of a split barrier.
  bool &hasSignalled() { return path.hasSignalled; }
  unsigned thread(unsigned lane) const { return index * size + lane; }

  /// The lane's bit of EXEC.
  Term isActive(unsigned lane) const { return exec[lane]; }
  llvm::ArrayRef<Term> activeLanes() const { return exec; }
  /// Whether execution comes this way at all.
  Term isReached() const { return path.guard; }
  /// The condition under which the lane's effects on memory happen.
  Term effectGuard(unsigned lane);

  // Operands. A value that is read under a guard is right only where the guard holds.

  /// All bits of the operand's registers, without its field and modifiers.
  Term readWhole(const Operand &operand, unsigned lane = 0, Term guard = Term::boolean(true));
  Term applyModifiers(const Operand &operand, Term whole);
  Term read(const Operand &operand, unsigned lane = 0, Term guard = Term::boolean(true)) {
    return applyModifiers(operand, readWhole(operand, lane, guard));
  }
  Lanes readMask(const Operand &operand);
  void writeScalar(const Operand &operand, Term value);
  void writeVector(const Operand &operand, unsigned lane, Term value, Term guard);
  /// The contents of a vector register after `value` is put in `field` where `guard` holds.
  Term updated(Register id, unsigned lane, Field field, Term value, Term guard);
  /// Until they are overwritten, an operand that reads one of these registers is a use of
  /// `circumstance`.
  void watchScalar(unsigned first, unsigned count, Circumstance circumstance);
  Term scc() { return registers().read(scalarRegister(Scc)); }
  void setScc(Term value) { registers().write(scalarRegister(Scc), 0, value); }

  // Control flow.

  void branchIf(Term condition, unsigned target);
  uint64_t nextAddress() const { return workgroup.linker.addressOfInstruction(path.position); }
  void jump(uint64_t address);
  void call(uint64_t address);
  void finish() { path.position = finished; }
  void pauseAtBarrier();
  /// The second half of a dual issue.
  const Instruction &takeNextInstruction();
  /// Faults, if execution really comes this way.
  [[noreturn]] void trap(const llvm::Twine &what) const;
  void report(const Hazard &hazard) const;

private:
  static constexpr unsigned finished = ~0U;

  struct Path {
    unsigned position;
    Registers registers;
    Hazards hazards;
    Term guard = Term::boolean(true);
    Mode mode;
    bool isIndexing = false;
    bool hasSignalled = false;
    llvm::SmallVector<uint64_t, 2> returnAddresses;
    /// For each scalar register, a bit for each `Circumstance` that its value tells of.
    std::array<uint8_t, ScalarRegisterCount> watched = {};
    SharedLoads sharedLoads;
  };

  Formula context(Term guard) {
    return conditions.both(conditions.formulaOf(path.guard), conditions.formulaOf(guard));
  }
  Term readRegisters(const Operand &operand, unsigned lane, Term guard);
  void noteRead(const Operand &operand, uint8_t ignored = 0);
  bool isCalledFromOutside() const;
  void checkHazards(const Issued &issued);
  void refreshExec();
  void probeLoop();
  void fork(Term condition, unsigned target);
  void runEarliestPath();
  void merge(Path &other);

  const Module &module;
  Path path;
  std::vector<Path> waiting;
  Lanes exec;
  const Instruction *current;
  bool isAtBarrier = false, hasJumpedBack = false;
  unsigned forks = 0;
  /// For each branch that closes a loop, how many conditions on data were known when it last
  /// forked.
  llvm::DenseMap<const Instruction *, unsigned> atomsAtLastRound;
  LoopProbe loopProbe{run, index};
};

/// `count` whole registers, as an operand.
inline Operand scalarOperand(unsigned first, unsigned count = 1) {
  return {
      .kind = Operand::Scalar, .index = static_cast<uint16_t>(first), .type = bitsType(32 * count)};
}
inline Operand vectorOperand(unsigned first) {
  return {.kind = Operand::Vector, .index = static_cast<uint16_t>(first), .type = u32};
}

} // namespace lanecheck::amdgcn
