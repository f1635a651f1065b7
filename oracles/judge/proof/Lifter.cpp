#include "oracles/judge/proof/Lifter.h"

#include "oracles/judge/HostileInputs.h"
#include "oracles/judge/proof/Shape.h"
#include "oracles/terms/Apply.h"
#include "oracles/terms/Evaluator.h"

#include "llvm/ADT/FloatingPointMode.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;

namespace lanecheck {

/// The most terms that one step of a reduction is taken to need.
constexpr size_t maxStretch = 48;
/// The same for rounding f64 to f16 by integer ops.
constexpr size_t maxRoundingStretch = 200;

Lifter::Lifter(Simplifier &simplifier, Lemmas &lemmas, ArrayRef<Term> source)
    : simplifier(simplifier), terms(simplifier.terms), lemmas(lemmas) {
  for (Term term : postOrder(source)) {
    sourceTerms.insert(term);
    addMeanings(term);
  }
}

void Lifter::addMeanings(Term sourceTerm) {
  auto add = [&](Op op, ScalarType operand, ScalarType result) {
    if (!is_contained(meanings, Meaning{op, operand, result}))
      meanings.push_back({op, operand, result});
  };
  Op op = stepOf(sourceTerm);
  ScalarType type{static_cast<uint8_t>(sourceTerm.width()), resultFormatOf(sourceTerm)};
  constexpr ScalarType single = ScalarType::floating(Format::F32);
  if (op == Op::FMinNum || op == Op::FMaxNum)
    op = op == Op::FMinNum ? Op::FMinimumNumber : Op::FMaximumNumber;
  if ((isIntegerMinMax(op) && type.width > 64) || isFloatMinMax(op))
    add(op, type, type);
  for (Term operand : sourceTerm.operands())
    if (isIntegerMinMax(op) && type.width > 64 && operand.isConstant())
      wideConstants.insert(operand);
  // Code works in f32 where a chip lacks a format, and narrow where the operands were widened.
  if (isFloatMinMax(op))
    for (Format format : {Format::F32, Format::F16})
      add(op, ScalarType::floating(format), ScalarType::floating(format));
  // What is left of a `maximum` whose other operand is the identity.
  if (op == Op::FMinimum || op == Op::FMaximum)
    for (ScalarType quieted : {type, single})
      add(Op::Quiet, quieted, quieted);
  if (type.format == Format::BF16)
    add(Op::FConvert, single, type);
  if (op == Op::FConvert && type.width == 16 && sourceTerm.format() == Format::F64)
    add(op, ScalarType::floating(Format::F64), type);
}

/// The value before a step that only makes its NaNs quiet.
static Term beforeQuieting(Term term) {
  while (term.op() == Op::Quiet ||
         (isFloatMinMax(term.op()) && term.operand(0) == term.operand(1)) ||
         (term.op() == Op::FMul && term.operand(1).is(oneBits(term.format()))))
    term = term.operand(0);
  return term;
}

/// Both floats as the 16 bits that they were widened from, or nothing.
Lifter::Cut Lifter::beforeWidening(const Cut &cut, Format format) {
  Cut narrow;
  Format narrowFormat = cut[0].op() == Op::FConvert ? cut[0].format() : Format::BF16;
  for (Term wide : cut) {
    bool isShifted = wide.op() == Op::Concat && terms.trunc(wide, 16).isZero();
    Term value = wide.isConstant() ? terms.convert(format, narrowFormat, wide)
                 : isShifted       ? terms.extract(wide, wide.width() - 16, 16)
                                   : widenedFloat(wide);
    if (!value || value.width() != 16)
      return {};
    narrow.push_back(beforeQuieting(value));
  }
  return narrow;
}

/// The operands of the steps nearest below the term, and the wide values that those take apart.
SmallVector<Lifter::Cut> Lifter::cutsBelow(Term root) {
  constexpr size_t maxCuts = 8;
  SmallVector<Cut> cuts;
  auto add = [&](Cut cut) {
    bool fits = any_of(meanings, [&](const Meaning &meaning) {
      return meaning.operandCount() == cut.size() && meaning.operand.width == cut[0].width();
    });
    if (fits && cuts.size() < maxCuts && !is_contained(cuts, cut))
      cuts.push_back(std::move(cut));
  };
  SmallSetVector<Term, 32> near;
  SmallSetVector<Term, 4> wide;
  near.insert(root);
  for (size_t next = 0; next < near.size() && next < maxStretch; ++next) {
    Term term = near[next];
    Op op = term.op();
    if (term.width() > 64) {
      wide.insert(term);
      continue;
    }
    if (isFloatMinMax(op) && beforeQuieting(term) == term) {
      Cut cut = {beforeQuieting(term.operand(0)), beforeQuieting(term.operand(1))};
      add(cut);
      if (Cut narrow = beforeWidening(cut, term.format()); !narrow.empty())
        add(narrow);
      continue;
    }
    if (op == Op::Extract && root.op() == Op::Concat && term.operand(0).width() == 64)
      add({term.operand(0)});
    if (op == Op::FLt)
      add(term.operand(0).isConstant() ? Cut{term.operand(1), term.operand(0)}
                                       : Cut(term.operands()));
    if (op == Op::IsNaN || op == Op::FConvert || op == Op::Add)
      for (Term operand : term.operands())
        if (!operand.isConstant() && operand.op() != Op::Add &&
            (operand.op() != Op::Concat || op == Op::IsNaN))
          add({operand});
    if (op == Op::FAdd || op == Op::FMul || op == Op::Fma)
      continue;
    for (Term operand : term.operands())
      if (!operand.isConstant())
        near.insert(operand);
  }
  if (wide.size() == 2 && wide[0].width() == wide[1].width())
    add({wide[0], wide[1]});
  for (Term constant : wideConstants)
    if (wide.size() == 1 && wide[0].width() == constant.width())
      add({wide[0], constant});
  return cuts;
}

Term Lifter::placeholder(unsigned index, unsigned width) {
  Term &term = placeholders[{index, width}];
  if (!term)
    term = terms.variable(VariableKind::Undefined, width);
  return term;
}

/// The term over placeholders for the cut. Nothing if it also depends on anything else.
Term Lifter::withOperandsCutOff(Term term, const Cut &cut) {
  // The builder takes packed values apart, so the code may refer to their parts alone.
  SmallDenseMap<Term, Term, 8> leaves;
  for (auto [index, operand] : enumerate(cut)) {
    if (operand.isConstant())
      continue;
    Term whole = placeholder(index, operand.width());
    leaves.try_emplace(operand, whole);
    unsigned offset = 0;
    for (Term part : operand.op() == Op::Concat ? operand.operands() : ArrayRef<Term>()) {
      if (!part.isConstant())
        leaves.try_emplace(part, terms.extract(whole, offset, part.width()));
      offset += part.width();
    }
  }
  size_t size = 0;
  bool escapes = false;
  Term stretch = substitute(terms, term, [&](Term inner) {
    if (Term leaf = leaves.lookup(inner))
      return leaf;
    escapes |= inner.op() == Op::Variable ||
               ++size > (cut.size() == 1 && cut[0].width() == 64 ? maxRoundingStretch : maxStretch);
    return escapes ? inner : Term();
  })[0];
  return escapes ? Term() : stretch;
}

/// What is known of the placeholders: their constant bits and, for a `format`, their NaNs and
/// denormals. That one does not signal may be assumed for the sake of a minnum, so it serves no
/// other kind of `op`.
Term Lifter::assumptionsOn(const Cut &cut, Format format, Op op) {
  Term assumed = Term::boolean(true);
  for (auto [index, operand] : enumerate(cut)) {
    Term whole = placeholder(index, operand.width());
    unsigned offset = 0;
    for (Term part : operand.op() == Op::Concat ? operand.operands() : ArrayRef(operand)) {
      if (part.isConstant())
        assumed = terms.bitAnd(assumed, terms.eq(terms.extract(whole, offset, part.width()), part));
      offset += part.width();
    }
    if (format == Format::None || operand.isConstant())
      continue;
    Term simple = simplifier.simplify(operand);
    unsigned impossible = simplifier.isNeverNaN(format, simple) ? fcNan : fcNone;
    if (!impossible && (isFloatMinMax(op) || resultFormatOf(simple) == format) &&
        simplifier.isNeverSignalling(format, simple))
      impossible = fcSNan;
    if (operand.op() == Op::FlushDenormal && operand.format() == format)
      impossible |= fcSubnormal;
    if (impossible)
      assumed = terms.bitAnd(assumed, terms.bitNot(terms.isInClass(format, whole, impossible)));
  }
  return assumed;
}

Term Lifter::apply(const Meaning &meaning, ArrayRef<Term> operands) {
  Attributes attributes{.format = meaning.operand.format};
  if (meaning.op == Op::FConvert)
    attributes.resultFormat = meaning.result.format;
  return terms.build(meaning.op, meaning.result.width, operands, attributes);
}

/// Whether some hostile values of the placeholders make the predicate hold.
static bool holdsInSimulation(Term predicate, ScalarType type, Term first, Term assumed) {
  // The bits that are assumed would hardly ever come up by chance.
  Bits fixed[2] = {}, fixedTo[2] = {};
  for (Term term : postOrder(assumed, [](Term term) { return term.op() != Op::And; })) {
    Term field = term.op() == Op::Eq ? term.operand(0) : Term();
    if (!field || (field.op() != Op::Extract && field.op() != Op::Variable))
      continue;
    bool isWhole = field.op() == Op::Variable;
    unsigned index = (isWhole ? field : field.operand(0)) != first;
    unsigned lowest = isWhole ? 0 : field.attributes().number;
    fixed[index] |= lowBits(field.width()) << lowest;
    fixedTo[index] |= term.operand(1).value() << lowest;
  }
  Evaluator evaluator(predicate);
  for (unsigned sample = 0; sample < 8 * hostilePatternCount(); ++sample) {
    evaluator.run([&](Term variable) {
      unsigned index = variable != first;
      // Every other sample pairs two patterns: a zero with a NaN, or with the other zero.
      unsigned pattern = index && sample % 2 ? scramble(sample) % 1024 : sample / 2;
      return (hostileValue(pattern, type, index) & ~fixed[index]) | fixedTo[index];
    });
    if (evaluator.valueOfRoot(0))
      return true;
  }
  return false;
}

std::optional<unsigned> Lifter::placeInResult(Term stretch, const Meaning &meaning, Term assumed) {
  constexpr size_t maxKept = 1 << 14;
  auto [place, isNewHere] = places.try_emplace({stretch, &meaning, assumed});
  if (!isNewHere)
    return place->second;
  Cut operands;
  for (unsigned index = 0; index < meaning.operandCount(); ++index)
    operands.push_back(placeholder(index, meaning.operand.width));
  Term meant = apply(meaning, operands);
  if (lemmas.known.size() >= maxKept)
    lemmas.known.clear();
  std::string shape =
      shapeOf({meant, stretch, assumed}, [](Term term) { return term.op() == Op::Variable; });
  if (auto known = lemmas.known.find(shape); known != lemmas.known.end())
    return place->second = known->second;

  // Only the first case to need a lemma does this work, and no verdict may depend on which that is.
  scope_exit restoreBudget([&, left = terms.workLeft()] { terms.allowWork(left); });
  terms.allowWork(INT64_MAX);
  unsigned width = stretch.width();
  Format format = meaning.result.format;
  for (unsigned lowest = 0; !place->second && lowest + width <= meant.width(); lowest += width) {
    Term departs = differ(terms, Format::None, stretch, terms.extract(meant, lowest, width));
    if (format != Format::None) {
      // A float op gives any quiet NaN, so in its place the code may give any quiet NaN.
      Term mustBeSet = terms.constant(width, quietNaNBits(format) >> lowest);
      departs = terms.select(
          terms.isNaN(format, meant),
          differ(terms, Format::None, terms.bitAnd(stretch, mustBeSet), mustBeSet), departs);
    }
    Term failure = terms.bitAnd(assumed, departs);
    if (!holdsInSimulation(failure, meaning.operand, operands[0], assumed) &&
        lemmas.oracle.ask({.goal = failure, .effort = 20'000'000}).kind == Answer::Kind::Never)
      place->second = lowest;
  }
  return lemmas.known[shape] = place->second;
}

Term Lifter::liftTerm(Term term) {
  Op op = term.op();
  bool mayEndStretch =
      op == Op::Select ||
      (op == Op::Concat && term.width() == 16 && term.operands().back().width() == 1) ||
      op == Op::FConvert || (isIntegerMinMax(op) && term.width() == 64) ||
      (op == Op::Extract &&
       (term.operand(0).op() == Op::Select || term.operand(0).op() == Op::Add));
  if (!mayEndStretch || term.width() < 8)
    return {};
  for (const Cut &cut : cutsBelow(term)) {
    Term stretch;
    for (const Meaning &meaning : meanings) {
      if (meaning.operandCount() != cut.size() || meaning.operand.width != cut[0].width() ||
          meaning.result.width % term.width() != 0 ||
          (op == Op::FConvert && term.operand(0) == cut[0]))
        continue;
      if (!stretch)
        stretch = withOperandsCutOff(term, cut);
      if (!stretch)
        break;
      // A lemma that needs nothing of the NaNs serves more places.
      for (Format format : {Format::None, meaning.operand.format})
        if (std::optional<unsigned> lowest =
                placeInResult(stretch, meaning, assumptionsOn(cut, format, meaning.op)))
          return terms.extract(apply(meaning, cut), *lowest, term.width());
    }
  }
  return {};
}

std::vector<Term> Lifter::lift(ArrayRef<Term> roots) {
  if (meanings.empty())
    return roots.vec();
  auto keepSource = [&](Term term) { return sourceTerms.contains(term) ? term : Term(); };
  return substitute(terms, roots, keepSource, [&](Term term, ArrayRef<Term> operands) {
    Term rebuilt = operands.empty() ? term : terms.rebuild(term, operands);
    Term lifted = liftTerm(rebuilt);
    return lifted ? lifted : rebuilt;
  });
}

} // namespace lanecheck
