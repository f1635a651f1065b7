#include "oracles/judge/proof/TreeMatcher.h"

#include "oracles/judge/HostileInputs.h"
#include "oracles/terms/Walk.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"

#include <cmath>
#include <set>

using namespace llvm;

namespace lanecheck {

/// No reduction has more elements, so no tree repeats one more often.
constexpr uint64_t maxTimes = 1 << 20;

/// Whether every value of `narrow` is one of `wide`.
static bool includes(Format wide, Format narrow) {
  return wide == narrow || widthOf(wide) > widthOf(narrow);
}

/// The magnitude of a constant as a number of repeats, or 0.
static uint64_t repeatsIn(Format format, Term factor) {
  double number = factor.isConstant() ? std::fabs(toDouble(format, factor.value())) : 0;
  return number >= 2 && number <= maxTimes && number == std::floor(number)
             ? static_cast<uint64_t>(number)
             : 0;
}

/// If `product` multiplies two widened floats, their product before widening.
Term TreeMatcher::narrowedProduct(Term product) {
  const Term *widened = find_if(product.operands(), [](Term x) { return bool(widenedFloat(x)); });
  if (widened == product.operands().end())
    return {};
  Term narrow =
      normalForm.simplifier.simplify(terms.convert(product.format(), widened->format(), product));
  return narrow.op() == Op::FConvert ? Term() : narrow;
}

TreeMatcher::Part TreeMatcher::fusedProductOf(Term fma) {
  Term product = terms.floatBinary(Op::FMul, fma.format(), fma.operand(0), fma.operand(1));
  return {.term = normalForm.simplifier.asFloat(fma.format(), product),
          .format = fma.format(),
          .isFused = true};
}

/// What a tree may consist of in place of `term`. Empty if it can only be a leaf.
TreeMatcher::Parts TreeMatcher::partsOf(Term term, Op step, unsigned leeway) {
  if (Term positive = negatedFloat(term))
    return {{positive, Format::None, 1, /*isNegated=*/true}};
  Op op = term.op();
  Format format = term.format();
  if (term.attributes().rounding != Rounding::NearestEven)
    return {};
  if (op == step)
    return {{term.operand(0), format}, {term.operand(1), format}};
  if (step == Op::FMul && op == Op::FAdd && term.operand(0) == term.operand(1))
    return {{term.operand(0), format}, {terms.floatConstant(format, 2), format}};
  if (op == Op::Quiet || op == Op::FConvert)
    return {{term.operand(0), format}};
  // Chips widen a bf16 by a shift, and flush it as an f32.
  if (op == Op::FlushDenormal && (leeway & FlushSteps))
    return {{term.operand(0).op() == Op::Concat
                 ? normalForm.simplifier.asFloat(format, term.operand(0))
                 : term.operand(0),
             format}};
  if (step != Op::FAdd || (op != Op::FMul && op != Op::Fma))
    return {};

  Parts parts;
  if (uint64_t times = repeatsIn(format, term.operand(1))) {
    parts.push_back(
        {term.operand(0), format, times, toDouble(format, term.operand(1).value()) < 0});
  } else if (op == Op::Fma && (leeway & FuseProducts)) {
    parts.push_back(fusedProductOf(term));
  } else if (Term narrow = leeway & FuseProducts ? narrowedProduct(term) : Term()) {
    parts.push_back({.term = narrow, .format = resultFormatOf(narrow), .isFused = true});
  } else {
    return {};
  }
  if (op == Op::Fma)
    parts.push_back({term.operand(2), format});
  return parts;
}

/// The assembler may fuse a multiplication and an addition, or not: both ways must be allowed.
static bool isAssemblersChoice(Term term) {
  return term.op() == Op::Select && term.operand(0).op() == Op::Variable &&
         term.operand(0).contains(VariableKind::Undefined);
}

uint64_t TreeMatcher::hashOf(Term root, Op step, unsigned leeway) {
  DenseMap<Term, uint64_t> &hashes = indices[{step, leeway}].hashes;
  SmallVector<Term> stack = {root};
  while (!stack.empty()) {
    terms.spend();
    Term term = stack.back();
    if (term.isConstant() || hashes.contains(term)) {
      stack.pop_back();
      continue;
    }
    Parts parts = isAssemblersChoice(term) ? Parts{{term.operand(1)}} : partsOf(term, step, leeway);
    size_t before = stack.size();
    uint64_t hash = 0;
    for (const Part &part : parts) {
      if (!part.term.isConstant() && !hashes.contains(part.term))
        stack.push_back(part.term);
      hash += part.times * hashes.lookup(part.term);
    }
    if (parts.empty())
      for (Term form :
           {normalForm.of(term), normalForm.of(normalForm.simplifier.simplify(terms.fneg(term)))})
        hash += form.isConstant() ? 0 : scramble(form.id());
    if (stack.size() == before)
      hashes[term] = hash;
  }
  return hashes.lookup(root);
}

TreeMatcher::Index &TreeMatcher::indexFor(Op step, unsigned leeway) {
  Index &index = indices[{step, leeway}];
  if (index.byHash.empty())
    for (Term term : postOrder(emitted))
      if (isAssemblersChoice(term) || !partsOf(term, step, leeway).empty())
        index.byHash.emplace(hashOf(term, step, leeway), term);
  return index;
}

/// The normal form of a product without its sign and its widening.
Term TreeMatcher::bareProduct(Term product) {
  while (negatedFloat(product) || product.op() == Op::FConvert || product.op() == Op::Quiet)
    product = product.operand(0);
  return normalForm.of(product);
}

/// Where products may be fused, fma(a, b, c) has the parts of a * b + c.
bool TreeMatcher::areSameParts(Term a, Term b, Op step, unsigned leeway) {
  auto formsOf = [&](Term way) {
    std::multiset<std::tuple<Term, Format, uint64_t, bool>> forms;
    for (const Part &part : partsOf(way, step, leeway))
      forms.emplace(normalForm.of(part.term), part.format, part.times, part.isNegated);
    return forms;
  };
  return a.format() == b.format() && formsOf(a).size() == 2 && formsOf(a) == formsOf(b);
}

/// The term without the steps round it that only negate, quiet or convert.
static Term withoutWrapping(Term term) {
  while (negatedFloat(term) || term.op() == Op::Quiet || term.op() == Op::FConvert)
    term = term.operand(0);
  return term;
}

/// A flush between two steps is of a result and of an operand. One at either end is only one.
static bool isAllowedFlush(Term flush, Term root, unsigned leeway,
                           function_ref<bool(Term)> isElement) {
  Term value = withoutWrapping(flush.operand(0));
  bool isOfResult = value.op() >= Op::FAdd && value.op() <= Op::Fma && !isElement(value) &&
                    !isElement(flush.operand(0));
  if (!isOfResult && !(leeway & FlushOperands))
    return false;
  return (leeway & FlushResults) || flush != withoutWrapping(root);
}

bool TreeMatcher::isTreeOver(Term root, const TreeRequest &request) {
  Op step = request.attributes.step;
  Format format = request.attributes.format;
  unsigned leeway = request.attributes.number;
  // Signs leave a product exactly, so only their number counts. They leave a sum but for zeros.
  bool isProduct = step == Op::FMul, signsDiffer = false;
  DenseMap<Term, uint64_t> missing;
  SmallVector<Bits> constants, folded;
  auto addConstant = [&](SmallVector<Bits> &list, Bits value, bool isNegated, uint64_t times) {
    value ^= isNegated ? signBit(format) : 0;
    if (isProduct && (value & signBit(format))) {
      value ^= signBit(format);
      signsDiffer ^= times & 1;
    }
    list.append(times, value);
  };
  for (Term element : request.elements) {
    if (element.isConstant())
      addConstant(constants, element.value(), /*isNegated=*/false, 1);
    else
      ++missing[normalForm.of(element)];
  }

  // The youngest first, so that a shared subtree is opened once.
  std::map<std::tuple<Term, Format, bool>, uint64_t> waiting = {{{root, format, false}, 1}};
  while (!waiting.empty()) {
    terms.spend();
    auto [place, times] = *waiting.rbegin();
    auto [term, readAs, isNegated] = place;
    waiting.erase(place);
    if (!includes(readAs, format) || times > maxTimes)
      return false;
    if (term.isConstant()) {
      Term narrow = terms.convert(readAs, format, term);
      if (readAs != format && terms.convert(format, readAs, narrow) != term)
        return false;
      addConstant(folded, narrow.value(), isNegated, times);
      continue;
    }
    for (bool asNegated : {false, true}) {
      if (readAs != format || times == 0 || (!isProduct && asNegated != isNegated))
        continue;
      auto element = missing.find(normalForm.of(
          asNegated ? normalForm.simplifier.asFloat(format, terms.fneg(term)) : term));
      if (element == missing.end())
        continue;
      uint64_t taken = std::min(element->second, times);
      element->second -= taken;
      times -= taken;
      signsDiffer ^= isProduct && asNegated && (taken & 1);
    }
    if (times == 0)
      continue;
    if (isAssemblersChoice(term)) {
      if (!areSameParts(term.operand(1), term.operand(2), step, leeway))
        return false;
      // The way with the fma is the harder to allow.
      waiting[{term.operand(term.operand(1).op() == Op::Fma ? 1 : 2), readAs, isNegated}] += times;
      continue;
    }
    auto isElement = [&](Term part) { return missing.contains(normalForm.of(part)); };
    if (term.op() == Op::FlushDenormal && !isAllowedFlush(term, root, leeway, isElement))
      return false;
    Parts parts = partsOf(term, step, leeway);
    // fma(x, 64, c) may hold one product, and not 64 elements.
    if (term.op() == Op::Fma && (leeway & FuseProducts) && !parts.empty() && parts[0].times > 1)
      if (Part product = fusedProductOf(term); missing.lookup(normalForm.of(product.term)) > 0)
        parts[0] = product;
    if (parts.empty() || (!negatedFloat(term) && resultFormatOf(term) != readAs) ||
        (isNegated && parts.size() > 1 && !request.ignoresZeros))
      return false;
    for (const Part &part : parts) {
      if (part.isFused && any_of(request.unfusable, [&](Term element) {
            return bareProduct(element) == bareProduct(part.term);
          }))
        return false;
      signsDiffer ^= isProduct && part.isNegated && (times & 1);
      Format partFormat = part.format == Format::None ? readAs : part.format;
      waiting[{part.term, partFormat, !isProduct && isNegated != part.isNegated}] +=
          times * part.times;
    }
  }
  return !signsDiffer && all_of(missing, [](auto entry) { return entry.second == 0; }) &&
         isFoldingOf(request, std::move(constants), std::move(folded));
}

/// select(a < b, a, b) as a minimum, or its opposite as a maximum, where neither is NaN.
static Term asExtremum(Simplifier &simplifier, Term term,
                       function_ref<Term(Term, Format)> loosened) {
  Term less = term.op() == Op::Select ? term.operand(0) : Term();
  if (!less || less.op() != Op::FLt)
    return {};
  bool isMin = less.operands() == term.operands().drop_front();
  if (!isMin && (less.operand(0) != term.operand(2) || less.operand(1) != term.operand(1)))
    return {};
  Term a = loosened(less.operand(0), less.format()), b = loosened(less.operand(1), less.format());
  if (!simplifier.isNeverNaN(less.format(), a) || !simplifier.isNeverNaN(less.format(), b))
    return {};
  return simplifier.terms.floatBinary(isMin ? Op::FMinimumNumber : Op::FMaximumNumber,
                                      less.format(), a, b);
}

Term TreeMatcher::findIgnoringZeros(Term extremum) {
  Simplifier &simplifier = normalForm.simplifier;
  if (!looseExtrema) {
    looseExtrema.emplace();
    // Each has the number of its term, but maybe the other zero. Only minima and maxima keep that
    // so.
    DenseMap<std::pair<Term, Format>, Term> loose;
    auto loosened = [&](Term term, Format format) { return loose.lookup_or({term, format}, term); };
    for (Term term : postOrder(emitted)) {
      Term same = asExtremum(simplifier, term, loosened);
      if (isFloatMinMax(term.op()) &&
          any_of(term.operands(), [&](Term x) { return loosened(x, term.format()) != x; }))
        same = terms.rebuild(term, {loosened(term.operand(0), term.format()),
                                    loosened(term.operand(1), term.format())});
      if (!same)
        continue;
      Term simple = loose[{term, same.format()}] = simplifier.simplify(same);
      (*looseExtrema)[normalForm.of(simple)] = term;
    }
  }
  return looseExtrema->empty() ? Term()
                               : looseExtrema->lookup(normalForm.of(simplifier.simplify(extremum)));
}

Term TreeMatcher::findUnquieted(Attributes attributes, ArrayRef<Term> elements) {
  if (!extrema) {
    extrema = postOrder(emitted);
    erase_if(*extrema,
             [](Term term) { return !isFloatMinMax(term.op()) && term.op() != Op::Quiet; });
    if (all_of(*extrema, [](Term term) { return readsNaNsAlike(term.op()); }))
      extrema->clear();
  }
  if (extrema->empty())
    return {};
  terms.spend(extrema->size());
  DenseSet<Term> wanted;
  for (Term element : elements)
    if (!element.is(quietNaNBits(attributes.format)))
      wanted.insert(normalForm.of(normalForm.simplifier.simplify(element)));
  auto isElement = [&](Term term) { return wanted.contains(normalForm.of(term)); };

  Op ignoringNaN = isFloatMin(attributes.step) ? Op::FMinimumNumber : Op::FMaximumNumber;
  SetVector<Term> links;
  for (Term term : *extrema)
    if (is_contained({attributes.step, ignoringNaN, Op::Quiet}, term.op()) &&
        term.format() == attributes.format &&
        all_of(term.operands(), [&](Term x) { return links.contains(x) || isElement(x); }))
      links.insert(term);
  constexpr size_t maxTries = 8;
  for (Term root : reverse(links.getArrayRef().take_back(maxTries))) {
    DenseSet<Term> missing = wanted;
    bool isUnquieted = false;
    for (Term term : postOrder(root, [&](Term term) { return !links.contains(term); }))
      for (Term operand : links.contains(term) ? term.operands() : ArrayRef<Term>()) {
        missing.erase(normalForm.of(operand));
        isUnquieted |= term.op() == attributes.step;
      }
    if (missing.empty() && isUnquieted)
      return root;
  }
  return {};
}

Term TreeMatcher::findLastOf(Format format, ArrayRef<Term> floats) {
  if (!places) {
    places.emplace();
    for (auto [place, term] : enumerate(postOrder(emitted)))
      if (resultFormatOf(term) != Format::None || term.op() == Op::Select ||
          term.op() == Op::Concat)
        (*places)[normalForm.of(term)] = place + 1;
  }
  auto placeOf = [&](Term term) {
    term = normalForm.simplifier.asFloat(format, term);
    return places->lookup(normalForm.of(negatedFloat(term) ? negatedFloat(term) : term));
  };
  Term last = *max_element(floats, [&](Term a, Term b) { return placeOf(a) < placeOf(b); });
  return placeOf(last) ? last : Term();
}

Term TreeMatcher::find(const TreeRequest &request) {
  constexpr size_t maxTries = 8;
  Op step = request.attributes.step;
  unsigned leeway = request.attributes.number;
  Index &index = indexFor(step, leeway);
  uint64_t hash = 0;
  for (Term element : request.elements)
    hash += hashOf(element, step, leeway);

  auto [first, last] = index.byHash.equal_range(hash);
  SmallVector<Term> candidates(make_second_range(make_range(first, last)));
  erase_if(candidates,
           [&](Term term) { return term.width() != widthOf(request.attributes.format); });
  // The outermost first: it has the last flush or rounding in it.
  sort(candidates);
  for (Term candidate : reverse(ArrayRef(candidates).take_back(maxTries)))
    if (isTreeOver(candidate, request))
      return candidate;
  return {};
}

} // namespace lanecheck
