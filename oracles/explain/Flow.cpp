#include "oracles/explain/Flow.h"

#include "oracles/terms/Apply.h"
#include "oracles/terms/Walk.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace lanecheck {

Reduction reductionOf(const Output &output) {
  std::map<Op, size_t> uses;
  for (Term term : postOrder(output.expected.bits)) {
    Op op = stepOf(term);
    size_t values = count_if(term.operands(), [](Term operand) { return !operand.isConstant(); });
    if (isCommutative(op) && op != Op::Eq && op != Op::FEq && values > 1)
      uses[op] += values - 1;
  }
  return {uses.empty() ? Op::Constant : max_element(uses, less_second())->first, output.type()};
}

static bool isOlder(const Partial *a, const Partial *b) { return a->id < b->id; }

Flow::Flow(const Trace &trace, ArrayRef<Elements> tuples, Reduction reduction, Schedule schedule)
    : schedule(schedule), trace(trace), reduction(reduction), partials(1) {
  for (const Elements &tuple : tuples) {
    Partial *partial = add({.elements = tuple});
    for (unsigned element : tuple)
      inputs[trace.launch.inputs()[element].term] = partial;
  }
  for (auto [index, input] : enumerate(trace.launch.inputs()))
    if (!inputs.contains(input.term))
      inputs[input.term] = add({.elements = {static_cast<unsigned>(index)}});
}

Partial *Flow::add(Partial partial) {
  partial.id = partials.size();
  return &partials.emplace_back(std::move(partial));
}

Partial *Flow::follow(Term term, unsigned lowest, unsigned width) {
  constexpr unsigned maxNesting = 100'000;
  if (!term.contains(VariableKind::Input))
    return &partials.front();
  if (Partial *known = fields.lookup({term, lowest, width}))
    return known;
  SaveAndRestore deeper(nesting, nesting + 1);
  if (nesting > maxNesting)
    undecided("a value is more than " + Twine(maxNesting) + " operations deep");

  bool keepsRepeats =
      reduction.counts() && term.op() == reduction.op && width >= reduction.type.width;
  Partial *partial = term.op() == Op::Variable
                         ? inputs.at(term)
                         : join(partsOf(term, lowest, width), trace.momentOf(term), keepsRepeats);
  if (lowest == 0 && width == reduction.type.width)
    partial->carriers.push_back(term);
  return fields[{term, lowest, width}] = partial;
}

/// What these bits of the term are computed from.
Flow::Parts Flow::partsOf(Term term, unsigned lowest, unsigned width) {
  Parts parts;
  auto take = [&](Term operand, unsigned from, unsigned to) {
    if (from < to)
      parts.push_back(follow(operand, from, to - from));
  };
  unsigned end = lowest + width;
  Op op = term.op();
  if (op == Op::Extract) {
    take(term.operand(0), term.attributes().number + lowest, term.attributes().number + end);
  } else if (op == Op::SignExtend) {
    unsigned narrow = term.operand(0).width();
    take(term.operand(0), std::min(lowest, narrow - 1), std::min(end, narrow));
  } else if (op == Op::Concat) {
    unsigned start = 0;
    for (Term operand : term.operands()) {
      if (start < end)
        take(operand, std::max(lowest, start) - start, std::min(end - start, operand.width()));
      start += operand.width();
    }
  } else if (op == Op::Select) {
    Term condition = term.operand(0);
    bool isRace = condition.op() == Op::Variable && condition.contains(VariableKind::Schedule);
    take(condition, 0, 1);
    if (!isRace || schedule.valueOf(condition))
      take(term.operand(1), lowest, end);
    if (!isRace || !schedule.valueOf(condition))
      take(term.operand(2), lowest, end);
  } else {
    bool carriesUpward = op == Op::Add || op == Op::Sub || op == Op::Mul;
    for (Term operand : term.operands())
      take(operand, isBitwise(op) ? lowest : 0,
           isBitwise(op) || carriesUpward ? end : operand.width());
  }
  return parts;
}

Partial *Flow::join(Parts parts, unsigned moment, bool keepsRepeats) {
  constexpr size_t maxWork = 100'000'000;
  erase(parts, &partials.front());
  sort(parts, isOlder);
  if (!keepsRepeats)
    parts.erase(unique(parts), parts.end());
  if (parts.size() < 2)
    return parts.empty() ? &partials.front() : parts.front();

  Elements elements;
  for (const Partial *part : parts) {
    Elements merged;
    std::ranges::set_union(elements, part->elements, std::back_inserter(merged));
    elements = std::move(merged);
    work += elements.size();
    if (work > maxWork)
      undecided("the reduction has too many partial results to follow");
  }
  for (Partial *part : reverse(parts))
    if (!keepsRepeats && part->elements.size() == elements.size())
      return part;

  Parts operands;
  for (Partial *part : parts)
    if (moment && part->moment == moment)
      append_range(operands, part->operands);
    else
      operands.push_back(part);
  sort(operands, isOlder);
  Partial *&step = steps[operands];
  if (!step)
    step = add({.elements = std::move(elements), .operands = operands, .moment = moment});
  step->moment = std::min(step->moment, moment);
  for (const Partial *operand : operands)
    step->depth = std::max(step->depth, operand->depth + 1);
  return step;
}

std::vector<const Partial *> coneOf(ArrayRef<const Partial *> roots) {
  SetVector<const Partial *, std::vector<const Partial *>> reached(roots.begin(), roots.end());
  for (size_t next = 0; next < reached.size(); ++next)
    reached.insert_range(reached[next]->operands);
  std::vector<const Partial *> cone = reached.takeVector();
  erase_if(cone, [](const Partial *partial) { return partial->elements.empty(); });
  sort(cone, isOlder);
  return cone;
}

} // namespace lanecheck
