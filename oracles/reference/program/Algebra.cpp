// `reassoc` allows any algebra, and the terms stand only for other orders of one kind of step. This
// finds the places where a compiler does more.
#include "oracles/reference/program/Arithmetic.h"

#include "llvm/ADT/STLExtras.h"

using llvm::ArrayRef;

namespace lanecheck::reference {
namespace {

bool isMadeBy(const Register &value, Op step) {
  return value.origin && value.origin->step == step && (value.origin->flags & Reassociate);
}

/// `(x + 1) * y` is multiplied out. A run on constants cannot tell which elements are literals, so
/// there every sum of two counts.
bool isSumWithLiteral(const Register &value) {
  if (!isMadeBy(value, Op::FAdd))
    return false;
  const Origin &sum = *value.origin;
  return (sum.elements.size() == 2 || value.bits.contains(VariableKind::Input)) &&
         llvm::any_of(sum.elements, [&](Term element) {
           return element.isConstant() && magnitudeOf(sum.format, element.value());
         });
}

/// The factors of a product or quotient that are worth taking out, or those that a sum has kept.
llvm::SmallVector<std::pair<Term, Term>> factorsOf(TermBuilder &terms, const Register &value) {
  llvm::SmallVector<std::pair<Term, Term>> factors;
  if (isMadeBy(value, Op::FAdd))
    factors.append(value.origin->factors);
  if (!isMadeBy(value, Op::FMul) && !isMadeBy(value, Op::FDiv))
    return factors;
  for (Term factor : value.origin->elements) {
    Term positive = factor.isConstant() ? terms.fabs(factor) : std::min(factor, terms.fneg(factor));
    if (!positive.isZero() && !positive.is(oneBits(value.origin->format)))
      factors.emplace_back(positive, value.bits);
  }
  return factors;
}

} // namespace

void Arithmetic::lookForAlgebra(Origin &result, ArrayRef<Register> operands) {
  constexpr size_t maxKeptFactors = 32;
  for (const Register &operand : operands) {
    if (invitesAlgebra || !operand.origin)
      continue;
    if (result.step != Op::FAdd) {
      invitesAlgebra = isMadeBy(operand, Op::FDiv) || isSumWithLiteral(operand) ||
                       (result.step == Op::FDiv && isMadeBy(operand, Op::FMul));
      continue;
    }
    // `a * x + a * y` becomes `a * (x + y)`.
    llvm::SmallVector<std::pair<Term, Term>> added = factorsOf(terms, operand);
    for (auto [factor, product] : added)
      for (auto [other, otherProduct] : result.factors)
        invitesAlgebra |= factor == other && product != otherProduct;
    result.factors.append(added);
    if (result.factors.size() > maxKeptFactors)
      result.factors.erase(result.factors.begin(), result.factors.end() - maxKeptFactors);
  }
}

} // namespace lanecheck::reference
