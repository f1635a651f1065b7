// Atomics on flat, global, buffer and LDS addresses. The lanes of one instruction go in rising
// order.
#include "oracles/machine/amdgcn/Arithmetic.h"
#include "oracles/machine/amdgcn/Statement.h"
#include "oracles/machine/amdgcn/Transfer.h"

using namespace llvm;

namespace lanecheck::amdgcn {

/// Outside LDS, an atomic returns the old value if it has an operand for it, and a compare-and-swap
/// has both of its values in one operand. A buffer atomic returns it in place of its data.
static void bindAtomic(Statement &statement, Instruction &instruction) {
  const Opcode &opcode = *instruction.opcode;
  Family family = shapeOf(instruction).family;
  Type type = bitsType(opcode.sources[0].width);
  unsigned values = opcode.sourceCount() - 1;
  bool returns = family == Family::Shared
                     ? opcode.result.width != 0
                     : family != Family::Buffer &&
                           statement.operandsLeft() > (family == Family::Global ? 3 : 2);
  if (returns)
    instruction.operands[Loaded] = statement.take(Operand::Vector, type);
  if (family == Family::Shared)
    return takeAddressAndData(statement, instruction, type, values);
  takeAddressAndData(statement, instruction, bitsType(type.width * values), 1);
  Operand &data = instruction.operands[Data], &second = instruction.operands[SecondData];
  data.type = type;
  if (family == Family::Buffer && (instruction.cachePolicy & Returns))
    instruction.operands[Loaded] = data;
  else if (returns != static_cast<bool>(instruction.cachePolicy & Returns))
    statement.refuse("the choice of a result");
  if (values == 1)
    return;
  second = data;
  second.index += type.words();
}

/// LDS follows the wave's denormal mode, and on gfx10 and gfx11 so does every minimum and maximum.
/// Otherwise memory has its own: before gfx942, f32 sums flush.
static Mode modeOfAtomic(Wavefront &wave, const Opcode &opcode, bool isShared) {
  Mode mode;
  bool selects = opcode.step == Op::FMinNum || opcode.step == Op::FMaxNum;
  if (isShared || (selects && (wave.generation == 10 || wave.generation == 11)))
    mode.set(Mode::denormalShift, 4, wave.mode().get(Mode::denormalShift, 4));
  else if (opcode.step == Op::FAdd && wave.run.launch.target.chip->version < 0x942)
    mode.set(Mode::denormalShift, 2, 0);
  return mode;
}

static void requireLegal(Wavefront &wave, const Access &access) {
  unsigned bytes = access.type.bytes();
  if (access.address % bytes != 0 && !access.guard.isFalse())
    trapIf(wave, access.guard, "an atomic is misaligned");
  if (bytes > 4 && spaceAt(access.address) == Space::Private)
    trapIf(wave, access.guard, "a 64-bit atomic has an address in scratch");
}

/// The bus has no float atomics. From gfx942 on, CDNA does them itself within the device's scope,
/// and so does gfx12.
static void noteKindOfMemory(Wavefront &wave, const Instruction &instruction) {
  unsigned version = wave.run.launch.target.chip->version;
  bool worksWithinDevice = (wave.generation == 9 && version >= 0x942) || wave.generation >= 12;
  if (worksWithinDevice && instruction.scope < Scope::System)
    return;
  wave.run.assumptions.insert(worksWithinDevice
                                  ? "no float atomic of system scope is on remote memory"
                                  : "no float atomic is on fine-grained or remote memory");
}

static void atomic(Wavefront &wave, const Instruction &instruction) {
  const Opcode &opcode = *instruction.opcode;
  const auto &operands = instruction.operands;
  Transfer transfer(wave, instruction);
  Alu alu{wave.terms, instruction, Mode(), wave.generation};
  Op step = opcode.step;
  if (wave.generation >= 12 && (step == Op::FMinNum || step == Op::FMaxNum))
    step = step == Op::FMinNum ? Op::FMinimumNumber : Op::FMaximumNumber;

  std::array<Term, 64> olds;
  for (unsigned lane : transfer.lanes) {
    alu.b = wave.read(operands[Data], lane, wave.isActive(lane));
    if (opcode.sourceCount() == 3)
      alu.c = wave.read(operands[SecondData], lane, wave.isActive(lane));
    if (opcode.has(Reversed))
      std::swap(alu.b, alu.c);
    alu.mode = modeOfAtomic(wave, opcode, transfer.spaceOf(lane) == Space::Shared);
    Term updated;
    auto update = [&](Value old) {
      alu.a = old.bits;
      return Value{updated = alu.evaluate()};
    };
    Access access = transfer.access(lane, opcode.sources[0].width);
    requireLegal(wave, access);
    olds[lane] = transfer.ifInRange(lane, access.type.width, 0,
                                    wave.run.memory.atomic(access, step, update).bits);
    if (updated && opcode.has(ComparesAndSwaps) && wave.terms.eq(alu.a, alu.c).isFalse())
      wave.run.memory.noteFailedExchange();
    transfer.noteStore(access, updated);
  }
  auto isGlobal = [&](unsigned lane) { return transfer.spaceOf(lane) == Space::Global; };
  if (shapeOf(instruction).isFloat && any_of(transfer.lanes, isGlobal))
    noteKindOfMemory(wave, instruction);
  for (unsigned word = 0; word < operands[Loaded].type.words(); ++word)
    transfer.deliver(word,
                     [&](unsigned lane) { return wave.terms.extract(olds[lane], 32 * word, 32); });
  transfer.finish();
}

// For the functions of atomics, `a` is the old value, `b` the data and `c` what is compared.

static Term exchange(Alu &x) { return x.b; }
static Term compareAndSwap(Alu &x) {
  Term matches = x.terms.eq(x.a, x.c);
  // The loop would come to the same end, only later.
  if (x.instruction.isInLoop)
    concrete(matches, "the outcome of a compare-and-swap in a loop");
  return x.terms.select(matches, x.b, x.a);
}

static Term incrementAndWrap(Alu &x) {
  return x.terms.select(x.combine(Op::ULt, x.a, x.b), x.terms.add(x.a, x.constant(x.a.width(), 1)),
                        x.terms.zero(x.a.width()));
}
static Term decrementAndWrap(Alu &x) {
  Term wraps = x.terms.bitOr(x.terms.bitNot(x.terms.isNonZero(x.a)), x.combine(Op::ULt, x.b, x.a));
  return x.terms.select(wraps, x.b, x.terms.sub(x.a, x.constant(x.a.width(), 1)));
}
static Term subtractIfPossible(Alu &x) {
  return x.terms.select(x.combine(Op::ULt, x.a, x.b), x.a, binary<Op::Sub>(x));
}
static Term subtractToZero(Alu &x) { return x.terms.sub(binary<Op::UMax>(x), x.b); }

template <Format format>
static Term addHalves(Alu &x) {
  auto half = [&](Term word, unsigned lowest) {
    Term value = x.terms.extract(word, lowest, 16);
    return x.mode.flushesSources(format) ? x.terms.flushDenormal(format, value) : value;
  };
  auto sum = [&](unsigned lowest) {
    Term value = x.terms.floatBinary(Op::FAdd, format, half(x.a, lowest), half(x.b, lowest));
    return x.mode.flushesResults(format) ? x.terms.flushDenormal(format, value) : value;
  };
  return x.terms.concat({sum(0), sum(16)});
}

namespace {
struct AtomicRow {
  /// In flat and global mnemonics before gfx11, where `_x2` marks 64 bits. Empty if there is none.
  StringRef olderName;
  /// Before the type, in the later ones and in LDS mnemonics.
  StringRef name, sharedName;
  char typeLetter;
  Compute compute;
  Op step = Op::Select;
  uint32_t traits = 0;
};
} // namespace

static constexpr AtomicRow atomicRows[] = {
    {"add", "add", "add", 'u', binary<Op::Add>, Op::Add},
    {"sub", "sub", "sub", 'u', binary<Op::Sub>, Op::Sub},
    {"smin", "min", "min", 'i', binary<Op::SMin>, Op::SMin},
    {"smax", "max", "max", 'i', binary<Op::SMax>, Op::SMax},
    {"umin", "min", "min", 'u', binary<Op::UMin>, Op::UMin},
    {"umax", "max", "max", 'u', binary<Op::UMax>, Op::UMax},
    {"and", "and", "and", 'b', binary<Op::And>, Op::And},
    {"or", "or", "or", 'b', binary<Op::Or>, Op::Or},
    {"xor", "xor", "xor", 'b', binary<Op::Xor>, Op::Xor},
    {"inc", "inc", "inc", 'u', incrementAndWrap},
    {"dec", "dec", "dec", 'u', decrementAndWrap},
    {"", "cond_sub", "cond_sub", 'u', subtractIfPossible},
    {"", "sub_clamp", "sub_clamp", 'u', subtractToZero},
    {"csub", "csub", "", 'u', subtractToZero},
    {"swap", "swap", "storexchg", 'b', exchange},
    {"", "", "wrxchg", 'b', exchange},
    {"cmpswap", "cmpswap", "cmpstore", 'b', compareAndSwap, Op::Select, ComparesAndSwaps},
    {"", "", "cmpst", 'b', compareAndSwap, Op::Select, ComparesAndSwaps | Reversed},
    {"", "add", "add", 'f', binary<Op::FAdd>, Op::FAdd},
    {"fmin", "min", "min", 'f', binary<Op::FMinNum>, Op::FMinNum},
    {"fmax", "max", "max", 'f', binary<Op::FMaxNum>, Op::FMaxNum},
    {"", "min_num", "min_num", 'f', binary<Op::FMinNum>, Op::FMinNum},
    {"", "max_num", "max_num", 'f', binary<Op::FMaxNum>, Op::FMaxNum},
};

static void addAtomic(OpcodeTable &table, const AtomicRow &row, Type t, const Twine &typeName) {
  auto opcode = [&](Family family, Type result = {}) {
    Type compared = row.traits & ComparesAndSwaps ? t : Type();
    return Opcode{
        bindAtomic,
        atomic,
        result,
        {t, t, compared},
        row.compute,
        row.traits,
        std::bit_cast<uint32_t>(Shape{.family = family, .isFloat = row.typeLetter == 'f'}),
        row.step};
  };
  static constexpr std::pair<Family, StringLiteral> families[] = {
      {Family::Flat, "flat_atomic_"},
      {Family::Global, "global_atomic_"},
      {Family::Buffer, "buffer_atomic_"}};
  for (auto [family, prefix] : families) {
    if (!row.olderName.empty())
      table.add(prefix + row.olderName + (t.width == 64 ? "_x2" : ""), opcode(family));
    if (!row.name.empty())
      table.add(prefix + row.name + "_" + typeName, opcode(family));
  }
  if (row.sharedName.empty())
    return;
  table.add("ds_" + row.sharedName + "_" + typeName, opcode(Family::Shared));
  table.add("ds_" + row.sharedName + "_rtn_" + typeName, opcode(Family::Shared, bitsType(t.width)));
}

void addAtomicOpcodes(OpcodeTable &table) {
  for (const AtomicRow &row : atomicRows) {
    addAtomic(table, row, row.typeLetter == 'f' ? f32 : u32, Twine(row.typeLetter) + "32");
    addAtomic(table, row, row.typeLetter == 'f' ? f64 : u64, Twine(row.typeLetter) + "64");
  }
  addAtomic(table, {"", "pk_add", "pk_add", 'f', addHalves<Format::F16>}, u32, "f16");
  addAtomic(table, {"", "pk_add", "pk_add", 'f', addHalves<Format::BF16>}, u32, "bf16");
}

} // namespace lanecheck::amdgcn
