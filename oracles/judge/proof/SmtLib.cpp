// Terms as SMT-LIB. Everything is a bit vector, and only rounding goes through the theory of
// floats: Z3 is far quicker on comparisons, minima and maxima written as bits.
#include "oracles/judge/proof/Smt.h"
#include "oracles/terms/Walk.h"

#include "llvm/ADT/APInt.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace llvm;

namespace lanecheck {
namespace {

using Text = std::string;

template <typename... Arguments>
Text call(StringRef function, const Arguments &...arguments) {
  Text text = "(" + function.str();
  ((text += ' ', text += arguments), ...);
  return text + ")";
}

Text literal(unsigned width, Bits value) {
  return "(_ bv" + llvm::toString(toAPInt(value, maxWidth), 10, false) + " " + utostr(width) + ")";
}
Text bitOf(const Text &condition) { return call("ite", condition, "#b1", "#b0"); }
Text extract(const Text &value, unsigned lowest, unsigned width) {
  return call(formatv("(_ extract {0} {1})", lowest + width - 1, lowest).str(), value);
}
Text extend(const Text &value, unsigned by, bool isSigned = false) {
  return call((isSigned ? "(_ sign_extend " : "(_ zero_extend ") + utostr(by) + ")", value);
}
Text isSet(const Text &value, unsigned bit) { return call("=", extract(value, bit, 1), "#b1"); }

/// The bits of one float format.
struct FloatText {
  Format format;
  unsigned width = widthOf(format), fraction = fractionWidth(format);

  Text bits(Bits value) const { return literal(width, value); }
  Text magnitude(const Text &x) const { return call("bvand", x, bits(signBit(format) - 1)); }
  Text isNaN(const Text &x) const {
    return call("bvugt", magnitude(x), bits(infinityBits(format)));
  }
  Text isSignalling(const Text &x) const {
    return call("and", isNaN(x), call("not", isSet(x, fraction - 1)));
  }
  /// Unsigned order of ranks is the order of floats, with -0 below +0.
  Text rank(const Text &x) const {
    return call("ite", isSet(x, width - 1), call("bvnot", x),
                call("bvor", x, bits(signBit(format))));
  }
  Text areZeros(const Text &a, const Text &b) const {
    return call("=", magnitude(call("bvor", a, b)), bits(0));
  }
  Text converter(StringRef name = "to_fp") const {
    return formatv("(_ {0} {1} {2})", name, width - 1 - fraction, fraction + 1);
  }
  Text toFloat(const Text &x) const { return call(converter(), x); }
};

class Writer {
public:
  Writer(const Question &question, std::vector<Term> &leaves)
      : question(question), leaves(leaves) {}

  Text write() {
    Text bindings;
    size_t open = 0;
    for (Term term : postOrder(question.goal, question.isLeaf)) {
      if (question.isFree(term)) {
        names[term] = declare("x" + utostr(leaves.size()), term.width());
        leaves.push_back(term);
        continue;
      }
      Text value = valueOf(term), name = "t" + utostr(open++);
      bindings += formatv("(let (({0} {1}))\n", name, value);
      names[term] = name;
    }
    Text script = formatv("(set-option :rlimit {0})\n", question.effort).str() +
                  "(set-option :rewriter.hi_fp_unspecified true)\n" + declarations + "(assert\n" +
                  bindings + isSet(nameOf(question.goal), 0) + Text(open, ')') + ")\n" +
                  "(check-sat-using (then simplify propagate-values fpa2bv simplify bit-blast "
                  "simplify sat))\n";
    if (question.wantsModel && !leaves.empty())
      script += "(get-value (" +
                join(map_range(leaves, [&](Term leaf) { return nameOf(leaf); }), " ") + "))\n";
    return script;
  }

private:
  Text declare(const Text &name, unsigned width) {
    declarations += formatv("(declare-const {0} (_ BitVec {1}))\n", name, width);
    return name;
  }
  Text nameOf(Term term) const {
    return term.isConstant() ? literal(term.width(), term.value()) : names.at(term);
  }
  Text newNaN(FloatText type) {
    Text plain = type.bits(quietNaNBits(type.format));
    if (question.wantsModel)
      return plain;
    return call("bvor", plain, declare("nan" + utostr(nanCount++), type.width));
  }
  Text fromFloat(FloatText type, const Text &value) {
    return "(let ((r " + value + ")) " +
           call("ite", "(fp.isNaN r)", newNaN(type), "(fp.to_ieee_bv r)") + ")";
  }

  Text valueOf(Term term) {
    SmallVector<Text, 3> operands;
    for (Term operand : term.operands())
      operands.push_back(nameOf(operand));
    Op op = term.op();
    if (isChoice(op))
      throw TermError("a choice cannot go to the solver");
    if (op <= Op::SLt || op == Op::FAdd || op == Op::FMul || op == Op::FDiv || isFloatMinMax(op)) {
      // Each step is named, because some repeat their operands.
      Text steps = "(let ((a " + operands[0] + ")) ";
      for (const Text &b : drop_begin(operands))
        steps += "(let ((a " + (op <= Op::SLt ? integerStep(op, "a", b) : floatStep(term, "a", b)) +
                 ")) ";
      return steps + "a" + Text(operands.size(), ')');
    }
    return op < Op::FAdd ? integerValue(term, operands) : floatValue(term, operands);
  }

  static Text integerStep(Op op, const Text &a, const Text &b) {
    static constexpr StringLiteral functions[] = {"bvadd",  "bvsub",  "bvmul",  "bvudiv", "bvsdiv",
                                                  "bvurem", "bvsrem", "bvand",  "bvor",   "bvxor",
                                                  "bvshl",  "bvlshr", "bvashr", "bvult",  "bvugt",
                                                  "bvslt",  "bvsgt",  "=",      "bvult",  "bvslt"};
    Text applied = call(functions[static_cast<int>(op) - static_cast<int>(Op::Add)], a, b);
    return isIntegerMinMax(op) ? call("ite", applied, a, b)
           : op >= Op::Eq      ? bitOf(applied)
                               : applied;
  }

  static Text integerValue(Term term, ArrayRef<Text> operands) {
    unsigned width = term.operand(0).width();
    const Text &a = operands[0];
    Text value;
    switch (term.op()) {
    case Op::Carry:
    case Op::Borrow: {
      StringRef step = term.op() == Op::Carry ? "bvadd" : "bvsub";
      value =
          call(step, call(step, extend(a, 1), extend(operands[1], 1)), extend(operands[2], width));
      return extract(value, width, 1);
    }
    case Op::Popcount:
      value = literal(width, 0);
      for (unsigned bit = 0; bit < width; ++bit)
        value = call("bvadd", value, extend(extract(a, bit, 1), width - 1));
      return value;
    case Op::LeadingZeros:
    case Op::TrailingZeros:
      value = literal(width, width);
      for (unsigned count = width; count-- > 0;)
        value = call("ite", isSet(a, term.op() == Op::LeadingZeros ? width - 1 - count : count),
                     literal(width, count), value);
      return value;
    case Op::Select:
      return call("ite", isSet(a, 0), operands[1], operands[2]);
    case Op::Concat:
      return call("concat", join(reverse(operands), " "));
    case Op::Extract:
      return extract(a, term.attributes().number, term.width());
    default:
      return extend(a, term.width() - width, /*isSigned=*/true);
    }
  }

  static const char *modeOf(Term term) {
    constexpr const char *modes[] = {"RNE", "RTZ", "RTP", "RTN"};
    return modes[static_cast<unsigned>(term.attributes().rounding)];
  }

  Text floatStep(Term term, const Text &a, const Text &b) {
    FloatText type{term.format()};
    Op op = term.op();
    if (!isFloatMinMax(op))
      return fromFloat(type, call(op == Op::FAdd   ? "fp.add"
                                  : op == Op::FMul ? "fp.mul"
                                                   : "fp.div",
                                  modeOf(term), type.toFloat(a), type.toFloat(b)));
    bool propagates = op == Op::FMinimum || op == Op::FMaximum;
    Text givesNaN = call(propagates ? "or" : "and", type.isNaN(a), type.isNaN(b));
    if (op == Op::FMinNum || op == Op::FMaxNum)
      givesNaN = call("or", givesNaN, type.isSignalling(a), type.isSignalling(b));
    Text prefersA = call(isFloatMin(op) ? "bvult" : "bvugt", type.rank(a), type.rank(b));
    Text takesA = call("or", type.isNaN(b), call("and", call("not", type.isNaN(a)), prefersA));
    return call("ite", givesNaN, newNaN(type), call("ite", takesA, a, b));
  }

  static Text floatToInteger(Term term, const Text &a) {
    FloatText type{term.format()};
    bool isSigned = term.op() == Op::FloatToSigned;
    unsigned width = term.width();
    // Both limits are exact in this format, whatever the widths.
    Text wide = "(_ to_fp 11 53)";
    Text rounded = call(wide, "RNE", call("fp.roundToIntegral", modeOf(term), type.toFloat(a)));
    auto limit = [&](double value) {
      return call(wide, literal(64, fromDouble(Format::F64, value)));
    };
    double end = std::ldexp(1.0, static_cast<int>(width) - isSigned);
    Text converted =
        call((isSigned ? "(_ fp.to_sbv " : "(_ fp.to_ubv ") + utostr(width) + ")", "RTZ", rounded);
    Text saturated =
        call("ite", call("fp.geq", rounded, limit(end)), literal(width, lowBits(width - isSigned)),
             call("ite", call("fp.leq", rounded, limit(isSigned ? -end : 0)),
                  literal(width, isSigned ? signBit(width) : 0), converted));
    return call("ite", type.isNaN(a), literal(width, 0), saturated);
  }

  Text floatValue(Term term, ArrayRef<Text> operands) {
    FloatText type{term.format()};
    const Text &a = operands[0], &b = operands.back();
    Text areOrdered = call("not", call("or", type.isNaN(a), type.isNaN(b)));
    switch (term.op()) {
    case Op::Fma:
      return fromFloat(type, call("fp.fma", modeOf(term), type.toFloat(a),
                                  type.toFloat(operands[1]), type.toFloat(b)));
    case Op::FLt:
      return bitOf(call("and", areOrdered, call("not", type.areZeros(a, b)),
                        call("bvult", type.rank(a), type.rank(b))));
    case Op::FEq:
      return bitOf(call("and", areOrdered, call("or", type.areZeros(a, b), call("=", a, b))));
    case Op::IsNaN:
      return bitOf(type.isNaN(a));
    case Op::Quiet:
      return call("ite", type.isNaN(a), newNaN(type), a);
    case Op::FlushDenormal:
      return call("ite",
                  call("=", call("bvand", a, type.bits(infinityBits(type.format))), type.bits(0)),
                  call("bvand", a, type.bits(signBit(type.format))), a);
    case Op::RoundToIntegral:
      return fromFloat(type, call("fp.roundToIntegral", modeOf(term), type.toFloat(a)));
    case Op::FSqrt:
      return fromFloat(type, call("fp.sqrt", modeOf(term), type.toFloat(a)));
    case Op::Elementary:
      return declare("unknown" + utostr(nanCount++), type.width);
    case Op::FConvert: {
      FloatText result{resultFormatOf(term)};
      if (type.format == Format::BF16 && result.format == Format::F32)
        return call("ite", type.isNaN(a), newNaN(result), call("concat", a, "#x0000"));
      return fromFloat(result, call(result.converter(), modeOf(term), type.toFloat(a)));
    }
    case Op::SignedToFloat:
    case Op::UnsignedToFloat: {
      // With one bit more, both kinds are signed.
      Text wide = extend(a, 1, term.op() == Op::SignedToFloat);
      return fromFloat(type, call(type.converter(), modeOf(term), wide));
    }
    default:
      return floatToInteger(term, a);
    }
  }

  const Question &question;
  std::vector<Term> &leaves;
  DenseMap<Term, Text> names;
  Text declarations;
  unsigned nanCount = 0;
};

} // namespace

std::string toSmtLib(const Question &question, std::vector<Term> &leaves) {
  return Writer(question, leaves).write();
}

} // namespace lanecheck
