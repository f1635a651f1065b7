// `reassoc` allows any algebra, and the terms stand only for other orders of one kind of step. This
// finds the places where a compiler does more, or fuses across a step that it has removed.
#include "oracles/reference/program/Arithmetic.h"

#include "llvm/ADT/DenseMap.h"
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

/// `x + x` and `x + y - y` are multiples of `x`, and join the product that they are a factor of.
bool isMultipleOfOneTerm(TermBuilder &terms, const Register &value) {
  if (!isMadeBy(value, Op::FAdd))
    return false;
  const Origin &sum = *value.origin;
  llvm::SmallDenseMap<Term, int, 8> counts;
  for (Term element : sum.elements) {
    SignedTerm plain(terms, sum.format, element);
    // In a run on constants most zeros are data, and a multiple of one is exact.
    if (!plain.core.isZero() || !value.bits.contains(VariableKind::Input))
      counts[plain.core] += plain.isNegated ? -1 : 1;
  }
  auto remains = [](const auto &entry) { return entry.second != 0; };
  return llvm::count_if(counts, remains) == 1 &&
         !llvm::find_if(counts, remains)->first.is(oneBits(sum.format));
}

/// Steps of `h = h * a + b` are composed by multiplying `(h * a + b) * c` out.
bool isStepOfRecurrence(const Register &value) {
  constexpr size_t mostTerms = 3;
  return isMadeBy(value, Op::FAdd) && (value.origin->flags & Origin::hasFusedProduct) &&
         value.origin->elements.size() <= mostTerms;
}

/// `x * 0 + y * 0` differs from `(x + y) * 0` only if that sum overflows.
bool mayOverflowInSum(Format format, Term a) {
  constexpr double longestSum = 4096;
  return !a.isConstant() || toDouble(format, magnitudeOf(format, a.value())) >
                                toDouble(format, infinityBits(format) - 1) / longestSum;
}

/// The factors of a product or quotient that are worth taking out, or those that a sum has kept.
llvm::SmallVector<Term> factorsOf(TermBuilder &terms, const Register &value) {
  llvm::SmallVector<Term> factors;
  if (isMadeBy(value, Op::FAdd))
    factors.append(value.origin->factors);
  if (!isMadeBy(value, Op::FMul) && !isMadeBy(value, Op::FDiv))
    return factors;
  const Origin &product = *value.origin;
  bool zeroCounts = llvm::any_of(
      product.elements, [&](Term factor) { return mayOverflowInSum(product.format, factor); });
  for (Term factor : product.elements) {
    Term positive = SignedTerm(terms, product.format, factor).core;
    if ((zeroCounts || !positive.isZero()) && !positive.is(oneBits(product.format)))
      factors.push_back(positive);
  }
  return factors;
}

/// Whether this is one step on values of the narrower format, which a compiler does in that format.
bool canNarrow(TermBuilder &terms, const Origin &wide, Format narrow) {
  unsigned operands = 0;
  for (Term element : wide.elements) {
    Term core = SignedTerm(terms, wide.format, element).core;
    operands += !core.isZero() && !core.is(oneBits(wide.format));
    bool fits = core.isConstant() ? terms.convert(narrow, wide.format,
                                                  terms.convert(wide.format, narrow, core)) == core
                                  : core.op() == Op::FConvert || core.op() == Op::OneOf;
    if (!fits || operands > 2)
      return false;
  }
  return true;
}

} // namespace

SignedTerm::SignedTerm(TermBuilder &terms, Format format, Term term) : core(term) {
  auto dropStep = [&](Op op, double value) {
    if (core.op() != op)
      return false;
    Term constant = terms.floatConstant(format, value);
    if (!llvm::is_contained(core.operands(), constant))
      return false;
    core = core.operand(core.operand(0) == constant);
    return true;
  };
  while (!core.isConstant()) {
    // The bits of -0 are the sign bit.
    if (dropStep(Op::Xor, -0.0) || dropStep(Op::FMul, -1))
      isNegated = !isNegated;
    else if (core.op() == Op::Quiet || core.op() == Op::AnyZeroSign)
      core = core.operand(0);
    else if (!dropStep(Op::FAdd, -0.0))
      return;
  }
  Term magnitude = terms.fabs(core);
  isNegated ^= std::exchange(core, magnitude) != magnitude;
}

const Origin *Arithmetic::originBehind(const Instruction &instruction, const Origin &inner) {
  Format from = instruction.operandType.format, to = instruction.type.format;
  uint32_t flags = inner.flags & (Reassociate | Contract);
  if (!flags)
    return nullptr;
  bool isWidened = inner.flags & Origin::hasWidenedChain;
  if (instruction.opcode == Opcode::FloatAbsolute) {
    // `|a| * |b|` becomes `|a * b|`, and `|x * x|` a square that can be fused.
    if (inner.step != Op::FMul)
      return nullptr;
    bool isSquare = llvm::all_equal(inner.elements);
    return keep({Op::Quiet, isSquare ? flags : flags | Origin::onlyJoinsProducts});
  }
  if (widthOf(to) > widthOf(from))
    return keep({Op::Quiet, flags | Origin::hasWidenedChain});
  if (inner.step == Op::Quiet || inner.step == Op::FConvert)
    return isWidened ? keep({Op::Quiet, flags}) : nullptr;
  if (inner.format != from || !canNarrow(terms, inner, to))
    return nullptr;
  invitesAlgebra |= isWidened;
  return keep({Op::Quiet, flags});
}

void Arithmetic::lookForAlgebra(Origin &result, ArrayRef<Register> operands) {
  constexpr size_t maxKeptFactors = 32;
  for (const Register &operand : operands) {
    if (invitesAlgebra || !operand.origin)
      continue;
    const Origin &inner = *operand.origin;
    uint32_t usable = result.step == Op::FAdd ? Reassociate | Contract : uint32_t{Reassociate};
    bool sharesFlag = result.flags & inner.flags & usable;
    if (inner.flags & Origin::hasWidenedChain) {
      if (sharesFlag && (inner.step == Op::Quiet || inner.step == Op::FConvert))
        result.flags |= Origin::hasWidenedChain;
    } else if (inner.step == Op::Quiet) {
      invitesAlgebra =
          sharesFlag && (result.step != Op::FAdd || !(inner.flags & Origin::onlyJoinsProducts));
      continue;
    }
    if (!(result.flags & Reassociate))
      continue;
    if (result.step != Op::FAdd) {
      invitesAlgebra = isMadeBy(operand, Op::FDiv) || isSumWithLiteral(operand) ||
                       isMultipleOfOneTerm(terms, operand) || isStepOfRecurrence(operand) ||
                       (result.step == Op::FDiv && isMadeBy(operand, Op::FMul));
      continue;
    }
    // `a * x + a * y` becomes `a * (x + y)`, and `a * x + a * x` becomes `(2 * a) * x`.
    llvm::SmallVector<Term> added = factorsOf(terms, operand);
    for (Term factor : added)
      invitesAlgebra |= llvm::is_contained(result.factors, factor);
    result.factors.append(added);
    if (result.factors.size() > maxKeptFactors)
      result.factors.erase(result.factors.begin(), result.factors.end() - maxKeptFactors);
  }
}

} // namespace lanecheck::reference
