// Instructions that move values between lanes, apart from DPP.
#include "oracles/machine/amdgcn/Opcode.h"
#include "oracles/machine/amdgcn/Statement.h"
#include "oracles/machine/amdgcn/Wavefront.h"
#include "oracles/simt/FewValues.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace lanecheck::amdgcn {

/// The kinds of the result and of each source.
template <unsigned... kinds>
static void bindOperands(Statement &statement, Instruction &instruction) {
  unsigned slot = Result;
  for (unsigned kind : {kinds...}) {
    instruction.operands[slot] = statement.take(kind, instruction.opcode->result);
    slot = slot == Result ? Source0 : slot + 1;
  }
}

constexpr unsigned vector = Operand::Vector, scalar = Operand::Scalar,
                   uniform = Statement::anyScalar;

static unsigned selectedLane(Wavefront &wave, const Instruction &instruction) {
  return concrete(wave.read(instruction.operands[Source1]), "a lane number") % wave.size;
}

static void readLane(Wavefront &wave, const Instruction &instruction) {
  wave.run.memory.noteExchange(wave.index);
  Term lane = wave.terms.trunc(wave.read(instruction.operands[Source1]), Log2_32(wave.size));
  auto fetch = [&](uint64_t from) {
    return Outcome{wave.read(instruction.operands[Source0], from)};
  };
  wave.writeScalar(instruction.operands[Result],
                   selectByValue(wave.terms, lane, "a lane number", fetch)[0]);
}

static void writeLane(Wavefront &wave, const Instruction &instruction) {
  wave.writeVector(instruction.operands[Result], selectedLane(wave, instruction),
                   wave.read(instruction.operands[Source0]), Term::boolean(true));
}

/// With no lane active, it reads lane 0.
static void readFirstLane(Wavefront &wave, const Instruction &instruction) {
  const Operand &source = instruction.operands[Source0];
  ArrayRef<Term> active = wave.activeLanes();
  wave.run.memory.noteExchange(wave.index);
  Term value;
  unsigned candidates =
      std::min<size_t>(active.size(), find(active, Term::boolean(true)) - active.begin() + 1);
  for (unsigned lane = candidates; lane-- > 0;) {
    if (active[lane].isFalse())
      continue;
    Term own = wave.read(source, lane, active[lane]);
    value = value ? wave.terms.select(active[lane], own, value) : own;
  }
  Term isIdle = wave.conditions.assume(wave.conditions.noneOf(active),
                                       wave.conditions.formulaOf(wave.isReached()));
  if (!isIdle.isFalse())
    value = wave.terms.select(isIdle, wave.read(source, 0), value ? value : wave.terms.zero(32));
  wave.writeScalar(instruction.operands[Result], value);
}

namespace {

/// Reads in every active lane first, and then writes, so the result may be a source.
struct Exchange {
  Exchange(Wavefront &wave, const Instruction &instruction)
      : wave(wave), instruction(instruction), values(wave.size), guards(wave.activeLanes()) {
    wave.run.memory.noteExchange(wave.index);
  }

  bool takesPart(unsigned lane) const { return !guards[lane].isFalse(); }

  /// `lane` gets the operand from lane `from`, or zero unless `isValid`.
  void fetch(unsigned lane, const Operand &operand, unsigned from, Term isValid) {
    Term zero = wave.terms.zero(32);
    Term value = isValid.isFalse() ? zero : wave.read(operand, from, isValid);
    values[lane] = isValid == guards[lane] ? value : wave.terms.select(isValid, value, zero);
  }

  void write(const Operand &destination) {
    for (unsigned lane = 0; lane < wave.size; ++lane)
      wave.writeVector(destination, lane, values[lane], guards[lane]);
  }

  /// For the exchanges that go through the LDS hardware, and must be waited for.
  void deliver() {
    Register id = vectorRegister(instruction.operands[Result].index);
    Registers &registers = wave.registers();
    registers.issue(Counter::Shared);
    registers.beginLoad({.destination = id, .counter = Counter::Shared, .line = instruction.line});
    for (unsigned lane = 0; lane < wave.size; ++lane)
      if (takesPart(lane))
        registers.deliver(lane, wave.updated(id, lane, {}, values[lane], guards[lane]));
  }

  Wavefront &wave;
  const Instruction &instruction;
  Lanes values, guards;
};

} // namespace

template <unsigned... kinds>
static void bindPermlane(Statement &statement, Instruction &instruction) {
  bindOperands<kinds...>(statement, instruction);
  uint32_t bits = statement.list("op_sel", 1).value_or(0);
  if (bits > 3)
    statement.refuse("op_sel");
  instruction.dpp.fetchesInactive = bits & 1 || statement.number("fi").value_or(0);
  instruction.dpp.zeroIfInvalid = bits & 2 || statement.number("bound_ctrl").value_or(0);
}

/// Each lane picks a lane of its own row, or with `variant` 16 of the row that pairs with it.
static void permuteRows(Wavefront &wave, const Instruction &instruction) {
  const auto &operands = instruction.operands;
  bool isPerLane = operands[Source1].kind == Operand::Vector;
  uint64_t selectors = 0;
  if (!isPerLane)
    selectors =
        concrete(wave.terms.concat({wave.read(operands[Source1]), wave.read(operands[Source2])}),
                 "a lane number");
  Exchange exchange(wave, instruction);
  for (unsigned lane = 0; lane < wave.size; ++lane) {
    if (!exchange.takesPart(lane))
      continue;
    uint64_t column = isPerLane ? concrete(wave.read(operands[Source1], lane, wave.isActive(lane)),
                                           "a lane number")
                                : selectors >> 4 * (lane % 16);
    unsigned from = ((lane & ~15U) ^ instruction.opcode->variant) + column % 16;
    Term isValid = instruction.dpp.fetchesInactive ? Term::boolean(true) : wave.isActive(from);
    if (!instruction.dpp.zeroIfInvalid)
      isValid = exchange.guards[lane] = wave.terms.bitAnd(exchange.guards[lane], isValid);
    exchange.fetch(lane, operands[Source0], from, isValid);
  }
  exchange.write(operands[Result]);
}

static void swapWaveHalves(Wavefront &wave, const Instruction &instruction) {
  if (wave.size == 32)
    return;
  Exchange exchange(wave, instruction);
  for (unsigned lane = 0; lane < wave.size; ++lane)
    if (exchange.takesPart(lane))
      exchange.fetch(lane, instruction.operands[Source0], lane ^ 32, Term::boolean(true));
  exchange.write(instruction.operands[Result]);
}

/// In groups of `variant` lanes, the odd groups of the first register change places with the even
/// groups of the second.
static void swapGroups(Wavefront &wave, const Instruction &instruction) {
  unsigned distance = instruction.opcode->variant;
  const Operand &first = instruction.operands[Result], &second = instruction.operands[Source0];
  if (distance >= wave.size)
    wave.trap("the wave is too small for the instruction");
  Exchange exchange(wave, instruction);
  for (unsigned lane = 0; lane < wave.size; ++lane) {
    if (!exchange.takesPart(lane))
      continue;
    Term isValid =
        instruction.dpp.fetchesInactive ? Term::boolean(true) : wave.isActive(lane ^ distance);
    exchange.fetch(lane, lane & distance ? second : first, lane ^ distance, isValid);
    if (!isValid.isTrue() && isValid != exchange.guards[lane])
      exchange.values[lane] = wave.terms.select(
          isValid, exchange.values[lane],
          wave.terms.variable(VariableKind::Unknown, 32,
                              "a swap with an inactive lane at line " + Twine(instruction.line)));
  }
  for (unsigned lane = 0; lane < wave.size; ++lane)
    wave.writeVector(lane & distance ? first : second, lane, exchange.values[lane],
                     exchange.guards[lane]);
}

static void bindSwap(Statement &statement, Instruction &instruction) {
  bindOperands<vector, vector>(statement, instruction);
  instruction.operands[Result].field.fill = Field::Fill::Preserve;
  instruction.operands[Source0].field.fill = Field::Fill::Preserve;
}

static void swapRegisters(Wavefront &wave, const Instruction &instruction) {
  const Operand &first = instruction.operands[Result], &second = instruction.operands[Source0];
  for (unsigned lane = 0; lane < wave.size; ++lane) {
    Term guard = wave.isActive(lane);
    if (guard.isFalse())
      continue;
    Term old = wave.read(first, lane, guard);
    wave.writeVector(first, lane, wave.read(second, lane, guard), guard);
    wave.writeVector(second, lane, old, guard);
  }
}

static void bindPermute(Statement &statement, Instruction &instruction) {
  bindOperands<vector, vector, vector>(statement, instruction);
  instruction.immediate = statement.number("offset").value_or(0);
}

/// On gfx10 and gfx11, each half of a wave of 64 permutes on its own.
static Term addressedLane(Wavefront &wave, const Instruction &instruction, unsigned lane) {
  TermBuilder &terms = wave.terms;
  unsigned span = wave.generation == 10 || wave.generation == 11 ? 32 : wave.size;
  Term address = wave.read(instruction.operands[Source0], lane, wave.isActive(lane));
  address = terms.add(address, terms.constant(32, instruction.immediate));
  return terms.concat({terms.extract(address, 2, Log2_32(span)), terms.constant(1, lane / span)});
}

static void gather(Wavefront &wave, const Instruction &instruction) {
  Exchange exchange(wave, instruction);
  for (unsigned lane = 0; lane < wave.size; ++lane) {
    auto fetch = [&](uint64_t from) {
      exchange.fetch(lane, instruction.operands[Source1], from,
                     instruction.opcode->variant ? Term::boolean(true) : wave.isActive(from));
      return Outcome{exchange.values[lane]};
    };
    if (exchange.takesPart(lane))
      exchange.values[lane] = selectByValue(wave.terms, addressedLane(wave, instruction, lane),
                                            "a lane number", fetch)[0];
  }
  exchange.deliver();
}

/// The highest lane wins, and a lane that nobody sends to gets zero.
static void scatter(Wavefront &wave, const Instruction &instruction) {
  Exchange exchange(wave, instruction);
  exchange.values.assign(wave.size, wave.terms.zero(32));
  for (unsigned lane = 0; lane < wave.size; ++lane) {
    if (!exchange.takesPart(lane))
      continue;
    Term guard = wave.isActive(lane);
    Term &received =
        exchange.values[concrete(addressedLane(wave, instruction, lane), "a lane number")];
    received =
        wave.terms.select(guard, wave.read(instruction.operands[Source1], lane, guard), received);
  }
  exchange.deliver();
}

constexpr unsigned quadSwizzle = 0x8000, rotateSwizzle = 0xc000, fftSwizzle = 0xe000;

static unsigned maskSwizzle(unsigned andMask, unsigned orMask, unsigned xorMask) {
  return (andMask & 31) | (orMask & 31) << 5 | (xorMask & 31) << 10;
}

/// From the highest bit of the lane number: `0` and `1` set it, `p` preserves and `i` inverts it.
static std::optional<unsigned> parseBitPattern(StringRef pattern) {
  if (pattern.size() != 5 || pattern.find_first_not_of("01pi") != StringRef::npos)
    return std::nullopt;
  unsigned andMask = 0, orMask = 0, xorMask = 0;
  for (char c : pattern) {
    andMask = andMask << 1 | (c == 'p' || c == 'i');
    orMask = orMask << 1 | (c == '1');
    xorMask = xorMask << 1 | (c == 'i');
  }
  return maskSwizzle(andMask, orMask, xorMask);
}

/// The offset field for a number or a `swizzle(...)` macro.
static std::optional<unsigned> parseSwizzle(StringRef text) {
  if (!text.consume_front("swizzle(") || !text.consume_back(")"))
    return parseInteger(text);
  auto [mode, rest] = text.split(',');
  if (mode == "BITMASK_PERM")
    return parseBitPattern(rest.trim("\" "));
  SmallVector<unsigned, 4> values;
  for (StringRef value : split(rest, ','))
    if (value.trim().getAsInteger(0, values.emplace_back()) || values.back() > 32)
      return std::nullopt;
  if (mode == "QUAD_PERM" && values.size() == 4)
    return quadSwizzle | values[0] | values[1] << 2 | values[2] << 4 | values[3] << 6;
  if (mode == "SWAP" && values.size() == 1)
    return maskSwizzle(31, 0, values[0]);
  if (mode == "REVERSE" && values.size() == 1)
    return maskSwizzle(31, 0, values[0] - 1);
  if (mode == "BROADCAST" && values.size() == 2)
    return maskSwizzle(32 - values[0], values[1], 0);
  if (mode == "ROTATE" && values.size() == 2)
    return rotateSwizzle | values[0] << 10 | values[1] << 5;
  return std::nullopt;
}

static void bindSwizzle(Statement &statement, Instruction &instruction) {
  bindOperands<vector, vector>(statement, instruction);
  StringRef text = statement.modifier("offset").value_or("0");
  std::optional<unsigned> offset = parseSwizzle(text);
  if (!offset || *offset >= fftSwizzle)
    statement.refuse(text);
  instruction.immediate = offset.value_or(0);
}

static unsigned swizzledLane(unsigned offset, unsigned lane) {
  unsigned low = offset & 31, middle = offset >> 5 & 31, high = offset >> 10 & 31;
  if (offset < quadSwizzle)
    return (lane & 32) | (((lane & low) | middle) ^ high);
  if (offset < rotateSwizzle)
    return (lane & ~3U) | (offset >> 2 * (lane % 4) & 3);
  unsigned rotated = high & 1 ? lane - middle : lane + middle;
  return (lane & (32 | low)) | (rotated & 31 & ~low);
}

static void swizzle(Wavefront &wave, const Instruction &instruction) {
  Exchange exchange(wave, instruction);
  for (unsigned lane = 0; lane < wave.size; ++lane) {
    unsigned from = swizzledLane(instruction.immediate, lane);
    if (exchange.takesPart(lane))
      exchange.fetch(lane, instruction.operands[Source0], from, wave.isActive(from));
  }
  exchange.deliver();
}

void addCrossLaneOpcodes(OpcodeTable &table) {
  auto add = [&](StringRef name, auto bind, auto execute, uint32_t variant = 0) {
    table.add(name, {.bind = bind,
                     .execute = execute,
                     .result = u32,
                     .traits = SeesOtherLanes,
                     .variant = variant});
  };
  add("v_readlane_b32", bindOperands<scalar, vector, uniform>, readLane);
  add("v_writelane_b32", bindOperands<vector, uniform, uniform>, writeLane);
  add("v_readfirstlane_b32", bindOperands<scalar, vector>, readFirstLane);
  add("v_permlane16_b32", bindPermlane<vector, vector, uniform, uniform>, permuteRows);
  add("v_permlanex16_b32", bindPermlane<vector, vector, uniform, uniform>, permuteRows, 16);
  add("v_permlane16_var_b32", bindPermlane<vector, vector, vector>, permuteRows);
  add("v_permlanex16_var_b32", bindPermlane<vector, vector, vector>, permuteRows, 16);
  add("v_permlane64_b32", bindOperands<vector, vector>, swapWaveHalves);
  add("v_permlane16_swap_b32", bindPermlane<vector, vector>, swapGroups, 16);
  add("v_permlane32_swap_b32", bindPermlane<vector, vector>, swapGroups, 32);
  add("ds_bpermute_b32", bindPermute, gather);
  add("ds_bpermute_fi_b32", bindPermute, gather, /*variant=*/1);
  add("ds_permute_b32", bindPermute, scatter);
  add("ds_swizzle_b32", bindSwizzle, swizzle);
  table.add("v_swap_b32", {bindSwap, swapRegisters, u32});
  table.add("v_swap_b16", {bindSwap, swapRegisters, u16});
}

} // namespace lanecheck::amdgcn
