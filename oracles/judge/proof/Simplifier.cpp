#include "oracles/judge/proof/Simplifier.h"

#include "oracles/terms/Apply.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/SaveAndRestore.h"

#include <cmath>

using namespace llvm;

namespace lanecheck {

Term Simplifier::applyRules(ArrayRef<Rule> rules, Term term) {
  for (const Rule &rule : rules) {
    if (!(rule.roots & opSet(term.op())))
      continue;
    Term rewritten = rule.apply(*this, term);
    if (!rewritten || rewritten == term)
      continue;
    if (onRewrite)
      onRewrite(rule, term, rewritten);
    return rewritten;
  }
  return {};
}

Term Simplifier::rewrite(Term term) {
  if (falsehoods.contains(term))
    return Term::boolean(false);
  if (Term rewritten = applyRules(takesFloats(term.op()) ? floatRules() : integerRules(), term))
    return rewritten;
  return lastResort && term.op() != Op::Variable ? lastResort(term) : Term();
}

Term Simplifier::simplify(Term root) {
  if (Term known = root.isConstant() ? root : results.lookup(root))
    return known;
  struct Frame {
    Term term;
    unsigned nextOperand = 0;
    /// What the term has turned into. Its result is this term's.
    Term successor;
  };
  SmallVector<Frame, 16> stack;
  auto enter = [&](Term term) {
    terms.spend();
    if (!term.isConstant() && results.insert(term))
      stack.push_back({term});
  };
  // A term that is met again while it is being worked on stands for itself, which ends a cycle.
  auto resultOf = [&](Term term) {
    Term result = term.isConstant() ? term : results.lookup(term);
    return result ? result : term;
  };

  for (enter(root); !stack.empty();) {
    Frame &frame = stack.back();
    Term term = frame.term;
    if (Term early =
            frame.nextOperand || frame.successor ? Term() : applyRules(earlyRules(), term)) {
      frame.successor = early;
      enter(early);
      continue;
    }
    if (!frame.successor && frame.nextOperand < term.operands().size()) {
      enter(term.operand(frame.nextOperand++));
      continue;
    }
    if (!frame.successor) {
      SmallVector<Term, 4> operands(map_range(term.operands(), resultOf));
      Term next = term.operands() == ArrayRef(operands) ? term : terms.rebuild(term, operands);
      if (next == term)
        next = rewrite(term);
      frame.successor = next ? next : term;
      enter(frame.successor);
      continue;
    }
    Term result = resultOf(frame.successor);
    results[term] = result;
    stack.pop_back();
  }
  return resultOf(root);
}

Term asSwitch(TermBuilder &terms, Term term) {
  Term condition;
  std::array<SmallVector<Term, 4>, 2> ways;
  for (Term part : term.op() == Op::Concat ? term.operands() : ArrayRef(term)) {
    std::array values = {part, part};
    if (!part.isConstant()) {
      Term own = isSwitch(part) || part.op() == Op::SignExtend ? part.operand(0) : part;
      values = isSwitch(part) ? std::array{part.operand(1), part.operand(2)}
                              : std::array{terms.allOnes(part.width()), terms.zero(part.width())};
      if (Term positive = negatedPredicate(own)) {
        own = positive;
        std::swap(values[0], values[1]);
      }
      if (own.width() != 1 || (condition && condition != own))
        return {};
      condition = own;
    }
    for (auto [way, value] : zip(ways, values))
      way.push_back(value);
  }
  return condition ? terms.select(condition, terms.concat(ways[0]), terms.concat(ways[1])) : Term();
}

/// If `term` clears the sign bit of a value, that value's other bits.
static Term magnitudeBits(Term term) {
  bool isAbs = term.op() == Op::Concat && term.operands().size() == 2 && term.operand(1).isFalse();
  return isAbs ? term.operand(0) : Term();
}

/// If `term` is a value with its sign flipped or cleared, that value.
static Term beforeSignChange(Term term) {
  if (Term bits = magnitudeBits(term))
    return bits.op() == Op::Extract && bits.attributes().number == 0 &&
                   bits.operand(0).width() == term.width()
               ? bits.operand(0)
               : Term();
  return negatedFloat(term);
}

/// If the f32 `value` is a bf16 shifted up, that bf16.
static Term shiftedBFloat(TermBuilder &terms, Format format, Term value) {
  bool isShifted = format == Format::F32 && value.op() == Op::Concat && value.operand(0).isZero() &&
                   value.operand(0).width() >= 16;
  return isShifted ? terms.extract(value, 16, 16) : Term();
}

Term Simplifier::asFloat(Format format, Term value, unsigned depth) {
  value = simplify(value);
  if (Term known = floats.lookup(key(format, value)))
    return known;
  Term dropped = dropNaNBits(format, value, depth);
  if (dropped == value)
    return value;
  if (onRewrite)
    onRewrite({"drop NaN bits"}, terms.quiet(format, value), terms.quiet(format, dropped));
  Term result = simplify(dropped);
  return floats[key(format, value)] = result;
}

/// select(c, y + x, y) -> y + select(c, x, -0), for any op with an identity.
Term Simplifier::dropNaNBitsOfSelect(Format format, Term value, unsigned depth) {
  Term condition = value.operand(0);
  std::array arms = {asFloat(format, value.operand(1), depth),
                     asFloat(format, value.operand(2), depth)};
  for (unsigned arm : {0, 1}) {
    Term combined = arms[arm], kept = arms[1 - arm];
    Op op = combined.op();
    if (!isCommutative(op) || !readsNaNsAlike(op) || combined.attributes() != Attributes{format} ||
        !is_contained(combined.operands(), kept))
      continue;
    arms[arm] = combined.operand(combined.operand(0) == kept ? 1 : 0);
    arms[1 - arm] = terms.constant(value.width(), identityOf(op, ScalarType::floating(format)));
    return terms.floatBinary(op, format, kept, terms.select(condition, arms[0], arms[1]));
  }
  return terms.select(condition, arms[0], arms[1]);
}

Term Simplifier::dropNaNBits(Format format, Term value, unsigned depth) {
  if (value.isConstant())
    return isNaN(format, value.value()) ? terms.constant(value.width(), quietNaNBits(format))
                                        : value;
  if (value.op() == Op::Quiet && value.format() == format)
    return dropNaNBits(format, value.operand(0), depth);
  if (Term whole = value.op() == Op::Concat ? asSwitch(terms, value) : Term())
    return whole;
  if (Term narrow = shiftedBFloat(terms, format, value))
    return terms.convert(Format::BF16, format, narrow);
  if (depth == 0)
    return value;
  if (value.op() == Op::Select)
    return dropNaNBitsOfSelect(format, value, depth - 1);
  if (Term original = beforeSignChange(value)) {
    auto change = [&](Term x) { return negatedFloat(value) ? terms.fneg(x) : terms.fabs(x); };
    original = dropNaNBits(format, original, depth - 1);
    if (Term narrow = widenedFloat(original); narrow && resultFormatOf(original) == format)
      return terms.convert(original.format(), format, change(narrow));
    return change(original);
  }
  return value;
}

void Simplifier::assumeFalse(Term condition) {
  condition = simplify(condition);
  if (condition.isConstant())
    return;
  falsehoods.insert(condition);
  results[condition] = Term::boolean(false);
  if (condition.op() == Op::IsNaN)
    notNaN.insert(key(condition.format(), condition.operand(0)));
}

void Simplifier::assumeNotSignalling(Format format, Term value) {
  value = simplify(value);
  SaveAndRestore isNoUse(reliesOnNoSignallingNaN);
  if (!isNeverSignalling(format, value))
    notSignalling.insert(key(format, value));
}

/// Whether the value is put together from parts, of which one clears a bit of the exponent.
static bool isVisiblyFinite(Format format, Term value) {
  unsigned offset = 0;
  for (Term part : value.op() == Op::Concat ? value.operands() : ArrayRef<Term>()) {
    Bits mayBeSet = 0;
    for (Term way : part.op() == Op::Select ? part.operands().drop_front() : ArrayRef(part))
      mayBeSet |= way.isConstant() ? way.value() : ~Bits(0);
    if ((~mayBeSet & lowBits(part.width())) << offset & infinityBits(format))
      return true;
    offset += part.width();
  }
  return false;
}

bool Simplifier::isNeverNaN(Format format, Term value, unsigned depth) {
  if (value.isConstant())
    return !isNaN(format, value.value());
  if (isVisiblyFinite(format, value))
    return true;
  if (notNaN.contains(key(format, value)))
    return true;
  if (depth == 0)
    return false;
  auto holds = [&](Term operand) { return isNeverNaN(format, operand, depth - 1); };
  Op op = value.op();
  bool result = false;
  if (op == Op::Select)
    result = all_of(value.operands().drop_front(), holds);
  else if (Term original = beforeSignChange(value))
    result = holds(original);
  else if (Term narrow = shiftedBFloat(terms, format, value))
    result = isNeverNaN(Format::BF16, narrow, depth - 1);
  else if (resultFormatOf(value) != format)
    result = false;
  else if (op == Op::FMinimumNumber || op == Op::FMaximumNumber)
    result = any_of(value.operands(), holds);
  else if (isFloatMinMax(op) || op == Op::Quiet || op == Op::FlushDenormal)
    result = all_of(value.operands(), holds);
  else if (op == Op::FConvert)
    result = isNeverNaN(value.format(), value.operand(0), depth - 1);
  else
    result = op == Op::SignedToFloat || op == Op::UnsignedToFloat;
  // Remembered, so that a chain of any length needs only a short look back at each link.
  if (result)
    notNaN.insert(key(format, value));
  return result;
}

bool Simplifier::isNeverInfinite(Format format, Term value, unsigned depth) {
  if (value.isConstant())
    return magnitudeOf(format, value.value()) != infinityBits(format);
  auto isNever = [&](double infinity) {
    return falsehoods.contains(
        terms.compare(FloatPredicate::OEq, format, value, terms.floatConstant(format, infinity)));
  };
  if (notInfinite.contains(key(format, value)) || isVisiblyFinite(format, value) ||
      (isNever(INFINITY) && isNever(-INFINITY)))
    return true;
  bool picksAnOperand =
      (isFloatMinMax(value.op()) || value.op() == Op::Quiet) && value.format() == format;
  bool isSelect = value.op() == Op::Select;
  bool result = depth && (picksAnOperand || isSelect) &&
                all_of(value.operands().drop_front(isSelect),
                       [&](Term operand) { return isNeverInfinite(format, operand, depth - 1); });
  if (result)
    notInfinite.insert(key(format, value));
  return result;
}

bool Simplifier::isNeverDenormal(Format format, Term value, unsigned depth) {
  if (value.isConstant())
    return !isDenormal(format, value.value());
  if ((value.op() == Op::FlushDenormal && value.format() == format) ||
      notDenormal.contains(key(format, value)))
    return true;
  auto holds = [&](Term operand) { return depth && isNeverDenormal(format, operand, depth - 1); };
  bool result = false;
  if (value.op() == Op::Select)
    result = all_of(value.operands().drop_front(), holds);
  else if (Term original = beforeSignChange(value))
    result = holds(original);
  else if ((isFloatMinMax(value.op()) || value.op() == Op::Quiet) && value.format() == format)
    result = all_of(value.operands(), holds);
  else
    result = isTooCoarseForDenormals(format, value);
  if (result)
    notDenormal.insert(key(format, value));
  return result;
}

bool Simplifier::isNeverSignalling(Format format, Term value, unsigned depth) {
  if (value.isConstant())
    return !isSignallingNaN(format, value.value());
  if (notNaN.contains(key(format, value)) || isVisiblyFinite(format, value))
    return true;
  if (notSignalling.contains(key(format, value))) {
    reliesOnNoSignallingNaN = true;
    return true;
  }
  auto holds = [&](Term operand) { return depth && isNeverSignalling(format, operand, depth - 1); };
  if (value.op() == Op::Select)
    return all_of(value.operands().drop_front(), holds);
  if (Term original = beforeSignChange(value))
    return holds(original);
  if (Term narrow = shiftedBFloat(terms, format, value))
    return isNeverSignalling(Format::BF16, narrow, depth);
  if (resultFormatOf(value) != format || isChoice(value.op()))
    return false;
  return value.op() != Op::FlushDenormal || holds(value.operand(0));
}

} // namespace lanecheck
