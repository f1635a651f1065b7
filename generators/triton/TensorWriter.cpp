#include "generators/triton/TensorWriter.h"

#include "generators/Generator.h"
#include "generators/Ops.h"
#include "generators/Writer.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace lanecheck::gen::triton {

Form Form::without(unsigned axis) const {
  Shape rest = shape;
  rest.erase(rest.begin() + axis);
  return {rest, rest.empty() ? "" : sliceOf(layout, axis)};
}

std::string Form::typeOf(StringRef element) const {
  if (shape.empty())
    return element.str();
  return formatv("tensor<{0:$[x]}x{1}{2}>", iterator_range(shape), element,
                 layout.empty() ? "" : ", " + layout);
}

static std::string namesOf(ArrayRef<Tensor> values) {
  return join(map_range(values, std::mem_fn(&Tensor::name)), ", ");
}

static std::string typesOf(ArrayRef<Tensor> values) {
  return join(map_range(values, std::mem_fn(&Tensor::type)), ", ");
}

void TensorWriter::line(const Twine &text) {
  current->append(4 + 2 * depth, ' ').append(text.str()).append("\n");
}

Tensor TensorWriter::fresh(ScalarType element, const Form &form) {
  return {"%v" + utostr(values++), element, form};
}

Tuple TensorWriter::freshLike(const Tuple &others) {
  Tuple like;
  for (const Tensor &other : others)
    like.push_back(fresh(other.element, other.form));
  return like;
}

Tensor TensorWriter::emit(ScalarType element, const Form &form, const Twine &text) {
  Tensor result = fresh(element, form);
  line(result.name + " = " + text);
  return result;
}

Tensor TensorWriter::hoisted(const std::string &key, function_ref<Tensor()> write) {
  if (auto found = hoistedValues.find(key); found != hoistedValues.end())
    return found->second;
  SaveAndRestore atStart(current, &preamble);
  SaveAndRestore outermost(depth, 0U);
  Tensor value = write();
  return hoistedValues[key] = value;
}

static std::string aliasName(size_t number, unsigned kernel) {
  return "#layout" + utostr(number) + (kernel ? "_" + functionName(kernel) : "");
}

std::string TensorWriter::aliasOf(const std::string &layout) {
  if (layout.empty())
    return "";
  if (!is_contained(layouts, layout))
    layouts.push_back(layout);
  return aliasName(find(layouts, layout) - layouts.begin(), index);
}

Tensor TensorWriter::argument(const std::string &name, ScalarType type) {
  if (std::string parameter = "%" + name + ": " + type.name(); !is_contained(parameters, parameter))
    parameters.push_back(parameter);
  return {"%" + name, type};
}

Tensor TensorWriter::constant(ScalarType type, const Form &form, int value) {
  std::string text = type == i1 ? (value % 2 ? "true" : "false") : itostr(value);
  if (type.isFloat())
    text += ".0";
  if (!form.shape.empty())
    text = "dense<" + text + ">";
  if (type != i1 || !form.shape.empty())
    text += " : " + form.typeOf(type.name());
  return hoisted(text, [&] { return emit(type, form, "arith.constant " + text); });
}

Tensor TensorWriter::coordinate(const Form &form, unsigned axis) {
  return hoisted(utostr(axis) + " of " + form.typeOf("i32"), [&] {
    if (form.shape.size() == 1)
      return emit(i32, form,
                  formatv("tt.make_range {{end = {0} : i32, start = 0 : i32} : {1}", form.shape[0],
                          form.typeOf("i32")));
    unsigned other = axis ? 0 : 1;
    return spread(coordinate(form.without(other), axis ? axis - 1 : 0), form, other);
  });
}

Tensor TensorWriter::apply(StringRef op, ArrayRef<Tensor> operands) {
  const Tensor &first = operands.front();
  return emit(first.element, first.form, op + " " + namesOf(operands) + " : " + first.type());
}

Tensor TensorWriter::move(StringRef op, const Tensor &value, const Form &form,
                          const Twine &attributes) {
  return emit(value.element, form,
              op + " " + value.name + attributes + " : " + value.type() + " -> " +
                  form.typeOf(value.element.name()));
}

Tensor TensorWriter::splat(const Tensor &scalar, const Form &form) {
  return form.shape.empty() ? scalar : move("tt.splat", scalar, form);
}

Tensor TensorWriter::spread(const Tensor &value, const Form &form, unsigned axis) {
  if (value.form.shape.empty())
    return splat(value, form);
  Form thin = form;
  thin.shape[axis] = 1;
  Tensor expanded = move("tt.expand_dims", value, thin, " {axis = " + Twine(axis) + " : i32}");
  return thin == form ? expanded : move("tt.broadcast", expanded, form);
}

Tensor TensorWriter::convert(const Tensor &value, ScalarType type, bool isSigned) {
  ScalarType from = value.element;
  if (from == type)
    return value;
  isSigned &= from != i1;
  StringRef op = type.isFloat() && !from.isFloat() ? (isSigned ? "sitofp" : "uitofp")
                 : type.isFloat()                  ? (type.width > from.width ? "extf" : "truncf")
                 : type.width < from.width         ? "trunci"
                 : isSigned                        ? "extsi"
                                                   : "extui";
  return emit(type, value.form,
              "arith." + op + " " + value.name + " : " + value.type() + " to " +
                  value.form.typeOf(type.name()));
}

Tensor TensorWriter::compare(StringRef predicate, const Tensor &left, const Tensor &right) {
  return emit(i1, left.form,
              formatv("arith.cmp{0} {1}, {2} : {3}", left.element.isFloat() ? "f" : "i", predicate,
                      namesOf({left, right}), left.type()));
}

Tensor TensorWriter::select(const Tensor &condition, const Tensor &first, const Tensor &second) {
  return emit(first.element, first.form,
              "arith.select " + namesOf({condition, first, second}) + " : " +
                  (first.form.shape.empty() ? first.type() : typesOf({condition, first})));
}

Tensor TensorWriter::step(Kind kind, const Tensor &left, const Tensor &right) {
  return apply("arith." + arithOpOf(kind, left.element), {left, right});
}

//===- Memory -------------------------------------------------------------===//

Tensor TensorWriter::offsetsOf(const Place &place, const Form &form) {
  std::string key = formatv("offsets {0} {1} {2}", place.order, place.reversedAxis.value_or(-1),
                            form.typeOf("i32"));
  return hoisted(key, [&] {
    std::optional<Tensor> sum;
    int stride = 1;
    for (unsigned axis : axesInOrder(form.shape.size(), place.order)) {
      int size = static_cast<int>(form.shape[axis]);
      Tensor part = coordinate(form, axis);
      if (place.reversedAxis == axis)
        part = step(Kind::Sub, constant(i32, form, size - 1), part);
      if (stride > 1)
        part = step(Kind::Mul, part, constant(i32, form, stride));
      sum = sum ? step(Kind::Add, *sum, part) : part;
      stride *= size;
    }
    return *sum;
  });
}

std::pair<std::string, std::string> TensorWriter::addressOf(const Place &place, ScalarType type,
                                                            const Form &form) {
  std::string name = "%" + place.array, pointer = "!tt.ptr<" + type.name() + ">";
  if (std::string parameter =
          name + ": " + pointer + (place.isAligned ? " {tt.divisibility = 16 : i32}" : "");
      !is_contained(parameters, parameter))
    parameters.push_back(parameter);
  auto advance = [&](const Tensor &offsets) {
    name = emit(i64, {},
                formatv("tt.addptr {0}, {1} : {2}, {3}", name, offsets.name,
                        offsets.form.typeOf(pointer), offsets.type()))
               .name;
  };
  if (place.start)
    advance(*place.start);
  if (!form.shape.empty()) {
    name = emit(i64, {}, "tt.splat " + name + " : " + pointer + " -> " + form.typeOf(pointer)).name;
    advance(offsetsOf(place, form));
  }
  return {name, form.typeOf(pointer)};
}

Tensor TensorWriter::load(const Place &place, ScalarType type, const Form &form,
                          const std::optional<Tensor> &mask, int other) {
  // Triton keeps a truth value in a byte.
  if (type == i1)
    return compare("ne", load(place, i8, form, mask, other), constant(i8, form, 0));
  auto [pointers, pointerType] = addressOf(place, type, form);
  if (mask)
    pointers += ", " + namesOf({*mask, constant(type, form, other)});
  return emit(type, form, "tt.load " + pointers + " : " + pointerType);
}

void TensorWriter::store(const Place &place, const Tensor &value,
                         const std::optional<Tensor> &mask) {
  Tensor stored = value.element == i1 ? convert(value, i8) : value;
  auto [pointers, pointerType] = addressOf(place, stored.element, value.form);
  line("tt.store " + pointers + ", " + stored.name + (mask ? ", " + mask->name : "") + " : " +
       pointerType);
}

void TensorWriter::combineAtomically(const Place &place, Kind kind, const Tensor &value,
                                     bool isRelaxed) {
  StringRef name = value.element.isFloat() ? "fadd" : nameOf(kind);
  name.consume_front("s");
  auto [pointers, pointerType] = addressOf(place, value.element, value.form);
  Tensor mask = constant(i1, value.form, 1);
  emit(value.element, value.form,
       formatv("tt.atomic_rmw {0}, {1}, gpu, {2}, {3} : ({4}, {5}) -> {6}", name,
               isRelaxed ? "relaxed" : "acq_rel", pointers, namesOf({value, mask}), pointerType,
               typesOf({value, mask}), value.type()));
}

//===- Ops with regions ---------------------------------------------------===//

Tuple TensorWriter::fold(StringRef op, const Twine &properties, const Tuple &operands,
                         const Form &form,
                         function_ref<Tuple(const Tuple &, const Tuple &)> combine) {
  Tuple results, left, right;
  for (const Tensor &operand : operands) {
    results.push_back(fresh(operand.element, form));
    left.push_back(fresh(operand.element, {}));
    right.push_back(fresh(operand.element, {}));
  }
  line(namesOf(results) + " = \"" + op + "\"(" + namesOf(operands) + ") <{" + properties + "}> ({");
  auto declare = [](const Tensor &value) { return value.name + ": " + value.type(); };
  line("^bb0(" + join(map_range(left, declare), ", ") + ", " +
       join(map_range(right, declare), ", ") + "):");
  ++depth;
  Tuple combined = combine(left, right);
  line(op + ".return " + namesOf(combined) + " : " + typesOf(combined));
  --depth;
  line("}) : (" + typesOf(operands) + ") -> (" + typesOf(results) + ")");
  return results;
}

Tuple TensorWriter::loop(const Tensor &trips, const Tuple &start,
                         function_ref<Tuple(const Tensor &, const Tuple &)> writeBody) {
  Tuple results = freshLike(start), carried = freshLike(start);
  Tensor trip = fresh(i32, {}), zero = constant(i32, {}, 0), one = constant(i32, {}, 1);
  SmallVector<std::string> bindings;
  for (auto [inside, outside] : zip_equal(carried, start))
    bindings.push_back(inside.name + " = " + outside.name);
  line(formatv("{0} = scf.for {1} = {2} to {3} step {4} iter_args({5}) -> ({6}) : i32 {{",
               namesOf(results), trip.name, zero.name, trips.name, one.name, join(bindings, ", "),
               typesOf(start)));
  ++depth;
  Tuple next = writeBody(trip, carried);
  line("scf.yield " + namesOf(next) + " : " + typesOf(next));
  --depth;
  line("}");
  return results;
}

Tuple TensorWriter::branch(const Tensor &condition, function_ref<Tuple()> taken,
                           const Tuple &otherwise) {
  Tuple results = freshLike(otherwise);
  line(namesOf(results) + " = scf.if " + condition.name + " -> (" + typesOf(results) + ") {");
  ++depth;
  line("scf.yield " + namesOf(taken()) + " : " + typesOf(results));
  --depth;
  line("} else {");
  line("  scf.yield " + namesOf(otherwise) + " : " + typesOf(results));
  line("}");
  return results;
}

std::string TensorWriter::finish() const {
  std::string text, attributes;
  for (auto [number, layout] : enumerate(layouts))
    text += aliasName(number, index) + " = " + layout + "\n";
  if (!layouts.empty())
    attributes = formatv(R"(attributes {{"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = {0} : i32, )"
                         R"(ttg.target = "{1}", "ttg.threads-per-warp" = {2} : i32} )",
                         warps,
                         target.isAmd() ? "hip:" + target.chip->name.str()
                                        : "cuda:" + utostr(target.chip->version),
                         target.waveSize);
  return text + "module " + attributes + "{\n  tt.func public @" + functionName(index) + "(" +
         join(parameters, ", ") + ") {\n" + preamble + body + "    tt.return\n  }\n}\n";
}

} // namespace lanecheck::gen::triton
