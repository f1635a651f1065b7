#include "generators/Generator.h"
#include "generators/Ops.h"
#include "generators/Writer.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/bit.h"

using llvm::ArrayRef;
using llvm::formatv;
using llvm::StringLiteral;
using llvm::StringRef;

namespace lanecheck::gen {

std::string mangle(Type type) {
  return (type.length ? "v" + llvm::utostr(type.length) : "") + type.element.name();
}

/// As they follow an opcode, each with a space before it.
static std::string llvmFlags(uint8_t fastMath) {
  std::string flags;
  for (StringRef flag : fastMathNames(fastMath))
    flags += " " + flag.str();
  return flags;
}

Value callIntrinsic(Writer &writer, StringRef hint, Type type, const llvm::Twine &name,
                    ArrayRef<Value> arguments, uint8_t fastMath) {
  auto typed = [&](const Value &argument) { return writer.typed(argument); };
  return writer.define(hint, type,
                       formatv("call{0} {1} @llvm.{2}({3})", llvmFlags(fastMath),
                               writer.spell(type), name,
                               llvm::join(llvm::map_range(arguments, typed), ", ")));
}

Value immediate(int64_t value) { return {llvm::itostr(value), {i32}}; }
Value immediateFlag(bool isSet) { return {isSet ? "true" : "false", {i1}}; }

namespace {

std::string scalarName(ScalarType type) {
  static constexpr StringLiteral floats[] = {"", "half", "bfloat", "float", "double"};
  return type.isFloat() ? floats[static_cast<unsigned>(type.format)].str() : type.name();
}

std::string literalOf(ScalarType type, Bits value) {
  if (std::optional<std::string> decimal = decimalLiteral(type, value))
    return *decimal;
  auto bits = static_cast<uint64_t>(value);
  if (type.width == 16)
    return formatv("0x{0}{1:X-4}", type.format == Format::F16 ? "H" : "R", bits);
  // A float is written as the double of the same value.
  if (type.format == Format::F32)
    bits = llvm::bit_cast<uint64_t>(toDouble(type.format, value));
  return formatv("0x{0:X-16}", bits);
}

class LlvmWriter final : public Writer {
public:
  LlvmWriter(const Recipe &recipe, Target target, unsigned number)
      : Writer(recipe, target, number), nextNode(number * nodesPerFunction) {}

  std::string spell(Type type) const override {
    if (!type.length)
      return scalarName(type.element);
    return formatv("<{0} x {1}>", type.length, scalarName(type.element));
  }

  std::string spell(const Array &array) const override {
    static constexpr unsigned numbers[] = {0, 1, 4, 3, 5};
    unsigned number = numbers[static_cast<unsigned>(array.space)];
    return number ? "ptr addrspace(" + llvm::utostr(number) + ")" : "ptr";
  }

  Value constant(Type type, ArrayRef<Bits> elements) override {
    if (!type.length)
      return {literalOf(type.element, elements.front()), type};
    std::vector<std::string> literals;
    for (Bits element : elements)
      literals.push_back(scalarName(type.element) + " " + literalOf(type.element, element));
    if (elements.size() == 1)
      return {"splat (" + literals.front() + ")", type};
    return {"<" + llvm::join(literals, ", ") + ">", type};
  }

  Value combine(Kind kind, const Value &left, const Value &right, uint8_t fastMath,
                NoWrap noWrap) override {
    if (isMinOrMax(kind))
      return callIntrinsic(*this, "t", left.type, nameOf(kind) + "." + mangle(left.type),
                           {left, right}, fastMath);
    std::string flags = llvmFlags(fastMath);
    for (StringRef flag : noWrapNames(noWrap))
      flags += " " + flag.str();
    return binary((left.type.element.isFloat() ? "f" : "") + nameOf(kind).str() + flags, left,
                  right);
  }

  Value shiftLeft(const Value &value, const Value &amount) override {
    return binary("shl", value, amount);
  }

  Value shiftRight(const Value &value, const Value &amount) override {
    return binary("lshr", value, amount);
  }

  Value negate(const Value &value) override {
    if (value.type.element.isFloat())
      return define("t", value.type, "fneg " + typed(value));
    return binary("sub", constant(value.type, Bits(0)), value);
  }

  Value absolute(const Value &value) override {
    if (value.type.element.isFloat())
      return callIntrinsic(*this, "t", value.type, "fabs." + mangle(value.type), value);
    return callIntrinsic(*this, "t", value.type, "abs." + mangle(value.type),
                         {value, immediateFlag(false)});
  }

  Value convert(const Value &value, Type type, bool isSigned) override {
    ScalarType from = value.type.element, to = type.element;
    if (from == to)
      return {value.name, type};
    StringRef op;
    if (from.isFloat())
      op = to.width > from.width ? "fpext" : "fptrunc";
    else if (to.isFloat())
      op = isSigned ? "sitofp" : "uitofp";
    else if (to.width > from.width)
      op = isSigned ? "sext" : "zext";
    else
      op = "trunc";
    return define("t", type, formatv("{0} {1} to {2}", op, typed(value), spell(type)));
  }

  Value compare(Predicate predicate, const Value &left, const Value &right,
                uint8_t fastMath) override {
    bool isFloat = left.type.element.isFloat();
    return define("p", left.type.with(ScalarType::integer(1)),
                  formatv("{0}cmp{1} {2} {3}, {4}", isFloat ? "f" : "i", llvmFlags(fastMath),
                          predicateName(predicate, left.type.element), typed(left), right.name));
  }

  Value select(const Value &condition, const Value &ifTrue, const Value &ifFalse,
               uint8_t fastMath) override {
    return define("t", ifTrue.type,
                  formatv("select{0} {1}, {2}, {3}", llvmFlags(fastMath), typed(condition),
                          typed(ifTrue), typed(ifFalse)));
  }

  Value splat(const Value &scalar, unsigned length) override {
    Type type{scalar.type.element, length};
    Value first = define(
        "t", type, formatv("insertelement {0} poison, {1}, i64 0", spell(type), typed(scalar)));
    return define("t", type,
                  formatv("shufflevector {0}, {1} poison, <{2} x i32> zeroinitializer",
                          typed(first), spell(type), length));
  }

  Value shuffle(const Value &first, const Value &second, ArrayRef<int> positions) override {
    std::vector<std::string> mask;
    for (int position : positions)
      mask.push_back(position == anyElement ? "i32 poison" : "i32 " + llvm::itostr(position));
    return define("s", {first.type.element, static_cast<unsigned>(mask.size())},
                  formatv("shufflevector {0}, {1}, <{2} x i32> <{3}>", typed(first),
                          typed(second ? second : Value{"poison", first.type}), mask.size(),
                          llvm::join(mask, ", ")));
  }

  Value broadcast(const Value &value, std::optional<unsigned> lane) override {
    if (!lane)
      return callIntrinsic(*this, "b", value.type, "amdgcn.readfirstlane." + mangle(value.type),
                           value);
    return callIntrinsic(*this, "b", value.type, "amdgcn.readlane." + mangle(value.type),
                         {value, immediate(*lane)});
  }

  Value argument(StringRef hint, Type type) override {
    Value value{freshName(hint), type};
    parameters.push_back(typed(value));
    defined.push_back(value);
    return value;
  }

  Array array(StringRef hint, Type type, unsigned count, AddressSpace space,
              Qualifiers qualifiers) override {
    Array array{"", type, count, space, qualifiers};
    std::string storage = formatv("[{0} x {1}]", count, rowType(type));
    if (space == AddressSpace::Shared) {
      array.name =
          defineGlobal(hint, "internal addrspace(3) global " + storage + " poison, align 16");
      return array;
    }
    array.name = freshName(hint);
    if (space == AddressSpace::Private) {
      allocate(array, storage);
    } else {
      parameters.push_back(
          formatv("{0}{1}{2} {3}", spell(array), qualifiers.isNoAlias ? " noalias" : "",
                  qualifiers.alignment >= Alignment::Pointer ? " align 16" : "", array.name));
    }
    pointers.push_back(array);
    return array;
  }

  Value load(const Array &array, const Value &index) override {
    std::string place = address(array, index);
    return define("v", array.type, accessOf("load", array) + spell(array.type) + ", " + place);
  }

  void store(const Value &value, const Array &array, const Value &index) override {
    std::string place = address(array, index);
    line(accessOf("store", array) + typed(value) + ", " + place);
  }

  void barrier() override {
    if (!target.isAmd())
      return line("call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)");
    line("fence syncscope(\"workgroup\") release");
    line("call void @llvm.amdgcn.s.barrier()");
    line("fence syncscope(\"workgroup\") acquire");
  }

  Value branch(const Value &condition, const Value &otherwise,
               llvm::function_ref<Value()> body) override {
    std::string before = block, then = freshName("then"), join = freshName("join");
    line(formatv("br {0}, label {1}, label {2}", typed(condition), then, join));
    startBlock(then);
    Value value = body();
    std::string last = block;
    line("br label " + join);
    startBlock(join);
    if (!otherwise)
      return {};
    return define("merged", value.type, phi(value, last, otherwise, before));
  }

  Value loop(const Value &trips, const Value &initial, LoopBody body,
             ArrayRef<std::string> properties) override {
    std::string before = block, header = freshName("loop"), done = freshName("done");
    line("br label " + header);
    startBlock(header);
    size_t headerStart = text.size();
    Value iteration{freshName("i"), Type::index()}, carried;
    if (initial)
      carried = {freshName("carried"), initial.type};
    defined.push_back(iteration);
    Value value = body(iteration, carried);
    Value next = binary("add", iteration, index(1));
    Value more = compare(Predicate::UnsignedLess, next, trips, /*fastMath=*/0);
    line(formatv("br {0}, label {1}, label {2}{3}", typed(more), header, done,
                 loopMetadata(properties)));

    // Only now are the values on the back edge known.
    std::string phis = "  " + iteration.name + " = " + phi(index(0), before, next, block) + "\n";
    if (initial)
      phis += "  " + carried.name + " = " + phi(initial, before, value, block) + "\n";
    text.insert(headerStart, phis);
    startBlock(done);
    return value;
  }

  Value call(Call linkage, llvm::function_ref<Value()> body) override {
    std::string outerText = std::exchange(text, "");
    std::string outerBlock = std::exchange(block, entryBlock.str());
    Value result = body();
    line("ret " + (result ? typed(result) : "void"));
    std::string code = std::exchange(text, std::move(outerText));
    block = std::move(outerBlock);

    std::string callee =
        formatv("{0} @{1}({2})", returnOf(result), calleeName(name, calleeCount++), takenBy(code));
    callees += formatv("\ndefine {0}{1} noinline{2} {{\nentry:\n{3}}\n",
                       linkage == Call::Internal ? "internal " : "", callee,
                       attributes(/*isCalled=*/true), code);
    if (result)
      return define("called", result.type, "call " + callee);
    line("call " + callee);
    return {};
  }

  std::string finish(const Value &result) override {
    line("ret " + (result ? typed(result) : "void"));
    StringRef convention = !recipe.isKernel ? ""
                           : target.isAmd() ? "amdgpu_kernel "
                                            : "ptx_kernel ";
    return formatv("{0}define {1}{2} @{3}({4}){5} {{\n{6}{7}{8}}\n{9}{10}", globals, convention,
                   returnOf(result), name, llvm::join(parameters, ", "),
                   attributes(!recipe.isKernel), block == entryBlock ? "" : "entry:\n", entry, text,
                   callees, metadata);
  }

private:
  static constexpr StringLiteral entryBlock = "%entry";
  /// Metadata is numbered through the whole module.
  static constexpr unsigned nodesPerFunction = 100;

  std::string loopMetadata(ArrayRef<std::string> properties) {
    if (properties.empty())
      return "";
    std::string node = "!" + llvm::utostr(nextNode++);
    metadata += formatv("{0} = distinct !{{{0}, {1}}\n", node, llvm::join(properties, ", "));
    return ", !llvm.loop " + node;
  }

  std::string attributes(bool isCalled) const {
    bool combinesLanes = llvm::any_of(recipe.reductions, [](const Reduction &reduction) {
      return infoOf(reduction.op).reach != Reach::Thread;
    });
    bool leavesIeeeMode = llvm::any_of(recipe.reductions, std::mem_fn(&Reduction::leavesIeeeMode));
    return (isCalled && combinesLanes ? " convergent" : "") + denormalMode() +
           (leavesIeeeMode ? R"( "amdgpu-ieee"="false")" : "");
  }

  std::string denormalMode() const {
    for (const Reduction &reduction : recipe.reductions)
      if (reduction.flushesDenormals)
        return formatv(R"( "denormal-fp-math{0}"="preserve-sign")",
                       reduction.type == f32 ? "-f32" : "");
    return "";
  }

  Value threadCoordinate(char axis) override {
    StringRef id = target.isAmd() ? "amdgcn.workitem.id." : "nvvm.read.ptx.sreg.tid.";
    return callIntrinsic(*this, StringRef(&axis, 1), Type::index(), id + llvm::Twine(axis), {});
  }

  Value workgroupCoordinate(char axis) override {
    StringRef id = target.isAmd() ? "amdgcn.workgroup.id." : "nvvm.read.ptx.sreg.ctaid.";
    return callIntrinsic(*this, "group", Type::index(), id + llvm::Twine(axis), {});
  }

  Value gridSize(char axis) override {
    if (!target.isAmd())
      return callIntrinsic(*this, "groups", Type::index(),
                           "nvvm.read.ptx.sreg.nctaid." + llvm::Twine(axis), {});
    // The hidden arguments begin with the number of workgroups along each axis.
    Array hidden{freshName("hidden"), Type::index(), 3, AddressSpace::Constant};
    line(hidden.name + " = call " + spell(hidden) + " @llvm.amdgcn.implicitarg.ptr()");
    return load(hidden, index(axis - 'x'));
  }

  void allocate(Array &array, StringRef storage) {
    // NVPTX takes its allocas in the generic space, and clang passes a callee generic pointers.
    bool hasCall = llvm::any_of(
        recipe.reductions, [](const Reduction &reduction) { return reduction.call != Call::None; });
    if (!target.isAmd() || hasCall)
      array.space = AddressSpace::Generic;
    std::string slot = target.isAmd() && hasCall ? freshName("slot") : array.name;
    atEntry([&] {
      line(formatv("{0} = alloca {1}, align 16{2}", slot, storage,
                   target.isAmd() ? ", addrspace(5)" : ""));
      if (slot != array.name)
        line(array.name + " = addrspacecast ptr addrspace(5) " + slot + " to ptr");
      return Value();
    });
  }

  static std::string accessOf(StringRef opcode, const Array &array) {
    return opcode.str() + (array.qualifiers.isVolatile ? " volatile " : " ");
  }

  std::string returnOf(const Value &result) const { return result ? spell(result.type) : "void"; }

  /// The values and pointers that `code` uses and does not define, each with its type.
  std::string takenBy(StringRef code) const {
    llvm::StringSet<> names;
    for (size_t at = code.find('%'); at != StringRef::npos; at = code.find('%', at + 1))
      names.insert(code.slice(at, code.find_first_of(" ,)\n", at)));
    auto isTaken = [&](const std::string &name) {
      return names.contains(name) && !code.contains(name + " = ");
    };
    std::vector<std::string> taken;
    for (const Array &array : pointers)
      if (isTaken(array.name))
        taken.push_back(spell(array) + " " + array.name);
    for (const Value &value : defined)
      if (isTaken(value.name))
        taken.push_back(typed(value));
    return llvm::join(taken, ", ");
  }

  Value binary(StringRef op, const Value &left, const Value &right) {
    return define("t", left.type, formatv("{0} {1}, {2}", op, typed(left), right.name));
  }

  /// Vectors lie in memory without padding, so that no address depends on the data layout.
  static std::string rowType(Type type) {
    if (!type.length)
      return scalarName(type.element);
    return formatv("[{0} x {1}]", type.length, scalarName(type.element));
  }

  /// The pointer operand of an access, with its alignment.
  std::string address(const Array &array, const Value &index) {
    std::string pointer = spell(array), place = array.name;
    if (index.name != "0")
      place = define("at", {},
                     formatv("getelementptr {0}, {1} {2}, {3}", rowType(array.type), pointer,
                             array.name, typed(index)))
                  .name;
    unsigned bytes = array.type.element.bytes();
    if (llvm::is_contained({Alignment::Access, Alignment::Both}, array.qualifiers.alignment))
      bytes *= array.type.elementCount();
    return formatv("{0} {1}, align {2}", pointer, place, llvm::MinAlign(bytes, 16));
  }

  std::string phi(const Value &first, StringRef firstBlock, const Value &second,
                  StringRef secondBlock) const {
    return formatv("phi {0} [ {1}, {2} ], [ {3}, {4} ]", spell(first.type), first.name, firstBlock,
                   second.name, secondBlock);
  }

  void startBlock(const std::string &label) {
    block = label;
    text += label.substr(1) + ":\n";
  }

  std::string metadata, callees;
  std::vector<Array> pointers;
  unsigned calleeCount = 0;
  unsigned nextNode;
  std::string block = entryBlock.str();
};

} // namespace

std::unique_ptr<Writer> Writer::forLlvm(const Recipe &recipe, Target target, unsigned number) {
  return std::make_unique<LlvmWriter>(recipe, target, number);
}

} // namespace lanecheck::gen
