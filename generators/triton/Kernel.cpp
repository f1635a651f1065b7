// What the fields of a recipe mean for a reduction or a scan of a tensor.

#include "generators/Ops.h"
#include "generators/triton/TensorWriter.h"
#include "generators/triton/Triton.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace lanecheck::gen::triton {
namespace {

/// What the salt decides.
enum class Detail {
  Constant = 3,
  Other,
  Bound,
  Trips,
  OtherKind,
  SecondType,
  SecondKind,
  MemoryOrder,
  Permutation,
  UniformAxis,
  KeepsLayout,
  StoredLayout,
};

/// A loop with a count from an argument takes up to this many.
constexpr int mostTrips = 3;

class FoldWriter {
public:
  FoldWriter(TensorWriter &writer, const Reduction &reduction, unsigned number,
             const std::optional<Tensor> &previous)
      : writer(writer), reduction(reduction), number(number), previous(previous),
        axis(axisOf(reduction)), isScan(reduction.op == Op::TritonScan) {
    bool keepsLayout = reduction.operand == Operand::Previous && detail(Detail::KeepsLayout, 2);
    form = keepsLayout ? previous->form
                       : Form{reduction.shape, writer.aliasOf(layoutOf(reduction, writer.target))};
  }

  /// Stores the results, and returns the first as the op gave it.
  Tensor write() {
    if (reduction.grid != Grid::None)
      program = writer.emit(i32, {},
                            Twine("tt.get_program_id ") +
                                (reduction.grid == Grid::XFirst ? "x" : "y") + " : i32");
    mask = maskOfElements();
    Tuple results = underControl();
    output("out", used(results.front()));
    if (results.size() > 1)
      output("second_out", results.back());
    return results.front();
  }

private:
  unsigned detail(Detail which, unsigned bound) const {
    return reduction.salt ? Random(reduction.salt, static_cast<uint64_t>(which)).below(bound) : 0;
  }
  int someConstant(Detail which) const { return std::array{0, 1, -1, 2, 3}[detail(which, 5)]; }
  Tensor index(unsigned value) { return writer.constant(i32, {}, static_cast<int>(value)); }
  std::string nameOf(StringRef stem) const { return stem.str() + (number ? utostr(number) : ""); }
  Form resultForm() const { return isScan ? form : form.without(axis); }

  /// Each program has its own part of an array, and within that each trip of a loop.
  Place placeOf(StringRef stem, const Form &of, const std::optional<Tensor> &trip = {}) {
    std::optional<Tensor> part = program;
    if (trip)
      part = part ? writer.step(Kind::Add, writer.step(Kind::Mul, *part, index(mostTrips)), *trip)
                  : *trip;
    if (part)
      part = writer.step(Kind::Mul, *part, index(productOf(of.shape)));
    // In TTIR the order in memory is all that decides the layout.
    bool isRowMajor = reduction.layout != Layout::None && detail(Detail::MemoryOrder, 2);
    return {.array = nameOf(stem),
            .start = part,
            .order = isRowMajor ? 0 : reduction.axisOrder,
            .isAligned = reduction.alignment != Alignment::Element};
  }

  Form inOtherLayout(const Form &of, Detail which) {
    return {of.shape, writer.aliasOf(someBlockedLayout(of.shape.size(), writer.warps, writer.target,
                                                       detail(which, 1U << 30)))};
  }

  //===- The operand ------------------------------------------------------===//

  std::optional<Tensor> maskOfElements() {
    if (reduction.mask == Mask::None)
      return std::nullopt;
    if (reduction.mask == Mask::Loaded)
      return writer.load(placeOf("mask", form), i1, form);
    Tensor bound = reduction.mask == Mask::Prefix
                       ? writer.argument(nameOf("n"), i32)
                       : index(form.shape[axis] - detail(Detail::Bound, form.shape[axis]));
    Tensor coordinate = writer.coordinate(form, axis);
    return writer.compare("slt", coordinate, writer.splat(bound, form));
  }

  /// It comes in another shape or layout.
  Tensor loadAndMove(ScalarType type, const std::optional<Tensor> &trip) {
    auto loadAs = [&](const Form &as) { return writer.load(placeOf("in", as, trip), type, as); };
    if (reduction.layout != Layout::None)
      return writer.move("ttg.convert_layout", loadAs(inOtherLayout(form, Detail::Permutation)),
                         form);
    if (reduction.shuffle == Shuffle::Splice)
      return writer.move("tt.reshape", loadAs({{productOf(form.shape)}}), form);
    Shape order = axesInOrder(form.shape.size(), detail(Detail::Permutation, 24)),
          shape = form.shape;
    for (auto [size, from] : zip_equal(form.shape, order))
      shape[from] = size;
    return writer.move("tt.trans", loadAs({shape}), form,
                       formatv(" {{order = array<i32: {0}>}", iterator_range(order)));
  }

  Tensor loadElements(ScalarType type, const std::optional<Tensor> &trip) {
    if (reduction.shuffle > Shuffle::Reverse)
      return loadAndMove(type, trip);
    Place place = placeOf("in", form, trip);
    if (reduction.shuffle == Shuffle::Reverse)
      place.reversedAxis = axis;
    return writer.load(place, type, form, mask, someConstant(Detail::Other));
  }

  Tensor elements(ScalarType type, const std::optional<Tensor> &trip) {
    auto constant = [&] { return writer.constant(type, form, someConstant(Detail::Constant)); };
    switch (reduction.operand) {
    case Operand::Loaded:
      return loadElements(type, trip);
    case Operand::Constant:
      return constant();
    case Operand::PartlyConstant: {
      Tensor coordinate = writer.coordinate(form, axis);
      Tensor isFirst = writer.compare("eq", coordinate, writer.constant(i32, form, 0));
      Tensor loaded = loadElements(type, trip);
      return writer.select(isFirst, constant(), loaded);
    }
    case Operand::Splat:
      return writer.splat(writer.load(placeOf("in", {}, trip), type, {}), form);
    case Operand::Uniform: {
      unsigned along = detail(Detail::UniformAxis, form.shape.size());
      Form thin = form.without(along);
      return writer.spread(writer.load(placeOf("in", thin, trip), type, thin), form, along);
    }
    case Operand::ThreadId:
      return writer.convert(writer.coordinate(form, axis), type);
    case Operand::Previous:
      return previous->form == form ? *previous
                                    : writer.move("ttg.convert_layout", *previous, form);
    }
    llvm_unreachable("not an operand");
  }

  Tensor isLess(const Tensor &left, const Tensor &right) {
    return writer.compare(left.element.isFloat() ? "olt" : "slt", left, right);
  }

  Tensor absolute(const Tensor &value) {
    return writer.apply(value.element.isFloat() ? "math.absf" : "math.absi", value);
  }

  Tensor operand(const std::optional<Tensor> &trip) {
    ScalarType type = reduction.type;
    Feed feed = reduction.feed;
    if (feed == Feed::ZeroExtend || feed == Feed::SignExtend)
      return writer.convert(elements(narrowerTypes(type).front(), trip), type,
                            feed == Feed::SignExtend);
    if (feed == Feed::Truncate)
      return writer.convert(elements(widerTypes(type).front(), trip), type);
    Tensor value = elements(type, trip);
    auto other = [&] { return writer.load(placeOf("other", form, trip), type, form); };
    auto constant = [&] { return writer.constant(type, form, someConstant(Detail::Constant)); };
    switch (feed) {
    case Feed::Compare:
      return writer.convert(isLess(value, other()), type);
    case Feed::Select: {
      Tensor isTaken = isLess(value, other());
      return writer.select(isTaken, value, constant());
    }
    case Feed::Multiply:
      return writer.step(Kind::Mul, value, other());
    case Feed::Negate:
      return writer.step(Kind::Sub, writer.constant(type, form, 0), value);
    case Feed::Absolute:
      return absolute(value);
    case Feed::Difference:
      return writer.step(Kind::Sub, value, other());
    case Feed::Adjust:
      return writer.step(Kind::Add, value, constant());
    case Feed::Clamp:
      return writer.step(type.isFloat() ? Kind::MaxNum : Kind::SMax, value, constant());
    default:
      return value;
    }
  }

  //===- The op -----------------------------------------------------------===//

  Kind someKind(Detail which, ScalarType type) const {
    SmallVector<Kind> kinds;
    for (Kind kind : allOf<Kind>())
      if (kind != reduction.kind && infoOf(reduction.op).supports(kind, type, writer.target))
        kinds.push_back(kind);
    return kinds[detail(which, kinds.size())];
  }

  ScalarType secondType() const {
    switch (reduction.combiner) {
    case Combiner::Affine:
      return reduction.type;
    case Combiner::Segmented:
      return i1;
    case Combiner::Pair:
      return std::array{i32, f32, i64, i16, f16, i8}[detail(Detail::SecondType, 6)];
    default:
      return i32;
    }
  }

  Tuple operands(const std::optional<Tensor> &trip) {
    Tuple tuple = {operand(trip)};
    if (reduction.combiner == Combiner::Arg)
      tuple.push_back(writer.coordinate(form, axis));
    else if (reduction.combiner != Combiner::Plain)
      tuple.push_back(writer.load(placeOf("second", form, trip), secondType(), form));
    return tuple;
  }

  Tensor beats(const Tensor &left, const Tensor &right) {
    Kind kind = reduction.kind;
    bool isMinimum = is_contained({Kind::SMin, Kind::UMin, Kind::MinNum, Kind::Minimum}, kind);
    StringRef order = left.element.isFloat() ? "o" : kind >= Kind::UMin ? "u" : "s";
    return writer.compare((order + (isMinimum ? "lt" : "gt")).str(), left, right);
  }

  Tensor step(const Tensor &left, const Tensor &right) {
    return reduction.usesSelect ? writer.select(beats(left, right), left, right)
                                : writer.step(reduction.kind, left, right);
  }

  Tuple combine(const Tuple &left, const Tuple &right) {
    switch (reduction.combiner) {
    case Combiner::Plain:
      return {step(left[0], right[0])};
    case Combiner::Arg: {
      Tensor isSame = writer.compare(reduction.type.isFloat() ? "oeq" : "eq", left[0], right[0]);
      Tensor winsTie = writer.step(Kind::And, isSame, isLess(left[1], right[1]));
      Tensor wins = writer.step(Kind::Or, beats(left[0], right[0]), winsTie);
      return {writer.select(wins, left[0], right[0]), writer.select(wins, left[1], right[1])};
    }
    case Combiner::Affine:
      return {step(writer.step(Kind::Mul, left[0], right[1]), right[0]),
              writer.step(Kind::Mul, left[1], right[1])};
    case Combiner::Segmented:
      return {writer.select(right[1], right[0], step(left[0], right[0])),
              writer.step(Kind::Or, left[1], right[1])};
    case Combiner::Pair:
      return {step(left[0], right[0]),
              writer.step(someKind(Detail::SecondKind, secondType()), left[1], right[1])};
    }
    llvm_unreachable("not a combiner");
  }

  Tuple fold(const Tuple &tuple) {
    lastOperand = tuple.front();
    std::string properties = formatv("axis = {0} : i32", axis);
    if (isScan)
      properties += formatv(", reverse = {0}", reduction.scan == Scan::Reverse);
    return writer.fold(gen::nameOf(reduction.op), properties, tuple, resultForm(),
                       [&](const Tuple &left, const Tuple &right) { return combine(left, right); });
  }

  //===- What is round it -------------------------------------------------===//

  Tuple startOf(const Form &of) {
    Tuple start = {reduction.start == Start::Loaded
                       ? writer.load(placeOf("start", of), reduction.type, of)
                       : writer.constant(reduction.type, of, someConstant(Detail::Constant))};
    if (reduction.combiner != Combiner::Plain)
      start.push_back(writer.constant(secondType(), of, 1));
    return start;
  }

  Tuple accumulate(const Tuple &sofar, const Tuple &next) {
    if (reduction.flaw == Flaw::MixesKinds)
      return {writer.step(someKind(Detail::OtherKind, reduction.type), sofar[0], next[0])};
    return combine(sofar, next);
  }

  Tuple underControl() {
    auto trips = [&] {
      return reduction.control == Control::DataLoop
                 ? writer.step(Kind::And, writer.argument(nameOf("trips"), i32), index(mostTrips))
                 : index(2 + detail(Detail::Trips, mostTrips - 1));
    };
    if (reduction.control == Control::Straight) {
      Tuple results = fold(operands({}));
      return reduction.start == Start::None ? results : accumulate(startOf(resultForm()), results);
    }
    // Either the op is in the loop, or each element has a running value and the op comes after.
    bool isInside = reduction.control != Control::LaneLoop;
    Tuple start = startOf(isInside ? resultForm() : form);
    if (reduction.control == Control::DataBranch)
      return writer.branch(
          writer.compare("sgt", writer.argument(nameOf("flag"), i32), index(0)),
          [&] { return fold(operands({})); }, start);
    Tuple carried = writer.loop(trips(), start, [&](const Tensor &trip, const Tuple &sofar) {
      return accumulate(sofar, isInside ? fold(operands(trip)) : operands(trip));
    });
    return isInside ? carried : fold(carried);
  }

  Tensor used(const Tensor &result) {
    auto other = [&](const Form &of) {
      return writer.load(placeOf("later", of), reduction.type, of);
    };
    switch (reduction.use) {
    case Use::Extend:
      return writer.convert(result, widerTypes(reduction.type).front());
    case Use::Truncate:
      return writer.convert(result, narrowerTypes(reduction.type).front());
    case Use::Combine:
      return step(result, other(result.form));
    case Use::Compare:
      return isLess(result, other(result.form));
    case Use::Pair:
      return step(result, fold({other(form)}).front());
    case Use::Broadcast: {
      // As a softmax or a norm does. A value from inside a loop or a branch is out of reach.
      bool isInReach = is_contained({Control::Straight, Control::LaneLoop}, reduction.control);
      Tensor each = isInReach ? lastOperand : other(form);
      return writer.step(Kind::Sub, each, writer.spread(result, form, axis));
    }
    default:
      return result;
    }
  }

  void output(StringRef stem, Tensor value) {
    Place place = placeOf(stem, value.form);
    if (reduction.gather == Gather::Atomic) {
      place.start.reset();
      writer.combineAtomically(place, reduction.kind, value,
                               reduction.ordering == Ordering::Relaxed);
      return;
    }
    if (!value.form.layout.empty() && detail(Detail::StoredLayout, 4) == 1)
      value =
          writer.move("ttg.convert_layout", value, inOtherLayout(value.form, Detail::StoredLayout));
    writer.store(place, value, value.form == form ? mask : std::nullopt);
  }

  TensorWriter &writer;
  const Reduction &reduction;
  const unsigned number;
  const std::optional<Tensor> &previous;
  const unsigned axis;
  const bool isScan;
  Form form;
  std::optional<Tensor> program, mask;
  Tensor lastOperand;
};

} // namespace

std::string render(const Recipe &recipe, Target target, unsigned index) {
  TensorWriter writer(target, recipe.block.threads() / target.waveSize, index);
  std::optional<Tensor> previous;
  for (auto [number, reduction] : enumerate(recipe.reductions))
    previous = FoldWriter(writer, reduction, number, previous).write();
  return writer.finish();
}

} // namespace lanecheck::gen::triton
