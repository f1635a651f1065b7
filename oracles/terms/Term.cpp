#include "oracles/terms/Term.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace lanecheck {

bool Term::precedesWithConstant(Term other) const {
  if (isConstant() != other.isConstant())
    return other.isConstant();
  return std::pair(width(), value()) < std::pair(other.width(), other.value());
}

StringRef nameOf(Op op) {
  // clang-format off
  static constexpr StringLiteral names[] = {
      "const", "var", "add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "and", "or", "xor",
      "shl", "lshr", "ashr", "umin", "umax", "smin", "smax", "eq", "ult", "slt", "carry", "borrow",
      "popcount", "clz", "ctz", "select", "concat", "extract", "sext", "fadd", "fmul", "fdiv",
      "fma", "minnum", "maxnum", "minimumnum", "maximumnum", "minimum", "maximum", "flt", "feq",
      "isnan", "quiet", "flush", "round", "sqrt", "elementary", "fconvert", "sitofp", "uitofp",
      "fptosi", "fptoui", "any-order", "any-zero-sign", "one-of", "any-tree", "sequence"};
  // clang-format on
  static_assert(std::size(names) == static_cast<size_t>(Op::Sequence) + 1);
  return names[static_cast<unsigned>(op)];
}

std::string toString(Term term, unsigned depth) {
  constexpr size_t shownOperands = 8;
  std::string width = utostr(term.width());
  if (term.isConstant())
    return "0x" + llvm::toString(toAPInt(term.value(), term.width()), 16, false) + ":" + width;
  if (term.op() == Op::Variable)
    return "x" + utostr(term.attributes().number) + ":" + width;
  if (depth == 0)
    return "#" + utostr(term.id());
  std::string text = ("(" + nameOf(term.op()) + ":" + width).str();
  if (term.op() == Op::Extract)
    text += "@" + utostr(term.attributes().number);
  for (Term operand : term.operands().take_front(shownOperands))
    text += " " + toString(operand, depth - 1);
  return text + (term.operands().size() > shownOperands ? " ...)" : ")");
}

} // namespace lanecheck
