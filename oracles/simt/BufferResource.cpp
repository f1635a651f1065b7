#include "oracles/simt/BufferResource.h"

#include "oracles/terms/Walk.h"

#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace lanecheck {

bool addsLaneToIndex(TermBuilder &terms, Term resource) {
  return terms.bit(resource, 119).isTrue();
}

/// A condition on data that `number` is chosen by, as in `mask ? offset : far`.
static Term conditionIn(Term number) {
  constexpr unsigned maxDepth = 8;
  Term term = number;
  for (unsigned depth = 0; depth < maxDepth && term.width() > 1; ++depth) {
    const Term *open = find_if(term.operands(), [](Term part) { return !part.isConstant(); });
    if (open == term.operands().end())
      break;
    term = *open;
  }
  if (term.width() > 1)
    needConcreteInputs("an address depends on data", number);
  return term;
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

  /// Tries both sides of the conditions that choose the index and the offset.
  BufferElement locate(Term index, Term offset, unsigned conditionsLeft) {
    if (index.isConstant() && offset.isConstant())
      return locate(index.value(), offset.value());
    Term open = index.isConstant() ? offset : index, condition = conditionIn(open);
    if (conditionsLeft == 0)
      needConcreteInputs("an address depends on data", open);
    auto locateIf = [&](bool holds) {
      auto isCondition = [&](Term term) { return term == condition; };
      DenseMap<Term, Term> images{{condition, Term::boolean(holds)}};
      auto imageOf = [&](Term term) { return images.lookup_or(term, term); };
      for (Term term : postOrder({index, offset}, [](Term term) { return term.width() == 1; }))
        if (!isCondition(term) && term.width() > 1 && !term.operands().empty())
          images[term] = terms.rebuild(term, to_vector(map_range(term.operands(), imageOf)));
      return locate(imageOf(index), imageOf(offset), conditionsLeft - 1);
    };
    BufferElement first = locateIf(true), second = locateIf(false);
    if (!first.isInRange.isFalse() && !second.isInRange.isFalse() &&
        first.address != second.address)
      needConcreteInputs("an address depends on data", open);
    return {first.isInRange.isFalse() ? second.address : first.address,
            terms.select(condition, first.isInRange, second.isInRange)};
  }

private:
  uint64_t field(unsigned lowest, unsigned width) const {
    return concrete(terms.extract(resource, lowest, width), "a buffer resource");
  }
  [[noreturn]] void refuse(const Twine &what) const {
    undecided("the buffer resource at line " + Twine(line) + " " + what);
  }
  Term hasMoreRecordsThan(uint64_t count) const {
    return count >= UINT32_MAX
               ? Term::boolean(false)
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
  constexpr unsigned maxConditions = 4;
  return Resource(run, operands, byte, bytes, line)
      .locate(operands.index ? operands.index : run.terms.zero(32), operands.offset, maxConditions);
}

} // namespace lanecheck
