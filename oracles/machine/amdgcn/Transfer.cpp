#include "oracles/machine/amdgcn/Transfer.h"

#include "oracles/machine/amdgcn/Abi.h"
#include "oracles/machine/amdgcn/Statement.h"

using namespace llvm;

namespace lanecheck::amdgcn {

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

static bool isIn(uint64_t window, uint64_t address) { return Hi_32(address) == Hi_32(window); }

Transfer::Transfer(Wavefront &wave, const Instruction &instruction)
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
  if (isWithinBarrier())
    requireOutsideBarrier();
}

bool Transfer::isWithinBarrier() const {
  return wave.hasSignalled() && !wave.run.launch.isConcrete() && wave.run.launch.waveCount() > 1;
}

/// A split barrier is modelled as one at its wait, which is exact only if no access that it orders
/// lies between its halves. Otherwise it is one of the schedules, which is enough for a test.
void Transfer::requireOutsideBarrier() const {
  bool isPlainLoad = instruction.opcode->sourceCount() == 0;
  bool isPrivate =
      all_of(lanes, [&](unsigned lane) { return isIn(privateWindow, addresses[lane]); });
  if (touchesShared || (!isPlainLoad && !isPrivate))
    needConcreteInputs("the access at line " + Twine(instruction.line) +
                       " lies between the halves of a barrier");
}

Access Transfer::access(unsigned lane, unsigned width, unsigned element, unsigned byte) const {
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

/// Another wave may pass the barrier and store, before a load between its halves has happened.
void Transfer::noteLoad(const Access &access) {
  if (isWithinBarrier())
    for (uint64_t byte : {access.address, access.address + access.type.bytes() - 1})
      wave.workgroup.loadedWithinBarrier[byte / 4] |= 1U << wave.index;
}

void Transfer::noteStore(const Access &access) {
  if (access.address >= sharedWindow)
    return;
  unsigned bytes = lowBits(access.type.bytes()) << access.address % 4;
  for (uint64_t word = access.address / 4; bytes; ++word, bytes >>= 4) {
    wave.workgroup.storedBytes[word] |= bytes & 0xf;
    if (wave.workgroup.loadedWithinBarrier.lookup(word) & ~(1U << wave.index))
      needConcreteInputs("the store at line " + Twine(instruction.line) +
                         " may overtake a load between the halves of a barrier");
  }
}

Counter Transfer::issue(bool hasResult) {
  Registers &registers = wave.registers();
  if (shape.family == Family::Scalar)
    return Counter::Scalar;
  // On gfx9, the half of a flat access that goes unused may be counted off early.
  bool countsTwice = shape.family == Family::Flat && wave.generation > 9;
  bool isShared = shape.family == Family::Shared || touchesShared;
  if (isShared || countsTwice)
    registers.issue(Counter::Shared);
  bool isOnlyShared =
      isShared && all_of(lanes, [&](unsigned lane) { return isIn(sharedWindow, addresses[lane]); });
  if ((!isOnlyShared || countsTwice) && (hasResult || wave.generation == 9))
    registers.issue(Counter::Vector);
  return isShared ? Counter::Shared : Counter::Vector;
}

void Transfer::deliver(unsigned word, Counter counter, function_ref<Term(unsigned)> valueOf) {
  const Operand &loaded = instruction.operands[Loaded];
  bool isScalar = shape.family == Family::Scalar;
  Register id =
      isScalar ? scalarRegister(loaded.index + word) : vectorRegister(loaded.index + word);
  Field field = loaded.field;
  bool spoilsOtherHalf = field.width && wave.workgroup.linker.module.mayHaveSramEcc;
  // Each lane of a flat load waits on the counter of the memory that it reads. The lanes of one
  // counter go together, as `Registers` keeps only so many loads.
  auto isShared = [&](unsigned lane) { return isIn(sharedWindow, addresses[lane]); };
  auto grouped = lanes;
  if (shape.family == Family::Flat && touchesShared)
    llvm::sort(grouped, [&](unsigned a, unsigned b) {
      return std::pair(isShared(a), a) < std::pair(isShared(b), b);
    });
  std::optional<Counter> begun;
  for (unsigned lane : grouped) {
    if (shape.family == Family::Flat)
      counter = isShared(lane) ? Counter::Shared : Counter::Vector;
    if (std::exchange(begun, counter) != counter)
      wave.registers().beginLoad(
          {id, spoilsOtherHalf ? Field() : field, counter, !isScalar, instruction.line});
    Term value = valueOf(lane);
    if (spoilsOtherHalf)
      value = wave.terms.insert(wave.terms.undefined(32, "the other half of a d16 load"),
                                field.lowest, value);
    if (!isScalar)
      value = wave.updated(id, lane, spoilsOtherHalf ? Field() : field, value, wave.isActive(lane));
    wave.registers().deliver(lane, value);
  }
}

uint64_t Transfer::valueOf(MemorySlot slot, unsigned lane, Term guard) {
  return concrete(wave.read(instruction.operands[slot], lane, guard), "an address");
}

uint64_t Transfer::uniformPart() {
  const auto &operands = instruction.operands;
  if (shape.family == Family::Buffer)
    return scratchOffset(wave.read(operands[Base]), valueOf(ScalarOffset));
  uint64_t sum = operands[Base].kind == Operand::None ? 0 : valueOf(Base);
  if (operands[ScalarOffset].kind == Operand::Constant)
    return sum + SignExtend64<32>(operands[ScalarOffset].value);
  return operands[ScalarOffset].kind == Operand::None ? sum : sum + valueOf(ScalarOffset);
}

/// Scratch interleaves the lanes, so offsets that the whole wave shares count all of their bytes.
uint64_t Transfer::scratchOffset(Term resource, uint64_t waveOffset) {
  if (!resource.isConstant() || resource.value() >> 32 != scratchResource >> 32)
    undecided("the buffer resource at line " + Twine(instruction.line) +
              " is not that of scratch memory, and so not modelled");
  return Lo_32(static_cast<uint32_t>(resource.value()) + waveOffset - scratchWaveOffset) /
         wave.size;
}

uint64_t Transfer::addressOf(unsigned lane) {
  uint64_t address = base + (shape.pairStride ? 0 : instruction.immediate);
  if (instruction.operands[Address].kind != Operand::None)
    address += valueOf(Address, lane, wave.isActive(lane));
  if (shape.family == Family::Shared)
    return sharedWindow + Lo_32(address);
  if (shape.family == Family::Scratch || shape.family == Family::Buffer)
    return privateWindow + Lo_32(address);
  if (shape.family != Family::Flat && (isIn(sharedWindow, address) || isIn(privateWindow, address)))
    wave.trap("a global access has an address in LDS or scratch");
  // A scalar load ignores the bits of its address that would misalign it.
  if (shape.family == Family::Scalar)
    return alignDown(address, std::min(4, instruction.opcode->result.width / 8));
  return address;
}

} // namespace lanecheck::amdgcn
