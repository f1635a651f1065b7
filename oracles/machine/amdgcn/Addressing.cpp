#include "oracles/machine/amdgcn/Addressing.h"

#include "oracles/machine/amdgcn/Abi.h"

using namespace llvm;

namespace lanecheck::amdgcn {

void trapIf(Wavefront &wave, Term guard, const Twine &what) {
  if (!guard.isTrue())
    needConcreteInputs("whether " + what + " depends on data", guard);
  wave.trap(what);
}

Addressing::Addressing(Wavefront &wave, const Instruction &instruction, Family family,
                       int64_t offset, unsigned bytes)
    : wave(wave), instruction(instruction), family(family), offset(offset), bytes(bytes) {
  if (instruction.hasIndex)
    undecided("the index into buffer scratch at line " + Twine(instruction.line) +
              " is not modelled");
  if (family == Family::Buffer && bytes > 4)
    undecided("the manuals forbid the access to more than a word of buffer scratch at line " +
              Twine(instruction.line));
  if (family == Family::Scalar)
    uniform = scalarAddress();
  else
    uniform = offset + (family == Family::Buffer ? bufferOffset() : valueOf(Base));
}

void Addressing::trap(unsigned lane, const Twine &what) const {
  trapIf(wave, family == Family::Scalar ? wave.isReached() : wave.effectGuard(lane), what);
}

uint64_t Addressing::valueOf(MemorySlot slot) const {
  return has(slot) ? concrete(wave.read(instruction.operands[slot]), "an address") : 0;
}

/// Each part loses the bits that would misalign it, before they are added.
uint64_t Addressing::scalarAddress() const {
  uint64_t mask = -uint64_t{std::min(bytes, 4U)}, added = valueOf(ScalarOffset);
  if (instruction.operands[ScalarOffset].kind == Operand::Constant)
    added = SignExtend64<32>(added);
  uint64_t distance = (added & mask) + (offset & mask);
  if (static_cast<int64_t>(distance) < 0)
    trap(0, "the offsets of a scalar load have a negative sum");
  return (valueOf(Base) & mask) + distance;
}

/// Scratch interleaves the lanes word by word, and the offsets that the whole wave shares are added
/// after that.
uint64_t Addressing::bufferOffset() const {
  Term resource = wave.read(instruction.operands[Base]);
  constexpr unsigned baseWidth = 48;
  if (!resource.isConstant() || resource.value() >> baseWidth != scratchResource >> baseWidth)
    undecided("the buffer resource at line " + Twine(instruction.line) +
              " is not that of scratch memory, and so not modelled");
  uint64_t shared =
      static_cast<uint64_t>(resource.value() - scratchResource) + valueOf(ScalarOffset);
  if (!isUInt<32>(shared))
    fault("the buffer access at line " + Twine(instruction.line) + " misses the wave's scratch");
  if (shared % (4 * wave.size) != 0)
    undecided("the scalar offset at line " + Twine(instruction.line) +
              " leads into the scratch of other lanes, which is not modelled");
  return shared / wave.size;
}

void Addressing::requireFlatScratch(unsigned lane) const {
  Registers &registers = wave.registers();
  constexpr uint64_t expected = flatScratchBase + scratchWaveOffset;
  if (!registers.read(scalarRegister(FlatScratchLow)).is(Lo_32(expected)) ||
      !registers.read(scalarRegister(FlatScratchHigh)).is(Hi_32(expected)))
    trap(lane, "FLAT_SCRATCH is not the wave's scratch for a private access");
}

void Addressing::checkScratch(unsigned lane, uint64_t own) const {
  requireFlatScratch(lane);
  if (wave.generation < 12 && !isUInt<32>(uniform + own))
    trap(lane, "a scratch address is out of range, as its registers are unsigned");
  // The errata that LLVM calls negative-scratch-offset-bug and the SVS swizzle bug.
  if (wave.generation == 9 && has(Base) && offset < 0)
    trap(lane, "a scratch access adds a negative offset to a scalar register");
  if (wave.generation == 11 && has(Base) && has(Address) && own % 4 + uniform % 4 >= 4)
    trap(lane, "the vector and scalar parts of a scratch address carry out of their low two bits");
}

uint64_t Addressing::addressOf(unsigned lane, uint64_t own) const {
  uint64_t address = uniform + own;
  switch (family) {
  case Family::Shared:
    // From gfx9 on, a base may be negative and M0 sets no limit.
    return sharedWindow + Lo_32(address);
  case Family::Scratch:
    checkScratch(lane, own);
    return privateWindow + Lo_32(address);
  case Family::Buffer:
    if (address % 4 + bytes > 4)
      wave.run.assumptions.insert("an access to buffer scratch may straddle two words");
    return privateWindow + Lo_32(address);
  case Family::Flat:
    if (spaceAt(own) != spaceAt(address))
      trap(lane, "the offset of a flat access leads out of the aperture of its base");
    if (spaceAt(address) == Space::Private)
      requireFlatScratch(lane);
    return address;
  case Family::Global:
  case Family::Scalar:
    if (spaceAt(address) != Space::Global)
      trap(lane, "a global access has an address in LDS or scratch");
    return address;
  }
  llvm_unreachable("all families are handled");
}

} // namespace lanecheck::amdgcn
