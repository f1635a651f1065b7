#include "oracles/judge/proof/folds/FoldProof.h"

#include "oracles/judge/proof/folds/LoopFold.h"
#include "oracles/judge/proof/folds/PromisedFolds.h"
#include "oracles/judge/proof/folds/StepMerger.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetOperations.h"

using namespace llvm;

namespace lanecheck {

/// Nothing if there are too many terms: their samples take about 300 bytes each.
static std::optional<SmallVector<Format, 3>> formatsToSample(ArrayRef<Term> source,
                                                             ArrayRef<Term> code) {
  constexpr size_t maxTerms = 600'000;
  std::vector<Term> all = postOrder(to_vector(concat<const Term>(source, code)));
  return all.size() <= maxTerms ? std::optional(formatsOf(all)) : std::nullopt;
}

FoldLikeness foldLikenessOf(ArrayRef<Term> source) {
  constexpr unsigned fewSteps = 3, manySteps = 100;
  struct Reach {
    /// The most steps on one way down, and the first and last input at the end of any.
    unsigned steps = 0;
    std::pair<uint32_t, uint32_t> inputs = {UINT32_MAX, 0};
  };
  TermTable<Reach> reaches;
  unsigned most = 0;
  for (Term term : postOrder(source)) {
    if (term.op() == Op::AnyTree)
      return FoldLikeness::Much;
    Reach own;
    if (term.op() == Op::Variable)
      own.inputs = {term.id(), term.id()};
    auto operands = make_filter_range(term.operands(), std::not_fn(&Term::isConstant));
    for (Term operand : operands) {
      auto [first, last] = reaches.lookup(operand).inputs;
      own.inputs = {std::min(own.inputs.first, first), std::max(own.inputs.second, last)};
    }
    // A library function selects many times over, but takes in no further input.
    for (Term operand : operands) {
      Reach below = reaches.lookup(operand);
      bool mixes = term.op() == Op::Select || operand.op() == Op::Select ||
                   (term.op() == Op::Mul) != (operand.op() == Op::Mul);
      own.steps = std::max(own.steps, below.steps + (mixes && below.inputs != own.inputs));
    }
    reaches.insert(term, own);
    most = std::max(most, own.steps);
  }
  return most >= manySteps  ? FoldLikeness::Much
         : most >= fewSteps ? FoldLikeness::Some
                            : FoldLikeness::None;
}

/// Code widens a flag by a select of 1 and 0. As an extension, logic on such flags folds to logic
/// on predicates, which is how the source has it.
static std::vector<Term> withNarrowFlags(TermBuilder &terms, ArrayRef<Term> roots) {
  auto keepNone = [](Term) { return Term(); };
  return substitute(terms, roots, keepNone, [&](Term term, ArrayRef<Term> images) {
    SmallVector<Term, 4> operands(images);
    for (Term &operand : operands)
      for (unsigned arm : {1, 2})
        if (isBitwise(term.op()) && isSwitch(operand) && operand.operand(arm).is(1) &&
            operand.operand(3 - arm).isZero())
          operand = terms.zext(arm == 1 ? operand.operand(0) : terms.bitNot(operand.operand(0)),
                               operand.width());
    return term.operands() == ArrayRef(operands) ? term : terms.rebuild(term, operands);
  });
}

namespace {

class FoldRemoval {
public:
  FoldRemoval(const FoldContext &context, ArrayRef<Output> given, ArrayRef<Format> formats)
      : outputs(given), context(context), terms(context.terms),
        lemmas(terms, context.lemmas, context.ration, formats) {}

  void run() {
    replace(withNarrowFlags(terms, expectedTerms(outputs)),
            withNarrowFlags(terms, actualTerms(outputs)));
    resolvePromisedFolds(lemmas, outputs);
    // Merging would spend itself on the prefixes of a long loop.
    if (foldLikenessOf(expectedTerms(outputs)) == FoldLikeness::Much && removeLoop())
      return;
    if (!isDone())
      mergeSteps();
    if (!isDone())
      removeLoop();
  }

  std::vector<Output> outputs;

private:
  bool isDone() const { return expectedTerms(outputs) == actualTerms(outputs); }

  void replace(ArrayRef<Term> expected, ArrayRef<Term> actual) {
    for (auto [output, wanted, got] : zip_equal(outputs, expected, actual))
      std::tie(output.expected.bits, output.place.term) = std::pair(wanted, got);
  }

  void mergeSteps() {
    StepMerger merger(lemmas);
    std::vector<Term> expected = withZerosAsTheyAre();
    // What a choice allows depends on how its operands are written.
    if (any_of(expected, std::mem_fn(&Term::containsChoice)))
      merger.offer(expected = expectedTerms(outputs));
    else
      expected = merger.merge(expected, /*offersRest=*/true);
    replace(expected, merger.merge(actualTerms(outputs), /*offersRest=*/false));
  }

  /// The source where each `nsz` select keeps the sign of its zero, which is one of its readings.
  std::vector<Term> withZerosAsTheyAre() {
    auto keepSettled = [](Term term) { return term.containsChoice() ? Term() : term; };
    return substitute(
        terms, expectedTerms(outputs), keepSettled, [&](Term term, ArrayRef<Term> operands) {
          bool isOfSelect = term.op() == Op::AnyZeroSign && term.operand(0).op() == Op::Select;
          return isOfSelect ? operands[0] : terms.rebuild(term, operands);
        });
  }

  /// The tests for NaN each of which makes every output poison, or the source undefined.
  DenseSet<Term> excludedConditions() const {
    auto conditionsOf = [&](Term any) {
      std::vector<Term> all = postOrder(any, [](Term term) { return term.op() != Op::Or; });
      terms.spend(all.size());
      erase_if(all, [](Term term) { return term.op() != Op::IsNaN || term.containsChoice(); });
      return DenseSet<Term>(from_range, all);
    };
    DenseSet<Term> excluded = conditionsOf(outputs[0].expected.poison);
    for (const Output &output : outputs)
      if (!excluded.empty() && output.expected.poison != outputs[0].expected.poison)
        set_intersect(excluded, conditionsOf(output.expected.poison));
    excluded.insert_range(conditionsOf(context.undefinedIf));
    return excluded;
  }

  bool removeLoop() {
    std::vector<Term> expected = withZerosAsTheyAre(), actual = actualTerms(outputs);
    return findLoopFold(lemmas, context.inputs, expected, actual, excludedConditions(),
                        [&](const LoopFold &fold) { return remove(fold, expected, actual); });
  }

  /// Each fold of the same elements becomes the same variable, on both sides.
  bool remove(const LoopFold &fold, std::vector<Term> expected, std::vector<Term> actual) {
    FoldParser parser(lemmas, fold.rules);
    for (auto [position, element] : enumerate(fold.elements))
      if (!parser.addElement(position, element))
        return false;
    std::array<DenseSet<unsigned>, 2> parts;
    for (auto [side, roots] : zip(parts, std::array{&expected, &actual})) {
      parser.parse(*roots);
      auto isLabelled = [&](Term term) { return !parser.labelsOf(term).empty(); };
      for (Term term : postOrder(*roots, isLabelled))
        if (isLabelled(term))
          side.insert(parser.labelsOf(term)[0].part);
      if (side.empty())
        return false;
      *roots = substitute(terms, *roots, [&](Term term) {
        if (!isLabelled(term))
          return Term();
        FoldParser::Label label = parser.labelsOf(term)[0];
        return label.view.of(terms, parser.symbolsOf(label.part), term.width());
      });
    }
    if (parts[0] != parts[1])
      return false;
    replace(expected, actual);
    return true;
  }

  const FoldContext &context;
  TermBuilder &terms;
  StepLemmas lemmas;
};

} // namespace

std::optional<std::vector<Output>> withoutFolds(const FoldContext &context,
                                                ArrayRef<Output> outputs) {
  std::vector<Term> expected = expectedTerms(outputs), actual = actualTerms(outputs);
  std::optional<SmallVector<Format, 3>> formats = formatsToSample(expected, actual);
  if (!formats)
    return std::nullopt;
  FoldRemoval removal(context, outputs, *formats);
  removal.run();
  if (expectedTerms(removal.outputs) == expected && actualTerms(removal.outputs) == actual)
    return std::nullopt;
  return std::move(removal.outputs);
}

void mergeSteps(const FoldContext &context, std::vector<Term> &source, std::vector<Term> &code) {
  std::optional<SmallVector<Format, 3>> formats = formatsToSample(source, code);
  if (!formats)
    return;
  StepLemmas lemmas(context.terms, context.lemmas, context.ration, *formats);
  StepMerger merger(lemmas);
  source = merger.merge(source, /*offersRest=*/true);
  code = merger.merge(code, /*offersRest=*/false);
}

} // namespace lanecheck
