#include "generators/Ops.h"
#include "generators/Writer.h"

#include "llvm/ADT/StringExtras.h"

using llvm::ArrayRef;
using llvm::formatv;
using llvm::StringLiteral;
using llvm::StringRef;

namespace lanecheck::gen {

StringRef mlirNameOf(Kind kind) {
  static constexpr StringLiteral names[] = {"add",     "mul",      "and",      "or",    "xor",
                                            "minsi",   "maxsi",    "minui",    "maxui", "minnumf",
                                            "maxnumf", "minimumf", "maximumf", "sub"};
  return names[static_cast<unsigned>(kind)];
}

std::string arithOpOf(Kind kind, ScalarType type) {
  return mlirNameOf(kind).str() + (isMinOrMax(kind) ? "" : type.isFloat() ? "f" : "i");
}

std::string mlirFlags(uint8_t fastMath, NoWrap noWrap) {
  if (noWrap != NoWrap::None)
    return " overflow<" + llvm::join(noWrapNames(noWrap), ", ") + ">";
  return fastMath ? " fastmath<" + llvm::join(fastMathNames(fastMath), ",") + ">" : "";
}

namespace {

class MlirWriter final : public Writer {
public:
  MlirWriter(const Recipe &recipe, Target target, unsigned number)
      : Writer(recipe, target, number) {}

  std::string spell(Type type) const override {
    if (type.isIndex)
      return "index";
    if (!type.length)
      return type.element.name();
    return formatv("vector<{0}x{1}>", type.length, type.element.name());
  }

  std::string spell(const Array &array) const override {
    // The `gpu` dialect has no name for constant memory, which is 4 on both vendors.
    static constexpr StringLiteral spaces[] = {"", ", #gpu.address_space<global>", ", 4",
                                               ", #gpu.address_space<workgroup>",
                                               ", #gpu.address_space<private>"};
    return formatv("memref<{0}x{1}{2}>", array.count, spell(array.type),
                   spaces[static_cast<unsigned>(array.space)]);
  }

  Value constant(Type type, ArrayRef<Bits> elements) override {
    std::vector<std::string> literals;
    for (Bits element : elements)
      literals.push_back(decimalLiteral(type.element, element)
                             .value_or("0x" + llvm::utohexstr(static_cast<uint64_t>(element))));
    std::string literal = llvm::join(literals, ", ");
    if (type.length)
      literal = elements.size() > 1 ? "dense<[" + literal + "]>" : "dense<" + literal + ">";
    if (type != Type::integer(1))
      literal += " : " + spell(type);
    Value &value = constants[literal];
    if (!value)
      value = atEntry([&] { return define("c", type, "arith.constant " + literal); });
    return value;
  }

  Value combine(Kind kind, const Value &left, const Value &right, uint8_t fastMath,
                NoWrap noWrap) override {
    return binary(arithOpOf(kind, left.type.element), left, right, mlirFlags(fastMath, noWrap));
  }

  Value shiftLeft(const Value &value, const Value &amount) override {
    return binary("shli", value, amount);
  }

  Value shiftRight(const Value &value, const Value &amount) override {
    return binary("shrui", value, amount);
  }

  Value negate(const Value &value) override {
    if (!value.type.element.isFloat())
      return binary("subi", constant(value.type, Bits(0)), value);
    return define("t", value.type, formatv("arith.negf {0} : {1}", value.name, spell(value.type)));
  }

  Value absolute(const Value &value) override {
    // The conversion to NVVM takes `math.absi` only of an i32.
    if (!value.type.element.isFloat())
      return binary("maxsi", value, negate(value));
    return define("t", value.type, formatv("math.absf {0} : {1}", value.name, spell(value.type)));
  }

  Value convert(const Value &value, Type type, bool isSigned) override {
    ScalarType from = value.type.element, to = type.element;
    if (value.type == type)
      return value;
    if (value.type.isIndex && to.isFloat())
      return convert(convert(value, Type::integer(32), isSigned), type, isSigned);
    StringRef op;
    if (value.type.isIndex || type.isIndex)
      op = "index_castui";
    else if (from.isFloat())
      op = to.width > from.width ? "extf" : "truncf";
    else if (to.isFloat())
      op = isSigned ? "sitofp" : "uitofp";
    else if (to.width > from.width)
      op = isSigned ? "extsi" : "extui";
    else
      op = "trunci";
    return define(
        "t", type,
        formatv("arith.{0} {1} : {2} to {3}", op, value.name, spell(value.type), spell(type)));
  }

  Value compare(Predicate predicate, const Value &left, const Value &right,
                uint8_t fastMath) override {
    bool isFloat = left.type.element.isFloat();
    return define("p", left.type.with(ScalarType::integer(1)),
                  formatv("arith.cmp{0} {1}, {2}, {3}{4} : {5}", isFloat ? "f" : "i",
                          predicateName(predicate, left.type.element), left.name, right.name,
                          mlirFlags(fastMath), spell(left.type)));
  }

  /// `arith.select` has no flags.
  Value select(const Value &condition, const Value &ifTrue, const Value &ifFalse,
               uint8_t) override {
    std::string types = spell(ifTrue.type);
    if (condition.type.length)
      types = spell(condition.type) + ", " + types;
    return define("t", ifTrue.type,
                  formatv("arith.select {0}, {1}, {2} : {3}", condition.name, ifTrue.name,
                          ifFalse.name, types));
  }

  Value splat(const Value &scalar, unsigned length) override {
    Type type{scalar.type.element, length};
    return define(
        "t", type,
        formatv("vector.broadcast {0} : {1} to {2}", scalar.name, spell(scalar.type), spell(type)));
  }

  Value shuffle(const Value &first, const Value &second, ArrayRef<int> positions) override {
    return define("s", {first.type.element, static_cast<unsigned>(positions.size())},
                  formatv("vector.shuffle {0}, {1} [{2:$[, ]}] : {3}, {3}", first.name,
                          (second ? second : first).name,
                          llvm::make_range(positions.begin(), positions.end()), spell(first.type)));
  }

  Value broadcast(const Value &value, std::optional<unsigned> lane) override {
    std::string source =
        lane ? "specific_lane " + constant({i32}, Bits(*lane)).name : "first_active_lane";
    return define(
        "b", value.type,
        formatv("gpu.subgroup_broadcast {0}, {1} : {2}", value.name, source, spell(value.type)));
  }

  Value argument(StringRef hint, Type type) override {
    Value value{freshName(hint), type};
    parameters.push_back(value.name + ": " + spell(type));
    return value;
  }

  Array array(StringRef hint, Type type, unsigned count, AddressSpace space, Qualifiers) override {
    Array array{freshName(hint), type, count, space};
    std::vector<std::string> &list = space == AddressSpace::Shared    ? sharedArrays
                                     : space == AddressSpace::Private ? privateArrays
                                                                      : parameters;
    list.push_back(array.name + ": " + spell(array));
    return array;
  }

  Value load(const Array &array, const Value &index) override {
    return define("v", array.type,
                  formatv("memref.load {0}[{1}] : {2}", array.name, index.name, spell(array)));
  }

  void store(const Value &value, const Array &array, const Value &index) override {
    line(formatv("memref.store {0}, {1}[{2}] : {3}", value.name, array.name, index.name,
                 spell(array)));
  }

  void barrier() override { line("gpu.barrier"); }

  Value branch(const Value &condition, const Value &otherwise,
               llvm::function_ref<Value()> body) override {
    Value result;
    if (otherwise) {
      result = define("merged", otherwise.type,
                      "scf.if " + condition.name + " -> (" + spell(otherwise.type) + ") {");
      region(body);
      line("} else {");
      region([&] { return otherwise; });
    } else {
      line("scf.if " + condition.name + " {");
      region(body);
    }
    line("}");
    return result;
  }

  Value loop(const Value &trips, const Value &initial, LoopBody body,
             ArrayRef<std::string>) override {
    Value first = index(0), step = index(1);
    Value iteration{freshName("i"), Type::index()}, carried, result;
    std::string header = formatv("scf.for {0} = {1} to {2} step {3}", iteration.name, first.name,
                                 trips.name, step.name);
    if (initial) {
      carried = {freshName("carried"), initial.type};
      result = define("total", initial.type,
                      formatv("{0} iter_args({1} = {2}) -> ({3}) {{", header, carried.name,
                              initial.name, spell(initial.type)));
    } else {
      line(header + " {");
    }
    region([&] { return body(iteration, carried); });
    line("}");
    return result;
  }

  std::string finish(const Value &result) override {
    std::string header = "@" + name + "(" + llvm::join(parameters, ", ") + ")";
    if (!recipe.isKernel) {
      line(result ? "return " + result.name + " : " + spell(result.type) : "return");
      if (result)
        header += " -> " + spell(result.type);
      return "func.func " + header + " {\n" + entry + text + "}\n";
    }
    if (!sharedArrays.empty())
      header += " workgroup(" + llvm::join(sharedArrays, ", ") + ")";
    if (!privateArrays.empty())
      header += " private(" + llvm::join(privateArrays, ", ") + ")";
    line("gpu.return");
    return "gpu.func " + header + " kernel {\n" + entry + text + "}\n";
  }

private:
  Value threadCoordinate(char axis) override {
    return define(StringRef(&axis, 1), Type::index(), formatv("gpu.thread_id {0}", axis));
  }

  Value workgroupCoordinate(char axis) override {
    return define("group", Type::index(), formatv("gpu.block_id {0}", axis));
  }

  Value gridSize(char axis) override {
    return define("groups", Type::index(), formatv("gpu.grid_dim {0}", axis));
  }

  Value binary(StringRef op, const Value &left, const Value &right, StringRef flags = "") {
    return define(
        "t", left.type,
        formatv("arith.{0} {1}, {2}{3} : {4}", op, left.name, right.name, flags, spell(left.type)));
  }

  void region(llvm::function_ref<Value()> body) {
    indented([&] {
      if (Value value = body())
        line("scf.yield " + value.name + " : " + spell(value.type));
      return Value();
    });
  }

  llvm::StringMap<Value> constants;
  std::vector<std::string> sharedArrays, privateArrays;
};

} // namespace

std::unique_ptr<Writer> Writer::forMlir(const Recipe &recipe, Target target, unsigned number) {
  return std::make_unique<MlirWriter>(recipe, target, number);
}

} // namespace lanecheck::gen
