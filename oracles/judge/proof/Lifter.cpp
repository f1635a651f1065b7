#include "oracles/judge/proof/Lifter.h"

#include "oracles/judge/HostileInputs.h"
#include "oracles/judge/proof/Shape.h"
#include "oracles/terms/Apply.h"
#include "oracles/terms/Evaluator.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace lanecheck {

static bool isCostly(Term term) {
  Op op = term.op();
  bool isWideArithmetic = (op == Op::Mul || (op >= Op::UDiv && op <= Op::SRem)) &&
                          term.width() > 8 &&
                          !(op == Op::Mul && term.operands().back().isConstant());
  return isWideArithmetic || op == Op::FAdd || op == Op::FMul || op == Op::FDiv || op == Op::Fma;
}

bool isEasyForSolver(ArrayRef<Term> roots, function_ref<bool(Term)> isLeaf) {
  constexpr size_t maxOperands = 1500;
  size_t operands = 0;
  for (Term term : postOrder(roots, isLeaf)) {
    if (isLeaf(term))
      continue;
    operands += term.operands().size();
    if (isCostly(term) || isChoice(term.op()) || operands > maxOperands)
      return false;
  }
  return true;
}

/// Whether a term may end a stretch of code that amounts to something else.
static bool isGlue(Term term) {
  Op op = term.op();
  return op == Op::Select || op == Op::Extract || op == Op::Concat || op == Op::Add ||
         op == Op::Sub || isBitwise(op) || isFloatMinMax(op) || op == Op::FConvert;
}

Lifter::Lifter(NormalForm &normalForm, Lemmas &lemmas, ArrayRef<Term> source)
    : normalForm(normalForm), simplifier(normalForm.simplifier), terms(normalForm.terms),
      lemmas(lemmas) {
  std::vector<Term> order = postOrder(source);
  sourceTerms.insert_range(order);
  for (Term term : order)
    addMeanings(term);
  // Only the ends of chains can be met again: the emitted code may group their links otherwise.
  DenseSet<Term> ends(from_range, source);
  for (Term term : order)
    for (Term operand : term.operands())
      if (operand.op() != term.op() && !operand.operands().empty() && !operand.containsChoice())
        ends.insert(operand);
  for (Term term : order)
    if (ends.contains(term) && !term.containsChoice())
      if (std::optional<uint64_t> signature = signatureOf(term, resultFormatOf(term)))
        sourceBySignature.try_emplace(*signature, term);
}

void Lifter::addMeanings(Term sourceTerm) {
  auto add = [&](Meaning meaning) {
    if (!is_contained(meanings, meaning))
      meanings.push_back(meaning);
  };
  Op op = sourceTerm.op() == Op::AnyOrder ? sourceTerm.attributes().step : sourceTerm.op();
  if (isIntegerMinMax(op)) {
    ScalarType type = ScalarType::integer(sourceTerm.width());
    add({op, type, type});
    // Wider than a register, it is a comparison and a select for each word.
    for (unsigned variant = 0; variant < 4 && type.width > 32; ++variant)
      add({op >= Op::SMin ? Op::SLt : Op::ULt, type, ScalarType::integer(1), (variant & 1) != 0,
           (variant & 2) != 0});
  }
  Format format = resultFormatOf(sourceTerm);
  if (format == Format::None)
    return;
  if (!is_contained(sourceFormats, format))
    sourceFormats.push_back(format);
  ScalarType type = ScalarType::floating(format);
  add({Op::Quiet, type, type});
  if (op == Op::FMinNum || op == Op::FMaxNum)
    op = op == Op::FMinNum ? Op::FMinimumNumber : Op::FMaximumNumber;
  if (isFloatMinMax(op))
    add({op, type, type});
  // A format that a chip lacks is computed in f32, and rounded by integer ops.
  if (type.width < 32)
    add({Op::FConvert, ScalarType::floating(Format::F32), type});
  if (op == Op::FConvert)
    add({op, ScalarType::floating(sourceTerm.format()), type});
}

bool Lifter::isValue(Term term) const {
  if (term.op() == Op::Variable || isCostly(term))
    return true;
  bool isSourceValue = sourceTerms.contains(term) && term.width() > 1;
  return any_of(meanings, [&](const Meaning &meaning) {
    bool isOperand = term.width() == meaning.operand.width && meaning.op != Op::FConvert;
    return (isSourceValue && isOperand) ||
           (term.op() == meaning.op && term.op() != Op::Quiet && term.width() > 1 &&
            term.width() == meaning.result.width && resultFormatOf(term) == meaning.result.format);
  });
}

Lifter::Frontier Lifter::frontierOf(Term root) {
  auto isKnown = [&](Term term) { return frontiers.contains(term) || isValue(term); };
  for (Term term : postOrder(root, isKnown)) {
    if (frontiers.contains(term))
      continue;
    Frontier frontier;
    if (isValue(term))
      frontier.push_back(term);
    else
      for (Term operand : term.operands())
        for (Term value : operand.isConstant() ? Frontier() : frontiers.at(operand))
          if (frontier.size() < 3 && !is_contained(frontier, value))
            frontier.push_back(value);
    frontiers[term] = frontier;
  }
  return frontiers.at(root);
}

/// What is known of the operands' NaNs, as a predicate.
Term Lifter::assumptionsOn(Format format, ArrayRef<Term> operands) {
  Term assumed = Term::boolean(true);
  for (Term operand : operands) {
    if (format == Format::None || operand.width() != widthOf(format) ||
        !simplifier.isNeverSignalling(format, operand))
      continue;
    Term excluded = terms.isNaN(format, operand);
    if (!simplifier.isNeverNaN(format, operand))
      excluded =
          terms.bitAnd(excluded, terms.bitNot(terms.intern(Op::Extract, 1, operand,
                                                           {.number = fractionWidth(format) - 1})));
    assumed = terms.bitAnd(assumed, terms.bitNot(excluded));
  }
  return assumed;
}

/// A float op gives any quiet NaN, so `term` may give any quiet NaN in its place.
Term Lifter::departsFrom(Term term, Term meant, Format format) {
  Term departs = differ(terms, format, term, meant);
  if (format == Format::None)
    return departs;
  Term isQuiet = terms.intern(Op::Extract, 1, term, {.number = fractionWidth(format) - 1});
  return terms.bitOr(departs, terms.bitAnd(terms.isNaN(format, term), terms.bitNot(isQuiet)));
}

bool Lifter::holds(Term term, Term meant, const Meaning &meaning, ArrayRef<Term> operands) {
  constexpr size_t maxStretch = 96, maxKept = 1 << 16;
  Term failure = terms.bitAnd(assumptionsOn(meaning.operand.format, operands),
                              departsFrom(term, meant, meaning.result.format));
  auto isOperand = [&](Term other) { return is_contained(operands, other); };
  Shape shape = shapeOf(failure, isOperand);
  if (shape.size > maxStretch)
    return false;
  if (lemmas.verdicts.size() >= maxKept)
    lemmas.verdicts.clear();
  auto [verdict, isNew] = lemmas.verdicts.try_emplace(shape.key, false);
  if (!isNew)
    return verdict->second;

  Evaluator evaluator(failure, isOperand);
  for (unsigned sample = 0; sample < 4 * hostilePatternCount(); ++sample) {
    evaluator.run([&](Term operand) {
      return hostileValue(sample, meaning.operand, operand == operands[0] ? 0 : 1);
    });
    if (evaluator.valueOfRoot(0))
      return false;
  }
  return verdict->second = lemmas.oracle.ask({failure, isOperand}).kind == Answer::Kind::Never;
}

Term Lifter::liftToOp(Term term) {
  if (isValue(term) ||
      none_of(meanings, [&](Meaning meaning) { return meaning.result.width == term.width(); }))
    return {};
  Frontier frontier = frontierOf(term);
  for (const Meaning &meaning : meanings) {
    bool isUnary = meaning.op == Op::Quiet || meaning.op == Op::FConvert;
    if (meaning.result.width != term.width() || frontier.size() != (isUnary ? 1 : 2) ||
        any_of(frontier, [&](Term value) { return value.width() != meaning.operand.width; }))
      continue;
    Frontier operands = frontier;
    if (meaning.isSwapped)
      std::swap(operands[0], operands[1]);
    Attributes attributes{.format = meaning.operand.format};
    if (meaning.op == Op::FConvert)
      attributes.resultFormat = meaning.result.format;
    Term meant = terms.build(meaning.op, term.width(), operands, attributes);
    if (meaning.isNegated)
      meant = terms.bitNot(meant);
    if (meant == term)
      return {};
    if (holds(term, meant, meaning, operands))
      return meant;
  }
  return {};
}

const Lifter::Samples &Lifter::samplesOf(Term root) {
  SmallVector<const Samples *, 4> known;
  SmallVector<Bits, 4> values;
  for (Term term : postOrder(root, [&](Term term) { return samples.contains(term); })) {
    auto [entry, isNew] = samples.try_emplace(term);
    if (!isNew)
      continue;
    known.clear();
    for (Term operand : term.operands())
      known.push_back(operand.isConstant() ? nullptr : &samples.at(operand));
    // A variable's type is not known here, so it takes turns as an integer and as a float.
    ScalarType integer = ScalarType::integer(term.width()), floating = integer;
    for (Format format : sourceFormats)
      if (widthOf(format) == term.width())
        floating = ScalarType::floating(format);
    for (auto [sample, result] : enumerate(entry->second)) {
      values.clear();
      for (auto [operand, operandSamples] : zip(term.operands(), known))
        values.push_back(operandSamples ? (*operandSamples)[sample] : operand.value());
      result = term.op() == Op::Variable
                   ? hostileValue(sample + 1, sample % 4 == 3 ? integer : floating, term.id())
                   : apply(term.op(), term.width(), term.attributes(), term.operands(), values);
    }
  }
  return samples.at(root);
}

/// Nothing if the samples are all alike, and so tell nothing.
std::optional<uint64_t> Lifter::signatureOf(Term term, Format format) {
  const Samples &values = samplesOf(term);
  if (all_equal(values))
    return std::nullopt;
  uint64_t signature = term.width();
  for (Bits value : values) {
    if (format != Format::None && isNaN(format, value))
      value = quietNaNBits(format);
    signature = scramble(scramble(signature ^ static_cast<uint64_t>(value)) ^
                         static_cast<uint64_t>(value >> 64));
  }
  return signature;
}

Term Lifter::liftToSourceTerm(Term term) {
  if (sourceBySignature.empty() || failuresLeft == 0)
    return {};
  SmallVector<Format, 3> formats = {Format::None};
  copy_if(sourceFormats, std::back_inserter(formats),
          [&](Format format) { return widthOf(format) == term.width(); });
  for (Format format : formats) {
    std::optional<uint64_t> signature = signatureOf(term, format);
    auto match = signature ? sourceBySignature.find(*signature) : sourceBySignature.end();
    if (match == sourceBySignature.end() || match->second.width() != term.width())
      continue;
    Term meant = match->second;
    if (normalForm.of(term) == normalForm.of(meant))
      return {};
    // The step starts where the two last had a term in common.
    DenseSet<Term> below(from_range, postOrder(term));
    DenseSet<Term> common(from_range, make_filter_range(postOrder(meant), [&](Term other) {
                            return below.contains(other);
                          }));
    auto isCommon = [&](Term other) { return common.contains(other); };
    if (common.contains(meant) || !isEasyForSolver({term, meant}, isCommon))
      return {};
    Term failure =
        departsFrom(term, meant, resultFormatOf(meant) == format ? format : Format::None);
    if (lemmas.oracle.ask({failure, isCommon}).kind == Answer::Kind::Never)
      return meant;
    --failuresLeft;
    return {};
  }
  return {};
}

Term Lifter::lift(Term term) {
  if (sourceTerms.contains(term) || term.containsChoice())
    return {};
  Term lifted = isGlue(term) ? liftToOp(term) : Term();
  return lifted ? lifted : liftToSourceTerm(term);
}

} // namespace lanecheck
