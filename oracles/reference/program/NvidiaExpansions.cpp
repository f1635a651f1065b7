// What PTX may do for a function whose accuracy the source leaves open.
#include "oracles/reference/program/Expansions.h"

#include <cmath>
#include <numbers>

namespace lanecheck::reference {
namespace {

using MathFunction::Divide, MathFunction::Sqrt, MathFunction::Rsqrt, MathFunction::Exp,
    MathFunction::Exp2, MathFunction::Log, MathFunction::Log2, MathFunction::Tanh;

/// PTX instructions of one format, all with `.ftz` or all without.
struct Instructions {
  TermBuilder &terms;
  Format format;
  bool flushes;

  Term flushed(Term x) const { return flushes ? terms.flushDenormal(format, x) : x; }
  Term number(double value) const { return terms.floatConstant(format, value); }
  Term approximate(MathFunction function, Term x) const {
    // The `.ftz` forms for f64 are much coarser than the others.
    bool isCoarse = flushes && format == Format::F64;
    Elementary elementary{function, isCoarse ? Provider::OtherInstruction : Provider::Instruction};
    return flushed(terms.elementary(elementary, format, flushed(x)));
  }
  Term divide(Provider provider, Term x, Term y) const {
    return flushed(terms.elementary({Divide, provider}, format, {flushed(x), flushed(y)}));
  }
  Term multiply(Term x, Term y) const {
    return flushed(terms.floatBinary(Op::FMul, format, flushed(x), flushed(y)));
  }
  Term exactRoot(Term x) const { return terms.squareRoot(format, flushed(x)); }
  Term exactReciprocal(Term x) const {
    return flushed(terms.floatBinary(Op::FDiv, format, number(1), flushed(x)));
  }
};

/// `expf` as nvcc inlines it: `ex2.approx` of a reduced argument, times a power of two.
Term expByRangeReduction(TermBuilder &terms, Term x) {
  constexpr Format format = Format::F32;
  Instructions ptx{terms, format, /*flushes=*/true};
  constexpr double exponents = 252, integerOffset = 0x1.8p23 + 1, exponentOffset = 126;
  constexpr auto log2e = static_cast<float>(std::numbers::log2e);
  Term place = terms.fma(format, x, ptx.number(std::numbers::log2e / exponents), ptx.number(0.5));
  place = terms.floatBinary(Op::FMaximumNumber, format, place, ptx.number(0));
  place = terms.floatBinary(Op::FMinimumNumber, format, place, ptx.number(1));
  Term biased =
      terms.fma(format, place, ptx.number(exponents), ptx.number(integerOffset), Rounding::Down);
  Term whole = terms.fsub(format, biased, ptx.number(integerOffset + exponentOffset));
  Term rest = terms.fma(format, x, ptx.number(log2e), terms.fneg(whole));
  rest = terms.fma(format, x, ptx.number(std::numbers::log2e - log2e), rest);
  Term power = terms.binary(Op::Shl, biased, terms.constant(32, fractionWidth(format)));
  return terms.floatBinary(Op::FMul, format, ptx.approximate(Exp2, rest), power);
}

void addDivisions(const MathOp &op, const Instructions &ptx, llvm::SmallVectorImpl<Term> &results) {
  constexpr double errorOfFullDivision = 2;
  if (op.format == Format::F32 && op.tolerates(errorOfFullDivision))
    results.push_back(ptx.divide(Provider::OtherInstruction, op.a, op.b));
  if (op.isRootApproximate && op.a == ptx.number(1))
    results.push_back(ptx.approximate(Rsqrt, op.radicand));
  if (!op.has(Approximate))
    return;
  if (op.format == Format::F32)
    results.push_back(ptx.divide(Provider::Instruction, op.a, op.b));
  results.push_back(ptx.multiply(op.a, ptx.approximate(MathFunction::Reciprocal, op.b)));
  if (op.radicand)
    results.push_back(ptx.multiply(op.a, ptx.approximate(Rsqrt, op.radicand)));
}

void addResults(const MathOp &op, const Instructions &ptx, llvm::SmallVectorImpl<Term> &results) {
  Term x = op.a;
  switch (op.function) {
  case Divide:
    return addDivisions(op, ptx, results);
  case Sqrt:
    if (!op.tolerates(/*error=*/2))
      return;
    results.push_back(ptx.approximate(Sqrt, x));
    if (op.has(Approximate))
      results.push_back(ptx.approximate(MathFunction::Reciprocal, ptx.approximate(Rsqrt, x)));
    return;
  case Rsqrt:
    results.append({ptx.approximate(Rsqrt, x), ptx.exactReciprocal(ptx.exactRoot(x))});
    return;
  case Exp:
    results.push_back(ptx.approximate(Exp2, ptx.multiply(x, ptx.number(std::numbers::log2e))));
    if (op.format == Format::F32 && !ptx.flushes)
      results.push_back(expByRangeReduction(op.terms, x));
    return;
  case Log:
    results.push_back(ptx.multiply(ptx.approximate(Log2, x), ptx.number(std::numbers::ln2)));
    return;
  default:
    results.push_back(ptx.approximate(op.function, x));
  }
}

llvm::StringRef assumptionFor(MathFunction function) {
  switch (function) {
  case Divide:
    return "an approximate division may be div.full, div.approx, or a product with rcp.approx or "
           "rsqrt.approx";
  case Sqrt:
    return "an approximate sqrt may be sqrt.approx, or rcp.approx of rsqrt.approx";
  case Rsqrt:
    return "rsqrt may be libdevice's, rsqrt.approx, or 1 / sqrt";
  case Exp:
    return "exp may be libdevice's, or ex2.approx of x * log2(e)";
  case Log:
    return "log may be libdevice's, or lg2.approx times ln(2)";
  default:
    return "exp2, log2, sin, cos and tanh may be libdevice's, or their .approx instructions";
  }
}

} // namespace

Accepted nvidiaExpansions(const MathOp &op) {
  Accepted accepted{.assumption = assumptionFor(op.function)};
  bool mayFlush = op.flushing.isAny() || op.tolerates(/*error=*/INFINITY);
  if (op.format == Format::F64 && !op.has(Approximate) && op.function != Rsqrt)
    return accepted;
  // Of the formats of 16 bits, only these have instructions.
  if (widthOf(op.format) == 16 && op.function != Exp2 && op.function != Tanh)
    return accepted;
  for (bool flushes : {false, true})
    if (flushes ? mayFlush && (op.format != Format::F64 || op.has(Approximate))
                : !op.flushing.mustFlushInputs() || op.function == Tanh)
      addResults(op, {op.terms, op.format, flushes}, accepted.results);
  return accepted;
}

} // namespace lanecheck::reference
