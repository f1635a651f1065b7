#include "oracles/judge/proof/folds/StepMerger.h"

#include "llvm/ADT/STLExtras.h"

#include <queue>

using namespace llvm;

namespace lanecheck {

constexpr unsigned registerWidth = 32;

static bool onlyMovesBits(Term term) {
  return (term.op() >= Op::Concat && term.op() <= Op::SignExtend) || negatedPredicate(term);
}

unsigned StepMerger::heightOf(Term root) {
  auto isKnown = [&](Term term) { return heights.contains(term); };
  if (!isKnown(root))
    for (Term term : postOrder(root, isKnown)) {
      unsigned height = 0;
      for (Term operand : isKnown(term) ? ArrayRef<Term>() : term.operands())
        height = std::max(height, operand.isConstant() ? 0 : heights.lookup(operand) + 1);
      heights.insert(term, height);
    }
  return heights.lookup(root);
}

SmallVector<Term> StepMerger::commonCut(Term a, Term b) {
  constexpr size_t maxTerms = 128;
  constexpr uint8_t ofBoth = 3;
  SmallDenseMap<Term, uint8_t, 64> sides;
  std::priority_queue<std::pair<unsigned, Term>> waiting;
  auto reach = [&](ArrayRef<Term> reached, uint8_t side) {
    for (Term term : reached) {
      if (term.isConstant())
        continue;
      auto [entry, isNew] = sides.try_emplace(term);
      entry->second |= side;
      if (isNew)
        waiting.emplace(heightOf(term), term);
    }
  };
  reach(a, 1);
  reach(b, 2);

  // The highest first, so that each term's users have all been seen.
  SmallVector<Term> cut;
  for (; !waiting.empty(); terms.spend()) {
    if (sides.size() > maxTerms)
      return {};
    Term term = waiting.top().second;
    waiting.pop();
    // A lemma must know how the values of the cut are related.
    erase_if(cut, [&](Term user) {
      if (!is_contained(user.operands(), term))
        return false;
      reach(user.operands(), ofBoth);
      return true;
    });
    uint8_t side = sides.lookup(term);
    bool compares = term.width() == 1 && !term.operands().empty() && term.operand(0).width() > 1;
    if (term.operands().empty() || (side == ofBoth && !compares && !onlyMovesBits(term)))
      cut.push_back(term);
    else
      reach(term.operands(), side);
  }
  return cut;
}

bool StepMerger::areEqual(Term code, Term meant, ArrayRef<Term> cut) {
  auto isCut = [&](Term term) { return is_contained(cut, term); };
  std::vector<Term> step = postOrder({meant, code}, isCut);
  for (bool freesPositions : {true, false}) {
    Abstraction abstraction(lemmas, freesPositions);
    for (Term term : step) {
      if (isCut(term))
        abstraction.add(term, ranges.of(term));
      else if (term.op() == Op::Select)
        for (Term arm : term.operands().drop_front())
          if (arm.isConstant())
            abstraction.addConstant(arm);
    }
    if (lemmas.holds(abstraction.of(code), abstraction.of(meant), abstraction.assumed))
      return true;
    if (!abstraction.hasFreedPosition())
      break;
  }
  return false;
}

Term StepMerger::withUsualPolarity(Term term) {
  return term.width() == 1 && lemmas.hostile.of(term)[0] ? terms.bitNot(term) : term;
}

void StepMerger::offerOne(Term term) {
  constexpr size_t maxAlike = 4;
  if (term.isConstant() || term.containsChoice() || term.contains(VariableKind::Unspecified) ||
      !offered.insert(term) || negatedPredicate(term))
    return;
  Term filed = withUsualPolarity(term);
  SmallVector<Term, 1> &alike = bySignature[lemmas.hostile.signatureOf(filed)];
  if (alike.size() < maxAlike)
    alike.push_back(filed);
  if (onlyMovesBits(term) || term.op() == Op::Variable)
    return;
  if (term.width() == 8 || term.width() == 16)
    narrowWidths.insert(term.width());
  if (term.width() == 2 * registerWidth)
    for (unsigned lowest : {0U, registerWidth})
      offerOne(terms.extract(term, lowest, registerWidth));
}

void StepMerger::offer(ArrayRef<Term> roots) {
  for (Term term : postOrder(roots))
    offerOne(term);
}

Term StepMerger::findEqual(Term term) {
  // Samples that are all alike pair it with every other test that seldom holds.
  if (term.isConstant() || offered.contains(term) || all_equal(lemmas.hostile.of(term)))
    return {};
  Term filed = withUsualPolarity(term);
  SmallVector<std::pair<Term, SmallVector<Term>>, 2> near;
  for (Term meant : bySignature.lookup(lemmas.hostile.signatureOf(filed)))
    if (SmallVector<Term> cut = commonCut(filed, meant); !cut.empty() && cut.size() <= maxCut)
      near.emplace_back(meant, std::move(cut));
  sort(near, [](const auto &a, const auto &b) {
    return std::pair(a.second.size(), a.first) < std::pair(b.second.size(), b.first);
  });
  for (const auto &[meant, cut] : near)
    if (areEqual(filed, meant, cut))
      return filed == term ? meant : terms.bitNot(meant);
  return {};
}

Term StepMerger::mergeOne(Term term) {
  if (term.operands().empty() || term.containsChoice() || negatedPredicate(term) ||
      offered.contains(term))
    return term;
  if (Term equal = findEqual(term))
    return equal;
  // A narrow value lies in a register whose upper bits are leftovers.
  if (term.width() == registerWidth && !onlyMovesBits(term))
    for (unsigned width : narrowWidths)
      if (Term equal = findEqual(terms.trunc(term, width)))
        return terms.insert(term, 0, equal);
  return term;
}

std::vector<Term> StepMerger::merge(ArrayRef<Term> roots, bool offersRest) {
  // Within one side, only a step and its mirror image are worth a lemma.
  maxCut = offersRest ? 6 : 10;
  auto keepOffered = [&](Term term) { return offered.contains(term) ? term : Term(); };
  return substitute(terms, roots, keepOffered, [&](Term term, ArrayRef<Term> operands) {
    Term rebuilt = operands == term.operands() ? term : terms.rebuild(term, operands);
    Term merged = mergeOne(rebuilt);
    if (offersRest && merged == rebuilt)
      offerOne(merged);
    return merged;
  });
}

} // namespace lanecheck
