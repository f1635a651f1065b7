#include "oracles/judge/Bounds.h"

#include "oracles/judge/HostileInputs.h"
#include "oracles/judge/proof/Merger.h"
#include "oracles/simt/Overreach.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace lanecheck {
namespace {

class BoundsProver {
public:
  BoundsProver(const Run &source, Lemmas &lemmas, SolverRation &ration)
      : source(source), terms(source.terms), lemmas(lemmas), ration(ration) {}

  bool isCovered(const Overreach &overreach) {
    auto follows = [&](bool (BoundsProver::*method)(Term, Term)) {
      return any_of(overreach.covers, [&](Term cover) {
        return !cover.isFalse() && (this->*method)(overreach.happens, cover);
      });
    };
    return follows(&BoundsProver::followsByDiagrams) || follows(&BoundsProver::followsByForms) ||
           solve(overreach, /*wantsModel=*/false).kind == Answer::Kind::Never;
  }

  /// Looks for an input on which the source is defined, and the access is past its buffer.
  Answer solve(const Overreach &overreach, bool wantsModel) {
    Term goal = terms.bitAnd(
        overreach.happens, terms.bitNot(terms.bitOr(overreach.covers.back(), source.undefinedIf)));
    if (goal.containsChoice())
      return {};
    return lemmas.oracle.askDiagrams({.goal = goal, .wantsModel = wantsModel});
  }

private:
  /// With the conditions that the two share left free, and then with the values that they share.
  bool followsByDiagrams(Term happens, Term cover) {
    DenseSet<Term> common = commonTerms(terms, happens, cover);
    Term goal = terms.bitAnd(happens, terms.bitNot(cover));
    return any_of(std::array{true, false}, [&](bool freesConditions) {
      auto isLeaf = [&](Term term) {
        return common.contains(term) &&
               (term.width() > 1 || (freesConditions && !isBitwise(term.op())));
      };
      return lemmas.oracle.askDiagrams({goal, isLeaf}).kind == Answer::Kind::Never;
    });
  }

  /// For a branch on the result of a reduction, which the two sides compute in their own ways.
  bool followsByForms(Term happens, Term cover) {
    Output output{.place = {.type = ScalarType::integer(1), .term = happens},
                  .expected = {terms.bitAnd(happens, cover)}};
    return Prover(terms, lemmas, output, source.undefinedIf, ration).compareForms();
  }

  const Run &source;
  TermBuilder &terms;
  Lemmas &lemmas;
  SolverRation &ration;
};

} // namespace

Bounds checkBounds(const Run &source, const Run &emitted, Lemmas &lemmas, SolverRation &ration,
                   Refuter &onConstants) {
  BoundsProver prover(source, lemmas, ration);
  Bounds bounds;
  Answer answer;
  try {
    std::optional<Overreach> overreach = findOverreach(
        source, emitted, [&](const Overreach &access) { return prover.isCovered(access); });
    if (!overreach)
      return {};
    bounds.obstacle = "on some input the code may " + overreach->deed;
    answer = prover.solve(*overreach, /*wantsModel=*/true);
  } catch (const TermError &error) {
    bounds.obstacle = error.what();
  }

  bounds.counterexample = onConstants.tryKnownInput();
  if (!bounds.counterexample && answer.kind == Answer::Kind::Sometimes) {
    std::vector<InputValue> values;
    for (const Input &input : source.launch.inputs())
      values.push_back({input, answer.model.lookup(input.term)});
    bounds.counterexample = onConstants.tryInput(byName(values));
  }
  if (!bounds.counterexample)
    bounds.counterexample = onConstants.tryHostileInputs(0, hostilePatternCount());
  return bounds;
}

} // namespace lanecheck
