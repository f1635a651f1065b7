#include "oracles/machine/ptx/Form.h"

#include "oracles/machine/ptx/Pattern.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSwitch.h"

namespace lanecheck::ptx {
namespace {

using llvm::StringRef;

llvm::StringMap<std::vector<Row>> indexRows() {
  llvm::StringMap<std::vector<Row>> rows;
  for (const Row &row : llvm::concat<Row>(allRows(), rowsOf(libraryOpcodes())))
    rows[row.name].push_back(row);
  return rows;
}

std::optional<Modifier> modifierNamed(StringRef suffix) {
  using enum Modifier;
  return llvm::StringSwitch<std::optional<Modifier>>(suffix)
      .Case("ftz", Ftz)
      .Case("sat", Sat)
      .Case("relu", Relu)
      .Case("NaN", NaN)
      .Case("abs", Abs)
      .Case("xorsign", XorSign)
      .Cases({"rn", "rz", "rm", "rp"}, Rounded)
      .Cases({"rni", "rzi", "rmi", "rpi"}, Integral)
      .Case("cc", CarryOut)
      .Case("hi", High)
      .Case("wide", Wide)
      .Case("clamp", Clamp)
      .Case("shiftamt", ShiftAmount)
      .Case("and", And)
      .Case("or", Or)
      .Case("xor", Xor)
      .Case("add", Add)
      .Case("min", Min)
      .Case("max", Max)
      .Case("popc", Popcount)
      .Case("global", Global)
      .Case("const", Constant)
      .Cases({"shared", "shared::cta"}, Shared)
      .Case("local", Local)
      .StartsWith("param", Param)
      .Case("to", To)
      .Cases({"volatile", "relaxed", "acquire", "release", "acq_rel"}, Strong)
      .Case("nc", NonCoherent)
      .Case("arrive", Arrive)
      .Case("trans", Transposed)
      .Case("aligned", Aligned)
      .Case("uni", Uniform)
      .Default(std::nullopt);
}

void applySuffix(Form &form, StringRef suffix) {
  if (std::optional<Type> type = Type::parse(suffix)) {
    (form.type.elementWidth ? form.sourceType : form.type) = *type;
    return;
  }
  auto add = [&](Modifier modifier) {
    form.modifiers |= uint64_t(1) << static_cast<unsigned>(modifier);
  };
  if (std::optional<Modifier> modifier = modifierNamed(suffix))
    add(*modifier);
  if (suffix == "volatile" || suffix == "mmio")
    add(Modifier::Volatile);
  form.order.acquires |= suffix == "acquire" || suffix == "acq_rel" || suffix == "sc";
  form.order.releases |= suffix == "release" || suffix == "acq_rel" || suffix == "sc";
  form.order.isSequential |= suffix == "sc";
  form.scope = llvm::StringSwitch<std::optional<Scope>>(suffix)
                   .Case("cta", Scope::Workgroup)
                   .Case("cluster", Scope::Cluster)
                   .Cases({"gpu", "gl"}, Scope::Device)
                   .Case("sys", Scope::System)
                   .Default(form.scope);
  form.rounding = llvm::StringSwitch<Rounding>(suffix)
                      .Cases({"rz", "rzi"}, Rounding::TowardZero)
                      .Cases({"rm", "rmi"}, Rounding::Down)
                      .Cases({"rp", "rpi"}, Rounding::Up)
                      .Default(form.rounding);
  form.vectorLength = llvm::StringSwitch<unsigned>(suffix)
                          .Cases({"v2", "x2"}, 2)
                          .Cases({"v4", "x4"}, 4)
                          .Case("v8", 8)
                          .Default(form.vectorLength);
  using enum FloatPredicate;
  form.comparison = llvm::StringSwitch<FloatPredicate>(suffix)
                        .Case("eq", OEq)
                        .Case("ne", ONe)
                        .Cases({"lt", "lo"}, OLt)
                        .Cases({"le", "ls"}, OLe)
                        .Cases({"gt", "hi"}, OGt)
                        .Cases({"ge", "hs"}, OGe)
                        .Case("equ", UEq)
                        .Case("neu", UNe)
                        .Case("ltu", ULt)
                        .Case("leu", ULe)
                        .Case("gtu", UGt)
                        .Case("geu", UGe)
                        .Case("num", Ord)
                        .Case("nan", Uno)
                        .Default(form.comparison);
}

Type operandType(const Form &form, char letter) {
  switch (letter) {
  case 't':
    return form.type;
  case 's':
    return form.sourceType;
  case 'w':
    return {form.type.kind, static_cast<uint8_t>(2 * form.type.elementWidth)};
  case 'p':
    return {Type::Kind::Predicate, 1};
  default:
    return {Type::Kind::Unsigned, 32};
  }
}

} // namespace

std::optional<Type> Type::parse(StringRef name) {
  using enum Kind;
  if (name == "pred")
    return Type{Predicate, 1};
  uint8_t count = name.consume_back("x2") ? 2 : 1;
  Format format = llvm::StringSwitch<Format>(name)
                      .Case("f16", Format::F16)
                      .Case("bf16", Format::BF16)
                      .Case("f32", Format::F32)
                      .Case("f64", Format::F64)
                      .Default(Format::None);
  Type type{Float, static_cast<uint8_t>(widthOf(format)), format, count};
  if (format == Format::None) {
    if (name.consume_front("b"))
      type.kind = Untyped;
    else if (name.consume_front("u"))
      type.kind = Unsigned;
    else if (name.consume_front("s"))
      type.kind = Signed;
    else
      return std::nullopt;
    if (name.getAsInteger(10, type.elementWidth) ||
        !llvm::is_contained({8, 16, 32, 64, 128}, type.elementWidth))
      return std::nullopt;
  }
  return type.width() <= maxWidth ? std::optional(type) : std::nullopt;
}

Form Form::decode(StringRef mnemonic) {
  static const llvm::StringMap<std::vector<Row>> rows = indexRows();

  llvm::SmallVector<StringRef, 8> words;
  mnemonic.split(words, '.');
  llvm::ArrayRef<StringRef> suffixes = llvm::ArrayRef(words).drop_front();
  Form form{mnemonic, words.front()};
  auto candidates = rows.find(form.name);
  if (candidates == rows.end())
    return form;
  auto row = llvm::find_if(candidates->second, [&](const Row &r) { return r.matches(suffixes); });
  if (row == candidates->second.end())
    return form;

  form.opcode = row->opcode;
  for (StringRef suffix : suffixes)
    applySuffix(form, suffix);
  auto [required, optional] = form.opcode->operands.split('?');
  form.operandLetters = (required + optional).str();
  form.requiredOperands = required.size();
  for (auto [index, letter] : llvm::enumerate(form.operandLetters))
    form.operandTypes[index] = operandType(form, letter);
  form.isElementwise =
      form.type.count > 1 && form.operandLetters.find_first_not_of('t') == std::string::npos;
  return form;
}

} // namespace lanecheck::ptx
