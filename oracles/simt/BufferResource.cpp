#include "oracles/simt/BufferResource.h"

#include "oracles/simt/FewValues.h"

#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace lanecheck {

bool addsLaneToIndex(TermBuilder &terms, Term resource) {
  return terms.bit(resource, 119).isTrue();
}

namespace {

class Resource {
public:
  Resource(Run &run, const BufferOperands &operands, unsigned byte, unsigned bytes, unsigned line)
      : terms(run.terms), generation(run.launch.target.chip->generation()),
        resource(operands.resource), isStructured(operands.index), byte(byte), bytes(bytes),
        line(line), base(field(0, 48)), stride(field(48, 14)),
        scalarOffset(concrete(operands.scalarOffset, "an address")),
        records(terms.extract(resource, 64, 32)) {
    if (generation >= 11 ? field(62, 2) : field(63, 1))
      refuse("swizzles");
    if (field(119, 1) || field(126, 2) || (generation >= 12 && field(121, 3)))
      refuse("is of a kind that is not modelled");
    // The chips take such a resource for unbound, but only some of the manuals say so.
    if (!(generation == 9 ? field(111, 4) : field(108, generation == 10 ? 7 : 6)) &&
        !records.isZero())
      refuse("has the data format 0");
    if (generation >= 12)
      stride *= std::array{1, 4, 8, 32}[field(114, 2)];
  }

  /// Data may choose between an offset and others that are out of range, as in `mask ? i : far`.
  BufferElement locate(Term indexAndOffset) const {
    BufferElement element{base, Term::boolean(false)};
    for (auto [condition, both] : casesOfAddress(terms, indexAndOffset)) {
      BufferElement found = locate(Lo_32(both), Hi_32(both));
      if (found.isInRange.isFalse())
        continue;
      if (!element.isInRange.isFalse() && found.address != element.address)
        concrete(indexAndOffset, "an address");
      element = {found.address,
                 terms.bitOr(element.isInRange, terms.bitAnd(condition, found.isInRange))};
    }
    return element;
  }

private:
  uint64_t field(unsigned lowest, unsigned width) const {
    return concrete(terms.extract(resource, lowest, width), "a buffer resource");
  }
  [[noreturn]] void refuse(const Twine &what) const {
    undecided("the buffer resource at line " + Twine(line) + " " + what);
  }
  Term hasMoreRecordsThan(uint64_t count) const {
    return count >= UINT32_MAX ? Term::boolean(false)
                               : terms.binary(Op::ULt, terms.constant(32, count), records);
  }
  /// For two readings of the manuals.
  Term agreed(Term first, Term second, const char *question) const {
    if (first == second)
      return first;
    concrete(terms.bitXor(first, second), "the range check of a buffer access");
    undecided("it is not known whether " + Twine(question) + ", at line " + Twine(line));
  }

  Term isInRange(uint64_t index, uint64_t offset) const {
    if (generation == 9) {
      if (isStructured && stride == 0)
        refuse("has an index and no stride");
      return hasMoreRecordsThan(isStructured ? index : offset);
    }
    uint64_t last = offset + bytes - 1;
    switch (field(124, 2)) {
    case 0:
      return terms.bitAnd(hasMoreRecordsThan(index),
                          Term::boolean((generation == 10 ? offset : last) < stride));
    case 1:
      return hasMoreRecordsThan(index);
    case 2:
      return hasMoreRecordsThan(0);
    default:
      // LLVM's intrinsics say that it does not, and the RDNA manuals that it does.
      return agreed(hasMoreRecordsThan(last), hasMoreRecordsThan(last + scalarOffset),
                    "the scalar offset counts in the range check");
    }
  }

  BufferElement locate(uint64_t index, uint64_t first) const {
    uint64_t offset = first + byte, distance = scalarOffset + index * stride + offset;
    Term holds = agreed(isInRange(index, offset), isInRange(index, Lo_32(offset)),
                        "the later words of a buffer access wrap round");
    if (holds.isFalse())
      return {base, holds};
    if (distance > Launch::maxBufferBytes)
      concrete(holds, "whether a far buffer access is in range");
    if (spaceOfAddress(base + distance) != Space::Global)
      refuse("leads out of global memory");
    return {base + distance, holds};
  }

  TermBuilder &terms;
  unsigned generation;
  Term resource;
  bool isStructured;
  unsigned byte, bytes, line;
  uint64_t base, stride, scalarOffset;
  Term records;
};

} // namespace

BufferElement locateInBuffer(Run &run, BufferOperands operands, unsigned byte, unsigned bytes,
                             unsigned line) {
  return Resource(run, operands, byte, bytes, line)
      .locate(run.terms.concat(
          {operands.index ? operands.index : run.terms.zero(32), operands.offset}));
}

} // namespace lanecheck
