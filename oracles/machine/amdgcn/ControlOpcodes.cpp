// Branches, calls and the mode register.
#include "oracles/machine/amdgcn/Opcode.h"
#include "oracles/machine/amdgcn/Statement.h"
#include "oracles/machine/amdgcn/Wavefront.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace lanecheck::amdgcn {

static void doNothing(Wavefront &, const Instruction &) {}

static void bindLabel(Statement &statement, Instruction &) { statement.take(Operand::Symbol, u32); }

static void bindBranchOnVcc(Statement &statement, Instruction &instruction) {
  bindLabel(statement, instruction);
  instruction.operands[Source0] = scalarOperand(VccLow, statement.laneMask().words());
}

void bindImmediate(Statement &statement, Instruction &instruction) {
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
  bool isWrite = !instruction.opcode->result.width;
  if (isWrite && field.empty() && (name == "HW_REG_FLAT_SCR_LO" || name == "HW_REG_FLAT_SCR_HI")) {
    instruction.operands[Result] =
        scalarOperand(name.ends_with("LO") ? FlatScratchLow : FlatScratchHigh);
    return;
  }
  // In any mode but 0 the hardware leaves more hazards to software, by rules that are not
  // published.
  const Operand &source = instruction.operands[Source0];
  if (name.ends_with("_SCHED_MODE") && source.kind == Operand::Constant && source.value == 0)
    return;
  auto [lowestText, widthText] = field.split(',');
  uint8_t lowest = 0, width = 0;
  bool isMode = name == "HW_REG_MODE" || name == "HW_REG_WAVE_MODE" || name == "1";
  unsigned modelledBits = statement.generation() >= 12 ? Mode::dx10ClampShift : Mode::width;
  if (!isMode || lowestText.trim().getAsInteger(0, lowest) ||
      widthText.trim().getAsInteger(0, width) || lowest + width > modelledBits)
    return statement.refuse(name);
  instruction.immediate = lowest;
  instruction.secondImmediate = width;
}

static void setHardwareRegister(Wavefront &wave, const Instruction &instruction) {
  wave.writeScalar(instruction.operands[Result], wave.read(instruction.operands[Source0]));
  if (instruction.secondImmediate)
    wave.mode().set(instruction.immediate, instruction.secondImmediate,
                    concrete(wave.read(instruction.operands[Source0]), "the mode register"));
}
static void getHardwareRegister(Wavefront &wave, const Instruction &instruction) {
  Bits field = wave.mode().get(instruction.immediate, instruction.secondImmediate);
  wave.writeScalar(instruction.operands[Result], wave.terms.constant(32, field));
}

static void bindIndexMode(Statement &statement, Instruction &instruction) {
  instruction.operands[Source0] = statement.take(Statement::anyScalar, u32);
  instruction.operands[Result] = scalarOperand(M0);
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
  wave.isIndexing() = true;
}
static void disableIndexing(Wavefront &wave, const Instruction &) { wave.isIndexing() = false; }

static void bindMessage(Statement &statement, Instruction &) {
  StringRef message = statement.modifier("sendmsg").value_or("this message");
  if (message != "MSG_DEALLOC_VGPRS")
    statement.refuse(message);
}

/// The wave gives up its vector registers and its scratch, so all that it can still do is end.
static void releaseRegisters(Wavefront &wave, const Instruction &instruction) {
  if (wave.registers().order.awaitsScratchStore())
    wave.report(BrokenRule{Issued{&instruction}.name() + " needs a wait for the stores to scratch",
                           "they may land in the scratch of another wave"});
  const Instruction &next = wave.takeNextInstruction();
  if (next.opcode->execute != endProgram)
    undecided("code after the release of the registers at line " + Twine(instruction.line) +
              " is not modelled");
  endProgram(wave, next);
}

/// A number, or fields by name. Those that are not named are not waited for.
static void bindAluWait(Statement &statement, Instruction &instruction) {
  if (statement.operandsLeft())
    return bindImmediate(statement, instruction);
  static constexpr std::pair<StringLiteral, AluCounter> counters[] = {
      {"depctr_sa_sdst", ScalarWritesOfScalarAlu},
      {"depctr_va_vcc", VccWritesOfVectorAlu},
      {"depctr_va_sdst", ScalarWritesOfVectorAlu},
      {"depctr_va_vdst", VectorWrites}};
  for (auto [name, counter] : counters)
    if (statement.number(name) != 0)
      instruction.immediate |= counter;
  // Only instructions and modes that are not modelled need a wait for these.
  for (StringRef name : {"depctr_hold_cnt", "depctr_va_ssrc", "depctr_vm_vsrc"})
    statement.number(name);
}

static void bindClause(Statement &statement, Instruction &instruction) {
  bindImmediate(statement, instruction);
  if (instruction.immediate < 1 || instruction.immediate > 62)
    statement.refuse("the length");
}

static void bindSleep(Statement &statement, Instruction &instruction) {
  bindImmediate(statement, instruction);
  constexpr int32_t untilWoken = 0x8000;
  if (statement.generation() >= 12 && (instruction.immediate & untilWoken))
    statement.refuse("the endless mode");
}

static void bindPrefetchMode(Statement &statement, Instruction &instruction) {
  bindImmediate(statement, instruction);
  if (instruction.immediate < 1 || instruction.immediate > 3)
    statement.refuse("a reserved mode");
}

static void addBranches(OpcodeTable &table) {
  auto add = [&](StringRef name, auto execute, uint32_t traits = 0,
                 decltype(Opcode::bind) bind = bindLabel) {
    table.add(name, {.bind = bind, .execute = execute, .traits = Branches | traits});
  };
  add("s_branch", branch<always, true>, EndsBlock);
  add("s_cbranch_scc0", branch<sccIsSet, false>);
  add("s_cbranch_scc1", branch<sccIsSet, true>);
  add("s_cbranch_vccz", branch<vccIsZero, true>, SeesOtherLanes, bindBranchOnVcc);
  add("s_cbranch_vccnz", branch<vccIsZero, false>, SeesOtherLanes, bindBranchOnVcc);
  add("s_cbranch_execz", branch<execIsZero, true>, SeesOtherLanes);
  add("s_cbranch_execnz", branch<execIsZero, false>, SeesOtherLanes);
  table.add("s_getpc_b64", {bindAddresses, getPc, u64});
  table.add("s_swappc_b64", {bindAddresses, swapPc, u64, {u64}});
  table.add("s_setpc_b64",
            {.bind = bindAddresses, .execute = setPc, .sources = {u64}, .traits = EndsBlock});
  table.add("s_endpgm", {.execute = endProgram, .traits = EndsBlock});
  table.add("s_trap", {.execute = trap});
  table.add("<end>", {.execute = runPastEnd, .traits = EndsBlock});
}

void addControlOpcodes(OpcodeTable &table) {
  addBranches(table);
  table.add("s_round_mode", {bindImmediate, setModeField<Mode::roundingShift>});
  table.add("s_denorm_mode", {bindImmediate, setModeField<Mode::denormalShift>});
  table.add("s_setreg_b32 s_setreg_imm32_b32", {bindHardwareRegister, setHardwareRegister});
  table.add("s_getreg_b32", {bindHardwareRegister, getHardwareRegister, u32});
  table.add("s_set_gpr_idx_on", {bindIndexMode, enableIndexing});
  table.add("s_set_gpr_idx_off", {.execute = disableIndexing});
  table.add("s_sendmsg", {bindMessage, releaseRegisters});
  // These act on `Hazards` alone.
  table.add("s_nop", {bindImmediate, doNothing});
  table.add("v_nop", {.execute = doNothing});
  table.add("s_wait_alu s_waitcnt_depctr", {bindAluWait, doNothing});
  table.add("s_clause", {bindClause, doNothing});
  // It only saves stalls: the manuals say that correct operation does not need it.
  table.add("s_delay_alu", {.execute = doNothing});
  // They change when the wave runs or fetches, which nothing may rely on.
  table.add("s_setprio", {.execute = doNothing});
  table.add("s_sleep", {bindSleep, doNothing});
  table.add("s_inst_prefetch s_set_inst_prefetch_distance", {bindPrefetchMode, doNothing});
}

} // namespace lanecheck::amdgcn
