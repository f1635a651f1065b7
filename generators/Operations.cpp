#include "generators/Operations.h"

#include "generators/Ops.h"

#include "llvm/ADT/StringExtras.h"

using llvm::ArrayRef;
using llvm::formatv;
using llvm::StringRef;

namespace lanecheck::gen {

using enum Form;

// clang-format off
static constexpr Operation onIntegers[] = {
    {"add",                 "addi",  Binary,           14, Promise::NoWrap},
    {"sub",                 "subi",  Binary,           10, Promise::NoWrap},
    {"mul",                 "muli",  Binary,            6, Promise::NoWrap},
    {"and",                 "andi",  Binary,           14},
    {"or",                  "ori",   Binary,           12, Promise::Disjoint},
    {"xor",                 "xori",  Binary,           12},
    {"shl",                 "shli",  Shift,            14, Promise::NoWrap},
    {"lshr",                "shrui", Shift,            10, Promise::Exact},
    {"ashr",                "shrsi", Shift,             8, Promise::Exact},
    {"udiv",                "divui", UnsignedDivision,  1, Promise::Exact},
    {"urem",                "remui", UnsignedDivision,  1},
    {"sdiv",                "divsi", SignedDivision,    2, Promise::Exact},
    {"srem",                "remsi", SignedDivision,    1},
    {"@smin",               "minsi", Binary,            3},
    {"@smax",               "maxsi", Binary,            3},
    {"@umin",               "minui", Binary,            3},
    {"@umax",               "maxui", Binary,            3},
    {"@uadd.sat",           "",      Binary,            2},
    {"@usub.sat",           "",      Binary,            2},
    {"@sadd.sat",           "",      Binary,            2},
    {"@ssub.sat",           "",      Binary,            2},
    {"@uadd.with.overflow", "",      Checked,           4},
    {"@usub.with.overflow", "",      Checked,           4},
    {"@sadd.with.overflow", "",      Checked,           1},
    {"@ssub.with.overflow", "",      Checked,           1},
    {"@umul.with.overflow", "",      Checked,           1},
    {"@smul.with.overflow", "",      Checked,           1},
    {"@fshl",               "",      Ternary,           3},
    {"@fshr",               "",      Ternary,           3},
    {"@ctpop",              "",      Unary,             2},
    {"@bitreverse",         "",      Unary,             2},
    {"@bswap",              "",      Unary,             2, Promise::None, 16},
    {"@abs",                "",      UnaryWithFlag,     2, Promise::Exact},
    {"@ctlz",               "",      UnaryWithFlag,     2, Promise::Exact},
    {"@cttz",               "",      UnaryWithFlag,     2, Promise::Exact},
};

static constexpr Operation onFloats[] = {
    {"fadd",          "addf",     Binary,  14},
    {"fsub",          "subf",     Binary,  10},
    {"fmul",          "mulf",     Binary,  14},
    {"fdiv",          "divf",     Binary,   1},
    {"fneg",          "negf",     Unary,    8},
    {"@fabs",         "",         Unary,    8},
    {"@copysign",     "",         Binary,   4},
    {"@minnum",       "minnumf",  Binary,   4},
    {"@maxnum",       "maxnumf",  Binary,   4},
    {"@minimum",      "minimumf", Binary,   2},
    {"@maximum",      "maximumf", Binary,   2},
    {"@minimumnum",   "",         Binary,   1},
    {"@maximumnum",   "",         Binary,   1},
    {"@fma",          "",         Ternary,  5},
    {"@fmuladd",      "",         Ternary,  3},
    {"@canonicalize", "",         Unary,    2},
    {"@floor",        "",         Unary,    2},
    {"@ceil",         "",         Unary,    1},
    {"@trunc",        "",         Unary,    1},
    {"@roundeven",    "",         Unary,    1},
    {"@sqrt",         "",         Unary,    1},
};
// clang-format on

ArrayRef<Operation> operationsOn(ScalarType type) {
  return type.isFloat() ? ArrayRef(onFloats) : ArrayRef(onIntegers);
}

static std::string llvmFlagsOf(Promise promise, NoWrap noWrap) {
  if (promise == Promise::None || noWrap == NoWrap::None)
    return "";
  if (promise == Promise::NoWrap)
    return " " + llvm::join(noWrapNames(noWrap), " ");
  return promise == Promise::Exact ? " exact" : " disjoint";
}

Value apply(Writer &writer, const Operation &operation, ArrayRef<Value> operands, NoWrap noWrap) {
  Type type = operands.front().type;
  std::string names = llvm::join(llvm::map_range(operands, std::mem_fn(&Value::name)), ", ");
  if (writer.recipe.language() == Language::Mlir)
    return writer.define("t", type,
                         formatv("arith.{0} {1}{2} : {3}", operation.inMlir, names,
                                 operation.promise == Promise::NoWrap ? mlirFlags(0, noWrap) : "",
                                 writer.spell(type)));
  StringRef name = operation.inLlvm;
  if (!name.consume_front("@"))
    return writer.define("t", type,
                         formatv("{0}{1} {2} {3}", name, llvmFlagsOf(operation.promise, noWrap),
                                 writer.spell(type), names));
  llvm::SmallVector<Value, 3> arguments(operands);
  if (operation.form == UnaryWithFlag)
    arguments.push_back(immediateFlag(noWrap != NoWrap::None));
  return callIntrinsic(writer, "t", type, name + "." + mangle(type), arguments);
}

std::pair<Value, Value> applyChecked(Writer &writer, const Operation &operation, const Value &left,
                                     const Value &right) {
  Type type = left.type, flags = type.with(i1);
  std::string pairType = formatv("{{ {0}, {1} }", writer.spell(type), writer.spell(flags));
  std::string pair = writer.freshName("pair");
  writer.line(formatv("{0} = call {1} @llvm.{2}.{3}({4}, {5})", pair, pairType,
                      operation.inLlvm.drop_front(), mangle(type), writer.typed(left),
                      writer.typed(right)));
  auto part = [&](Type partType, unsigned number) {
    return writer.define("t", partType,
                         formatv("extractvalue {0} {1}, {2}", pairType, pair, number));
  };
  return {part(type, 0), part(flags, 1)};
}

Value cast(Writer &writer, const Value &value, ScalarType type, bool isSigned) {
  ScalarType from = value.type.element;
  Type result = value.type.with(type);
  if (from.isFloat() && type.isFloat() && from != type && from.width == type.width)
    return writer.convert(writer.convert(value, result.with(f32)), result);
  if (!from.isFloat() || type.isFloat())
    return writer.convert(value, result, isSigned);
  if (writer.recipe.language() == Language::Mlir) {
    Value zero = writer.constant(value.type, Bits(0));
    return writer.convert(writer.compare(Predicate::SignedLess, value, zero), result, isSigned);
  }
  return callIntrinsic(
      writer, "t", result,
      formatv("fpto{0}i.sat.{1}.{2}", isSigned ? "s" : "u", mangle(result), mangle(value.type)),
      value);
}

} // namespace lanecheck::gen
