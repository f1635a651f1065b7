#include "oracles/machine/amdgcn/Transfer.h"

#include "oracles/machine/amdgcn/Statement.h"

using namespace llvm;

namespace lanecheck::amdgcn {

static void takeOffsetsAndCachePolicy(Statement &statement, Instruction &instruction) {
  bool isPair = shapeOf(instruction).pairStride;
  instruction.immediate = statement.number(isPair ? "offset0" : "offset").value_or(0);
  if (isPair)
    instruction.secondImmediate = statement.number("offset1").value_or(0);
  if (shapeOf(instruction).family != Family::Shared)
    takeCachePolicy(statement, instruction, actionOf(instruction));
}

void takeAddressAndData(Statement &statement, Instruction &instruction, Type data,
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
    instruction.hasIndex = statement.modifier("idxen").has_value();
    instruction.hasOffset = statement.modifier("offen").has_value();
    operands[Address] = statement.take(
        instruction.hasIndex || instruction.hasOffset ? Operand::Vector : Operand::None,
        instruction.hasIndex && instruction.hasOffset ? u64 : u32);
    operands[Base] = statement.take(Operand::Scalar, bitsType(128));
    operands[ScalarOffset] = statement.take(Statement::anyScalar, u32);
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

static Queue queueOf(const Instruction &instruction) {
  if (shapeOf(instruction).family == Family::Scalar)
    return Queue::Scalar;
  bool returns = instruction.operands[Loaded].kind != Operand::None ||
                 (instruction.roles & role::LoadsToShared);
  return returns ? Queue::Load : Queue::Store;
}

Transfer::Transfer(Wavefront &wave, const Instruction &instruction)
    : wave(wave), instruction(instruction), shape(shapeOf(instruction)),
      action(actionOf(instruction)),
      bytes(std::max(instruction.opcode->result.width, instruction.opcode->sources[0].width) / 8),
      queue(queueOf(instruction)), scope(instruction.scope) {
  bool isScalar = queue == Queue::Scalar;
  std::optional<Addressing> addressing;
  if (shape.family == Family::Buffer &&
      !addsLaneToIndex(wave.terms, wave.read(instruction.operands[Base])))
    buffers.resize(wave.size);
  for (unsigned lane = 0; lane < (isScalar ? 1 : wave.size); ++lane) {
    guards[lane] = isScalar ? wave.isReached() : wave.effectGuard(lane);
    if (guards[lane].isFalse())
      continue;
    if (!buffers.empty())
      buffers[lane] = bufferOperandsOf(lane);
    else if (!addressing)
      addressing.emplace(wave, instruction, shape.family,
                         shape.pairStride ? 0 : instruction.immediate, bytes);
    lanes.push_back(lane);
    addresses[lane] = addressing ? addressOf(*addressing, lane) : 0;
    spaces |= 1U << static_cast<unsigned>(spaceOf(lane));
  }
  issue();
}

uint64_t Transfer::addressOf(const Addressing &addressing, unsigned lane) {
  const Operand &operand = instruction.operands[Address];
  if (operand.kind == Operand::None)
    return addressing.addressOf(lane, 0);
  Term own = wave.read(operand, lane, wave.isActive(lane));
  if (own.isConstant() || action != Action::Load || shape.family == Family::Scratch ||
      shape.family == Family::Buffer)
    return addressing.addressOf(lane, concrete(own, "an address"));
  auto &cases = choices[lane] = casesOfAddress(wave.terms, own);
  for (AddressCase &each : cases) {
    // A fault would need an input that chooses it.
    uint64_t first = cases.front().value;
    try {
      each.value = addressing.addressOf(lane, each.value);
    } catch (const Stop &) {
      concrete(own, "an address");
    }
    if (&each != &cases.front() && spaceAt(each.value) != spaceAt(first))
      concrete(own, "an address");
  }
  return cases.front().value;
}

Term Transfer::readEach(unsigned lane, const Access &access,
                        function_ref<Term(const Access &)> read) const {
  auto chosen = choices.find(lane);
  if (chosen == choices.end())
    return read(access);
  Term value;
  for (auto [condition, address] : chosen->second) {
    Access one = access;
    one.address += address - addresses[lane];
    one.guard = wave.terms.bitAnd(access.guard, condition);
    one.mayBeAtomic &= (address - addresses[lane]) % bytes == 0;
    value = value ? wave.terms.select(condition, read(one), value) : read(one);
  }
  return value;
}

BufferOperands Transfer::bufferOperandsOf(unsigned lane) const {
  TermBuilder &terms = wave.terms;
  Term own = wave.read(instruction.operands[Address], lane, wave.isActive(lane));
  Term offset = instruction.hasOffset ? terms.extract(own, own.width() - 32, 32) : terms.zero(32);
  if (instruction.immediate < 0)
    undecided("the negative buffer offset at line " + Twine(instruction.line) + " is not modelled");
  // The manuals do not give the width of this sum. LLVM moves any constant addend to the immediate.
  if (offset.isConstant() && !isUInt<32>(offset.value() + instruction.immediate))
    wave.run.assumptions.insert("the offsets of a buffer access wrap round at 32 bits");
  return {.resource = wave.read(instruction.operands[Base]),
          .index = instruction.hasIndex ? terms.trunc(own, 32) : Term(),
          .offset = terms.add(offset, terms.constant(32, instruction.immediate)),
          .scalarOffset = wave.read(instruction.operands[ScalarOffset])};
}

void Transfer::issue() {
  Registers &registers = wave.registers();
  Caches caches = cachesOf(wave);
  Route global{queue, action, instruction.scope}, shared{Queue::Shared, action};
  if (touches(Space::Global))
    globalHorizon = keepHorizon(wave, global);
  if (touches(Space::Shared))
    sharedHorizon = keepHorizon(wave, shared);
  if (queue != Queue::Scalar && !caches.hasVectorCache(Scope::Workgroup))
    scope = std::max(scope, Scope::Workgroup);
  mayOvertakeScalarLoad = action != Action::Load && globalHorizon && registers.awaitsScalarLoad();
  // LLVM's waits-before-system-scope-stores, which LLVM itself omits before an atomic store.
  if (wave.generation >= 12 && action == Action::Store && scope == Scope::System && globalHorizon &&
      registers.order.awaitsGlobalAccess())
    wave.run.assumptions.insert(
        "a store of system scope does not overtake an earlier access to the same address");

  // On gfx9, the half of a flat access that goes unused may be counted off early.
  bool countsTwice = shape.family == Family::Flat && wave.generation > 9;
  bool isShared = shape.family == Family::Shared || touches(Space::Shared);
  bool isVector = touches(Space::Global) || touches(Space::Private) || !isShared;
  if (isShared || countsTwice)
    registers.issue(Counter::Shared);
  if (queue != Queue::Scalar && (isVector || countsTwice))
    registers.issue(queue == Queue::Load ? Counter::Vector : counterOfStores(wave.generation));

  if (queue == Queue::Store && touches(Space::Private) && wave.generation > 9)
    registers.order.beginScratchStore();

  start = wave.run.memory.now();
  if (globalHorizon)
    registers.order.begin(caches, global, start);
  if (sharedHorizon)
    registers.order.begin(caches, shared, start);
}

Access Transfer::access(unsigned lane, unsigned width, unsigned element, unsigned byte) const {
  uint64_t first = addresses[lane];
  if (shape.pairStride) {
    unsigned offset = element ? instruction.secondImmediate : instruction.immediate;
    first = sharedWindow + Lo_32(first + uint64_t{offset} * shape.pairStride * bytes);
  }
  Term guard = guards[lane];
  if (!buffers.empty()) {
    BufferElement word = locateInBuffer(wave.run, buffers[lane], byte, width / 8, instruction.line);
    first = word.address - byte;
    guard = wave.terms.bitAnd(guard, word.isInRange);
  }
  Access access{wave.thread(lane), first + byte, ScalarType::integer(width), guard,
                instruction.line};
  access.isAtomic = action == Action::Atomic;
  access.wholeBytes = bytes;
  // The runtime turns on unaligned accesses, which covers the vector loads and stores of all
  // spaces.
  if (byte == 0)
    access.alignment = access.isAtomic ? bytes : queue == Queue::Scalar ? std::min(bytes, 4U) : 1;
  Space space = spaceOf(lane);
  access.isVolatile = space != Space::Global || access.isAtomic || scope == Scope::System;
  if (space == Space::Private)
    return access;
  bool isShared = space == Space::Shared;
  access.mayBeAtomic = !access.isAtomic && bytes <= 8 && (first & (bytes - 1)) == 0;
  access.scope = isShared ? Scope::Workgroup : scope;
  access.horizon = isShared ? sharedHorizon : globalHorizon;
  access.queue = isShared ? Queue::Shared : queue;
  return access;
}

Term Transfer::ifInRange(unsigned lane, unsigned width, unsigned byte, Term value) const {
  if (buffers.empty())
    return value;
  return wave.terms.select(
      locateInBuffer(wave.run, buffers[lane], byte, width / 8, instruction.line).isInRange, value,
      wave.terms.zero(width));
}

void Transfer::deliverToShared(unsigned lane, unsigned word, Term value) {
  uint64_t base = concrete(wave.read(scalarOperand(M0)), "an address");
  // The manuals differ in which bits of M0 count.
  if (base % 4 != 0 || base >> (wave.run.launch.target.chip->version == 0x950 ? 18 : 16))
    undecided("this value of M0 is not modelled for the load to LDS at line " +
              Twine(instruction.line));
  uint32_t address = base + instruction.immediate + lane * (bytes > 4 ? 16 : 4) + 4 * word;
  Access store{wave.thread(lane), sharedWindow + address, ScalarType::integer(32), guards[lane],
               instruction.line};
  store.scope = Scope::Workgroup;
  store.queue = Queue::Shared;
  wave.sharedLoads().begin(wave, store, value, start);
}

void Transfer::noteStore(const Access &access, Term value) {
  if (access.guard.isFalse())
    return;
  if (spaceAt(access.address) == Space::Shared)
    wave.sharedLoads().noteStore(wave.terms, access, value);
  if (spaceAt(access.address) != Space::Global)
    return;
  wave.workgroup.vectorStores.add(access, wave.index, start);
  if (mayOvertakeScalarLoad)
    wave.registers().overtakeScalarLoads(access, value);
}

Registers::Load Transfer::loadOf(unsigned word, Counter counter) const {
  const Operand &loaded = instruction.operands[Loaded];
  if (counter == Counter::Scalar)
    return {.destination = scalarRegister(loaded.index + word),
            .counter = counter,
            .isInOrder = false,
            .line = instruction.line,
            .address = addresses[0] + uint64_t{4} * word,
            .bytes = static_cast<uint8_t>(std::min(bytes, 4U))};
  Field field = wave.workgroup.linker.module.mayHaveSramEcc ? Field() : loaded.field;
  return {.destination = vectorRegister(loaded.index + word),
          .field = field,
          .counter = counter,
          .line = instruction.line,
          .writesInOrder = wave.generation < 12 || counter == Counter::Shared,
          // The erratum that LLVM calls d16-write-vgpr32.
          .restoresOtherHalf = field.width && wave.generation >= 11};
}

void Transfer::deliver(unsigned word, function_ref<Term(unsigned)> valueOf) {
  Field field = instruction.operands[Loaded].field;
  // Each lane of a flat load waits on the counter of the memory that it reads. The lanes of one
  // counter go together, as `Registers` keeps only so many loads.
  auto counterOf = [&](unsigned lane) {
    return queue == Queue::Scalar           ? Counter::Scalar
           : spaceOf(lane) == Space::Shared ? Counter::Shared
                                            : Counter::Vector;
  };
  auto grouped = lanes;
  if (shape.family == Family::Flat && touches(Space::Shared))
    llvm::sort(grouped, [&](unsigned a, unsigned b) {
      return std::pair(counterOf(a), a) < std::pair(counterOf(b), b);
    });
  std::optional<Registers::Load> load;
  for (unsigned lane : grouped) {
    if (!load || load->counter != counterOf(lane))
      wave.registers().beginLoad(load.emplace(loadOf(word, counterOf(lane))));
    Term value = valueOf(lane);
    if (field.width != load->field.width)
      value = wave.terms.insert(wave.terms.undefined(32, "the other half of a d16 load"),
                                field.lowest, value);
    if (queue != Queue::Scalar)
      value = wave.updated(load->destination, lane, load->field, value, wave.isActive(lane));
    wave.registers().deliver(lane, value);
  }
}

} // namespace lanecheck::amdgcn
