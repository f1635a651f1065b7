#include "oracles/judge/proof/folds/PromisedFolds.h"

#include "oracles/judge/proof/folds/FoldParser.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace lanecheck {
namespace {

/// The folds of one combiner.
class PromisedFolds {
public:
  PromisedFolds(StepLemmas &lemmas, std::vector<Output> &outputs, unsigned combiner)
      : lemmas(lemmas), terms(lemmas.terms), outputs(outputs), combiner(combiner),
        rules{terms.combiners[combiner]}, parser(lemmas, rules) {
    const Combiner &step = rules.combiner;
    rules.treesAgree = none_of(step.results, std::mem_fn(&Term::containsChoice)) &&
                       isAssociative(terms, step, everywhere, lemmas);
    if (rules.treesAgree) {
      bool doesCommute = commutes(terms, step, everywhere, lemmas);
      rules.treesAgree = doesCommute || !step.mayCommute;
      rules.combiner.mayCommute |= doesCommute;
    }
  }

  void resolve() {
    code = postOrder(actualTerms(outputs));
    isInCode.insert_range(code);
    addElements();
    parser.parse(actualTerms(outputs));
    if (chooseTrees())
      replaceBySymbols();
  }

private:
  bool isOwnSequence(Term term) const {
    return term.op() == Op::Sequence && term.attributes().number == combiner;
  }

  /// Each longest sequence gets positions of its own, with a gap after them.
  void addElements() {
    std::vector<Term> all = postOrder(expectedTerms(outputs));
    DenseSet<Term> folded, placed;
    for (Term term : all)
      if (term.op() == Op::AnyTree)
        folded.insert(term.operand(1));
    uint32_t position = 0;
    for (Term longest : reverse(all)) {
      if (!isOwnSequence(longest) || placed.contains(longest))
        continue;
      SmallVector<Term> prefixes;
      for (Term prefix = longest; isOwnSequence(prefix); prefix = prefix.operand(1))
        prefixes.push_back(prefix);
      uint32_t first = position;
      for (Term prefix : reverse(prefixes)) {
        if (placed.insert(prefix).second && folded.contains(prefix))
          sequences[{{first, position}}] = prefix;
        parser.addElement(position++, asInCode(prefix.operands().drop_front(2)));
      }
      ++position;
    }
  }

  /// The code's term for an atom. That they are equal is left to prove.
  Term twinOf(Term atom) {
    if (isInCode.contains(atom) || atom.op() == Op::Variable)
      return atom;
    auto [twin, isNew] = twins.try_emplace(atom, atom);
    if (!isNew)
      return twin->second;
    if (bySignature.empty())
      for (Term term : code)
        bySignature[lemmas.mild.signatureOf(term)] = term;
    if (Term found = bySignature.lookup(lemmas.mild.signatureOf(atom))) {
      twin->second = found;
      // A NaN that the source computes may be any NaN.
      bool isComputed = atom.op() != Op::FlushDenormal && atom.op() != Op::AnyZeroSign;
      ScalarType type{static_cast<uint8_t>(atom.width()),
                      isComputed ? resultFormatOf(atom) : Format::None};
      outputs.push_back({.place = {.type = type, .term = found}, .expected = {atom}});
    }
    return twin->second;
  }

  std::vector<Term> asInCode(ArrayRef<Term> element) {
    SmallVector<Term> atoms = atomsOf(element);
    return substitute(terms, element,
                      [&](Term term) { return is_contained(atoms, term) ? twinOf(term) : Term(); });
  }

  /// The lanes of a butterfly may race to store their trees, and any of those will do.
  bool isRaceOfTrees(Term use) const {
    if (use.op() != Op::Select || use.operand(0).op() != Op::Variable ||
        !use.operand(0).contains(VariableKind::Schedule))
      return false;
    return all_of(use.operands().drop_front(), [&, whole = labelOfWhole(use)](Term arm) {
      const FoldParser::Label *label = labelOfWhole(arm);
      return label && label->part == whole->part && label->view == whole->view;
    });
  }

  bool comeFromOneTree(unsigned part, ArrayRef<Term> uses) {
    const Term *race = find_if(uses, [&](Term use) { return isRaceOfTrees(use); });
    if (race == uses.end())
      return parser.comeFromOneTree(part, uses);
    terms.spend(uses.size());
    return all_of(std::array{1, 2}, [&](unsigned arm) {
      SmallVector<Term> settled(uses);
      for (Term &use : settled)
        if (isRaceOfTrees(use) && use.operand(0) == race->operand(0))
          use = use.operand(arm);
      return comeFromOneTree(part, settled);
    });
  }

  const FoldParser::Label *labelOfWhole(Term term) const {
    for (const FoldParser::Label &label : parser.labelsOf(term))
      if (sequences.contains(parser.runsOf(label.part)))
        return &label;
    return nullptr;
  }

  /// All the code's uses of one fold must come from one tree.
  bool chooseTrees() {
    MapVector<unsigned, SmallVector<Term>> uses;
    for (Term term : postOrder(actualTerms(outputs), [&](Term term) { return labelOfWhole(term); }))
      if (const FoldParser::Label *label = labelOfWhole(term))
        uses[label->part].push_back(term);
    return all_of(uses, [&](const auto &entry) {
      const auto &[part, labelled] = entry;
      return chosenParts.try_emplace(sequences.at(parser.runsOf(part)), part).second &&
             comeFromOneTree(part, labelled);
    });
  }

  void replaceBySymbols() {
    std::vector<Term> expected = substitute(terms, expectedTerms(outputs), [&](Term term) {
      auto chosen =
          term.op() == Op::AnyTree ? chosenParts.find(term.operand(1)) : chosenParts.end();
      return chosen == chosenParts.end()
                 ? Term()
                 : parser.symbolsOf(chosen->second)[term.attributes().number];
    });
    std::vector<Term> actual = substitute(terms, actualTerms(outputs), [&](Term term) {
      const FoldParser::Label *label = labelOfWhole(term);
      return label ? label->view.of(terms, parser.symbolsOf(label->part), term.width()) : Term();
    });
    for (auto [output, wanted, got] : zip_equal(outputs, expected, actual))
      std::tie(output.expected.bits, output.place.term) = std::pair(wanted, got);
  }

  StepLemmas &lemmas;
  TermBuilder &terms;
  std::vector<Output> &outputs;
  unsigned combiner;
  FoldRules rules;
  FoldParser parser;
  std::vector<Term> code;
  DenseSet<Term> isInCode;
  DenseMap<uint64_t, Term> bySignature;
  DenseMap<Term, Term> twins;
  /// The sequences that are folded, by the positions of their elements.
  std::map<FoldParser::Runs, Term> sequences;
  DenseMap<Term, unsigned> chosenParts;
};

} // namespace

void resolvePromisedFolds(StepLemmas &lemmas, std::vector<Output> &outputs) {
  std::set<unsigned> combiners;
  for (Term term :
       postOrder(expectedTerms(outputs), [](Term term) { return !term.containsChoice(); }))
    if (term.op() == Op::Sequence)
      combiners.insert(term.attributes().number);
  // The earlier folds first, which the elements of the later ones may hold.
  for (unsigned combiner : combiners)
    PromisedFolds(lemmas, outputs, combiner).resolve();
}

} // namespace lanecheck
