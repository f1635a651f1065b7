#include "oracles/judge/proof/NormalForm.h"

#include "oracles/terms/Apply.h"
#include "oracles/terms/Walk.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace lanecheck {

constexpr Bits maxRepeats = 1 << 16;

void WaitingTerms::add(Term term, Bits count) {
  heap.push_back({count, term, term.id()});
  std::push_heap(heap.begin(), heap.end());
}

std::pair<Term, Bits> WaitingTerms::takeYoungest() {
  std::pair<Term, Bits> youngest = {heap.front().term, 0};
  while (!heap.empty() && heap.front().term == youngest.first) {
    std::pop_heap(heap.begin(), heap.end());
    youngest.second += heap.pop_back_val().count;
  }
  return youngest;
}

/// Sorts the entries, and joins those of one term.
static void gather(CountedTerms &entries) {
  if (!is_sorted(entries, less_first()))
    std::sort(entries.begin(), entries.end(), less_first());
  size_t kept = 0;
  for (auto [term, count] : entries)
    if (kept && entries[kept - 1].first == term)
      entries[kept - 1].second += count;
    else
      entries[kept++] = {term, count};
  entries.truncate(kept);
}

/// The 2008 minimum and maximum are not associative for signalling NaNs.
static bool isSetLike(Op op) {
  return op == Op::And || op == Op::Or || isIntegerMinMax(op) ||
         (isFloatMinMax(op) && op != Op::FMinNum && op != Op::FMaxNum);
}

static bool isLinear(Term term) {
  return term.op() == Op::Add || term.op() == Op::Sub ||
         (term.op() == Op::Mul && term.operand(1).isConstant()) ||
         (term.width() > 1 && negatedFloat(term) && negatedFloat(term).op() == Op::Add);
}

/// If `term` is a chain of `op` that was done narrow and then extended, the same chain done wide.
static Term widenChain(NormalForm &normalForm, Op op, Term term) {
  Simplifier &simplifier = normalForm.simplifier;
  TermBuilder &terms = simplifier.terms;
  bool isZeroExtended =
      term.op() == Op::Concat && term.operands().size() == 2 && term.operand(1).isZero();
  if (!isZeroExtended && term.op() != Op::SignExtend && !widenedFloat(term))
    return {};
  Term narrow = term.operand(0);
  Op narrowOp = !isZeroExtended ? op : op == Op::SMin ? Op::UMin : op == Op::SMax ? Op::UMax : op;
  SmallVector<Term, 2> links(narrow.operands());
  if (narrow.width() == 1 && isIntegerMinMax(op)) {
    // On one bit a minimum is `and`, and a maximum `and` with all negated. Signed, 1 is the lesser.
    bool isAnd = narrowOp == Op::UMin || narrowOp == Op::SMax;
    narrow = isAnd ? narrow : terms.bitNot(narrow);
    narrowOp = Op::And;
    links.assign(narrow.operands());
    for (Term &link : links)
      link = isAnd ? link : terms.bitNot(link);
  }
  // A product is the same done wide only if it cannot wrap.
  bool wraps = op == Op::Mul && (!isZeroExtended || narrow.op() != op ||
                                 normalForm.upperBound(narrow) == lowBits(narrow.width()));
  if (wraps || narrow.op() != narrowOp || takesFloats(op) != takesFloats(term.op()) ||
      (takesFloats(op) && narrow.format() != term.format()))
    return {};
  SmallVector<Term, 2> operands;
  for (Term operand : links)
    operands.push_back(simplifier.simplify(isZeroExtended ? terms.zext(operand, term.width())
                                                          : terms.rebuild(term, operand)));
  return terms.intern(op, term.width(), operands, {.format = resultFormatOf(term)});
}

Term NormalForm::of(Term root) {
  // Chains are flattened without recursion. A long run of float steps is not, so go up it first.
  auto isDone = [&](Term term) { return forms.contains(term) || !climbed.insert(term); };
  if (root.operands().empty() || forms.contains(root))
    return formOf(root);
  for (Term term : postOrder(root, isDone))
    if (term.op() == Op::FAdd || term.op() == Op::FMul || term.op() == Op::Fma)
      formOf(term);
  return formOf(root);
}

Term NormalForm::formOf(Term term) {
  constexpr unsigned maxDepth = 1500;
  if (term.operands().empty())
    return term;
  // A term that is met again while its form is made stands for itself, which ends a cycle.
  if (!forms.insert(term, term))
    return forms.lookup(term);
  SaveAndRestore deeper(depth, depth + 1);
  if (depth > maxDepth)
    throw TermError("terms nest too deeply for a proof");
  Term form = compute(term);
  return forms[term] = form;
}

Term NormalForm::compute(Term term) {
  Op op = term.op();
  bool worksByWords = isLinear(term) || op == Op::Mul || isBitwise(op) || op == Op::Select;
  if (worksByWords && term.width() > wordWidth)
    return formOfWords(term);
  if (isLinear(term) || op == Op::Mul)
    return linearForm(*this, term);
  if (op == Op::Xor || isSetLike(op))
    return formOfChain(term);
  // One constant that does not fit keeps a whole chain of floats wide, so all are compared wide.
  if (Term narrow = widenedFloat(term);
      narrow && takesFloats(narrow.op()) && isSetLike(narrow.op()))
    if (Term wide = widenChain(*this, narrow.op(), term))
      return formOfChain(wide);
  // The same predicate has one form as a select and as a count.
  if (isSwitch(term))
    return linearForm(*this, term);

  if (op == Op::Extract && (isLinear(term.operand(0)) || term.operand(0).op() == Op::Mul)) {
    // Its words are extracts again, so the word that holds these bits is made here.
    Term whole = term.operand(0);
    unsigned lowest = term.attributes().number, end = lowest + term.width();
    if (lowest / wordWidth != (end - 1) / wordWidth)
      return formOfWords(term);
    if (lowest >= wordWidth) {
      unsigned wordStart = lowest / wordWidth * wordWidth;
      unsigned wordEnd = std::min(whole.width(), wordStart + wordWidth);
      Term wide = linearForm(*this, slice(whole, 0, wordEnd));
      return terms.extract(wide, lowest, term.width());
    }
  }
  SmallVector<Term, 4> operands;
  for (Term operand : term.operands())
    operands.push_back(formOf(operand));
  return terms.rebuild(term, operands);
}

Term NormalForm::formOfWords(Term term) {
  unsigned start = term.op() == Op::Extract ? term.attributes().number : 0;
  SmallVector<Term, 4> words;
  for (unsigned from = 0; from < term.width();) {
    unsigned width = std::min(term.width() - from, wordWidth - (start + from) % wordWidth);
    words.push_back(formOf(slice(term, from, width)));
    from += width;
  }
  return terms.concat(words);
}

/// Where no NaN can occur, the simplifier has turned a `minimum` into a `minimumnum`.
static bool isLinkOf(Simplifier &simplifier, Op op, Term term) {
  bool wasTurned = (op == Op::FMinimum && term.op() == Op::FMinimumNumber) ||
                   (op == Op::FMaximum && term.op() == Op::FMaximumNumber);
  return term.op() == op || (wasTurned && all_of(term.operands(), [&](Term operand) {
                               return simplifier.isNeverNaN(term.format(), operand);
                             }));
}

/// The operands of the whole chain, each with how often it occurs.
CountedTerms NormalForm::leavesOf(Term root) {
  constexpr unsigned maxWidenings = 4;
  CountedTerms leaves;
  WaitingTerms waiting;
  SmallDenseMap<Term, unsigned> widenings;
  for (waiting.add(root, 1); !waiting.empty();) {
    terms.spend();
    auto [term, count] = waiting.takeYoungest();
    bool isLink = isLinkOf(simplifier, root.op(), term);
    Term link = isLink ? term : widenChain(*this, root.op(), term);
    // A widened link may have been merged with the very term that it came from, so it can recur.
    if (!link || link.attributes() != root.attributes() ||
        (!isLink && widenings[term]++ >= maxWidenings)) {
      leaves.emplace_back(term, count);
      continue;
    }
    // A power must not wrap round to a small one.
    if (root.op() == Op::Mul)
      count = std::min(count, maxRepeats);
    for (Term operand : link.operands())
      if (operand.isConstant())
        leaves.emplace_back(operand, count);
      else
        waiting.add(operand, count);
  }
  std::reverse(leaves.begin(), leaves.end());
  gather(leaves);
  return leaves;
}

/// Each member of a set counts once. A select adds nothing to a set that already holds all that
/// either of its arms has. So it is with a race between partial results, which the whole joins.
static void countAsSet(Term chain, CountedTerms &forms) {
  auto contains = [&](Term form) {
    return std::binary_search(forms.begin(), forms.end(), std::pair(form, Bits(0)), less_first());
  };
  ScalarType type = {static_cast<uint8_t>(chain.width()), chain.format()};
  auto isHeld = [&](auto &self, Term form, unsigned depth) -> bool {
    if (form.is(identityOf(chain.op(), type)) || (form.op() != Op::Select && contains(form)))
      return true;
    bool isLink = form.op() == chain.op() && form.attributes() == chain.attributes();
    return depth && (isLink || form.op() == Op::Select) &&
           all_of(form.operands().drop_front(isLink ? 0 : 1),
                  [&](Term part) { return self(self, part, depth - 1); });
  };
  for (auto &[form, count] : forms)
    count = form.op() != Op::Select || !isHeld(isHeld, form, 8);
}

Term NormalForm::formOfChain(Term term) {
  CountedTerms counts = leavesOf(term);
  for (Term &leaf : make_first_range(counts))
    leaf = formOf(leaf);
  gather(counts);
  if (isSetLike(term.op()))
    countAsSet(term, counts);
  SmallVector<Term, 16> operands;
  for (auto [form, count] : counts) {
    count = term.op() == Op::Xor ? count % 2 : count;
    if (count >= maxRepeats)
      throw TermError("a product has too many factors for a proof");
    operands.append(static_cast<size_t>(count), form);
  }
  return joinLeaves(term, operands);
}

/// `operands` are sorted, so the constants come last.
Term NormalForm::joinLeaves(Term term, SmallVectorImpl<Term> &operands) {
  Op op = term.op();
  ScalarType type = {static_cast<uint8_t>(term.width()), term.format()};
  Term identity = terms.constant(type.width, identityOf(op, type));
  Term constant = identity;
  while (!operands.empty() && operands.back().isConstant())
    constant = terms.rebuild(term, {constant, operands.pop_back_val()});
  if (operands.empty())
    return constant;
  if (constant != identity)
    operands.push_back(constant);
  if (operands.size() == 1)
    return type.isFloat() ? terms.quiet(type.format, operands[0]) : operands[0];
  return terms.intern(op, type.width, operands, term.attributes());
}

Bits NormalForm::upperBound(Term root) {
  auto known = [&](Term term) { return term.isConstant() ? term.value() : upperBounds.at(term); };
  auto isLeaf = [&](Term term) {
    Op op = term.op();
    return upperBounds.contains(term) ||
           (op != Op::Add && op != Op::Mul && op != Op::Concat && op != Op::Select);
  };
  if (root.isConstant() || upperBounds.contains(root))
    return known(root);
  for (Term term : postOrder(root, isLeaf)) {
    Bits most = lowBits(term.width()), bound = most;
    if (!isLeaf(term)) {
      SmallVector<Bits, 4> bounds(map_range(term.operands(), known));
      if (term.op() == Op::Concat)
        bound = apply(Op::Concat, term.width(), {}, term.operands(), bounds);
      else if (term.op() == Op::Select)
        bound = std::max(bounds[1], bounds[2]);
      else if (term.op() == Op::Add ? __builtin_add_overflow(bounds[0], bounds[1], &bound)
                                    : __builtin_mul_overflow(bounds[0], bounds[1], &bound))
        bound = most;
    }
    upperBounds.try_emplace(term, std::min(bound, most));
  }
  return known(root);
}

} // namespace lanecheck
