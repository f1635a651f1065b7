#include "oracles/machine/amdgcn/VectorUnit.h"

#include "oracles/machine/amdgcn/Arithmetic.h"
#include "oracles/machine/amdgcn/Dpp.h"
#include "oracles/machine/amdgcn/Statement.h"
#include "oracles/machine/amdgcn/Wavefront.h"

#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace lanecheck::amdgcn {

using Fill = Field::Fill;

/// `BYTE_1`, `WORD_0`, `DWORD`.
static void takeSdwaField(Statement &statement, StringRef name, Operand &operand) {
  std::optional<StringRef> selector = statement.modifier(name);
  if (!selector || *selector == "DWORD")
    return;
  StringRef number = *selector;
  unsigned width = number.consume_front("BYTE_") ? 8 : number.consume_front("WORD_") ? 16 : 0;
  unsigned index = 0;
  if (!width || number.getAsInteger(10, index) || index >= 32 / width)
    throw SyntaxError(*selector, "expected BYTE_0 to BYTE_3, WORD_0, WORD_1 or DWORD");
  if (operand.type.words() != 1)
    statement.refuse(name);
  operand.field.lowest = index * width;
  operand.field.width = width;
}

static void takeSdwa(Statement &statement, Instruction &instruction) {
  takeSdwaField(statement, "src0_sel", instruction.operands[Source0]);
  takeSdwaField(statement, "src1_sel", instruction.operands[Source1]);
  std::optional<StringRef> selector = statement.modifier("dst_sel");
  if (!selector)
    return;
  Operand &result = instruction.operands[Result];
  takeSdwaField(statement, "dst_sel", result);
  if (*selector != "DWORD")
    instruction.roles |= role::PlacesResult;
  StringRef unused = statement.modifier("dst_unused").value_or("UNUSED_PRESERVE");
  if (unused != "UNUSED_PAD" && unused != "UNUSED_SEXT" && unused != "UNUSED_PRESERVE")
    throw SyntaxError(unused, "expected UNUSED_PAD, UNUSED_SEXT or UNUSED_PRESERVE");
  result.field.fill = *selector == "DWORD" || unused == "UNUSED_PAD" ? Fill::Zero
                      : unused == "UNUSED_SEXT"                      ? Fill::Sign
                                                                     : Fill::Preserve;
}

/// `op_sel` has a bit for each source that is written out, and then one for the destination.
static void takeHalfSelection(Statement &statement, Instruction &instruction) {
  const Opcode &opcode = *instruction.opcode;
  uint32_t bits = statement.list("op_sel", 1).value_or(0);
  unsigned count = opcode.sourceCount() + opcode.has(ReadsCarry);
  for (unsigned index = 0; bits; ++index, bits >>= 1) {
    if (!(bits & 1))
      continue;
    Operand &operand =
        instruction.operands[index < opcode.sourceCount() ? Source0 + index : Result];
    if (operand.type.width != 16 || index > count)
      statement.refuse("op_sel");
    operand.field.lowest = 16;
    if (index >= opcode.sourceCount())
      instruction.roles |= role::PlacesResult;
  }
  if (opcode.has(Accumulates) &&
      instruction.operands[Source2].field.lowest != instruction.operands[Result].field.lowest)
    statement.refuse("op_sel");
}

static void takePackedModifiers(Statement &statement, Instruction &instruction) {
  instruction.halves[0] = statement.list("op_sel", 1).value_or(0);
  instruction.halves[1] = statement.list("op_sel_hi", 1).value_or(7);
  instruction.negations[0] = statement.list("neg_lo", 1).value_or(0);
  instruction.negations[1] = statement.list("neg_hi", 1).value_or(0);
  if (!instruction.opcode->result.isFloat() &&
      (instruction.negations[0] || instruction.negations[1]))
    statement.refuse("neg_lo or neg_hi");
}

static void takeOutputModifiers(Statement &statement, Instruction &instruction) {
  const Opcode &opcode = *instruction.opcode;
  if (opcode.result.isFloat() || opcode.has(Saturates))
    instruction.clamp = statement.modifier("clamp").has_value();
  if (!opcode.result.isFloat())
    return;
  int64_t factor = statement.number("mul").value_or(1),
          divisor = statement.number("div").value_or(1);
  if ((factor != 1 && factor != 2 && factor != 4) || (divisor != 1 && divisor != 2))
    throw SyntaxError(instruction.mnemonic, "the output modifiers are mul:2, mul:4 and div:2");
  instruction.outputScale = factor / 2 - divisor / 2;
}

static void takeResult(Statement &statement, Instruction &instruction) {
  const Opcode &opcode = *instruction.opcode;
  constexpr unsigned mask = Operand::Scalar | Operand::None;
  if (opcode.result.width == 1) {
    if (!opcode.has(WritesExec) || statement.generation() == 9)
      instruction.operands[CarryOut] = statement.take(mask, statement.laneMask());
    return;
  }
  Operand &result = instruction.operands[Result];
  result = statement.take(Operand::Vector, opcode.result, opcode.has(Packed));
  bool zeroesHighHalf =
      statement.generation() == 9 && (opcode.sourceCount() < 3) != opcode.has(OtherHighHalfRule);
  result.field.fill = zeroesHighHalf ? Fill::Zero : Fill::Preserve;
  if (opcode.has(WritesHighHalf))
    result.field.lowest = 16;
  if (opcode.has(WritesCarry))
    instruction.operands[CarryOut] = statement.take(mask, statement.laneMask());
}

static void takeMixedSources(Statement &statement, Instruction &instruction) {
  uint32_t isHalf = statement.list("op_sel_hi", 1).value_or(0);
  uint32_t isHigh = statement.list("op_sel", 1).value_or(0) & isHalf;
  for (unsigned index = 0; index < 3; ++index) {
    Operand &source = instruction.operands[Source0 + index];
    source = statement.take(Statement::anySource, isHalf >> index & 1 ? f16 : f32);
    source.field.lowest = 16 * (isHigh >> index & 1);
  }
}

void bindVector(Statement &statement, Instruction &instruction) {
  const Opcode &opcode = *instruction.opcode;
  auto &operands = instruction.operands;
  takeResult(statement, instruction);
  if (!opcode.has(Packed))
    statement.allowSignModifiers();
  unsigned count = opcode.sourceCount();
  if (opcode.has(MixedPrecision))
    takeMixedSources(statement, instruction);
  else
    for (unsigned index = 0; index + opcode.has(Accumulates) < count; ++index)
      operands[Source0 + index] =
          statement.take(Statement::anySource, opcode.sources[index], opcode.has(Packed));
  if (opcode.has(Accumulates))
    operands[Source0 + count - 1] = operands[Result];
  if (opcode.has(ReadsCarry))
    operands[CarryIn] = statement.operandsLeft()
                            ? statement.take(Statement::anyScalar, statement.laneMask())
                            : scalarOperand(VccLow, statement.laneMask().words());
  if (!statement.hasModifiers())
    return;

  if (opcode.has(Packed))
    takePackedModifiers(statement, instruction);
  else if (!opcode.has(MixedPrecision))
    takeHalfSelection(statement, instruction);
  takeOutputModifiers(statement, instruction);
  takeSdwa(statement, instruction);
  instruction.dpp = takeDpp(statement);
}

namespace {

/// Works out what one instruction does in every lane, and writes it only on `commit`.
class VectorStep {
public:
  VectorStep(Wavefront &wave, const Instruction &instruction)
      : wave(wave), terms(wave.terms), instruction(instruction), opcode(*instruction.opcode),
        sourceCount(opcode.sourceCount()),
        alu{wave.terms, instruction, wave.mode(), wave.generation, &wave} {
    if (opcode.has(ReadsCarry))
      carriesIn = wave.readMask(instruction.operands[CarryIn]);
    for (unsigned index = 0; index < sourceCount; ++index)
      if (source(index).kind != Operand::Vector)
        uniform[index] = readUniform(source(index));
    if (mayOverwriteAddend(wave.run.launch.target, {&instruction}))
      overwrittenAddend = terms.undefined(32, "a half-written result");
    if (instruction.dpp.pattern != Dpp::Pattern::None)
      wave.run.memory.noteExchange(wave.index);
    for (unsigned lane = 0; lane < wave.size; ++lane)
      lanes[lane] = evaluateLane(lane);
  }

  void commit() {
    bool isComparison = opcode.result.width == 1;
    if (!isComparison)
      for (unsigned lane = 0; lane < wave.size; ++lane)
        wave.writeVector(instruction.operands[Result], lane, lanes[lane].value, lanes[lane].guard);
    if (!isComparison && !opcode.has(WritesCarry))
      return;
    if (instruction.operands[CarryOut].kind == Operand::None && !opcode.has(WritesExec))
      return;
    Term mask = gatherMask(isComparison);
    const Operand &destination = instruction.operands[CarryOut];
    wave.writeScalar(destination, mask);
    if (destination.kind == Operand::Scalar)
      wave.watchScalar(destination.index, wave.size / 32, Circumstance::CallingLanes);
    if (opcode.has(WritesExec))
      wave.writeScalar(scalarOperand(ExecLow, wave.size / 32), mask);
  }

private:
  using Sources = std::array<Term, 4>;
  struct Outcome {
    Term guard = Term::boolean(false);
    Term value, carry;
  };

  const Operand &source(unsigned index) const { return instruction.operands[Source0 + index]; }

  Term unknown(unsigned width, const char *what) {
    return terms.variable(VariableKind::Unknown, width,
                          Twine(what) + " at line " + Twine(instruction.line));
  }

  Term readUniform(const Operand &operand) {
    Term value = wave.readWhole(operand);
    if (opcode.has(Packed) && value.width() == 64 && operand.kind == Operand::Constant &&
        !value.isZero())
      return terms.insert(value, 32,
                          unknown(32, "the high word of a constant in a packed instruction"));
    return value;
  }

  Outcome unknownOutcome(Term guard, const char *what) {
    unsigned width = opcode.result.width * (opcode.has(Packed) ? 2 : 1);
    return {guard, unknown(width, what), opcode.has(WritesCarry) ? unknown(1, what) : Term()};
  }

  Term gatherMask(bool isComparison) {
    Lanes bits;
    for (unsigned lane = 0; lane < wave.size; ++lane) {
      const Outcome &outcome = lanes[lane];
      Term bit = outcome.guard.isFalse() ? outcome.guard
                 : isComparison          ? outcome.value
                                         : outcome.carry;
      if (outcome.guard != wave.isActive(lane) && isComparison && wave.generation >= 11)
        bit = terms.bitAnd(outcome.guard, bit);
      else if (outcome.guard != wave.isActive(lane))
        bit = terms.select(outcome.guard, bit,
                           unknown(1, "the mask bit of a lane that DPP disables"));
      bits.push_back(terms.bitAnd(wave.isActive(lane), bit));
    }
    return terms.concat(bits);
  }

  Outcome evaluateLane(unsigned lane) {
    Term guard = wave.isActive(lane);
    if (guard.isFalse())
      return {};
    Sources sources = uniform;
    if (instruction.dpp.pattern != Dpp::Pattern::None) {
      DppSource from = sourceOf(instruction.dpp, lane, wave.size);
      if (from.kind == DppSource::Kind::Masked)
        return {};
      if (from.kind == DppSource::Kind::Disputed)
        return unknownOutcome(guard, "row_bcast in a row that has no row before it");
      unsigned moved =
          opcode.has(DppOnSecond) || (opcode.has(DppOnSecondBeforeGfx11) && wave.generation < 11);
      if (source(moved).kind != Operand::Vector)
        return unknownOutcome(guard, "DPP on a source that is no vector register");
      sources[moved] = fetch(source(moved), from, guard);
      if (guard.isFalse())
        return {};
    }
    for (unsigned index = 0; index < sourceCount; ++index)
      if (!sources[index])
        sources[index] = wave.readWhole(source(index), lane, guard);
    if (overwrittenAddend)
      sources[2] =
          terms.insert(sources[2], 32,
                       terms.race(terms.extract(sources[2], 32, 32), overwrittenAddend,
                                  "the result of line " + Twine(instruction.line) +
                                      " overlaps its addend, which this chip may read late"));
    sources[3] = carriesIn.empty() ? Term::boolean(false) : carriesIn[lane];
    // A carry that is sure to be set has the lane's bit of EXEC for its value.
    if (sources[3] == wave.isActive(lane))
      sources[3] = Term::boolean(true);

    // Lanes often hold the same values.
    if (sources != lastSources || opcode.has(UsesLane)) {
      lastSources = sources;
      alu.lane = lane;
      alu.carryIn = sources[3];
      lastValue = opcode.has(Packed) ? computePacked(sources) : computeWhole(sources);
    }
    return {guard, lastValue, alu.carryOut};
  }

  /// A source under DPP. Narrows `guard` where an invalid lane disables the write.
  Term fetch(const Operand &operand, DppSource from, Term &guard) {
    const Dpp &dpp = instruction.dpp;
    Term zero = terms.zero(32 * operand.type.words());
    Term isValid = from.kind == DppSource::Kind::OutOfRange ? Term::boolean(false)
                   : dpp.fetchesInactive                    ? Term::boolean(true)
                                                            : wave.isActive(from.lane);
    Term value = isValid.isFalse() ? zero : wave.readWhole(operand, from.lane, isValid);
    if (dpp.zeroIfInvalid)
      return isValid == guard ? value : terms.select(isValid, value, zero);
    guard = terms.bitAnd(guard, isValid);
    return value;
  }

  Term compute(Sources sources) {
    if (opcode.has(Reversed))
      std::swap(sources[0], sources[1]);
    alu.a = sources[0];
    alu.b = sources[1];
    alu.c = sources[2];
    return alu.evaluate();
  }

  Term computeWhole(Sources sources) {
    for (unsigned index = 0; index < sourceCount; ++index) {
      Term &value = sources[index] = wave.applyModifiers(source(index), sources[index]);
      if (!opcode.has(MixedPrecision) || value.width() == 32)
        continue;
      if (alu.mode.flushesSources(Format::F16))
        value = terms.flushDenormal(Format::F16, value);
      value = terms.convert(Format::F16, Format::F32, value);
    }
    return compute(sources);
  }

  Term computePacked(const Sources &whole) {
    unsigned width = opcode.result.width;
    std::array<Term, 2> results;
    for (unsigned half : {0, 1}) {
      Sources sources;
      for (unsigned index = 0; index < sourceCount; ++index) {
        bool isHigh = instruction.halves[half] >> index & 1;
        Term value = terms.extract(whole[index], isHigh ? width : 0, width);
        sources[index] = instruction.negations[half] >> index & 1 ? terms.fneg(value) : value;
      }
      alu.isHighHalf = half;
      results[half] = compute(sources);
    }
    return terms.concat(results);
  }

  Wavefront &wave;
  TermBuilder &terms;
  const Instruction &instruction;
  const Opcode &opcode;
  unsigned sourceCount;
  Alu alu;
  Lanes carriesIn;
  Sources uniform, lastSources;
  Term lastValue;
  /// Null unless the high word of the third source may hold this instead.
  Term overwrittenAddend;
  std::array<Outcome, 64> lanes;
};

} // namespace

static void executeIndexed(Wavefront &wave, const Instruction &instruction, Indexing indexing) {
  Instruction moved = instruction;
  for (AluSlot slot : {Source0, Source1, Source2, Result}) {
    Operand &operand = moved.operands[slot];
    RegisterRange range = Issued{&instruction, indexing}.at(slot);
    if (operand.kind != Operand::Vector || range.first == operand.index)
      continue;
    if (uint64_t{range.first} + range.count > wave.workgroup.vectorRoom)
      undecided("a register number is out of range at line " + Twine(instruction.line));
    operand.index = range.first;
  }
  VectorStep(wave, moved).commit();
}

void bindUniformVector(Statement &statement, Instruction &instruction) {
  const Opcode &opcode = *instruction.opcode;
  instruction.operands[Result] = statement.take(Operand::Scalar, u32);
  statement.allowSignModifiers();
  instruction.operands[Source0] = statement.take(Statement::anyScalar, opcode.sources[0]);
  takeOutputModifiers(statement, instruction);
}

void executeUniformVector(Wavefront &wave, const Instruction &instruction) {
  Alu alu{wave.terms, instruction, wave.mode(), wave.generation, &wave};
  alu.a = wave.read(instruction.operands[Source0]);
  wave.writeScalar(instruction.operands[Result], alu.evaluate());
}

void executeVector(Wavefront &wave, const Instruction &instruction) {
  if (Indexing indexing = wave.indexingOf(instruction); indexing.operands)
    return executeIndexed(wave, instruction, indexing);
  VectorStep step(wave, instruction);
  if (instruction.isDualIssued) {
    const Instruction &second = wave.takeNextInstruction();
    VectorStep(wave, second).commit();
  }
  step.commit();
}

} // namespace lanecheck::amdgcn
