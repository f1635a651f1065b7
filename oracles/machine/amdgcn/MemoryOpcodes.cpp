// Loads, stores and atomics. The families differ only in how they form an address.
#include "oracles/machine/amdgcn/Abi.h"
#include "oracles/machine/amdgcn/Arithmetic.h"
#include "oracles/machine/amdgcn/Statement.h"
#include "oracles/machine/amdgcn/Wavefront.h"

#include "llvm/ADT/StringExtras.h"

#include <bit>

using namespace llvm;

namespace lanecheck::amdgcn {

namespace {

enum class Family : uint8_t { Flat, Global, Scratch, Buffer, Shared, Scalar };

/// What `Opcode::variant` holds. `result` is the type in memory of a load, `sources[0]` of a store.
struct Shape {
  Family family;
  /// Loads: only this half of the register is written. Stores: the data starts in the high half.
  enum class Half : uint8_t { None, Low, High } half = Half::None;
  /// LDS instructions with two addresses: the unit of their offsets, in elements.
  uint16_t pairStride = 0;
};

} // namespace

static Shape shapeOf(const Instruction &instruction) {
  return std::bit_cast<Shape>(instruction.opcode->variant);
}

static void takeOffsetsAndCachePolicy(Statement &statement, Instruction &instruction) {
  if (!statement.hasModifiers())
    return;
  bool isPair = shapeOf(instruction).pairStride;
  instruction.immediate = statement.number(isPair ? "offset0" : "offset").value_or(0);
  if (isPair)
    instruction.secondImmediate = statement.number("offset1").value_or(0);
  if (shapeOf(instruction).family == Family::Shared)
    return;
  // Atomic loads and stores are ordinary ones that go past the nearer caches.
  for (StringRef name : {"glc", "sc0", "sc1", "scope"})
    instruction.isAtomic |= statement.modifier(name).has_value();
  for (StringRef name : {"slc", "dlc", "nt", "nv", "th"})
    statement.modifier(name);
}

/// Takes the address and what follows it. The data of a store stands between its two parts.
static void takeAddressAndData(Statement &statement, Instruction &instruction, Type data,
                               unsigned dataOperands) {
  constexpr unsigned vectorOrOff = Operand::Vector | Operand::None;
  constexpr unsigned scalarOrOff = Operand::Scalar | Operand::None;
  auto &operands = instruction.operands;
  Family family = shapeOf(instruction).family;
  auto takeData = [&] {
    for (unsigned index = 0; index < dataOperands; ++index)
      operands[Data + index] = statement.take(Operand::Vector, data);
  };
  if (family == Family::Buffer) {
    takeData();
    operands[Address] = statement.take(vectorOrOff, u32);
    operands[Base] = statement.take(Operand::Scalar, bitsType(128));
    operands[ScalarOffset] = statement.take(Statement::anyScalar, u32);
    if (statement.modifier("offen").has_value() != (operands[Address].kind == Operand::Vector))
      statement.refuse("the addressing mode");
  } else if (family == Family::Scalar) {
    operands[Base] = statement.take(Operand::Scalar, u64);
    if (statement.operandsLeft())
      operands[ScalarOffset] = statement.take(Statement::anyScalar, u32);
  } else {
    bool isWide = family == Family::Flat ||
                  (family == Family::Global && !statement.lastOperandIs(Operand::Scalar));
    operands[Address] = statement.take(
        family == Family::Scratch ? vectorOrOff : unsigned{Operand::Vector}, isWide ? u64 : u32);
    takeData();
    if (family == Family::Global || family == Family::Scratch)
      operands[Base] = statement.take(scalarOrOff, family == Family::Global ? u64 : u32);
  }
  takeOffsetsAndCachePolicy(statement, instruction);
}

static void bindLoad(Statement &statement, Instruction &instruction) {
  Shape shape = shapeOf(instruction);
  unsigned words = instruction.opcode->result.words() * (shape.pairStride ? 2 : 1);
  Operand &loaded = instruction.operands[Loaded];
  loaded = statement.take(shape.family == Family::Scalar ? Operand::Scalar : Operand::Vector,
                          bitsType(32 * words));
  if (shape.half != Shape::Half::None)
    loaded.field = {static_cast<uint8_t>(shape.half == Shape::Half::High ? 16 : 0), 16,
                    Field::Fill::Preserve};
  if (shape.family == Family::Scalar && loaded.index + words > M0)
    statement.refuse("the destination");
  takeAddressAndData(statement, instruction, {}, 0);
}

static void bindStore(Statement &statement, Instruction &instruction) {
  Type type = bitsType(32 * instruction.opcode->sources[0].words());
  takeAddressAndData(statement, instruction, type, shapeOf(instruction).pairStride ? 2 : 1);
}

/// Outside LDS, an atomic returns the old value if it has an operand for it, and a compare-and-swap
/// has both of its values in one operand.
static void bindAtomic(Statement &statement, Instruction &instruction) {
  const Opcode &opcode = *instruction.opcode;
  Family family = shapeOf(instruction).family;
  Type type = bitsType(opcode.sources[0].width);
  unsigned values = opcode.sourceCount() - 1;
  bool returns = family == Family::Shared
                     ? opcode.result.width != 0
                     : statement.operandsLeft() > (family == Family::Global ? 3 : 2);
  if (returns)
    instruction.operands[Loaded] = statement.take(Operand::Vector, type);
  if (family == Family::Shared)
    return takeAddressAndData(statement, instruction, type, values);
  takeAddressAndData(statement, instruction, bitsType(type.width * values), 1);
  Operand &data = instruction.operands[Data], &second = instruction.operands[SecondData];
  data.type = type;
  second = data;
  second.index += type.words();
}

namespace {

/// One memory instruction in progress: which lanes take part, and at which generic addresses.
class Transfer {
public:
  Transfer(Wavefront &wave, const Instruction &instruction)
      : wave(wave), instruction(instruction), shape(shapeOf(instruction)),
        laneCount(shape.family == Family::Scalar ? 1 : wave.size) {
    for (unsigned lane = 0; lane < laneCount; ++lane) {
      guards[lane] = shape.family == Family::Scalar ? wave.isReached() : wave.effectGuard(lane);
      if (guards[lane].isFalse())
        continue;
      if (lanes.empty())
        base = uniformPart();
      lanes.push_back(lane);
      addresses[lane] = addressOf(lane);
      touchesShared |= isIn(sharedWindow, addresses[lane]);
    }
  }

  /// The access to one element of the instruction's one or two, `byte` bytes into it.
  Access access(unsigned lane, unsigned width, unsigned element = 0, unsigned byte = 0) const {
    uint64_t address = addresses[lane] + byte;
    if (shape.pairStride) {
      Type type = instruction.opcode->result.width ? instruction.opcode->result
                                                   : instruction.opcode->sources[0];
      unsigned offset = element ? instruction.secondImmediate : instruction.immediate;
      address = sharedWindow + Lo_32(address + offset * shape.pairStride * type.width / 8);
    }
    return {wave.thread(lane), address,          ScalarType::integer(width),
            guards[lane],      instruction.line, instruction.isAtomic};
  }

  /// Counts the instruction, and returns the counter that covers its result.
  Counter issue(bool hasResult) {
    Registers &registers = wave.registers();
    if (shape.family == Family::Scalar)
      return Counter::Scalar;
    // On gfx9, the half of a flat access that goes unused may be counted off early.
    bool countsTwice = shape.family == Family::Flat && wave.generation > 9;
    bool isShared = shape.family == Family::Shared || touchesShared;
    if (isShared || countsTwice)
      registers.issue(Counter::Shared);
    if ((!isShared || countsTwice) && (hasResult || wave.generation == 9))
      registers.issue(Counter::Vector);
    return isShared ? Counter::Shared : Counter::Vector;
  }

  /// Starts the load of one register, and gives each lane `valueOf(lane)`.
  void deliver(unsigned word, Counter counter, function_ref<Term(unsigned)> valueOf) {
    const Operand &loaded = instruction.operands[Loaded];
    bool isScalar = shape.family == Family::Scalar;
    Register id =
        isScalar ? scalarRegister(loaded.index + word) : vectorRegister(loaded.index + word);
    Field field = loaded.field;
    bool spoilsOtherHalf = field.width && wave.linker.module.mayHaveSramEcc;
    wave.registers().beginLoad(
        {id, spoilsOtherHalf ? Field() : field, counter, !isScalar, instruction.line});
    for (unsigned lane : lanes) {
      Term value = valueOf(lane);
      if (spoilsOtherHalf)
        value = wave.terms.insert(wave.terms.undefined(32, "the other half of a d16 load"),
                                  field.lowest, value);
      if (!isScalar)
        value =
            wave.updated(id, lane, spoilsOtherHalf ? Field() : field, value, wave.isActive(lane));
      wave.registers().deliver(lane, value);
    }
  }

  /// A wave performs its memory instructions in program order.
  void finish() { wave.run.memory.waveBarrier(wave.index, lowBits(wave.size)); }

  /// Those that take part.
  SmallVector<uint8_t, 64> lanes;

private:
  static bool isIn(uint64_t window, uint64_t address) { return Hi_32(address) == Hi_32(window); }

  uint64_t valueOf(MemorySlot slot, unsigned lane = 0, Term guard = Term::boolean(true)) {
    return concrete(wave.read(instruction.operands[slot], lane, guard), "an address");
  }

  uint64_t uniformPart() {
    const auto &operands = instruction.operands;
    if (shape.family == Family::Buffer)
      return scratchOffset(wave.read(operands[Base]), valueOf(ScalarOffset));
    uint64_t sum = operands[Base].kind == Operand::None ? 0 : valueOf(Base);
    if (operands[ScalarOffset].kind == Operand::Constant)
      return sum + SignExtend64<32>(operands[ScalarOffset].value);
    return operands[ScalarOffset].kind == Operand::None ? sum : sum + valueOf(ScalarOffset);
  }

  /// Scratch interleaves the lanes, so offsets that the whole wave shares count all of their bytes.
  uint64_t scratchOffset(Term resource, uint64_t waveOffset) {
    if (!resource.isConstant() || resource.value() >> 32 != scratchResource >> 32)
      undecided("the buffer resource at line " + Twine(instruction.line) +
                " is not that of scratch memory, and so not modelled");
    return Lo_32(static_cast<uint32_t>(resource.value()) + waveOffset) / wave.size;
  }

  uint64_t addressOf(unsigned lane) {
    uint64_t address = base + (shape.pairStride ? 0 : instruction.immediate);
    if (instruction.operands[Address].kind != Operand::None)
      address += valueOf(Address, lane, wave.isActive(lane));
    if (shape.family == Family::Shared)
      return sharedWindow + Lo_32(address);
    if (shape.family == Family::Scratch || shape.family == Family::Buffer)
      return privateWindow + Lo_32(address);
    if (shape.family != Family::Flat &&
        (isIn(sharedWindow, address) || isIn(privateWindow, address)))
      wave.trap("a global access has an address in LDS or scratch");
    // A scalar load ignores the bits of its address that would misalign it.
    if (shape.family == Family::Scalar)
      return alignDown(address, std::min(4, instruction.opcode->result.width / 8));
    return address;
  }

  Wavefront &wave;
  const Instruction &instruction;
  Shape shape;
  unsigned laneCount;
  uint64_t base = 0;
  bool touchesShared = false;
  std::array<Term, 64> guards;
  std::array<uint64_t, 64> addresses;
};

} // namespace

static void load(Wavefront &wave, const Instruction &instruction) {
  Transfer transfer(wave, instruction);
  Type type = instruction.opcode->result;
  const Operand &loaded = instruction.operands[Loaded];
  Counter counter = transfer.issue(/*hasResult=*/true);
  for (unsigned word = 0; word < loaded.type.words(); ++word) {
    transfer.deliver(word, counter, [&](unsigned lane) {
      Access access = transfer.access(lane, std::min<unsigned>(type.width, 32), word / type.words(),
                                      4 * (word % type.words()));
      return wave.terms.extend(wave.run.memory.load(access).bits, loaded.field.width ? 16 : 32,
                               type.isSigned);
    });
  }
  transfer.finish();
}

static void store(Wavefront &wave, const Instruction &instruction) {
  Transfer transfer(wave, instruction);
  Type type = instruction.opcode->sources[0];
  Shape shape = shapeOf(instruction);
  unsigned width = std::min<unsigned>(type.width, 32),
           lowest = shape.half == Shape::Half::High ? 16 : 0;
  transfer.issue(/*hasResult=*/false);
  for (unsigned lane : transfer.lanes) {
    for (unsigned element = 0; element < (shape.pairStride ? 2 : 1); ++element) {
      for (unsigned word = 0; word < type.words(); ++word) {
        Operand data = vectorOperand(instruction.operands[Data + element].index + word);
        Term value =
            wave.terms.extract(wave.readWhole(data, lane, wave.isActive(lane)), lowest, width);
        wave.run.memory.store(transfer.access(lane, width, element, 4 * word), {value});
      }
    }
  }
  transfer.finish();
}

/// LDS follows the wave's denormal mode. Other memory has its own: before gfx942, f32 sums flush.
static Mode modeOfAtomic(Wavefront &wave, const Opcode &opcode, bool isShared) {
  Mode mode;
  if (isShared)
    mode.set(Mode::denormalShift, 4, wave.mode().bits >> Mode::denormalShift);
  else if (opcode.step == Op::FAdd && wave.run.launch.target.chip->version < 0x942)
    mode.set(Mode::denormalShift, 2, 0);
  return mode;
}

static void atomic(Wavefront &wave, const Instruction &instruction) {
  const Opcode &opcode = *instruction.opcode;
  const auto &operands = instruction.operands;
  Transfer transfer(wave, instruction);
  bool returns = operands[Loaded].kind != Operand::None;
  Counter counter = transfer.issue(returns);
  Alu alu{wave.terms, instruction, modeOfAtomic(wave, opcode, counter == Counter::Shared),
          wave.generation};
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
    auto update = [&](Value old) {
      alu.a = old.bits;
      return Value{alu.evaluate()};
    };
    olds[lane] =
        wave.run.memory.atomic(transfer.access(lane, opcode.sources[0].width), step, update).bits;
  }
  for (unsigned word = 0; word < operands[Loaded].type.words(); ++word)
    transfer.deliver(word, counter,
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
  auto sum = [&](unsigned lowest) {
    return x.terms.floatBinary(Op::FAdd, format, x.terms.extract(x.a, lowest, 16),
                               x.terms.extract(x.b, lowest, 16));
  };
  return x.terms.concat({sum(0), sum(16)});
}

/// Adds each of `names` behind the prefix.
static void addAll(OpcodeTable &table, const Twine &prefix, StringRef names, const Opcode &opcode) {
  for (StringRef name : split(names, ' '))
    table.add(prefix + name, opcode);
}

static void addLoadsAndStores(OpcodeTable &table, Family family, StringRef load, StringRef store) {
  using enum Shape::Half;
  constexpr Type u8 = {8}, i8 = {8, Format::None, true};
  auto loads = [&](StringRef names, Type type, Shape::Half half = None) {
    addAll(table, load, names,
           {bindLoad,
            amdgcn::load,
            type,
            {},
            nullptr,
            0,
            std::bit_cast<uint32_t>(Shape{family, half})});
  };
  auto stores = [&](StringRef names, Type type, Shape::Half half = None) {
    addAll(table, store, names,
           {bindStore,
            amdgcn::store,
            {},
            {type},
            nullptr,
            0,
            std::bit_cast<uint32_t>(Shape{family, half})});
  };
  loads("ubyte u8", u8);
  loads("sbyte i8", i8);
  loads("ushort u16", u16);
  loads("sshort i16", i16);
  static constexpr std::pair<StringLiteral, unsigned> wholeWords[] = {
      {"dword b32", 32}, {"dwordx2 b64", 64}, {"dwordx3 b96", 96}, {"dwordx4 b128", 128}};
  for (auto [names, width] : wholeWords)
    loads(names, bitsType(width));
  if (family == Family::Scalar) {
    loads("dwordx8 b256", bitsType(256));
    loads("dwordx16 b512", bitsType(512));
    return;
  }
  loads("ubyte_d16 d16_u8 u8_d16", u8, Low);
  loads("sbyte_d16 d16_i8 i8_d16", i8, Low);
  loads("short_d16 d16_b16 u16_d16", u16, Low);
  loads("ubyte_d16_hi d16_hi_u8 u8_d16_hi", u8, High);
  loads("sbyte_d16_hi d16_hi_i8 i8_d16_hi", i8, High);
  loads("short_d16_hi d16_hi_b16 u16_d16_hi", u16, High);
  stores("byte b8", u8);
  stores("short b16", u16);
  stores("byte_d16_hi d16_hi_b8 b8_d16_hi", u8, High);
  stores("short_d16_hi d16_hi_b16 b16_d16_hi", u16, High);
  for (auto [names, width] : wholeWords)
    stores(names, bitsType(width));
}

static void addPairedAccesses(OpcodeTable &table) {
  for (Type t : {u32, u64}) {
    for (uint16_t stride : {1, 64}) {
      auto shape = std::bit_cast<uint32_t>(Shape{Family::Shared, Shape::Half::None, stride});
      std::string older = (stride == 1 ? "2_b" : "2st64_b") + std::to_string(t.width);
      std::string newer =
          (stride == 1 ? "_2addr_b" : "_2addr_stride64_b") + std::to_string(t.width);
      table.add("ds_read" + older + " ds_load" + newer, {bindLoad, load, t, {}, nullptr, 0, shape});
      table.add("ds_write" + older + " ds_store" + newer,
                {bindStore, store, {}, {t}, nullptr, 0, shape});
    }
  }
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
    return Opcode{bindAtomic,
                  atomic,
                  result,
                  {t, t, compared},
                  row.compute,
                  row.traits,
                  std::bit_cast<uint32_t>(Shape{family}),
                  row.step};
  };
  for (Family family : {Family::Flat, Family::Global}) {
    StringRef prefix = family == Family::Flat ? "flat_atomic_" : "global_atomic_";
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

void addMemoryOpcodes(OpcodeTable &table) {
  addLoadsAndStores(table, Family::Flat, "flat_load_", "flat_store_");
  addLoadsAndStores(table, Family::Global, "global_load_", "global_store_");
  addLoadsAndStores(table, Family::Scratch, "scratch_load_", "scratch_store_");
  addLoadsAndStores(table, Family::Buffer, "buffer_load_", "buffer_store_");
  addLoadsAndStores(table, Family::Shared, "ds_read_", "ds_write_");
  addLoadsAndStores(table, Family::Shared, "ds_load_", "ds_store_");
  addLoadsAndStores(table, Family::Scalar, "s_load_", "");
  addPairedAccesses(table);
  for (const AtomicRow &row : atomicRows) {
    addAtomic(table, row, row.typeLetter == 'f' ? f32 : u32, Twine(row.typeLetter) + "32");
    addAtomic(table, row, row.typeLetter == 'f' ? f64 : u64, Twine(row.typeLetter) + "64");
  }
  addAtomic(table, {"", "pk_add", "pk_add", 'f', addHalves<Format::F16>}, u32, "f16");
  addAtomic(table, {"", "pk_add", "pk_add", 'f', addHalves<Format::BF16>}, u32, "bf16");
}

} // namespace lanecheck::amdgcn
