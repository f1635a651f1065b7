// TermBuilder: moving bits. `Concat` floats to the outside of a term and `Extract` sinks.
#include "oracles/terms/TermBuilder.h"

#include "llvm/ADT/SmallVector.h"

using namespace llvm;

namespace lanecheck {

static bool splitsFreely(Term term) {
  return term.isConstant() || term.op() == Op::Concat || term.op() == Op::SignExtend;
}

Term TermBuilder::extract(Term a, unsigned lowest, unsigned width) {
  if (width == 0 || lowest >= a.width() || width > a.width() - lowest)
    throw TermError(("no " + Twine(width) + " bits from bit " + Twine(lowest) + " in a value of " +
                     Twine(a.width()))
                        .str());
  if (width == a.width())
    return a;
  switch (a.op()) {
  case Op::Constant:
    return constant(width, a.value() >> lowest);
  case Op::Extract:
    return extract(a.operand(0), a.attributes().number + lowest, width);
  case Op::SignExtend: {
    Term narrow = a.operand(0);
    unsigned from = std::min(lowest, narrow.width() - 1);
    return sext(extract(narrow, from, std::min(width, narrow.width() - from)), width);
  }
  case Op::Concat: {
    if (width == 1 && a.operands().size() == a.width())
      return a.operand(lowest);
    SmallVector<Term, 8> pieces;
    for (Term part : a.operands()) {
      if (lowest >= part.width()) {
        lowest -= part.width();
        continue;
      }
      unsigned taken = std::min(width, part.width() - lowest);
      pieces.push_back(extract(part, lowest, taken));
      lowest = 0;
      width -= taken;
      if (width == 0)
        break;
    }
    return concat(pieces);
  }
  case Op::And:
  case Op::Or:
  case Op::Xor:
    // With two open operands, sinking could take time exponential in the depth.
    if (a.operands().size() == 2 && (splitsFreely(a.operand(0)) || splitsFreely(a.operand(1))))
      return binary(a.op(), extract(a.operand(0), lowest, width),
                    extract(a.operand(1), lowest, width));
    break;
  case Op::Select:
    // A select of one value marks that value, and the mark must stay.
    if (a.operand(1) == a.operand(2))
      break;
    // An open arm stays whole for the next step to read, unless leftover bits must be cut away.
    if ((splitsFreely(a.operand(1)) && splitsFreely(a.operand(2))) ||
        (a.contains(VariableKind::Undefined) &&
         (splitsFreely(a.operand(1)) || splitsFreely(a.operand(2)))))
      return select(a.operand(0), extract(a.operand(1), lowest, width),
                    extract(a.operand(2), lowest, width));
    break;
  case Op::Add:
  case Op::Sub:
  case Op::Mul:
    // Code computes on registers whose upper bits are leftovers. On constant inputs, the low bits
    // of the result must still be constants.
    if (unsigned end = lowest + width; end < a.width() && a.contains(VariableKind::Undefined) &&
                                       !a.contains(VariableKind::Input) &&
                                       a.operands().size() == 2 &&
                                       (splitsFreely(a.operand(0)) || splitsFreely(a.operand(1))))
      return extract(binary(a.op(), trunc(a.operand(0), end), trunc(a.operand(1), end)), lowest,
                     width);
    break;
  default:
    break;
  }
  return intern(Op::Extract, width, {a}, {.number = lowest});
}

/// The one term that `high` on top of `low` makes, if there is one.
Term TermBuilder::joinAdjacent(Term low, Term high) {
  unsigned width = low.width() + high.width();
  if (low.isConstant() || high.isConstant())
    return low.isConstant() && high.isConstant()
               ? constant(width, high.value() << low.width() | low.value())
               : Term();
  Term highBase = high.op() == Op::SignExtend ? high.operand(0) : high;
  if (low.op() == Op::Extract && highBase.op() == Op::Extract &&
      low.operand(0) == highBase.operand(0) &&
      low.attributes().number + low.width() == highBase.attributes().number)
    return sext(extract(low.operand(0), low.attributes().number, low.width() + highBase.width()),
                width);
  if (highBase.width() == 1 && highBase == bit(low, low.width() - 1))
    return sext(low, width);
  return {};
}

Term TermBuilder::concat(ArrayRef<Term> parts) {
  if (parts.size() == 1)
    return parts[0];
  unsigned width = 0;
  for (Term part : parts)
    width += part.width();
  if (width == 0 || width > maxWidth)
    throw TermError("a value of " + std::to_string(width) + " bits");

  SmallVector<Term, 64> joined;
  auto append = [&](Term part) {
    while (!joined.empty()) {
      Term both = joinAdjacent(joined.back(), part);
      if (!both || both.op() == Op::Concat)
        break;
      joined.pop_back();
      part = both;
    }
    joined.push_back(part);
  };
  for (Term part : parts) {
    if (part.op() != Op::Concat)
      append(part);
    else
      for (Term inner : part.operands())
        append(inner);
  }
  return joined.size() == 1 ? joined[0] : intern(Op::Concat, width, joined);
}

Term TermBuilder::insert(Term a, unsigned lowest, Term field) {
  unsigned end = lowest + field.width();
  SmallVector<Term, 3> parts;
  if (lowest)
    parts.push_back(trunc(a, lowest));
  parts.push_back(field);
  if (end != a.width())
    parts.push_back(extract(a, end, a.width() - end));
  return concat(parts);
}

Term TermBuilder::zext(Term a, unsigned width) {
  if (width <= a.width())
    return trunc(a, width);
  if (a.isConstant() && width <= maxWidth)
    return constant(width, a.value());
  return concat({a, zero(width - a.width())});
}

Term TermBuilder::sext(Term a, unsigned width) {
  if (width <= a.width())
    return trunc(a, width);
  if (width > maxWidth)
    throw TermError("a value of " + std::to_string(width) + " bits");
  if (a.isConstant())
    return constant(width, toSigned(a.value(), a.width()));
  if (a.op() == Op::SignExtend)
    return sext(a.operand(0), width);
  if (a.op() != Op::Concat)
    return intern(Op::SignExtend, width, {a});
  SmallVector<Term, 8> parts(a.operands());
  parts.back() = sext(parts.back(), parts.back().width() + width - a.width());
  return concat(parts);
}

Term TermBuilder::reverseBits(Term a) {
  SmallVector<Term, 64> bits;
  for (unsigned index = a.width(); index-- > 0;)
    bits.push_back(bit(a, index));
  return concat(bits);
}

Term TermBuilder::foldShift(Op op, Term a, unsigned amount) {
  unsigned width = a.width();
  if (op == Op::AShr)
    amount = std::min(amount, width - 1);
  if (amount == 0)
    return a;
  if (amount == width)
    return zero(width);
  if (op == Op::Shl)
    return concat({zero(amount), trunc(a, width - amount)});
  return extend(extract(a, amount, width - amount), width, op == Op::AShr);
}

/// Bit i is set if a part of `term` begins at bit i, bit 0 apart.
static Bits boundariesOf(Term term) {
  Bits boundaries = 0;
  if (term.op() == Op::Concat) {
    unsigned offset = 0;
    for (Term part : term.operands().drop_back())
      boundaries |= Bits(1) << (offset += part.width());
  }
  return boundaries;
}

Term TermBuilder::foldBitwiseByParts(Op op, Term a, Term b) {
  // A mask with more changes than this is data, not a way to pick fields.
  constexpr int maxMaskChanges = 4;
  unsigned width = a.width();
  Bits boundaries = boundariesOf(a) | boundariesOf(b);
  if (!boundaries && b.isConstant() && op != Op::Xor) {
    Bits changes = (b.value() ^ b.value() << 1) & lowBits(width) & ~Bits(1);
    if (__builtin_popcountg(changes) <= maxMaskChanges)
      boundaries = changes;
  }
  if (!boundaries) {
    if (a.op() != Op::SignExtend)
      return {};
    unsigned narrow = a.operand(0).width();
    if (b.op() == Op::SignExtend)
      narrow = std::max(narrow, b.operand(0).width());
    else if (!b.isConstant() || sext(trunc(b, narrow), width) != b)
      return {};
    return sext(binary(op, trunc(a, narrow), trunc(b, narrow)), width);
  }

  SmallVector<Term, 64> parts;
  for (unsigned from = 0; from < width; boundaries &= boundaries - 1) {
    unsigned to = boundaries ? __builtin_ctzg(boundaries) : width;
    parts.push_back(binary(op, extract(a, from, to - from), extract(b, from, to - from)));
    from = to;
  }
  return concat(parts);
}

} // namespace lanecheck
