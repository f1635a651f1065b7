// Branches, calls, barriers, waits and the mode register.
#include "oracles/machine/amdgcn/Opcode.h"
#include "oracles/machine/amdgcn/Statement.h"
#include "oracles/machine/amdgcn/Wavefront.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace lanecheck::amdgcn {

static void doNothing(Wavefront &, const Instruction &) {}

static void bindLabel(Statement &statement, Instruction &) { statement.take(Operand::Symbol, u32); }

static void bindImmediate(Statement &statement, Instruction &instruction) {
  instruction.immediate = statement.take(Operand::Constant, u32).value;
}

static Term always(Wavefront &) { return Term::boolean(true); }
static Term sccIsSet(Wavefront &wave) { return wave.scc(); }
static Term execIsZero(Wavefront &wave) { return wave.conditions.noneOf(wave.activeLanes()); }
static Term vccIsZero(Wavefront &wave) {
  return wave.conditions.noneOf(wave.readMask(scalarOperand(VccLow)));
}

template <Term (*condition)(Wavefront &), bool expected>
static void branch(Wavefront &wave, const Instruction &instruction) {
  Term holds = condition(wave);
  wave.branchIf(expected ? holds : wave.terms.bitNot(holds), instruction.target);
}

static void bindAddresses(Statement &statement, Instruction &instruction) {
  if (instruction.opcode->result.width)
    instruction.operands[Result] = statement.take(Operand::Scalar, u64);
  if (instruction.opcode->sourceCount())
    instruction.operands[Source0] = statement.take(Operand::Scalar, u64);
}

static uint64_t destinationOf(Wavefront &wave, const Instruction &instruction) {
  return concrete(wave.read(instruction.operands[Source0]), "the address of a jump");
}
static void getPc(Wavefront &wave, const Instruction &instruction) {
  wave.writeScalar(instruction.operands[Result], wave.terms.constant(64, wave.nextAddress()));
}
static void setPc(Wavefront &wave, const Instruction &instruction) {
  wave.jump(destinationOf(wave, instruction));
}
static void swapPc(Wavefront &wave, const Instruction &instruction) {
  uint64_t destination = destinationOf(wave, instruction);
  getPc(wave, instruction);
  wave.call(destination);
}

static void endProgram(Wavefront &wave, const Instruction &) {
  if (!wave.run.launch.signature.isKernel)
    wave.trap("a function ends the wave");
  wave.finish();
}
static void trap(Wavefront &wave, const Instruction &) { wave.trap("the code traps"); }
static void runPastEnd(Wavefront &wave, const Instruction &) {
  wave.trap("execution runs past the end of the function");
}

static void barrier(Wavefront &wave, const Instruction &) { wave.pauseAtBarrier(); }

static void bindWorkgroupBarrier(Statement &statement, Instruction &instruction) {
  bindImmediate(statement, instruction);
  if (static_cast<int16_t>(instruction.immediate) != -1)
    statement.refuse("a named barrier");
}

static void signalBarrier(Wavefront &wave, const Instruction &instruction) {
  if (std::exchange(wave.hasSignalled(), true))
    undecided("a second signal before the wait, at line " + Twine(instruction.line) +
              ", is not modelled");
}
static void waitAtBarrier(Wavefront &wave, const Instruction &) {
  if (!std::exchange(wave.hasSignalled(), false))
    wave.trap("a wave waits at a barrier that it has not signalled");
  wave.pauseAtBarrier();
}

// A wait keeps how many vector memory operations may stay outstanding in `immediate`, and how many
// LDS or scalar ones in `secondImmediate`.

constexpr int32_t noWait = 63;

static void bindWait(Statement &statement, Instruction &instruction) {
  instruction.immediate = statement.number("vmcnt").value_or(noWait);
  instruction.secondImmediate = statement.number("lgkmcnt").value_or(noWait);
  statement.number("expcnt");
  if (!statement.operandsLeft())
    return;
  uint64_t bits = statement.take(Operand::Constant, u32).value;
  unsigned generation = statement.generation();
  instruction.immediate = generation >= 11 ? bits >> 10 & 63 : (bits & 15) | (bits >> 14 & 3) << 4;
  instruction.secondImmediate =
      generation >= 11 ? bits >> 4 & 63 : bits >> 8 & (generation == 9 ? 15 : 63);
}

static void bindCombinedWait(Statement &statement, Instruction &instruction) {
  bindImmediate(statement, instruction);
  instruction.secondImmediate = instruction.immediate & 63;
  instruction.immediate = instruction.immediate >> 8 & 63;
}

static void waitForOne(Wavefront &wave, const Instruction &instruction) {
  wave.registers().wait(static_cast<Counter>(instruction.opcode->variant), instruction.immediate);
}
static void waitForShared(Wavefront &wave, const Instruction &instruction) {
  wave.registers().wait(Counter::Shared, instruction.secondImmediate);
}
static void waitForVectorAndShared(Wavefront &wave, const Instruction &instruction) {
  wave.registers().wait(Counter::Vector, instruction.immediate);
  waitForShared(wave, instruction);
}
static void waitForAll(Wavefront &wave, const Instruction &instruction) {
  waitForVectorAndShared(wave, instruction);
  wave.registers().wait(Counter::Scalar, instruction.secondImmediate);
}

/// The vector caches are not modelled, but these take their place in the order of vector memory
/// operations.
static void controlCache(Wavefront &wave, const Instruction &) {
  wave.registers().issue(Counter::Vector);
}

static void invalidateScalarCache(Wavefront &wave, const Instruction &instruction) {
  if (!wave.isReached().isTrue())
    needConcreteInputs("reaching line " + Twine(instruction.line) + " depends on data");
  wave.workgroup.storedBytes.clear();
}

template <unsigned shift>
static void setModeField(Wavefront &wave, const Instruction &instruction) {
  wave.mode().set(shift, 4, instruction.immediate);
}

/// `hwreg(NAME)` or `hwreg(NAME, lowest, width)`. The field goes in the two immediates.
static void bindHardwareRegister(Statement &statement, Instruction &instruction) {
  if (instruction.opcode->result.width)
    instruction.operands[Result] = statement.take(Operand::Scalar, u32);
  else
    instruction.operands[Source0] = statement.take(Statement::anyScalar, u32);
  auto [name, field] = statement.modifier("hwreg").value_or("hwreg").split(',');
  // Scratch addresses do not depend on the base that these hold.
  if (name.starts_with("HW_REG_FLAT_SCR_") && !instruction.opcode->result.width)
    return;
  // This one only says who is to avoid pipeline hazards.
  if (name.ends_with("_SCHED_MODE") && !instruction.opcode->result.width)
    return;
  auto [lowestText, widthText] = field.split(',');
  uint8_t lowest = 0, width = 0;
  bool isMode = name == "HW_REG_MODE" || name == "HW_REG_WAVE_MODE" || name == "1";
  if (!isMode || lowestText.trim().getAsInteger(0, lowest) ||
      widthText.trim().getAsInteger(0, width) || lowest + width > Mode::width)
    return statement.refuse(name);
  instruction.immediate = lowest;
  instruction.secondImmediate = width;
}

static void setHardwareRegister(Wavefront &wave, const Instruction &instruction) {
  if (instruction.secondImmediate)
    wave.mode().set(instruction.immediate, instruction.secondImmediate,
                    concrete(wave.read(instruction.operands[Source0]), "the mode register"));
}
static void getHardwareRegister(Wavefront &wave, const Instruction &instruction) {
  Bits field = wave.mode().bits >> instruction.immediate & lowBits(instruction.secondImmediate);
  wave.writeScalar(instruction.operands[Result], wave.terms.constant(32, field));
}

static void bindIndexMode(Statement &statement, Instruction &instruction) {
  instruction.operands[Source0] = statement.take(Statement::anyScalar, u32);
  StringRef names = statement.modifier("gpr_idx").value_or("");
  for (auto [bit, name] : enumerate(std::array{"SRC0", "SRC1", "SRC2", "DST"}))
    instruction.immediate |= names.contains(name) << bit;
}

static void enableIndexing(Wavefront &wave, const Instruction &instruction) {
  TermBuilder &terms = wave.terms;
  Term m0 = terms.insert(wave.read(scalarOperand(M0)), 0,
                         terms.trunc(wave.read(instruction.operands[Source0]), 8));
  wave.writeScalar(scalarOperand(M0),
                   terms.insert(m0, 12, terms.constant(4, instruction.immediate)));
  wave.indexedOperands() = instruction.immediate;
}
static void disableIndexing(Wavefront &wave, const Instruction &) { wave.indexedOperands() = 0; }

static void bindMessage(Statement &statement, Instruction &) {
  StringRef message = statement.modifier("sendmsg").value_or("this message");
  if (message != "MSG_DEALLOC_VGPRS")
    statement.refuse(message);
}

/// The wave gives up its vector registers, so all that it can still do is end.
static void releaseRegisters(Wavefront &wave, const Instruction &instruction) {
  const Instruction &next = wave.takeNextInstruction();
  if (next.opcode->execute != endProgram)
    undecided("code after the release of the registers at line " + Twine(instruction.line) +
              " is not modelled");
  endProgram(wave, next);
}

static void addBranches(OpcodeTable &table) {
  auto add = [&](StringRef name, auto execute, uint32_t traits = 0) {
    table.add(name, {.bind = bindLabel, .execute = execute, .traits = Branches | traits});
  };
  add("s_branch", branch<always, true>, EndsBlock);
  add("s_cbranch_scc0", branch<sccIsSet, false>);
  add("s_cbranch_scc1", branch<sccIsSet, true>);
  add("s_cbranch_vccz", branch<vccIsZero, true>);
  add("s_cbranch_vccnz", branch<vccIsZero, false>);
  add("s_cbranch_execz", branch<execIsZero, true>);
  add("s_cbranch_execnz", branch<execIsZero, false>);
  table.add("s_getpc_b64", {bindAddresses, getPc, u64});
  table.add("s_swappc_b64", {bindAddresses, swapPc, u64, {u64}});
  table.add("s_setpc_b64",
            {.bind = bindAddresses, .execute = setPc, .sources = {u64}, .traits = EndsBlock});
  table.add("s_endpgm", {.execute = endProgram, .traits = EndsBlock});
  table.add("s_trap", {.execute = trap});
  table.add("<end>", {.execute = runPastEnd, .traits = EndsBlock});
}

static void addWaits(OpcodeTable &table) {
  auto single = [&](StringRef name, Counter counter) {
    table.add(
        name,
        {.bind = bindImmediate, .execute = waitForOne, .variant = static_cast<uint32_t>(counter)});
  };
  single("s_wait_loadcnt", Counter::Vector);
  single("s_wait_dscnt", Counter::Shared);
  single("s_wait_kmcnt", Counter::Scalar);
  table.add("s_waitcnt", {bindWait, waitForAll});
  table.add("s_wait_loadcnt_dscnt", {bindCombinedWait, waitForVectorAndShared});
  table.add("s_wait_storecnt_dscnt", {bindCombinedWait, waitForShared});
  // Stores take effect at once, and nothing modelled uses the other counters.
  table.add("s_waitcnt_vscnt s_wait_storecnt s_wait_expcnt s_wait_samplecnt s_wait_bvhcnt",
            {.execute = doNothing});
  table.add("buffer_wbinvl1 buffer_wbinvl1_vol buffer_wbl2 buffer_invl2 buffer_inv global_inv",
            {.execute = controlCache});
  table.add("buffer_gl0_inv buffer_gl1_inv global_wb s_dcache_wb", {.execute = doNothing});
  table.add("s_dcache_inv", {.execute = invalidateScalarCache});
  table.add("s_barrier", {.execute = barrier, .traits = IsBarrier});
  table.add("s_barrier_signal", {bindWorkgroupBarrier, signalBarrier});
  table.add("s_barrier_wait",
            {.bind = bindWorkgroupBarrier, .execute = waitAtBarrier, .traits = IsBarrier});
}

void addControlOpcodes(OpcodeTable &table) {
  addBranches(table);
  addWaits(table);
  table.add("s_round_mode", {bindImmediate, setModeField<Mode::roundingShift>});
  table.add("s_denorm_mode", {bindImmediate, setModeField<Mode::denormalShift>});
  table.add("s_setreg_b32 s_setreg_imm32_b32", {bindHardwareRegister, setHardwareRegister});
  table.add("s_getreg_b32", {bindHardwareRegister, getHardwareRegister, u32});
  table.add("s_set_gpr_idx_on", {bindIndexMode, enableIndexing});
  table.add("s_set_gpr_idx_off", {.execute = disableIndexing});
  table.add("s_sendmsg", {bindMessage, releaseRegisters});
  // These concern timing alone. Wait states are not modelled.
  table.add("s_nop v_nop s_sleep s_setprio s_clause s_delay_alu s_wait_alu s_waitcnt_depctr "
            "s_inst_prefetch s_set_inst_prefetch_distance",
            {.execute = doNothing});
}

} // namespace lanecheck::amdgcn
