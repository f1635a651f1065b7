#include "oracles/terms/Polynomial.h"

#include "llvm/ADT/STLExtras.h"

#include <map>

using namespace llvm;

namespace lanecheck {
namespace {

/// Sorted unknowns, each of which stands for its unsigned value.
using Monomial = SmallVector<Term, 4>;
/// The factor of each monomial, modulo 2^128.
using Polynomial = std::map<Monomial, Bits>;

class Expansion {
public:
  struct TooLarge : std::exception {};

  explicit Expansion(TermBuilder &terms) : terms(terms) {}

  /// Its value is that of the term, modulo 2^bits.
  Polynomial of(Term term, unsigned bits) {
    if (term.isConstant())
      return number(term.value());
    if (auto known = expanded.find({term, bits}); known != expanded.end())
      return known->second;
    spend(stepsForTerm);
    return expanded[{term, bits}] = term.width() == 1 ? ofPredicate(term) : ofInteger(term, bits);
  }

  Polynomial sum(Polynomial a, const Polynomial &b, Bits factorOfB = 1) {
    spend(b.size());
    for (const auto &[monomial, factor] : b)
      a[monomial] += factor * factorOfB;
    std::erase_if(a, [](const auto &entry) { return entry.second == 0; });
    return a;
  }

private:
  static constexpr size_t maxSteps = 20'000, stepsForTerm = 40;

  static Polynomial number(Bits value) { return {{Monomial(), value}}; }
  static Polynomial unknown(Term term) { return {{Monomial{term}, 1}}; }

  void spend(size_t count) {
    steps += count;
    if (steps > maxSteps)
      throw TooLarge();
  }

  Polynomial product(const Polynomial &a, const Polynomial &b) {
    Polynomial result;
    for (const auto &[first, firstFactor] : a)
      for (const auto &[second, secondFactor] : b) {
        spend(1 + (first.size() + second.size()) / 8);
        Monomial both = first;
        // The square of a predicate is the predicate.
        copy_if(second, std::back_inserter(both),
                [&](Term term) { return term.width() > 1 || !is_contained(first, term); });
        sort(both);
        result[both] += firstFactor * secondFactor;
      }
    return result;
  }

  Polynomial ofSelect(Term term, unsigned bits) {
    Polynomial otherwise = of(term.operand(2), bits);
    return sum(otherwise, product(of(term.operand(0), maxWidth),
                                  sum(of(term.operand(1), bits), otherwise, -1)));
  }

  /// Exactly 0 or 1.
  Polynomial ofPredicate(Term term) {
    Op op = term.op();
    if (op == Op::Select)
      return ofSelect(term, maxWidth);
    if (term.operands().size() != 2)
      return unknown(term);
    Term first = term.operand(0), second = term.operand(1);
    if (op == Op::Eq && second.isZero() && first.op() == Op::Or && first.operands().size() == 2)
      return product(of(terms.eq(first.operand(0), second), maxWidth),
                     of(terms.eq(first.operand(1), second), maxWidth));
    if (!isBitwise(op))
      return unknown(term);
    Polynomial a = of(first, maxWidth), b = of(second, maxWidth), both = product(a, b);
    return op == Op::And ? both : sum(sum(a, b), both, op == Op::Or ? -1 : -2);
  }

  Polynomial ofInteger(Term term, unsigned bits) {
    Op op = term.op();
    if (op == Op::Select)
      return ofSelect(term, bits);
    if (op == Op::Concat) {
      Polynomial whole;
      unsigned offset = 0;
      for (Term part : term.operands()) {
        if (offset < bits)
          whole = sum(whole, of(part, bits - offset), Bits(1) << offset);
        offset += part.width();
      }
      return whole;
    }
    // Where it wraps matters to the bits above its own.
    if (bits > term.width())
      return unknown(term);
    if ((op == Op::Extract && term.attributes().number == 0) ||
        (op == Op::SignExtend && bits <= term.operand(0).width()))
      return of(term.operand(0), bits);
    if (op != Op::Add && op != Op::Sub && op != Op::Mul)
      return unknown(term);
    Polynomial result = of(term.operand(0), bits);
    for (Term operand : term.operands().drop_front())
      result = op == Op::Mul ? product(result, of(operand, bits))
                             : sum(result, of(operand, bits), op == Op::Add ? 1 : -1);
    return result;
  }

  TermBuilder &terms;
  std::map<std::pair<Term, unsigned>, Polynomial> expanded;
  size_t steps = 0;
};

} // namespace

bool areEqualPolynomials(TermBuilder &terms, Term a, Term b) {
  try {
    Expansion expansion(terms);
    unsigned width = a.width();
    Polynomial first = expansion.of(a, width);
    return none_of(expansion.sum(first, expansion.of(b, width), -1),
                   [&](const auto &entry) { return entry.second & lowBits(width); });
  } catch (const Expansion::TooLarge &) {
    return false;
  }
}

} // namespace lanecheck
