#include "oracles/judge/proof/Prover.h"

#include "oracles/judge/proof/Choices.h"
#include "oracles/judge/proof/Merger.h"
#include "oracles/judge/proof/OpenValues.h"
#include "oracles/judge/proof/SignallingNaNs.h"
#include "oracles/judge/proof/folds/FoldProof.h"
#include "oracles/terms/Apply.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;

namespace lanecheck {

/// The most outputs of a group that are proved by cases.
constexpr size_t maxSplits = 128;

static bool isOpen(Term term) {
  return term.containsChoice() || term.contains(VariableKind::Unspecified);
}

void addNaNsBelow(TermBuilder &terms, std::vector<Term> &excluded) {
  DenseSet<Term> seen(from_range, excluded);
  for (size_t next = 0; next < excluded.size(); ++next) {
    Term test = excluded[next], value = test.op() == Op::IsNaN ? test.operand(0) : Term();
    if (!value || resultFormatOf(value) != test.format())
      continue;
    Op op = stepOf(value);
    bool passesNaNs = (op >= Op::FAdd && op <= Op::Fma) || op == Op::FMinimum ||
                      op == Op::FMaximum || op == Op::Quiet || op == Op::FConvert ||
                      op == Op::AnyZeroSign;
    for (Term operand : passesNaNs ? value.operands() : ArrayRef<Term>())
      if (Term below = terms.isNaN(value.format(), operand);
          !below.isConstant() && seen.insert(below).second)
        excluded.push_back(below);
  }
}

/// Tells the simplifier that the outputs are not poison. Returns the conditions that are now taken
/// to be false.
std::vector<Term> Prover::assumeNoPoison(Simplifier &simplifier, Term poison) {
  auto isAtom = [](Term term) { return term.op() != Op::Or; };
  std::vector<Term> excluded = postOrder(poison, isAtom);
  addNaNsBelow(terms, excluded);
  erase_if(excluded, [&](Term term) { return !isAtom(term) || isOpen(term); });
  // Each must be known before the terms above it are simplified.
  auto subjectOf = [](Term atom) { return atom.operands().empty() ? atom : atom.operand(0); };
  sort(excluded,
       [&](Term a, Term b) { return std::pair(subjectOf(a), a) < std::pair(subjectOf(b), b); });
  for (Term atom : excluded)
    simplifier.assumeFalse(atom);
  return excluded;
}

/// Only the simplifier is told, which may then take one kind of minimum for another. The solver
/// could excuse any code at all on such inputs.
void Prover::assumeNoSignallingNaN(Simplifier &simplifier, const Group &group) const {
  SmallVector<Term> floats, bits;
  for (size_t index : group)
    (outputs[index].type().isFloat() ? floats : bits).push_back(outputs[index].expected.bits);
  for (auto [operand, format] : operandsOnlyOfMinOrMaxNum(floats, bits))
    if (!isOpen(operand))
      simplifier.assumeNotSignalling(format, operand);
}

/// Drops the outputs that may hold anything: poison, or a frozen value that no other one holds.
void Prover::dropOpenOutputs(Group &group) const {
  DenseMap<Term, unsigned> uses;
  for (size_t index : group)
    if (Term expected = outputs[index].expected.bits; expected.contains(VariableKind::Unspecified))
      for (Term variable : variablesIn(terms, expected, VariableKind::Unspecified))
        ++uses[variable];
  erase_if(group, [&](size_t index) {
    return outputs[index].expected.poison.isTrue() ||
           uses.lookup(outputs[index].expected.bits) == 1;
  });
}

std::vector<Term> Prover::expectedOf(const Group &group) const {
  auto expected = map_range(group, [&](size_t index) { return outputs[index].expected.bits; });
  return {expected.begin(), expected.end()};
}

/// The outputs that hold no minnum or maxnum, and those that do. What is assumed for the latter
/// must not excuse the former.
std::array<Prover::Group, 2> Prover::splitByAssumption(const Group &group) const {
  std::vector<Term> expected = expectedOf(group);
  DenseSet<Term> assuming;
  for (Term term : postOrder(expected, [](Term term) { return !term.containsChoice(); }))
    if (isMinOrMaxNum(term) ||
        any_of(term.operands(), [&](Term operand) { return assuming.contains(operand); }))
      assuming.insert(term);
  std::array<Group, 2> parts;
  for (auto [index, term] : zip(group, expected))
    parts[assuming.contains(term)].push_back(index);
  return parts;
}

std::vector<Gap> Prover::compareGroup(const Group &group, Effort effort, size_t enough) {
  Simplifier simplifier(terms);
  NormalForm normalForm(simplifier);
  auto simplified = [&](size_t index, Term term) {
    Format format = outputs[index].type().format;
    return format == Format::None ? simplifier.simplify(term) : simplifier.asFloat(format, term);
  };
  std::vector<Term> expected = expectedOf(group), actual;
  Term poison = effort == Effort::Rules
                    ? Term::boolean(false)
                    : terms.bitOr(outputs[group[0]].expected.poison, undefinedIf);
  std::vector<Term> excluded = assumeNoPoison(simplifier, poison);
  assumeNoSignallingNaN(simplifier, group);

  for (size_t index : group)
    actual.push_back(outputs[index].actual());
  if (effort >= Effort::AssumptionsAndLemmas)
    actual = Lifter(simplifier, lemmas, expected).lift(actual);
  std::optional<Merger> merger;
  if (effort >= Effort::MergedValues) {
    // The lifter has left results behind that were reached without the merger.
    simplifier.forgetResults();
    SmallVector<Term> source(
        map_range(expected, [&](Term term) { return simplifier.simplify(term); }));
    merger.emplace(normalForm, inquiry, source);
    simplifier.lastResort = [&](Term term) { return merger->merge(term); };
  }
  for (auto [index, term] : zip(group, actual))
    term = simplified(index, term);
  simplifier.lastResort = nullptr;

  TreeMatcher matcher(normalForm, actual);
  std::vector<Gap> fewest;
  DenseMap<Term, Term> chosenTrees;
  for (unsigned reading = 0, readingCount = 1; reading < readingCount; ++reading) {
    ChoiceMaker choices(normalForm, matcher, reading);
    std::vector<Gap> found;
    std::vector<Term> resolved = choices.resolve(expected), merged = actual;
    if (effort == Effort::MergedSteps) {
      for (auto [index, term] : zip(group, resolved))
        term = simplified(index, term);
      mergeSteps({terms, lemmas, ration, inputs, undefinedIf}, resolved, merged);
    }
    for (auto [index, wanted, emitted] : zip(group, resolved, merged)) {
      Term wantedSimple = simplified(index, wanted);
      Term got = effort == Effort::MergedSteps ? simplified(index, emitted) : emitted;
      if (wantedSimple != got && normalForm.of(wantedSimple) != normalForm.of(got))
        found.push_back(
            {index, normalForm.of(wantedSimple), normalForm.of(got), {}, choices.missedTree});
      if (found.size() == enough)
        break;
    }
    readingCount = choices.readingCount;
    if (reading == 0 || found.size() < fewest.size()) {
      fewest = std::move(found);
      chosenTrees = std::move(choices.trees);
    }
    if (fewest.empty())
      break;
  }

  // Only the last attempt at a group makes its choices.
  if (fewest.empty() || effort == Effort::MergedValues) {
    for (auto [choice, tree] : chosenTrees)
      treesDisagree |= trees.try_emplace(choice, tree).first->second != tree;
    assumesNoSignallingNaN |= simplifier.reliesOnNoSignallingNaN;
  }
  if (!fewest.empty() && effort != Effort::Rules) {
    // As they were before they were taken to be false.
    Simplifier plain(terms);
    NormalForm plainForm(plain);
    for (Term &condition : excluded)
      condition = plainForm.of(plain.simplify(condition));
    auto shared = std::make_shared<std::vector<Term>>(std::move(excluded));
    for (Gap &gap : fewest)
      gap.excluded = shared;
  }
  return fewest;
}

bool Prover::holdsWithoutFolds(const Group &group) {
  SmallVector<Output> own(map_range(group, [&](size_t index) { return outputs[index]; }));
  std::optional<std::vector<Output>> rest =
      withoutFolds({terms, lemmas, ration, inputs, undefinedIf}, own);
  if (!rest)
    return false;
  if (all_of(*rest, [](const Output &output) {
        return output.expected.bits == output.actual() && !isOpen(output.actual());
      }))
    return true;
  Prover ofRest(terms, lemmas, *rest, undefinedIf, ration);
  ofRest.looksForFolds = false;
  if (!ofRest.compareForms())
    return false;
  assumesNoSignallingNaN |= ofRest.assumesNoSignallingNaN;
  return true;
}

std::vector<Prover::Group> Prover::partsThatNeedMoreThanRules(const Group &group) {
  std::vector<Term> expected = expectedOf(group);
  bool isAsInSource = all_of(zip(group, expected), [&](auto entry) {
    return outputs[get<0>(entry)].actual() == get<1>(entry) && !isOpen(get<1>(entry));
  });
  if (isAsInSource)
    return {};
  FoldLikeness likeness = looksForFolds ? foldLikenessOf(expected) : FoldLikeness::None;
  if (likeness == FoldLikeness::Much && holdsWithoutFolds(group))
    return {};
  std::vector<Group> parts;
  for (Group &part : splitByAssumption(group))
    if (!part.empty() && !holds(part, Effort::Rules))
      parts.push_back(std::move(part));
  if (!parts.empty() && likeness == FoldLikeness::Some && holdsWithoutFolds(group))
    return {};
  return parts;
}

bool Prover::compareForms() {
  outputs = withOpenValuesOfCode(terms, outputs);
  std::vector<Group> groups;
  for (Group &group : distinctGroups(outputs, undefinedIf)) {
    dropOpenOutputs(group);
    append_range(groups, partsThatNeedMoreThanRules(group));
  }
  for (const Group &group : groups) {
    MapVector<Term, Group> byPoison;
    for (size_t index : group)
      byPoison[outputs[index].expected.poison].push_back(index);
    for (const auto &[poison, part] : byPoison) {
      std::vector<Gap> found = compareGroup(part, Effort::AssumptionsAndLemmas, maxSplits + 1);
      if (!found.empty() && holdsByCases(part, found))
        continue;
      if (!found.empty())
        openGroups.push_back(part);
      append_range(gaps, found);
    }
  }
  return gaps.empty() && !treesDisagree;
}

/// The solver gets the part of the two forms above the terms that they share. Where that is too
/// hard and they start alike, it is enough that the operands which differ are equal.
bool Prover::closes(Term expected, Term actual, Format format, ArrayRef<Term> excluded,
                    unsigned depth) {
  if (expected == actual)
    return true;
  DenseSet<Term> common = commonTerms(terms, expected, actual);
  // First with all that they share left out, then with as little as is easy.
  for (bool opensEasyTerms : {false, true}) {
    auto isLeaf = [&](Term term) {
      return common.contains(term) &&
             (!opensEasyTerms || !isEasyForSolver(term, [&](Term other) { return other != term; }));
    };
    if (!isEasyForSolver({expected, actual}, isLeaf) || inquiry.isSpent())
      continue;
    DenseSet<Term> seen(from_range, postOrder({expected, actual}, isLeaf));
    Term failure = differ(terms, format, expected, actual);
    auto isSeen = [&](Term term) { return seen.contains(term); };
    for (Term condition : excluded)
      if (isEasyForSolver(condition, isSeen) &&
          all_of(postOrder(condition, isSeen),
                 [&](Term term) { return isSeen(term) || term.op() != Op::Variable; }))
        failure = terms.bitAnd(failure, terms.bitNot(condition));
    if (inquiry.ask({failure, isLeaf}).kind == Answer::Kind::Never)
      return true;
  }

  if (depth == 0 || expected.op() != actual.op() || expected.attributes() != actual.attributes() ||
      expected.operands().size() != actual.operands().size() || expected.operands().empty())
    return false;
  SmallVector<Term> wanted(expected.operands()), got(actual.operands());
  if (isCommutative(expected.op()))
    for (Term operand : expected.operands())
      if (auto twin = find(got, operand); twin != got.end()) {
        got.erase(twin);
        wanted.erase(find(wanted, operand));
      }
  Format operandFormat = readsNaNsAlike(expected.op()) ? expected.format() : Format::None;
  return all_of(zip(wanted, got), [&](auto pair) {
    auto [a, b] = pair;
    return a.width() == b.width() && closes(a, b, operandFormat, excluded, depth - 1);
  });
}

/// The conditions of the last selects that lead to the value.
static SmallSetVector<Term, 4> lastConditionsOf(Term value) {
  constexpr size_t maxConditions = 2;
  std::vector<Term> order = postOrder(value);
  sort(order);
  SmallSetVector<Term, 4> conditions;
  for (Term term : reverse(order))
    if (term.op() == Op::Select && conditions.size() < maxConditions && !isOpen(term.operand(0)))
      conditions.insert(term.operand(0));
  return conditions;
}

/// Code under a branch mixes its condition into selects and flags. With the condition known, the
/// mix falls apart.
bool Prover::holdsInBothCases(size_t index, Term condition) {
  Output output = outputs[index];
  // A sum that the split changed could no longer be held to the tree of other lanes.
  for (Term term :
       postOrder(output.expected.bits, [](Term term) { return !term.containsChoice(); }))
    if (term.op() == Op::AnyOrder && !isMinOrMaxNum(term) &&
        is_contained(postOrder(term), condition))
      return false;
  for (bool value : {true, false}) {
    std::vector<Term> known =
        substitute(terms, {output.expected.bits, output.expected.poison, output.actual()},
                   [&](Term term) { return term == condition ? Term::boolean(value) : Term(); });
    Output &inCase = outputs.emplace_back(output);
    inCase.expected = {known[0],
                       terms.bitOr(known[1], value ? terms.bitNot(condition) : condition)};
    inCase.place.term = known[2];
    if (!known[1].isTrue() && !holds({outputs.size() - 1}, Effort::AssumptionsAndLemmas))
      return false;
  }
  return true;
}

bool Prover::holdsByCases(Group group, ArrayRef<Gap> found) {
  DenseMap<Term, Term> treesBefore = trees;
  bool disagreedBefore = treesDisagree;
  if (found.size() > maxSplits)
    return false;
  erase_if(group, [&](size_t index) {
    return any_of(found, [&](const Gap &gap) { return gap.output == index; });
  });
  auto closesByCases = [&](const Gap &gap) {
    return any_of(lastConditionsOf(outputs[gap.output].expected.bits),
                  [&](Term condition) { return holdsInBothCases(gap.output, condition); });
  };
  if (all_of(found, closesByCases) && (group.empty() || holds(group, Effort::AssumptionsAndLemmas)))
    return true;
  trees = std::move(treesBefore);
  treesDisagree = disagreedBefore;
  return false;
}

bool Prover::closeGaps() {
  constexpr unsigned maxDepth = 8;
  for (const Group &group : openGroups) {
    // Only now that the choices are made can the steps above them be merged.
    if (foldLikenessOf(expectedOf(group)) != FoldLikeness::None &&
        holds(group, Effort::MergedSteps))
      continue;
    std::set<std::tuple<Term, Term, Format>> closed;
    for (const Gap &gap : compareGroup(group, Effort::MergedValues, /*enough=*/SIZE_MAX)) {
      Format format = outputs[gap.output].type().format;
      if (!closed.insert({gap.expected, gap.actual, format}).second ||
          closes(gap.expected, gap.actual, format, *gap.excluded, maxDepth))
        continue;
      obstacle = gap.lacksTree ? "no allowed tree over the source's elements was found"
                               : "the normal forms differ, and Z3 did not close the gap";
      return false;
    }
  }
  if (treesDisagree)
    obstacle = "lanes that must agree were not shown to use one tree";
  return !treesDisagree;
}

} // namespace lanecheck
