// Loads and stores.
#include "oracles/machine/amdgcn/Statement.h"
#include "oracles/machine/amdgcn/Transfer.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace lanecheck::amdgcn {

static void bindLoad(Statement &statement, Instruction &instruction) {
  Shape shape = shapeOf(instruction);
  if (shape.family != Family::Flat && shape.family < Family::Shared &&
      shape.half == Shape::Half::None && statement.modifier("lds"))
    instruction.roles |= role::LoadsToShared;
  if (instruction.roles & role::LoadsToShared)
    return takeAddressAndData(statement, instruction, {}, 0);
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

/// What a cache has discarded is lost, which is harmless only if nobody reads it again.
static void discard(Wavefront &wave, const Access &access) {
  if (spaceAt(access.address) != Space::Private)
    undecided("a last use of memory that is not private, at line " + Twine(access.line) +
              ", is not modelled");
  wave.run.memory.store(
      access, {wave.terms.undefined(access.type.width,
                                    "memory after its last use at line " + Twine(access.line))});
}

/// The manuals do not say what a narrow load leaves in the rest of its word of LDS.
static Term fillWord(Wavefront &wave, Term value) {
  if (value.width() == 32)
    return value;
  return wave.terms.concat(
      {value, wave.terms.variable(VariableKind::Unknown, 32 - value.width(),
                                  "the rest of a word after a narrow load to LDS")});
}

static void load(Wavefront &wave, const Instruction &instruction) {
  Transfer transfer(wave, instruction);
  Type type = instruction.opcode->result;
  unsigned width = std::min<unsigned>(type.width, 32);
  auto read = [&](unsigned lane, unsigned word) {
    unsigned byte = 4 * (word % type.words());
    Term loaded = transfer.readEach(
        lane, transfer.access(lane, width, word / type.words(), byte), [&](const Access &access) {
          Term value = wave.run.memory.load(access).bits;
          if (access.queue == Queue::Scalar)
            value = wave.workgroup.vectorStores.throughScalarCache(wave, access, value);
          if (instruction.cachePolicy & LastUse)
            discard(wave, access);
          return value;
        });
    return transfer.ifInRange(lane, width, byte, loaded);
  };
  if (instruction.roles & role::LoadsToShared) {
    for (unsigned lane : transfer.lanes)
      for (unsigned word = 0; word < type.words(); ++word)
        transfer.deliverToShared(lane, word, fillWord(wave, read(lane, word)));
    return transfer.finish();
  }
  const Operand &loaded = instruction.operands[Loaded];
  for (unsigned word = 0; word < loaded.type.words(); ++word) {
    transfer.deliver(word, [&](unsigned lane) {
      return wave.terms.extend(read(lane, word), loaded.field.width ? 16 : 32, type.isSigned);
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
  for (unsigned lane : transfer.lanes) {
    for (unsigned element = 0; element < (shape.pairStride ? 2 : 1); ++element) {
      for (unsigned word = 0; word < type.words(); ++word) {
        Operand data = vectorOperand(instruction.operands[Data + element].index + word);
        Term value =
            wave.terms.extract(wave.readWhole(data, lane, wave.isActive(lane)), lowest, width);
        Access access = transfer.access(lane, width, element, 4 * word);
        wave.run.memory.store(access, {value});
        transfer.noteStore(access, value);
      }
    }
  }
  transfer.finish();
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
  if (store.empty() && family != Family::Scalar)
    return;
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
    for (uint8_t stride : {1, 64}) {
      auto shape = std::bit_cast<uint32_t>(Shape{Family::Shared, Shape::Half::None, stride});
      std::string older = (stride == 1 ? "2_b" : "2st64_b") + std::to_string(t.width);
      std::string newer =
          (stride == 1 ? "_2addr_b" : "_2addr_stride64_b") + std::to_string(t.width);
      table.add(Twine("ds_read") + older + " ds_load" + newer,
                {bindLoad, load, t, {}, nullptr, 0, shape});
      table.add(Twine("ds_write") + older + " ds_store" + newer,
                {bindStore, store, {}, {t}, nullptr, 0, shape});
    }
  }
}

void addMemoryOpcodes(OpcodeTable &table) {
  addLoadsAndStores(table, Family::Flat, "flat_load_", "flat_store_");
  addLoadsAndStores(table, Family::Global, "global_load_", "global_store_");
  addLoadsAndStores(table, Family::Scratch, "scratch_load_", "scratch_store_");
  addLoadsAndStores(table, Family::Buffer, "buffer_load_", "buffer_store_");
  addLoadsAndStores(table, Family::Shared, "ds_read_", "ds_write_");
  addLoadsAndStores(table, Family::Shared, "ds_load_", "ds_store_");
  addLoadsAndStores(table, Family::Scalar, "s_load_", "");
  addLoadsAndStores(table, Family::Global, "global_load_lds_", "");
  addLoadsAndStores(table, Family::Scratch, "scratch_load_lds_", "");
  addPairedAccesses(table);
}

} // namespace lanecheck::amdgcn
