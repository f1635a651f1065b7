// Each choice of the code becomes a term over new variables, which stands for whatever the code
// picks. A choice of the source that allows all of that is then made in the same way. What is left
// of the source's choices is the prover's to make.
#include "oracles/judge/proof/NormalForm.h"
#include "oracles/judge/refinement/Refinement.h"
#include "oracles/terms/Apply.h"
#include "oracles/terms/Walk.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace lanecheck {
namespace {

bool isSettled(Term term) {
  return !term.containsChoice() && !term.contains(VariableKind::Unspecified);
}

/// Gives equal sets of values one shape. It changes no set.
class Shaper {
public:
  explicit Shaper(TermBuilder &terms) : terms(terms) {}

  std::vector<Term> shape(ArrayRef<Term> roots) {
    return substitute(
        terms, roots, [](Term term) { return term.containsChoice() ? Term() : term; },
        [&](Term term, ArrayRef<Term> operands) {
          if (term.op() == Op::AnyZeroSign)
            return terms.anyZeroSign(term.format(), ignoringZeros(operands[0], term.format()));
          return rebuild(term, operands, /*ignoresZeros=*/false);
        });
  }

private:
  /// The sign of a zero that goes into these shows only in the sign of a zero result.
  Term ignoringZeros(Term root, Format format) {
    auto isOpaque = [&](Term term) {
      Op op = stepOf(term);
      return (!term.containsChoice() && term != root) || term.format() != format ||
             !(isFloatMinMax(op) ||
               is_contained({Op::FAdd, Op::FMul, Op::Fma, Op::Quiet, Op::AnyZeroSign}, op));
    };
    return substitute(
        terms, root, [&](Term term) { return isOpaque(term) ? term : loosened.lookup(term); },
        [&](Term term, ArrayRef<Term> operands) {
          return loosened[term] = term.op() == Op::AnyZeroSign
                                      ? operands[0]
                                      : rebuild(term, operands, /*ignoresZeros=*/true);
        })[0];
  }

  Term rebuild(Term term, ArrayRef<Term> operands, bool ignoresZeros) {
    Op step = stepOf(term);
    if ((step != Op::FAdd && step != Op::FMul) ||
        term.attributes().rounding != Rounding::NearestEven)
      return terms.rebuild(term, operands);
    Format format = term.format();
    unsigned leeway = term.attributes().number;
    SmallVector<Term> elements(operands);
    erase_if(elements, [&](Term element) {
      return !(leeway & FlushSteps) &&
             (element.is(identityOf(step, ScalarType::floating(format))) ||
              (ignoresZeros && step == Op::FAdd && element.isZero()));
    });
    if (elements.empty())
      return terms.rebuild(term, operands);
    if (elements.size() == 2 && !leeway)
      return terms.floatBinary(step, format, elements[0], elements[1]);
    return terms.anyOrder(step, format, elements, leeway);
  }

  TermBuilder &terms;
  DenseMap<Term, Term> loosened;
};

class Pairing {
public:
  explicit Pairing(TermBuilder &terms) : terms(terms), simplifier(terms), normalForm(simplifier) {}

  std::vector<Term> ofCode(ArrayRef<Term> roots) {
    return settle(roots, [&](Term term, ArrayRef<Term> operands) {
      if (term.op() == Op::Variable)
        return anything(term.width());
      if (term.op() == Op::Sequence)
        return terms.rebuild(term, operands);
      Term &value = values[terms.intern(term.op(), term.width(), operands, term.attributes())];
      if (!value) {
        value = anyReading(term, operands);
        if (term.op() != Op::AnyTree)
          byOperand[keyOf(term, operands.front())].push_back({term, to_vector(operands), value});
      }
      return value;
    });
  }

  /// Walks down both while they look alike, and gives the source's frozen or undefined values what
  /// the code has in their place. Any guess is sound, as the source may pick any value.
  void pairOpenValues(Term wantedRoot, Term gotRoot) {
    for (SmallVector<std::pair<Term, Term>> waiting = {{wantedRoot, gotRoot}}; !waiting.empty();) {
      auto [wanted, got] = waiting.pop_back_val();
      if (!wanted.contains(VariableKind::Unspecified) || wanted.width() != got.width() ||
          !visited.insert(wanted).second)
        continue;
      if (wanted.op() == Op::Variable) {
        openValues.try_emplace(wanted, got);
      } else if (isFrozen(wanted) && !(got.op() == Op::Select && isOwn(got.operand(1)))) {
        if (got.contains(VariableKind::Undefined))
          openValues.try_emplace(wanted.operand(1), got);
        waiting.emplace_back(wanted.operand(2), got);
      } else if (wanted.op() == got.op() && wanted.operands().size() == got.operands().size()) {
        SmallVector<Term> operands(got.operands());
        if (isCommutative(got.op()) && wanted.operand(0).contains(VariableKind::Unspecified) !=
                                           got.operand(0).contains(VariableKind::Undefined))
          std::ranges::reverse(operands);
        for (auto [own, other] : zip(wanted.operands(), operands))
          waiting.emplace_back(own, other);
      }
    }
  }

  std::vector<Term> ofSource(ArrayRef<Term> roots) {
    return settle(roots, [&](Term term, ArrayRef<Term> operands) {
      if (term.op() == Op::Variable)
        return openValues.lookup_or(term, term);
      Term same = values.lookup(terms.intern(term.op(), term.width(), operands, term.attributes()));
      if (same)
        return same;
      return isFold(term) ? terms.rebuild(term, operands) : follow(term, to_vector(operands));
    });
  }

private:
  struct Made {
    Term choice;
    SmallVector<Term> operands;
    Term value;
  };

  static bool isFold(Term term) { return term.op() == Op::AnyTree || term.op() == Op::Sequence; }
  static bool isFrozen(Term term) {
    return term.op() == Op::Select && term.operand(1).op() == Op::Variable &&
           term.operand(1).contains(VariableKind::Unspecified);
  }
  static bool isOwn(Term term) {
    return term.op() == Op::Variable && term.contains(VariableKind::Undefined);
  }

  std::vector<Term> settle(ArrayRef<Term> roots, function_ref<Term(Term, ArrayRef<Term>)> choose) {
    return substitute(
        terms, roots, [](Term term) { return isSettled(term) ? term : Term(); },
        [&](Term term, ArrayRef<Term> operands) {
          if (term.op() == Op::Variable || isChoice(term.op()))
            return choose(term, operands);
          // The code may have dropped the promise whose poison the source freezes.
          return isFrozen(term) && operands[1] == term.operand(1) ? operands[2]
                                                                  : terms.rebuild(term, operands);
        });
  }

  Term anything(unsigned width) { return terms.undefined(width, "a choice of the lowered IR"); }

  Term withAnyZero(Term value) {
    return terms.select(terms.isNonZero(terms.fabs(value)), value,
                        terms.concat({terms.zero(value.width() - 1), anything(1)}));
  }

  Term anyReading(Term choice, ArrayRef<Term> operands) {
    Format format = choice.format();
    if (choice.op() == Op::AnyZeroSign)
      return withAnyZero(operands[0]);
    if (choice.op() == Op::AnyTree ||
        (choice.op() == Op::OneOf && choice.attributes().number == unsigned(Accuracy::Open)))
      return anything(choice.width());
    Term result = operands.front();
    if (choice.op() == Op::OneOf) {
      for (Term reading : operands.drop_front())
        result = terms.select(anything(1), result, reading);
      return result;
    }
    Op step = choice.attributes().step;
    if (!isFloatMinMax(step))
      return terms.quiet(format, anything(choice.width()));
    if (choice.attributes().number & FlushSteps)
      return anything(choice.width());
    Term signals = Term::boolean(false);
    for (Term operand : operands)
      if (!simplifier.isNeverSignalling(format, simplifier.simplify(operand)))
        signals = terms.bitOr(signals, terms.isInClass(format, operand, /*classes=*/1));
    for (Term operand : operands.drop_front())
      result = terms.floatBinary(isFloatMin(step) ? Op::FMinimumNumber : Op::FMaximumNumber, format,
                                 result, operand);
    return terms.select(signals, anything(choice.width()),
                        choice.attributes().number & EqualZeros ? withAnyZero(result) : result);
  }

  /// The same for operands that the choice cannot tell apart.
  Term keyOf(Term choice, Term operand) {
    bool rounds = choice.op() == Op::AnyOrder && !isFloatMinMax(stepOf(choice));
    return normalForm.of(rounds ? simplifier.asFloat(choice.format(), operand)
                                : simplifier.simplify(operand));
  }

  /// The operands of the source's choice that the code's has not taken, if it is one of its kind.
  std::optional<SmallVector<Term>> restAfter(const Made &made, Term choice,
                                             ArrayRef<Term> operands) {
    Attributes own = made.choice.attributes(), allowed = choice.attributes();
    if (made.choice.op() != choice.op() || made.choice.width() != choice.width() ||
        own.format != allowed.format || own.step != allowed.step ||
        (choice.op() == Op::OneOf ? own.number > allowed.number : own.number & ~allowed.number))
      return std::nullopt;
    terms.spend(operands.size());
    // `Quiet` marks a product that may not be fused.
    auto keyWithMark = [&](Term operand) {
      return std::pair(keyOf(choice, operand),
                       unsigned{choice.op() == Op::AnyOrder && own.number & FuseProducts &&
                                operand.op() == Op::Quiet});
    };
    bool mayRepeat = choice.op() != Op::AnyOrder || isFloatMinMax(own.step);
    DenseMap<std::pair<Term, unsigned>, unsigned> missing;
    for (Term operand : made.operands)
      ++missing[keyWithMark(operand)];
    SmallVector<Term> rest;
    for (Term operand : operands) {
      auto entry = missing.find(keyWithMark(operand));
      if (entry == missing.end() || (entry->second == 0 && !mayRepeat))
        rest.push_back(operand);
      else
        entry->second = mayRepeat ? 0 : entry->second - 1;
    }
    if (any_of(missing, [](const auto &entry) { return entry.second != 0; }))
      return std::nullopt;
    return rest;
  }

  /// A reduction over some of the elements is a subtree of the source's.
  Term follow(Term choice, SmallVector<Term> operands) {
    for (size_t before = 0; before != operands.size();) {
      before = operands.size();
      SmallVector<const Made *> candidates;
      DenseSet<Term> keys;
      for (Term operand : operands)
        if (auto entry = byOperand.find(keyOf(choice, operand));
            entry != byOperand.end() && keys.insert(entry->first).second)
          append_range(candidates, make_pointer_range(entry->second));
      sort(candidates, [](const Made *a, const Made *b) {
        return std::pair(b->operands.size(), a->value) < std::pair(a->operands.size(), b->value);
      });
      for (const Made *made : candidates)
        if (std::optional<SmallVector<Term>> rest = restAfter(*made, choice, operands)) {
          if (rest->empty() || choice.op() != Op::AnyOrder)
            return made->value;
          operands = std::move(*rest);
          operands.push_back(made->value);
        }
    }
    return terms.rebuild(choice, operands);
  }

  TermBuilder &terms;
  Simplifier simplifier;
  NormalForm normalForm;
  /// By the code's choice, with its operands settled.
  DenseMap<Term, Term> values;
  /// The same choices, by the key of their first operand.
  DenseMap<Term, std::vector<Made>> byOperand;
  DenseMap<Term, Term> openValues;
  DenseSet<Term> visited;
};

} // namespace

std::vector<Output> withAllReadings(TermBuilder &terms, std::vector<Output> outputs) {
  std::vector<Term> expected = expectedTerms(outputs);
  for (const Output &output : outputs)
    expected.push_back(output.expected.poison);
  Shaper shaper(terms);
  std::vector<Term> actual = shaper.shape(actualTerms(outputs));
  if (any_of(actual, std::mem_fn(&Term::containsChoice)))
    expected = shaper.shape(expected);
  // If the source allows either zero, it is enough that it allows one.
  for (auto [wanted, got] : zip(expected, actual))
    if (wanted.op() == Op::AnyZeroSign && got.op() == Op::AnyZeroSign &&
        wanted.format() == got.format())
      got = got.operand(0);

  Pairing pairing(terms);
  actual = pairing.ofCode(actual);
  for (auto [wanted, got] : zip(expected, actual))
    pairing.pairOpenValues(wanted, got);
  expected = pairing.ofSource(expected);
  for (auto [index, output] : enumerate(outputs)) {
    output.expected = {expected[index], expected[outputs.size() + index]};
    output.place.term = actual[index];
  }
  return outputs;
}

} // namespace lanecheck
