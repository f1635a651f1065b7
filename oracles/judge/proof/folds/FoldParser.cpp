#include "oracles/judge/proof/folds/FoldParser.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace lanecheck {

Term FoldRules::invariantOf(TermBuilder &terms, ArrayRef<Term> tuple) const {
  if (invariant.isConstant())
    return invariant;
  return Combiner{combiner.left, combiner.right, {invariant}}.apply(terms, tuple, tuple)[0];
}

static bool isAtom(Term term) {
  Op op = term.op();
  if (op == Op::Concat || op == Op::SignExtend)
    return false;
  bool isCheap = op == Op::Select || (op >= Op::UMin && op <= Op::SLt) || op == Op::FLt ||
                 op == Op::FEq || negatedPredicate(term);
  if (op == Op::Select && term.operand(0).op() == Op::Variable)
    return true;
  return !isCheap || term.containsChoice() ||
         none_of(term.operands(), std::mem_fn(&Term::isConstant));
}

SmallVector<Term> atomsOf(ArrayRef<Term> element) {
  return SmallVector<Term>(make_filter_range(postOrder(element, isAtom), isAtom));
}

Term FoldParser::View::of(TermBuilder &terms, ArrayRef<Term> tuple, unsigned width) const {
  Term whole = isInverted ? terms.bitNot(tuple[component]) : tuple[component];
  return width > whole.width() ? terms.extend(whole, width, isSigned)
                               : terms.extract(whole, lowest, width);
}

FoldParser::FoldParser(StepLemmas &lemmas, const FoldRules &rules)
    : lemmas(lemmas), terms(lemmas.terms), rules(rules), ranges(terms),
      captured(from_range, postOrder(rules.combiner.results)) {}

bool FoldParser::addElement(uint32_t position, ArrayRef<Term> element) {
  Part &part = parts.emplace_back(Runs{{position, position}});
  part.element = Tuple(element);
  part.atoms = atomsOf(element);
  for (Term component : element)
    part.ranges.push_back(ranges.of(component));
  if (part.atoms.empty())
    constantElements[position] = parts.size() - 1;
  for (Term atom : part.atoms) {
    states[atom] = State::Labelled;
    elementsWith[atom].push_back(parts.size() - 1);
  }
  if (rules.invariant.isTrue())
    return true;
  return any_of(std::array{true, false}, [&](bool freesPositions) {
    Abstraction abstraction(lemmas, freesPositions);
    Tuple operand = addOperand(abstraction, part);
    return lemmas.holds(rules.invariantOf(terms, operand), Term::boolean(true),
                        abstraction.assumed);
  });
}

ArrayRef<FoldParser::Label> FoldParser::labelsOf(Term term) const {
  auto found = labels.find(term);
  return found == labels.end() ? ArrayRef<Label>() : found->second;
}

const FoldParser::Label *FoldParser::labelOf(Term term, unsigned part) const {
  for (const Label &label : labelsOf(term))
    if (label.part == part)
      return &label;
  return nullptr;
}

bool FoldParser::covers(unsigned part, Term term) const {
  return is_contained(parts[part].atoms, term) || labelOf(term, part);
}

const Tuple &FoldParser::symbolsOf(unsigned index) {
  Part &part = parts[index];
  if (part.symbols.empty()) {
    part.symbols = variablesLike(terms, rules.combiner.results);
    for (auto [symbol, range] : zip_equal(part.symbols, part.ranges))
      if (range.isExact())
        symbol = terms.constant(symbol.width(), range.low);
      else if (range.low >= 0)
        symbol = terms.zext(terms.trunc(symbol, symbol.width() - 1), symbol.width());
  }
  return part.symbols;
}

std::optional<FoldParser::Runs> FoldParser::joinedRuns(const Row &row) const {
  Runs all, joined;
  for (unsigned part : row) {
    const Runs &runs = parts[part].runs;
    if (!rules.combiner.mayCommute && !all.empty() && all.back().second + 1 != runs[0].first)
      return std::nullopt;
    append_range(all, runs);
  }
  terms.spend(all.size());
  sort(all);
  for (auto run : all) {
    if (!joined.empty() && joined.back().second >= run.first)
      return std::nullopt;
    if (!joined.empty() && joined.back().second + 1 == run.first)
      joined.back().second = run.second;
    else
      joined.push_back(run);
  }
  return joined;
}

/// Of two parts that can be joined.
unsigned FoldParser::join(unsigned left, unsigned right) {
  auto [entry, isNew] = joins.try_emplace({left, right});
  if (!isNew)
    return entry->second;
  const Combiner &combiner = rules.combiner;
  SignedRanges inStep(terms);
  for (auto [variable, range] : zip_equal(combiner.left, parts[left].ranges))
    inStep.assume(variable, range);
  for (auto [variable, range] : zip_equal(combiner.right, parts[right].ranges))
    inStep.assume(variable, range);
  Part part{.runs = joinedRuns({left, right}).value_or(Runs())};
  for (Term result : combiner.results)
    part.ranges.push_back(inStep.of(result));
  // Where the trees may disagree, the ranges of one say nothing of another.
  std::vector<SignedRange> distinguishing;
  if (!rules.treesAgree)
    append_range(distinguishing, part.ranges);
  auto [index, isNewPart] = partIndices.try_emplace({part.runs, distinguishing}, parts.size());
  if (isNewPart)
    parts.push_back(std::move(part));
  return entry->second = index->second;
}

Tuple FoldParser::addOperand(Abstraction &abstraction, const Part &part) {
  Tuple operand;
  if (part.element.empty()) {
    for (auto [result, range] : zip_equal(rules.combiner.results, part.ranges))
      operand.push_back(abstraction.add(result.width(), range));
    abstraction.assumed = terms.bitAnd(abstraction.assumed, rules.invariantOf(terms, operand));
    return operand;
  }
  auto addConstants = [&](ArrayRef<Term> among) {
    for (Term term : among)
      if (term.isConstant())
        abstraction.addConstant(term);
  };
  addConstants(part.element);
  for (Term term : postOrder(part.element, isAtom)) {
    if (!isAtom(term)) {
      if (term.width() > 1)
        addConstants(term.operands());
      continue;
    }
    Term standIn = abstraction.add(term, ranges.of(term));
    for (Format format : {Format::F16, Format::BF16, Format::F32, Format::F64})
      if (!rules.excluded.empty() && widthOf(format) == term.width() &&
          rules.excluded.contains(terms.isNaN(format, term)))
        abstraction.assumed =
            terms.bitAnd(abstraction.assumed, terms.bitNot(terms.isNaN(format, standIn)));
  }
  for (Term component : part.element)
    operand.push_back(abstraction.of(component));
  return operand;
}

/// The reference lasts until the next call.
const FoldParser::Operands &FoldParser::operandsOf(const Row &row, bool freesPositions) {
  constexpr size_t maxKept = 4096;
  if (auto found = operandsByRow.find({row, freesPositions}); found != operandsByRow.end())
    return found->second;
  if (operandsByRow.size() == maxKept)
    operandsByRow.clear();
  Operands operands{Abstraction(lemmas, freesPositions)};
  for (unsigned part : row)
    operands.tuples.emplace_back(part, addOperand(operands.abstraction, parts[part]));
  for (size_t first : reverse(seq(row.size()))) {
    auto [part, tuple] = operands.tuples[first];
    for (size_t next : seq(first + 1, row.size())) {
      tuple = rules.combiner.apply(terms, tuple, operands.tuples[next].second);
      if (rules.treesAgree)
        operands.tuples.emplace_back(part = join(part, row[next]), tuple);
    }
    operands.results = tuple;
  }
  return operandsByRow.emplace(std::pair(row, freesPositions), std::move(operands)).first->second;
}

/// The term over the stand-ins of the operands.
Term FoldParser::stepOf(Term root, const Operands &operands) {
  unsigned nextFree = operands.abstraction.size();
  SmallDenseMap<Term, Term> free;
  return operands.abstraction.of(root, [&](Term term) {
    if (term == root)
      return Term();
    for (const auto &[part, operand] : operands.tuples)
      if (const Label *label = labelOf(term, part))
        return label->view.of(terms, operand, term.width());
    if (stateOf(term) == State::Open)
      return Term();
    if (captured.contains(term))
      return term;
    auto [entry, isNew] = free.try_emplace(term);
    if (isNew)
      entry->second = lemmas.placeholder(nextFree++, term.width());
    return entry->second;
  });
}

SmallVector<FoldParser::View, 4> FoldParser::viewsFor(Term term) const {
  SmallVector<View, 4> views;
  unsigned width = term.width();
  if (term.op() == Op::Concat || term.op() == Op::SignExtend || negatedPredicate(term))
    return views;
  for (auto [index, result] : enumerate(rules.combiner.results)) {
    auto component = static_cast<uint8_t>(index);
    unsigned whole = result.width();
    // The builder takes the `or` of two widened flags for that of their lowest bits.
    bool mayBeFlag = width == 1 && isBitwise(term.op()) && isBitwise(result.op());
    if (width == 1 && (whole == 1 || mayBeFlag))
      views.append({{component}, {.component = component, .isInverted = true}});
    if (width > whole && whole >= 16 && term.op() == Op::Select)
      views.append({{component}, {.component = component, .isSigned = true}});
    if (width > 1 && (width == whole || (width >= 16 && whole % width == 0)))
      for (unsigned lowest = 0; lowest < whole; lowest += width)
        views.push_back({component, static_cast<uint8_t>(lowest)});
  }
  return views;
}

bool FoldParser::tryRow(Term term, const Row &row) {
  if (!operandsByRow.contains({row, true}) && !joinedRuns(row))
    return false;
  for (bool freesPositions : {true, false}) {
    const Operands &operands = operandsOf(row, freesPositions);
    Term step = stepOf(term, operands);
    for (View view : viewsFor(term))
      if (lemmas.holds(step, view.of(terms, operands.results, term.width()),
                       operands.abstraction.assumed)) {
        unsigned part = row[0];
        for (unsigned next : drop_begin(row))
          part = join(part, next);
        labels[term].push_back({part, view, row});
        states[term] = State::Labelled;
        return true;
      }
    if (!operands.abstraction.hasFreedPosition())
      break;
  }
  return false;
}

/// A compiler may merge two steps, or reach past a step's result to its operands. The parts are
/// then split until none holds another.
std::optional<FoldParser::Row> FoldParser::disjointRow(Row row, const Cut &cut) const {
  constexpr size_t maxParts = 4;
  auto holds = [&](unsigned whole, unsigned part) {
    return whole != part && all_of(parts[part].runs, [&](auto inner) {
             const Runs &runs = parts[whole].runs;
             const auto *after = upper_bound(runs, std::pair(inner.first, UINT32_MAX));
             return after != runs.begin() && inner.second <= after[-1].second;
           });
  };
  for (Term end : reverse(cut))
    for (const Label &label : labelsOf(end))
      if (any_of(row, [&](unsigned part) { return holds(label.part, part); })) {
        erase(row, label.part);
        append_range(row, label.operands);
      }
  sort(row, [&](unsigned a, unsigned b) {
    return std::pair(parts[a].runs[0].first, a) < std::pair(parts[b].runs[0].first, b);
  });
  row.erase(unique(row), row.end());
  // What is made of the others alone needs no place of its own.
  Row all = row;
  erase_if(row, [&](unsigned whole) {
    return any_of(all, [&](unsigned part) { return holds(whole, part); });
  });
  return row.size() <= maxParts ? std::optional(row) : std::nullopt;
}

/// The labelled terms nearest below it. Nothing if they are too far for one step.
std::optional<FoldParser::Cut> FoldParser::cutBelow(Term root) const {
  constexpr unsigned maxStep = 96;
  unsigned size = 0;
  auto isEnd = [&](Term term) { return stateOf(term) != State::Open || ++size > maxStep; };
  Cut cut;
  for (Term term : postOrder(root.operands(), isEnd))
    if (stateOf(term) == State::Labelled)
      cut.push_back(term);
  terms.spend(size);
  return size > maxStep ? std::nullopt : std::optional(cut);
}

void FoldParser::parseOne(Term term) {
  constexpr size_t maxCandidates = 8;
  State below = State::Unrelated;
  for (Term operand : term.operands())
    below = std::max(below, stateOf(operand));
  // An atom keeps its state, and may be the result of an earlier fold as well.
  states.insert(term, below == State::Labelled ? State::Open : below);
  if (below == State::Unrelated || below == State::Lost || term.containsChoice() ||
      labels.contains(term) || viewsFor(term).empty())
    return;
  std::optional<Cut> cut = cutBelow(term);
  if (!cut) {
    states[term] = std::max(states[term], elementsWith.contains(term) ? State() : State::Lost);
    return;
  }

  SmallSetVector<unsigned, 8> candidates;
  for (Term end : *cut) {
    for (const Label &label : labelsOf(end))
      candidates.insert(label.part);
    if (auto found = elementsWith.find(end);
        found != elementsWith.end() && found->second.size() <= maxCandidates / 2)
      candidates.insert_range(found->second);
  }
  ArrayRef<unsigned> tried = candidates.getArrayRef().take_front(maxCandidates);
  // Where nothing depends on the order, one is enough.
  bool isSymmetric = rules.treesAgree && rules.combiner.mayCommute;
  for (unsigned left : tried)
    for (unsigned right : tried)
      if ((left != right || parts[left].element.empty()) && (!isSymmetric || left <= right) &&
          all_of(*cut, [&](Term end) { return covers(left, end) || covers(right, end); }) &&
          tryRow(term, left == right ? Row{left} : Row{left, right}))
        return;
  std::optional<Row> row = disjointRow(Row(tried), *cut);
  if (!row || row->empty() || (row->size() > 1 && (!rules.treesAgree || tryRow(term, *row))))
    return;
  // An element that is a constant, such as the start of an exclusive scan, shows in no cut.
  auto before = constantElements.find(parts[row->front()].runs.front().first - 1),
       after = constantElements.find(parts[row->back()].runs.back().second + 1);
  if (before != constantElements.end() &&
      tryRow(term, to_vector<4>(concat<unsigned>(Row{before->second}, *row))))
    return;
  if (after != constantElements.end())
    tryRow(term, to_vector<4>(concat<unsigned>(*row, Row{after->second})));
}

void FoldParser::parse(ArrayRef<Term> roots) {
  for (Term term : postOrder(roots))
    parseOne(term);
}

bool FoldParser::combineInOrder(ArrayRef<Term> labelled, unsigned part, unsigned left,
                                unsigned right) {
  if (!joinedRuns({left, right}) || join(left, right) != part)
    return false;
  return any_of(std::array{true, false}, [&](bool freesPositions) {
    const Operands &operands = operandsOf({left, right}, freesPositions);
    SmallVector<Equation, 4> equations;
    for (Term term : labelled)
      equations.emplace_back(stepOf(term, operands),
                             labelOf(term, part)->view.of(terms, operands.results, term.width()));
    return lemmas.holdTogether(equations, operands.abstraction.assumed);
  });
}

bool FoldParser::comeFromOneTree(unsigned whole, ArrayRef<Term> labelled) {
  std::vector<std::pair<unsigned, SmallSetVector<Term, 8>>> waiting;
  waiting.emplace_back(whole, SmallSetVector<Term, 8>(from_range, labelled));
  while (!rules.treesAgree && !waiting.empty()) {
    auto [part, values] = std::move(waiting.back());
    waiting.pop_back();
    std::vector<Term> steps;
    for (size_t next = 0; next < values.size(); ++next) {
      Term value = values[next];
      if (labelOf(value, part)->operands.size() == 1)
        values.insert_range(cutBelow(value).value_or(Cut()));
      else
        steps.push_back(value);
    }
    sort(steps);
    if (steps.empty() || !checkedTrees.insert({part, steps}).second)
      continue;
    const Row &row = labelOf(steps[0], part)->operands;
    unsigned left = row[0], right = row[1];
    if (!combineInOrder(steps, part, left, right) && !combineInOrder(steps, part, right, left)) {
      checkedTrees.clear();
      return false;
    }
    for (unsigned operand : {left, right}) {
      SmallSetVector<Term, 8> used;
      for (Term step : steps)
        for (Term end : cutBelow(step).value_or(Cut()))
          if (labelOf(end, operand))
            used.insert(end);
      waiting.emplace_back(operand, std::move(used));
    }
  }
  return true;
}

} // namespace lanecheck
