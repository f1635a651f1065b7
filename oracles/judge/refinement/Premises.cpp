#include "oracles/judge/refinement/Premises.h"

#include "oracles/judge/proof/Prover.h"
#include "oracles/terms/Apply.h"
#include "oracles/terms/Walk.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/SaveAndRestore.h"

#include <cmath>

using namespace llvm;

namespace lanecheck {

static std::vector<Term> partsOf(ArrayRef<Term> conditions) {
  auto isPart = [](Term term) { return term.op() != Op::Or; };
  std::vector<Term> parts = postOrder(conditions, isPart);
  erase_if(parts, std::not_fn(isPart));
  return parts;
}

static Term withoutFreeZero(Term value) {
  return value.op() == Op::AnyZeroSign ? value.operand(0) : value;
}

/// The ways to read a predicate as alternatives of a guard and a condition under it.
static SmallVector<std::pair<Term, Term>, 2> guardedIn(TermBuilder &terms, Term part) {
  if (part.op() == Op::And)
    return {{part.operand(0), part.operand(1)}, {part.operand(1), part.operand(0)}};
  if (part.op() == Op::Select)
    return {{part.operand(0), part.operand(1)}, {terms.bitNot(part.operand(0)), part.operand(2)}};
  return {};
}

Premises::Known &Premises::knownWith(Term poison) {
  Known &known = knownByPoison[poison];
  if (std::exchange(known.poison, poison))
    return known;
  std::vector<Term> parts = partsOf(poison);
  terms.spend(parts.size());
  for (Term part : parts) {
    for (auto [guard, condition] : guardedIn(terms, part)) {
      Term &all = known.guarded[guard];
      all = all ? terms.bitOr(all, condition) : condition;
    }
    if (part.op() == Op::IsNaN)
      if (Term value = withoutFreeZero(part.operand(0));
          value.op() == Op::AnyOrder && !isFloatMinMax(stepOf(value)))
        known.reductions.push_back(value);
  }
  // Each step of a chain is a reduction too, and a part of the last.
  sort(known.reductions, [](Term a, Term b) {
    return std::pair(b.operands().size(), a) < std::pair(a.operands().size(), b);
  });
  std::vector<Term> all = std::exchange(known.reductions, {});
  for (Term reduction : all)
    if (none_of(known.reductions, [&](Term larger) { return isPartOf(reduction, larger); }))
      known.reductions.push_back(reduction);
  addNaNsBelow(terms, parts);
  known.parts.insert_range(parts);
  return known;
}

/// The elements of a reduction stand in the order of the program, which means nothing.
Term Premises::formOf(Term term) {
  term = substitute(
      terms, term, [&](Term part) { return part.containsChoice() ? sorted.lookup(part) : part; },
      [&](Term part, ArrayRef<Term> operands) {
        SmallVector<Term> inOrder(operands);
        if (part.op() == Op::AnyOrder)
          sort(inOrder);
        return sorted[part] = terms.rebuild(part, inOrder);
      })[0];
  return normalForm.of(simplifier.simplify(term));
}

bool Premises::isListed(Term part, Known &known) {
  return known.parts.contains(part) || knownWith(undefinedIf).parts.contains(part);
}

bool Premises::isAmong(Term part, Known &known) {
  if (part.isFalse() || isListed(part, known))
    return true;
  Term form = formOf(part);
  return form.isFalse() || any_of(std::array{&known, &knownWith(undefinedIf)}, [&](Known *set) {
           if (!set->forms)
             set->forms.emplace(from_range, map_range(partsOf(set->poison),
                                                      [&](Term term) { return formOf(term); }));
           return set->forms->contains(form);
         });
}

bool Premises::isTested(Term value, Test test, Known &known) {
  if (test.isForNaN)
    return isAmong(terms.isNaN(test.format, value), known);
  return all_of(std::array{INFINITY, -INFINITY}, [&](double infinity) {
    return isAmong(terms.compare(FloatPredicate::OEq, test.format, value,
                                 terms.floatConstant(test.format, infinity)),
                   known);
  });
}

/// Whether some order of the reduction has `value` as a step.
bool Premises::isPartOf(Term value, Term reduction) {
  Attributes attributes = reduction.attributes();
  auto keyOf = [&](Term term) {
    Term &key = keys[{term, static_cast<unsigned>(attributes.format)}];
    return key = key ? key : formOf(simplifier.asFloat(attributes.format, withoutFreeZero(term)));
  };
  auto [entry, isNew] = elements.try_emplace(reduction);
  for (Term element : isNew ? reduction.operands() : ArrayRef<Term>())
    ++entry->second[keyOf(element)];
  SmallDenseMap<Term, unsigned, 16> taken;
  for (SmallVector<Term> waiting = {value}; !waiting.empty();) {
    terms.spend();
    Term term = withoutFreeZero(waiting.pop_back_val());
    bool isStep = stepOf(term) == attributes.step && term.format() == attributes.format &&
                  (term.op() != Op::AnyOrder || !(term.attributes().number & ~attributes.number));
    if (Term key = keyOf(term); taken[key] < entry->second.lookup(key))
      ++taken[key];
    else if (isStep)
      append_range(waiting, term.operands());
    else if (!term.is(identityOf(attributes.step, ScalarType::floating(attributes.format))))
      return false;
  }
  return true;
}

bool Premises::isExcluded(Term value, Test test, Known &known) {
  auto [entry, isNew] = known.floats.try_emplace({value, test.isForNaN});
  if (!isNew)
    return entry->second;
  // These give one of their operands, but for its sign.
  ArrayRef<Term> given;
  if (value.op() == Op::Select)
    given = value.operands().drop_front();
  else if (negatedFloat(value))
    given = value.operands().take_front();
  else if (value.op() == Op::OneOf ||
           (value.format() == test.format &&
            (isFloatMinMax(stepOf(value)) ||
             is_contained({Op::AnyZeroSign, Op::Quiet, Op::FlushDenormal}, value.op()))))
    given = value.operands();
  // A NaN or an infinity in one step makes the whole one of the two.
  auto spoils = [&](Term reduction) {
    Term free = terms.anyZeroSign(test.format, reduction);
    return reduction.format() == test.format && isPartOf(value, reduction) &&
           (test.isForNaN || isTested(reduction, test, known) || isTested(free, test, known));
  };
  return entry->second = isTested(value, test, known) ||
                         (!given.empty() &&
                          all_of(given, [&](Term x) { return isExcluded(x, test, known); })) ||
                         any_of(known.reductions, spoils) ||
                         any_of(knownWith(undefinedIf).reductions, spoils);
}

bool Premises::followsUnder(Term guard, Term condition, Known &known) {
  constexpr unsigned mostGuards = 6;
  SaveAndRestore deeper(depth, depth + 1);
  Term poison = known.poison;
  for (const Known *set : {&known, &knownWith(undefinedIf)})
    poison = terms.bitOr(poison, set->guarded.lookup_or(guard, Term::boolean(false)));
  return depth <= mostGuards && unexplained(condition, poison).isFalse();
}

bool Premises::follows(Term part, Known &known) {
  if (isListed(part, known) || ranges.isNeverTrue(part))
    return true;
  auto holdsUnderGuard = [&](std::pair<Term, Term> side) {
    return followsUnder(side.first, side.second, known);
  };
  if (auto sides = guardedIn(terms, part); part.op() == Op::And
                                               ? any_of(sides, holdsUnderGuard)
                                               : !sides.empty() && all_of(sides, holdsUnderGuard))
    return true;
  if (part.op() == Op::IsNaN)
    return isExcluded(part.operand(0), {part.format(), /*isForNaN=*/true}, known);
  if (part.op() == Op::FEq)
    for (unsigned index : {0, 1})
      if (Term other = part.operand(index);
          other.isConstant() &&
          magnitudeOf(part.format(), other.value()) == infinityBits(part.format()))
        return isExcluded(part.operand(1 - index), {part.format(), /*isForNaN=*/false}, known);
  return isAmong(part, known);
}

Term Premises::unexplained(Term condition, Term poison) {
  Term never = Term::boolean(false);
  if (condition.isFalse() || condition == poison || condition == undefinedIf || poison.isTrue())
    return never;
  if (condition.isTrue())
    return condition;
  if (Term done = results.lookup({condition, poison}))
    return done;
  Term rest = never;
  Known &known = knownWith(poison);
  for (Term part : partsOf(condition))
    if (!follows(part, known))
      rest = terms.bitOr(rest, part);
  return results[{condition, poison}] = rest;
}

} // namespace lanecheck
