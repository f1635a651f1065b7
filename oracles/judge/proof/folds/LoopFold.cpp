#include "oracles/judge/proof/folds/LoopFold.h"

#include "oracles/judge/proof/folds/ElementLayout.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace lanecheck {
namespace {

constexpr size_t maxArity = 6;
/// Bounds each search among the ways to assign terms to components.
constexpr unsigned maxAssignments = 1024;

/// The first and the last element below a term. The terms of one step have one span.
struct Span {
  uint32_t first = UINT32_MAX, last = 0;

  bool isEmpty() const { return first > last; }
  bool isSingle() const { return first == last; }
  auto operator<=>(const Span &) const = default;
};

struct Step {
  SmallVector<Term, 8> terms;
  /// What it takes from other steps, and what they take from it.
  SmallSetVector<Term, 8> imports, exports;
};

/// The value that a term derives from alone, as a test of a flag does from the flag.
Term baseOf(Term term) {
  while (term.op() != Op::Select && !term.operands().empty()) {
    auto open = make_filter_range(term.operands(), [](Term x) { return !x.isConstant(); });
    if (!all_equal(open) || open.empty())
      break;
    term = *open.begin();
  }
  return term;
}

/// Calls `visit` with one term from each list, in every way, until it returns true.
bool anyAssignment(ArrayRef<SmallVector<Term>> lists, function_ref<bool(const Tuple &)> visit) {
  for (unsigned number = 0; number < maxAssignments; ++number) {
    Tuple chosen;
    size_t rest = number;
    for (const SmallVector<Term> &list : lists) {
      if (list.empty())
        return false;
      chosen.push_back(list[rest % list.size()]);
      rest /= list.size();
    }
    if (rest)
      return false;
    if (visit(chosen))
      return true;
  }
  return false;
}

class LoopFoldSearch {
public:
  LoopFoldSearch(StepLemmas &lemmas, const ElementLayout &layout, const DenseSet<Term> &shared,
                 const DenseSet<Term> &excluded)
      : lemmas(lemmas), terms(lemmas.terms), layout(layout), shared(shared), excluded(excluded) {}

  std::optional<LoopFold> run(ArrayRef<Term> code) {
    constexpr size_t maxTries = 3;
    gatherSteps(code);
    SmallVector<const Step *> inner;
    for (const auto &[span, step] : steps) {
      std::array<Tuple, 2> operands = operandsOf(step);
      if (operands[0].empty())
        continue;
      bool isFirstSingle = spanOf(operands[0][0]).isSingle(),
           isSecondSingle = spanOf(operands[1][0]).isSingle();
      if (isFirstSingle && isSecondSingle)
        feet.push_back(&step);
      else if (!isFirstSingle && !isSecondSingle && step.exports.size() <= maxArity &&
               all_equal({operands[0].size(), operands[1].size(), step.exports.size()}))
        inner.push_back(&step);
    }
    // Steps near the ends tend to be specialised, or to lack components.
    for (SmallVector<const Step *> *list : {&inner, &feet}) {
      size_t most = 0;
      for (const Step *step : *list)
        most = std::max(most, step->exports.size());
      erase_if(*list, [&](const Step *step) { return step->exports.size() < most; });
      std::rotate(list->begin(), list->begin() + list->size() / 2, list->end());
      list->truncate(std::min(list->size(), maxTries));
    }
    for (const Step *step : inner)
      if (!feet.empty() && findFrom(*step))
        return std::move(fold);
    return std::nullopt;
  }

private:
  Span spanOf(Term term) const { return term.isConstant() ? Span() : spans.lookup(term); }

  void gatherSteps(ArrayRef<Term> code) {
    for (Term term : postOrder(code, [&](Term term) { return shared.contains(term); })) {
      if (shared.contains(term))
        continue;
      terms.spend();
      Span span;
      if (std::optional<uint32_t> position = layout.positionOf(term))
        span = {*position, *position};
      for (Term operand : term.operands())
        span = {std::min(span.first, spanOf(operand).first),
                std::max(span.last, spanOf(operand).last)};
      if (span.isEmpty())
        continue;
      spans.insert(term, span);
      Step &step = steps[span];
      step.terms.push_back(term);
      for (Term operand : term.operands())
        if (Span below = spanOf(operand); !below.isEmpty() && below != span) {
          step.imports.insert(baseOf(operand));
          steps[below].exports.insert(baseOf(operand));
        }
    }
  }

  /// Both are empty unless the step draws on exactly two others. The oldest terms come first.
  std::array<Tuple, 2> operandsOf(const Step &step) const {
    std::map<Span, Tuple> bySpan;
    for (Term term : step.imports)
      bySpan[spanOf(term)].push_back(term);
    if (bySpan.size() != 2)
      return {};
    for (auto &[span, tuple] : bySpan)
      sort(tuple);
    return {bySpan.begin()->second, bySpan.rbegin()->second};
  }

  /// Which operand is which component is not known, so it tries each way.
  bool findFrom(const Step &step) {
    constexpr unsigned maxPlausible = 3;
    auto [left, right] = operandsOf(step);
    Tuple results(step.exports.getArrayRef());
    sort(results);
    auto fits = [&](const Tuple &operand) {
      return equal(operand, results, [](Term a, Term b) { return a.width() == b.width(); });
    };
    auto isSameWhenMild = [&](Term a, Term b, Term) {
      return lemmas.mild.of(a) == lemmas.mild.of(b);
    };
    Combiner &combiner = fold.rules.combiner;
    combiner.left = variablesLike(terms, results);
    combiner.right = variablesLike(terms, results);
    unsigned tries = 0, plausible = 0;
    do {
      do {
        if (!fits(left) || !fits(right))
          continue;
        if (++tries > maxAssignments || plausible == maxPlausible)
          return false;
        DenseMap<Term, Term> variables;
        for (auto [operand, variable] :
             zip(concat<Term>(left, right), concat<Term>(combiner.left, combiner.right)))
          variables[operand] = variable;
        combiner.results = Tuple(ArrayRef<Term>(substitute(terms, results, [&](Term term) {
          return spanOf(term).isEmpty() ? term : variables.lookup(term);
        })));
        // Normal forms know the laws of a single op.
        if (postOrder(combiner.results).size() <= 3 ||
            !isAssociative(terms, combiner, everywhere, isSameWhenMild))
          continue;
        ++plausible;
        if (any_of(feet, [&](const Step *foot) {
              Span span = spanOf(foot->terms[0]);
              return findElements(*foot, span.last, span.first) ||
                     findElements(*foot, span.first, span.last);
            }))
          return proveLaws();
      } while (std::next_permutation(right.begin(), right.end()));
    } while (std::next_permutation(left.begin(), left.end()));
    return false;
  }

  /// What a component of one of the foot's elements may be: a term of that element, or a position
  /// that the foot passes on.
  SmallVector<Term> candidatesFor(const Step &foot, uint32_t position, unsigned width) {
    SmallSetVector<Term, 8> found;
    const Step &element = steps.at({position, position});
    for (Term term : element.exports)
      if (term.width() == width)
        found.insert(term);
    for (Term user : foot.terms)
      for (Term term : user.operands())
        if (term.width() == width && spanOf(term) == Span{position, position})
          found.insert(term);
    for (Term term : element.exports) {
      if (term.width() < width)
        found.insert_range(std::array{terms.zext(term, width), terms.sext(term, width)});
      if (width == 1)
        found.insert_range(std::array{terms.isNonZero(term), terms.bitNot(terms.isNonZero(term))});
    }
    for (Term term : foot.terms) {
      Samples::Values values = lemmas.hostile.of(term);
      std::set<Bits> distinct(values.begin(), values.end());
      if (term.width() == width && width > 1 && distinct.size() == 2)
        for (Bits value : distinct)
          found.insert(terms.constant(width, value));
    }
    return SmallVector<Term>(found.getArrayRef());
  }

  /// The model with other positions, and with other terms where `replacement` gives them.
  Tuple rewritten(const Tuple &model, function_ref<Term(Term)> replacement,
                  function_ref<Term(Term)> newPosition) {
    auto move = [&](MutableArrayRef<Term> images, ArrayRef<Term> originals) {
      for (auto [image, original] : zip(images, originals))
        if (original.isConstant() && mayBePosition(original))
          image = newPosition(original);
    };
    std::vector<Term> element =
        substitute(terms, model, replacement, [&](Term term, ArrayRef<Term> images) {
          SmallVector<Term, 4> operands(images);
          if (term.op() == Op::Select)
            move(operands, term.operands());
          return operands.empty() ? term : terms.rebuild(term, operands);
        });
    move(element, model);
    return Tuple(ArrayRef<Term>(element));
  }

  /// The model, with the inputs of the element at `position`, and its positions moved by `shift`.
  Tuple instance(const Tuple &model, uint32_t position, SignedBits shift) {
    auto replacement = [&](Term term) {
      if (shared.contains(term) || !layout.positionOf(term))
        return shared.contains(term) ? term : Term();
      Term other = layout.counterpart(term, position);
      return other ? other : terms.zero(term.width());
    };
    return rewritten(model, replacement, [&](Term constant) {
      return terms.constant(constant.width(), constant.value() + shift);
    });
  }

  /// A float argmax does not commute on two zeros with one index. But no two elements have one
  /// index, and where any two elements commute, so do the folds of any others.
  bool elementsCommute(const Tuple &model, SignedBits widestShift) {
    SmallVector<Term> atoms = atomsOf(model);
    std::array<Tuple, 2> elements;
    std::array<DenseMap<Term, Term>, 2> variables;
    SmallSetVector<Term, 2> positions;
    for (unsigned side : {0, 1}) {
      auto variableFor = [&](Term term) {
        Term &variable = variables[side][term];
        return variable = variable ? variable : variablesLike(terms, term)[0];
      };
      elements[side] = rewritten(
          model, [&](Term term) { return is_contained(atoms, term) ? variableFor(term) : Term(); },
          [&](Term position) {
            positions.insert(position);
            return variableFor(position);
          });
    }
    const FoldRules &rules = fold.rules;
    auto &[a, b] = elements;
    Term assumed = terms.bitAnd(rules.invariantOf(terms, a), rules.invariantOf(terms, b));
    for (Term position : positions)
      if (widestShift > 0 && widestShift <= SignedRange::whole(position.width()).high)
        assumed = terms.bitAnd(assumed, terms.compare(IntPredicate::Ne, variables[0][position],
                                                      variables[1][position]));
    return all_of(zip(rules.combiner.apply(terms, a, b), rules.combiner.apply(terms, b, a)),
                  [&](auto pair) { return lemmas.holds(get<0>(pair), get<1>(pair), assumed); });
  }

  /// An index counts the elements, or their addresses.
  enum class Counting { Elements, Addresses, Nothing };

  SignedBits shiftBetween(uint32_t from, uint32_t to, Counting counting) const {
    return counting == Counting::Elements    ? SignedBits(to) - from
           : counting == Counting::Addresses ? SignedBits(layout.numbers[to]) - layout.numbers[from]
                                             : 0;
  }

  /// Looks for the element at `own` as a model for all, of which the foot has that and `other`.
  bool findElements(const Step &foot, uint32_t own, uint32_t other) {
    constexpr size_t maxElementTerms = 200;
    if (steps.at({own, own}).terms.size() > maxElementTerms)
      return false;
    std::set<Samples::Values> computed;
    for (Term term : foot.terms)
      computed.insert(lemmas.hostile.of(term));
    SmallVector<SmallVector<Term>> candidates;
    for (Term result : fold.rules.combiner.results)
      candidates.push_back(candidatesFor(foot, own, result.width()));

    for (Counting counting : {Counting::Elements, Counting::Addresses, Counting::Nothing}) {
      auto elementAt = [&](const Tuple &model, uint32_t position) {
        return instance(model, position, shiftBetween(own, position, counting));
      };
      auto tryModel = [&](const Tuple &model) {
        std::set<Samples::Values> results;
        for (Term result : fold.rules.combiner.apply(terms, elementAt(model, std::min(own, other)),
                                                     elementAt(model, std::max(own, other)))) {
          Samples::Values values = lemmas.hostile.of(result);
          if (!computed.contains(values) || !results.insert(values).second)
            return false;
        }
        fold.elements.clear();
        for (uint32_t position : seq<uint32_t>(layout.numbers.size()))
          fold.elements.push_back(elementAt(model, position));
        findInvariant(model, instance(model, own, 1));
        fold.rules.combiner.mayCommute =
            elementsCommute(model, shiftBetween(0, layout.numbers.size() - 1, counting));
        return true;
      };
      if (anyAssignment(candidates, tryModel))
        return true;
    }
    return false;
  }

  /// `moved` is the model at another position.
  void findInvariant(const Tuple &model, const Tuple &moved) {
    const Combiner &combiner = fold.rules.combiner;
    Term &invariant = fold.rules.invariant = Term::boolean(true);
    for (Format format : formatsOf(postOrder(combiner.results)))
      for (auto [variable, component] : zip(combiner.left, model))
        if (component.width() == widthOf(format) &&
            excluded.contains(terms.isNaN(format, component)))
          invariant = terms.bitAnd(invariant, terms.bitNot(terms.isNaN(format, variable)));

    // Where each thread starts from minus infinity, an element that does not beat it keeps neither
    // its value nor its position. What it becomes is an identity of all that the code computes.
    for (unsigned sample = 0; sample < Samples::count && model != moved; ++sample) {
      auto valuesOf = [&](const Tuple &tuple) {
        return Tuple(map_range(tuple, [&](Term term) {
          return terms.constant(term.width(), lemmas.hostile.of(term)[sample]);
        }));
      };
      Tuple identity = valuesOf(model);
      if (identity != valuesOf(moved))
        continue;
      for (auto [variable, kept] :
           zip(combiner.left, combiner.apply(terms, identity, combiner.left)))
        invariant = terms.bitAnd(invariant, terms.eq(variable, kept));
      return;
    }
  }

  bool proveLaws() {
    FoldRules &rules = fold.rules;
    auto domain = [&](ArrayRef<Term> tuple) { return rules.invariantOf(terms, tuple); };
    if (!isAssociative(terms, rules.combiner, domain, lemmas))
      return false;
    rules.treesAgree = true;
    rules.excluded = excluded;
    return true;
  }

  StepLemmas &lemmas;
  TermBuilder &terms;
  const ElementLayout &layout;
  const DenseSet<Term> &shared, &excluded;
  TermTable<Span> spans;
  std::map<Span, Step> steps;
  /// Some of the steps that combine two elements.
  SmallVector<const Step *> feet;
  LoopFold fold;
};

/// What the loop may start from, each with whether it begins at the last element. That is the one
/// input that is in no array, or else a constant of the first step.
SmallVector<std::pair<Term, bool>> likelyStarts(const ElementLayout &layout,
                                                ArrayRef<Term> source) {
  constexpr size_t maxStarts = 2;
  SmallVector<std::pair<Term, bool>> starts;
  std::vector<Term> all = postOrder(source);
  sort(all);
  for (Term user : all)
    for (Term start : user.operands()) {
      bool isLikely = layout.single.size() == 1
                          ? start == layout.single[0]
                          : start.isConstant() && !start.isZero() && start.width() > 1;
      if (!isLikely || is_contained(make_first_range(starts), start) || starts.size() == maxStarts)
        continue;
      starts.emplace_back(start, any_of(postOrder(user), [&](Term term) {
                            return layout.positionOf(term).value_or(0) > layout.numbers.size() / 2;
                          }));
    }
  return starts;
}

/// The start acts as one more element.
LoopFold withStart(StepLemmas &lemmas, LoopFold fold, Term start, bool isAtBack) {
  Combiner &combiner = fold.rules.combiner;
  // Only the other elements are known to commute.
  combiner.mayCommute = commutes(lemmas.terms, combiner, everywhere, lemmas);
  Tuple element;
  for (Term result : combiner.results)
    element.push_back(result.width() == start.width() ? start : lemmas.terms.zero(result.width()));
  fold.elements.insert(isAtBack ? fold.elements.end() : fold.elements.begin(), element);
  return fold;
}

} // namespace

bool findLoopFold(StepLemmas &lemmas, ArrayRef<Input> inputs, ArrayRef<Term> source,
                  ArrayRef<Term> code, const DenseSet<Term> &excluded,
                  function_ref<bool(const LoopFold &)> accepts) {
  // A value that many steps of the loop use is part of no element.
  constexpr unsigned manyUsers = 12, fewestElements = 8;
  DenseSet<Term> shared, used;
  TermTable<unsigned> users;
  for (Term term : postOrder(source))
    for (Term operand : term.operands())
      if (!operand.isConstant() && ++users[operand] == manyUsers)
        shared.insert(operand);
  for (Term term : postOrder(source, [&](Term term) { return shared.contains(term); }))
    if (term.op() == Op::Variable && !shared.contains(term))
      used.insert(term);

  for (unsigned size : ElementLayout::likelySizes) {
    ElementLayout layout(inputs, used, size);
    if (layout.numbers.size() < fewestElements)
      continue;
    std::optional<LoopFold> fold = LoopFoldSearch(lemmas, layout, shared, excluded).run(code);
    if (!fold)
      continue;
    if (accepts(*fold))
      return true;
    for (auto [start, isAtBack] : likelyStarts(layout, source))
      if (accepts(withStart(lemmas, *fold, start, isAtBack)))
        return true;
  }
  return false;
}

} // namespace lanecheck
