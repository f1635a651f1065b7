#include "oracles/reference/triton/TritonSyntax.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Regex.h"

using namespace mlir;

namespace lanecheck::reference {
namespace {

/// How an op's types follow from those that its text lists.
enum class Typing {
  /// `: A, B -> R`, or `: (A, B) -> R`, or `: A, B` with no result. One type may stand for all.
  Listed,
  /// `: A, B`, and the result is of the first. With no operand, the one type is the result's.
  LikeFirst,
  /// `: P`, the type of the pointers.
  Load,
  Store,
  /// `: A -> R`, with two such results.
  Split,
};

const llvm::StringMap<Typing> &typings() {
  using enum Typing;
  static const llvm::StringMap<Typing> table{
      {"tt.addptr", LikeFirst},
      {"tt.atomic_cas", Listed},
      {"tt.atomic_rmw", Listed},
      {"tt.bitcast", Listed},
      {"tt.broadcast", Listed},
      {"tt.clampf", LikeFirst},
      {"tt.expand_dims", Listed},
      {"tt.extern_elementwise", Listed},
      {"tt.fp_to_fp", Listed},
      {"tt.get_num_programs", LikeFirst},
      {"tt.get_program_id", LikeFirst},
      {"tt.int_to_ptr", Listed},
      {"tt.join", Listed},
      {"tt.load", Load},
      {"tt.make_range", LikeFirst},
      {"tt.mulhiui", LikeFirst},
      {"tt.precise_divf", LikeFirst},
      {"tt.precise_sqrt", LikeFirst},
      {"tt.ptr_to_int", Listed},
      {"tt.reduce.return", Listed},
      {"tt.reshape", Listed},
      {"tt.scan.return", Listed},
      {"tt.splat", Listed},
      {"tt.split", Split},
      {"tt.store", Store},
      {"tt.trans", Listed},
      {"ttg.convert_layout", Listed},
      {"triton_gpu.convert_layout", Listed},
  };
  return table;
}

Type withElement(Type shaped, Type element) {
  auto tensor = dyn_cast<RankedTensorType>(shaped);
  return tensor ? tensor.clone(element) : element;
}

/// An op's text after its name.
constexpr StringLiteral spellingName = "spelling";

/// As it was spelled, with the operands that it has now.
void printOp(Operation *op, OpAsmPrinter &printer) {
  StringRef text = op->getAttrOfType<StringAttr>(spellingName);
  text = text.split("//").first.rtrim();
  printer << " ";
  for (Value operand : op->getOperands()) {
    printer << text.split('%').first << operand;
    text = text.split('%').second;
    text = text.substr(text.find_first_of(", :"));
  }
  printer << text;
}

/// Operands and keywords, in any order and with or without commas. A lone keyword becomes the next
/// entry of `keywords`, and `name = keyword` an attribute.
ParseResult parseOperandsAndKeywords(OpAsmParser &parser, OperationState &state,
                                     SmallVectorImpl<OpAsmParser::UnresolvedOperand> &operands) {
  Builder &builder = parser.getBuilder();
  SmallVector<StringRef> keywords;
  // An op with nothing before its attributes or types must not take the next op's result.
  for (bool mayBeOperand = true;; mayBeOperand |= succeeded(parser.parseOptionalComma())) {
    OpAsmParser::UnresolvedOperand operand;
    StringRef word, value;
    if (OptionalParseResult found = std::exchange(mayBeOperand, false)
                                        ? parser.parseOptionalOperand(operand)
                                        : std::nullopt;
        found.has_value()) {
      if (failed(*found))
        return failure();
      operands.push_back(operand);
    } else if (failed(parser.parseOptionalKeyword(&word))) {
      break;
    } else if (failed(parser.parseOptionalEqual())) {
      keywords.push_back(word);
    } else if (succeeded(parser.parseKeyword(&value))) {
      state.addAttribute(word, builder.getStringAttr(value));
    } else {
      return failure();
    }
  }
  state.addAttribute("keywords", builder.getStrArrayAttr(keywords));
  return parser.parseOptionalAttrDict(state.attributes);
}

ParseResult parseTypes(OpAsmParser &parser, SmallVectorImpl<Type> &types,
                       SmallVectorImpl<Type> &results) {
  if (parser.parseColonTypeList(types))
    return failure();
  auto function = dyn_cast<FunctionType>(types.front());
  if (!function)
    return parser.parseOptionalArrowTypeList(results);
  llvm::append_range(results, function.getResults());
  types.assign(function.getInputs().begin(), function.getInputs().end());
  return success();
}

ParseResult parseOp(OpAsmParser &parser, OperationState &state, Typing typing) {
  SmallVector<OpAsmParser::UnresolvedOperand> operands;
  SmallVector<Type> types, results;
  const char *start = parser.getCurrentLocation().getPointer();
  if (parseOperandsAndKeywords(parser, state, operands) || parseTypes(parser, types, results))
    return failure();
  state.addAttribute(spellingName, parser.getBuilder().getStringAttr(StringRef(
                                       start, parser.getCurrentLocation().getPointer() - start)));
  if (typing == Typing::Load || typing == Typing::Store) {
    Type pointers = types.empty() ? Type() : types.front();
    if (!pointers || !pointeeOf(pointers))
      return parser.emitError(parser.getNameLoc(), "a block pointer" + unknownTritonOp);
    Type values = withElement(pointers, pointeeOf(pointers)),
         mask = withElement(pointers, parser.getBuilder().getI1Type());
    types = {pointers, values, mask};
    if (typing == Typing::Load) {
      std::swap(types[1], types[2]);
      results = {values};
    }
    types.truncate(std::min(types.size(), operands.size()));
  } else if (typing == Typing::LikeFirst && !types.empty()) {
    results = {types.front()};
  } else if (typing == Typing::Split && !results.empty()) {
    results.push_back(Type(results.front()));
  }
  if (types.size() == 1)
    types.resize(operands.size(), Type(types.front()));
  state.addTypes(results);
  return parser.resolveOperands(operands, types, parser.getNameLoc(), state.operands);
}

template <typename Op>
ParseResult parseAs(OpAsmParser &parser, OperationState &state) {
  state.name = OperationName(Op::getOperationName(), parser.getContext());
  if (std::is_same_v<Op, func::FuncOp>)
    state.addAttribute(tritonMark, parser.getBuilder().getUnitAttr());
  return Op::parse(parser, state);
}

class OpenDialect : public Dialect {
public:
  OpenDialect(StringRef name, MLIRContext *context, TypeID id) : Dialect(name, context, id) {
    context->getOrLoadDialect<func::FuncDialect>();
    allowUnknownOperations();
    allowUnknownTypes();
  }

  /// A layout changes no value, so it is kept as its text.
  Attribute parseAttribute(DialectAsmParser &parser, Type) const final {
    Builder &builder = parser.getBuilder();
    return OpaqueAttr::get(builder.getStringAttr(getNamespace()), parser.getFullSymbolSpec(),
                           builder.getNoneType());
  }

  llvm::unique_function<void(Operation *, OpAsmPrinter &)>
  getOperationPrinter(Operation *op) const final {
    if (!op->hasAttr(spellingName))
      return nullptr;
    return printOp;
  }

  std::optional<ParseOpHook> getParseOperationHook(StringRef name) const final {
    if (name == "tt.func")
      return ParseOpHook(parseAs<func::FuncOp>);
    if (name == "tt.return")
      return ParseOpHook(parseAs<func::ReturnOp>);
    if (name == "tt.call")
      return ParseOpHook(parseAs<func::CallOp>);
    // A hook is only a reference, so it cannot hold anything.
    static const auto parse = [](OpAsmParser &parser, OperationState &state) -> ParseResult {
      auto typing = typings().find(state.name.getStringRef());
      if (typing == typings().end())
        return parser.emitError(parser.getNameLoc(), state.name.getStringRef() + unknownTritonOp);
      return parseOp(parser, state, typing->second);
    };
    return ParseOpHook(parse);
  }
};

constexpr llvm::StringLiteral dialectNames[] = {"tt", "ttg", "triton_gpu", "ttng", "amdg"};

template <size_t Index>
struct TritonDialect final : OpenDialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(TritonDialect)
  static StringRef getDialectNamespace() { return dialectNames[Index]; }
  explicit TritonDialect(MLIRContext *context)
      : OpenDialect(getDialectNamespace(), context, TypeID::get<TritonDialect>()) {}
};

} // namespace

void registerTritonSyntax(DialectRegistry &registry) {
  registry.insert<TritonDialect<0>, TritonDialect<1>, TritonDialect<2>, TritonDialect<3>,
                  TritonDialect<4>>();
}

bool isInTritonFunction(Operation *op) {
  auto function =
      isa<func::FuncOp>(op) ? cast<func::FuncOp>(op) : op->getParentOfType<func::FuncOp>();
  return function && function->hasAttr(tritonMark);
}

bool isTritonOp(Operation *op) {
  return op->getDialect() && llvm::is_contained(dialectNames, op->getDialect()->getNamespace());
}

std::string inTritonSyntax(StringRef printed, StringRef original) {
  static const llvm::Regex layout("^#[a-zA-Z0-9_]+ = #"), function("^( *)func\\.func "),
      callOrReturn("^( *(%[^=]*= )?)(func\\.)?(call |return( |$))"),
      mark("(, )?" + llvm::Regex::escape(tritonMark) + "(, )?"), noAttributes(" attributes \\{\\}");
  std::string text;
  for (StringRef line : llvm::split(original, '\n'))
    if (layout.match(line))
      text += line.str() + "\n";
  for (StringRef line : llvm::split(printed.rtrim(), '\n'))
    text += (function.match(line)
                 ? noAttributes.sub("", mark.sub("", function.sub("\\1tt.func ", line)))
                 : callOrReturn.sub("\\1tt.\\4", line)) +
            "\n";
  return text;
}

Type pointeeOf(Type type) {
  auto pointer = dyn_cast<OpaqueType>(getElementTypeOrSelf(type));
  StringRef name = pointer && pointer.getDialectNamespace() == "tt" ? pointer.getTypeData() : "";
  if (!name.consume_front("ptr<") || !name.consume_back(">"))
    return {};
  // That is global memory, as it is with no number.
  name.consume_back(", 1");
  Builder builder(type.getContext());
  if (unsigned width = 0; name.starts_with("i") && !name.drop_front().getAsInteger(10, width))
    return width && width <= 64 ? builder.getIntegerType(width) : Type();
  return llvm::StringSwitch<Type>(name)
      .Case("f16", builder.getF16Type())
      .Case("bf16", builder.getBF16Type())
      .Case("f32", builder.getF32Type())
      .Case("f64", builder.getF64Type())
      .Default({});
}

} // namespace lanecheck::reference
