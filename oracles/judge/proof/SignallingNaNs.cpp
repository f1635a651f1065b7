#include "oracles/judge/proof/SignallingNaNs.h"

#include "oracles/judge/proof/Simplifier.h"
#include "oracles/terms/Apply.h"
#include "oracles/terms/Walk.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace lanecheck {
namespace {

/// What becomes of a value, besides being an operand of a minnum or maxnum.
enum class Use : uint8_t {
  /// Nothing, or arithmetic that gives NaN for any NaN.
  None,
  Read,
  /// Another kind of minimum or maximum takes it, which code may merge with one that gave it.
  Merged,
};

/// Code may drop a step with a constant, and so pass its operand on as it was.
bool quietsNaNs(Term term) {
  Op op = stepOf(term);
  return op >= Op::FAdd && op <= Op::Fma &&
         none_of(term.operands(), std::mem_fn(&Term::isConstant));
}

Use useOfOperands(Term term, Use own) {
  if (isMinOrMaxNum(term))
    return own == Use::Merged ? own : Use::None;
  if (isFloatMinMax(term.op()))
    return Use::Merged;
  if (quietsNaNs(term))
    return Use::None;
  return term.width() == 1 ? std::max(own, Use::Read) : own;
}

} // namespace

std::vector<std::pair<Term, Format>> operandsOnlyOfMinOrMaxNum(ArrayRef<Term> floats,
                                                               ArrayRef<Term> bits) {
  SmallVector<Term> roots(floats);
  append_range(roots, bits);
  if (none_of(postOrder(roots, [](Term term) { return !term.containsChoice(); }), isMinOrMaxNum))
    return {};
  std::vector<Term> order = postOrder(roots);
  TermTable<Use> uses;
  auto add = [&](Term term, Use use) {
    if (!term.isConstant() && use > uses.lookup(term))
      uses[term] = use;
  };
  for (Term root : bits)
    add(root, Use::Read);
  for (Term term : reverse(order)) {
    Use use = useOfOperands(term, uses.lookup(term));
    for (Term operand : term.operands())
      add(operand, use);
  }

  // Those whose bits may come from an input with another use, and from a minimum or maximum.
  TermTable<bool> shared, extrema;
  auto isIn = [](TermTable<bool> &set) {
    return [&set](Term term) { return !term.isConstant() && set.contains(term); };
  };
  std::vector<std::pair<Term, Format>> operands;
  for (Term term : order) {
    ArrayRef<Term> passedOn =
        quietsNaNs(term) ? ArrayRef<Term>() : term.operands().drop_front(term.op() == Op::Select);
    if (term.op() == Op::Variable ? uses.lookup(term) != Use::None : any_of(passedOn, isIn(shared)))
      shared.insert(term);
    // If code merges the two, a signalling NaN of the outer one may hide an operand of the inner.
    bool takesExtremum = any_of(passedOn, isIn(extrema));
    if (takesExtremum || isFloatMinMax(stepOf(term)))
      extrema.insert(term);
    if (!isMinOrMaxNum(term) || takesExtremum)
      continue;
    for (Term operand : term.operands()) {
      if (operand.isConstant() || shared.contains(operand))
        continue;
      // LLVM lets a widening pass a signalling NaN on.
      bool isWidened = widenedFloat(operand) && resultFormatOf(operand) == term.format();
      operands.push_back(isWidened ? std::pair(operand.operand(0), operand.format())
                                   : std::pair(operand, term.format()));
    }
  }
  return operands;
}

} // namespace lanecheck
