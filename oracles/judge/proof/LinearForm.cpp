// Sums as linear combinations modulo 2^width. Three identities over the integers do the work:
//
//   bits [k, k + w) of x  =  (x >> k) - 2^w (x >> (k + w))     pieces of a value join again
//   sext(x)               =  x - 2^w (x >> (w - 1))            modulo the new width
//   2^w carry(a, b, in)   =  a + b + in - (a + b + in mod 2^w) carry chains cancel
#include "oracles/judge/proof/NormalForm.h"

#include "llvm/ADT/STLExtras.h"

#include <map>

using namespace llvm;

namespace lanecheck {
namespace {

Bits shifted(Bits value, unsigned amount) { return amount < maxWidth ? value << amount : 0; }

class LinearCombination {
public:
  LinearCombination(NormalForm &normalForm, unsigned width)
      : normalForm(normalForm), terms(normalForm.terms), width(width) {}

  /// Adds `factor` times the unsigned value of a simplified term.
  void add(Term term, Bits factor) {
    if (term.isConstant())
      constant += factor * term.value();
    else
      waiting.add(term, factor);
  }

  /// Opens all that was added. Gives the width of the widest carry that is left, else 0.
  unsigned expand();
  /// Adds the sum of `lowerWidth` bits in which an opened carry chain ends, if there is one.
  bool addLowerPart(unsigned lowerWidth);
  Term toTerm();

private:
  /// How many low bits of a value with this factor matter.
  unsigned neededBits(Bits factor) const {
    factor &= lowBits(width);
    return factor ? width - __builtin_ctzg(factor) : 0;
  }
  bool open(Term term, Bits factor);
  bool openCarry(Term carry, Bits factor);
  bool openProduct(Term product, Bits factor);
  void addProduct(Term product, Bits factor);
  void addForm(Term form, Bits factor);

  NormalForm &normalForm;
  TermBuilder &terms;
  unsigned width;
  Bits constant = 0;
  WaitingTerms waiting;
  std::map<Term, Bits> closed;
  SmallVector<Term> wrappedSums;
  /// The factor of `base >> shift`, for a normal form `base`.
  std::map<std::pair<Term, unsigned>, Bits> shiftedBases;
};

bool LinearCombination::openCarry(Term carry, Bits factor) {
  Term a = carry.operand(0), b = carry.operand(1), in = carry.operand(2);
  unsigned carryWidth = a.width();
  if (carryWidth >= width || (factor & lowBits(carryWidth)))
    return false;
  Bits unit = toSigned(factor, width) >> carryWidth;
  Op op = carry.op() == Op::Carry ? Op::Add : Op::Sub;
  Term wrapped = terms.binary(op, terms.binary(op, a, b), terms.zext(in, carryWidth));
  Bits sign = op == Op::Add ? unit : -unit;
  add(a, sign);
  add(b, unit);
  add(in, unit);
  add(wrappedSums.emplace_back(normalForm.simplifier.simplify(wrapped)), -sign);
  return true;
}

/// A product of two values of two words each, as the three products of words that a chip makes.
bool LinearCombination::openProduct(Term product, Bits factor) {
  constexpr unsigned word = NormalForm::wordWidth;
  unsigned needed = neededBits(factor);
  auto isProduct = [](Term operand) { return operand.op() == Op::Mul; };
  if (needed <= word || needed > 2 * word || product.width() < needed ||
      any_of(product.operands(), isProduct))
    return false;
  unsigned rest = needed - word;
  auto low = [&](unsigned index, unsigned width) {
    return terms.zext(terms.trunc(product.operand(index), word), width);
  };
  auto high = [&](unsigned index) { return normalForm.slice(product.operand(index), word, rest); };
  if (high(0).isZero() && high(1).isZero())
    return false;
  add(normalForm.simplifier.simplify(terms.mul(low(0, needed), low(1, needed))), factor);
  for (unsigned index : {0, 1})
    add(normalForm.simplifier.simplify(terms.mul(high(index), low(1 - index, rest))),
        factor << word);
  return true;
}

bool LinearCombination::open(Term term, Bits factor) {
  Op op = term.op();
  bool mayWrap = term.width() < neededBits(factor);
  if ((op == Op::Add || op == Op::Mul) && mayWrap)
    mayWrap = normalForm.upperBound(term) == lowBits(term.width());
  switch (op) {
  case Op::Add:
  case Op::Sub:
    if (mayWrap)
      return false;
    add(term.operand(0), factor);
    add(term.operand(1), op == Op::Add ? factor : -factor);
    return true;
  case Op::Mul:
    if (mayWrap)
      return false;
    if (!term.operand(1).isConstant())
      return openProduct(term, factor);
    add(term.operand(0), factor * term.operand(1).value());
    return true;
  case Op::Xor:
    // Flipping the top bit adds it.
    if (!mayWrap && term.width() > 1 && term.operand(1).is(signBit(term.width()))) {
      add(term.operand(0), factor);
      add(term.operand(1), factor);
      return true;
    }
    if (!term.operand(1).isAllOnes())
      return false;
    add(term.operand(1), factor);
    add(term.operand(0), -factor);
    return true;
  case Op::Select:
    if (!isSwitch(term))
      return false;
    add(term.operand(2), factor);
    add(term.operand(0), factor * (term.operand(1).value() - term.operand(2).value()));
    return true;
  case Op::Concat:
    for (Term part : term.operands()) {
      add(part, factor);
      factor = shifted(factor, part.width());
    }
    return true;
  case Op::SignExtend: {
    Term narrow = term.operand(0);
    add(narrow, factor);
    add(normalForm.slice(narrow, narrow.width() - 1, 1),
        shifted(factor, term.width()) - shifted(factor, narrow.width()));
    return true;
  }
  case Op::Extract: {
    // An upper word of a sum is the sum of the upper words, and a carry.
    Term sum = term.operand(0);
    unsigned lowest = term.attributes().number;
    // The second word of a product, in its place, is the product less its first word.
    if (sum.op() == Op::Mul && lowest == NormalForm::wordWidth && width > lowest &&
        !(factor & lowBits(lowest))) {
      Bits unit = toSigned(factor, width) >> lowest;
      add(normalForm.slice(sum, 0, lowest + term.width()), unit);
      add(normalForm.slice(sum, 0, lowest), -unit);
      return true;
    }
    if (mayWrap || lowest % NormalForm::wordWidth || (sum.op() != Op::Add && sum.op() != Op::Sub))
      return false;
    Bits sign = sum.op() == Op::Add ? factor : -factor;
    add(normalForm.slice(sum.operand(0), lowest, term.width()), factor);
    add(normalForm.slice(sum.operand(1), lowest, term.width()), sign);
    add(normalForm.simplifier.simplify(
            terms.build(sum.op() == Op::Add ? Op::Carry : Op::Borrow, 1,
                        {terms.trunc(sum.operand(0), lowest), terms.trunc(sum.operand(1), lowest),
                         Term::boolean(false)})),
        sign);
    return true;
  }
  case Op::Carry:
  case Op::Borrow:
    return openCarry(term, factor);
  default:
    return false;
  }
}

unsigned LinearCombination::expand() {
  while (!waiting.empty()) {
    terms.spend(2);
    auto [term, factor] = waiting.takeYoungest();
    if (auto earlier = closed.find(term); earlier != closed.end()) {
      factor += earlier->second;
      closed.erase(earlier);
    }
    if (neededBits(factor) && !open(term, factor))
      closed[term] = factor;
  }
  unsigned widestCarry = 0;
  for (auto [term, factor] : closed)
    if (term.op() == Op::Carry || term.op() == Op::Borrow)
      widestCarry = std::max(widestCarry, term.operand(0).width());
  return widestCarry;
}

bool LinearCombination::addLowerPart(unsigned lowerWidth) {
  // The lowest words of a chain's sums nest, so the last sum has the youngest.
  Term last, lastWord;
  for (Term wrapped : wrappedSums) {
    Term word = normalForm.slice(wrapped, 0, std::min(wrapped.width(), NormalForm::wordWidth));
    if (wrapped.width() == lowerWidth && !word.isConstant() && (!last || lastWord < word))
      std::tie(last, lastWord) = std::pair(wrapped, word);
  }
  if (last) {
    add(last, 1);
    expand();
  }
  return static_cast<bool>(last);
}

void LinearCombination::addForm(Term form, Bits factor) {
  if (form.isConstant()) {
    constant += factor * form.value();
  } else if (form.op() == Op::Concat) {
    for (Term part : form.operands()) {
      addForm(part, factor);
      factor = shifted(factor, part.width());
    }
  } else if (form.op() == Op::Extract) {
    unsigned lowest = form.attributes().number;
    shiftedBases[{form.operand(0), lowest}] += factor;
    if (lowest + form.width() < form.operand(0).width())
      shiftedBases[{form.operand(0), lowest + form.width()}] -= shifted(factor, form.width());
  } else {
    shiftedBases[{form, 0}] += factor;
  }
}

/// For a product whose wrapping does not matter: its constant factor moves out.
void LinearCombination::addProduct(Term product, Bits factor) {
  Term form = normalForm.formOfChain(product);
  if (form.op() == Op::Mul && form.operands().back().isConstant()) {
    factor *= form.operands().back().value();
    ArrayRef<Term> rest = form.operands().drop_back();
    form = rest.size() == 1 ? rest[0] : terms.intern(Op::Mul, form.width(), rest);
  }
  addForm(form, factor);
}

Term LinearCombination::toTerm() {
  for (auto [term, factor] : closed) {
    // A product that cannot wrap is done at the width that it fills.
    Bits bound = term.op() == Op::Mul ? normalForm.upperBound(term) : lowBits(term.width());
    unsigned filled = maxWidth - __builtin_clzg(bound | 1);
    Term needed = normalForm.slice(term, 0, std::min(filled, neededBits(factor)));
    if (needed.op() == Op::Mul && (needed.width() == neededBits(factor) ||
                                   normalForm.upperBound(needed) < lowBits(needed.width())))
      addProduct(needed, factor);
    else
      addForm(normalForm.formOf(needed), factor);
  }

  // Back from shifts to the slices between them.
  SmallVector<std::pair<Term, Bits>, 16> slices;
  Bits all = lowBits(width), factor = 0, anyFactor = 0, bound = 0;
  bool mayWrap = false;
  for (auto entry = shiftedBases.begin(); entry != shiftedBases.end();) {
    auto [base, lowest] = entry->first;
    factor += entry->second;
    do
      ++entry;
    while (entry != shiftedBases.end() && entry->first.first == base && !(entry->second & all));
    bool continues = entry != shiftedBases.end() && entry->first.first == base;
    unsigned length = (continues ? entry->first.second : base.width()) - lowest;
    if (unsigned needed = std::min(length, neededBits(factor))) {
      // -x is ~x less a constant. With no negative factor, a count is seen not to wrap.
      Term slice = terms.extract(base, lowest, needed);
      bool isNegative = (factor & all) > signBit(width);
      Bits times = (isNegative ? -factor : factor) & all, most = 0;
      if (isNegative) {
        slice = terms.intern(Op::Xor, needed, {slice, terms.allOnes(needed)});
        constant += factor * lowBits(needed);
      }
      slices.emplace_back(slice, times);
      anyFactor |= times;
      mayWrap |= __builtin_mul_overflow(times, lowBits(needed), &most) ||
                 __builtin_add_overflow(bound, most, &bound);
    }
    factor = continues ? shifted(factor, length) : 0;
  }
  constant &= all;
  mayWrap |= __builtin_add_overflow(bound, constant, &bound);
  if (slices.empty())
    return terms.constant(width, constant);

  // Bits that the slices cannot reach stay outside the sum, where a shift or extension leaves them.
  unsigned low = __builtin_ctzg(anyFactor);
  unsigned high = mayWrap ? width : std::min<unsigned>(width, maxWidth - __builtin_clzg(bound));
  SmallVector<Term, 16> addends;
  for (auto [slice, times] : slices) {
    Term value = terms.zext(slice, high - low);
    addends.push_back(
        times >> low == 1
            ? value
            : terms.intern(Op::Mul, high - low, {value, terms.constant(high - low, times >> low)}));
  }
  if (constant >> low)
    addends.push_back(terms.constant(high - low, constant >> low));
  Term sum = addends.size() == 1 ? addends[0] : terms.intern(Op::Add, high - low, addends);
  return terms.zext(low ? terms.concat({terms.constant(low, constant), sum}) : sum, width);
}

} // namespace

Term linearForm(NormalForm &normalForm, Term term) {
  LinearCombination sum(normalForm, term.width());
  sum.add(term, 1);
  unsigned carryWidth = sum.expand();
  if (carryWidth == 0 || carryWidth + term.width() > maxWidth)
    return sum.toTerm();

  // It is the upper part of a wider sum. Moved up there, its carries cancel but for the lower part.
  LinearCombination wide(normalForm, carryWidth + term.width());
  wide.add(term, Bits(1) << carryWidth);
  wide.expand();
  if (!wide.addLowerPart(carryWidth))
    return sum.toTerm();
  return normalForm.terms.extract(wide.toTerm(), carryWidth, term.width());
}

} // namespace lanecheck
