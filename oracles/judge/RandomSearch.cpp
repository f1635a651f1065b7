#include "oracles/judge/RandomSearch.h"

#include "oracles/judge/HostileInputs.h"
#include "oracles/terms/Walk.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace lanecheck {
namespace {

class RandomSearch {
public:
  RandomSearch(const Launch &launch, Refuter &refuter, const Output &output,
               const SearchHints &hints)
      : refuter(refuter), output(output), hints(hints),
        source({output.expected.bits, output.expected.poison}), emitted(output.actual()),
        values(launch.terms.variables().size()) {
    used.insert_range(concat<const Term>(source.terms(), emitted.terms()));
    for (const Input &input : launch.inputs()) {
      if (!used.contains(input.term))
        continue;
      inputs.push_back(&input);
      byOwner[input.owner].push_back(&input);
      if (is_contained(hints.suspects, input.term))
        suspects.push_back(&input);
    }
    for (Term term : emitted.terms())
      if (isComparison(term))
        append_range(compared, term.operands());
    for (Term term : postOrder(refuter.undefinedIf()))
      if (isComparison(term))
        for (Term operand : term.operands())
          if (operand.isConstant() && !is_contained(bounds, operand.value()))
            bounds.push_back(operand.value());
  }

  std::optional<Counterexample> run(size_t work) {
    constexpr size_t minSamples = 16, maxSamples = 50'000;
    // A failure that no defined input shows is given up sooner than a replay.
    constexpr int costOfReplay = 16;
    int patience = 4 * costOfReplay;
    size_t samples = std::clamp(work / (1 + source.terms().size() + emitted.terms().size()),
                                minSamples, maxSamples);
    for (size_t sample = 0; sample < samples && patience > 0 && !inputs.empty(); ++sample) {
      if (sample % 3 == 2)
        drawEdges();
      else if (sample == 0 || compared.empty() || below(4) != 0)
        drawAfresh();
      else
        moveToBoundary();
      if (!fails())
        continue;
      std::optional<Launch::InputValues> chosen =
          refuter.mend([&](const Input &input, unsigned) { return valueOf(input.term); },
                       [&](const Input &input) { return used.contains(input.term); });
      patience -= chosen ? costOfReplay : 1;
      if (std::optional<Counterexample> found = chosen ? refuter.tryInput(*chosen) : std::nullopt)
        return found;
    }
    return std::nullopt;
  }

private:
  static bool isComparison(Term term) {
    return term.width() == 1 && term.operands().size() == 2 && term.operand(0).width() > 1;
  }

  uint64_t noise() { return scramble(++draws); }
  size_t below(size_t count) { return noise() % count; }
  template <typename Range>
  auto oneOf(const Range &range) {
    return range[below(std::size(range))];
  }
  Bits &valueOf(Term variable) { return values[variable.attributes().number]; }
  void set(const Input &input, Bits value) {
    valueOf(input.term) = value & lowBits(input.type.width);
  }

  void drawBackground(ArrayRef<const Input *> group) {
    // A flag or a byte may be a mask, which lets data through only where it is set.
    ScalarType type = group.front()->type;
    bool isMask = type.width == 1 || (type.width == 8 && below(2) == 0);
    unsigned sixteenthsSet = oneOf(std::array{16, 16, 8, 1});
    bool isMixed = below(3) == 0;
    unsigned kind = below(hostileKindCount());
    const Launch::InputValues &background = hints.backgrounds[below(hints.backgrounds.size())];
    for (const Input *input : group)
      if (isMask)
        set(*input, below(16) < sixteenthsSet);
      else
        set(*input, isMixed ? valueOfKind(kind, input->type, noise()) : background(*input, 0));
  }

  void drawAfresh() {
    for (const auto &[owner, group] : byOwner)
      drawBackground(group);
    std::array kinds = {below(hostileKindCount()), below(hostileKindCount())};
    for (size_t count = oneOf(std::array{1, 1, 2, 2, 3, 4, 8}); count > 0; --count) {
      const Input &input = *oneOf(suspects.empty() || below(2) == 0 ? inputs : suspects);
      set(input, valueOfKind(oneOf(kinds), input.type, noise()));
    }
  }

  /// Faults at the edges of two values show only when both are there at once. So each argument or
  /// buffer is at one, either whole or in one place that is the same in all of them.
  void drawEdges() {
    bool isWhole = below(2) == 0;
    size_t place = noise();
    for (const auto &[owner, group] : byOwner) {
      if (!isWhole)
        drawBackground(group);
      bool takesBound = !bounds.empty() && below(3) == 0;
      Bits value = takesBound ? oneOf(bounds) + oneOf(std::array{0, 1, -1})
                              : edgeValue(group.front()->type, noise());
      for (const Input *input : isWhole ? ArrayRef(group) : ArrayRef(group[place % group.size()]))
        set(*input, value);
    }
  }

  /// Gives an input what some comparison saw in the last sample, or a neighbour of that.
  void moveToBoundary() {
    Bits value = emitted.valueOf(oneOf(compared)) + oneOf(std::array{0, 0, 1, -1});
    const std::vector<const Input *> &group = byOwner.begin()[below(byOwner.size())].second;
    if (below(4) != 0)
      return set(*oneOf(group), value);
    for (const Input *input : group)
      set(*input, value);
  }

  bool fails() {
    emitted.run([&](Term variable) -> Bits {
      return variable.contains(VariableKind::Schedule) ? 1 : valueOf(variable);
    });
    source.runOnSets([&](Term variable) {
      return variable.contains(VariableKind::Input) ? Allowed::exactly(valueOf(variable))
                                                    : Allowed::anything(variable.width());
    });
    return !source.setOfRoot(1).contains(1) &&
           !isAllowed(output.type(), source.setOfRoot(0), emitted.valueOfRoot(0));
  }

  Refuter &refuter;
  const Output &output;
  const SearchHints &hints;
  Evaluator source, emitted;
  DenseSet<Term> used;
  /// By the number of the variable.
  std::vector<Bits> values;
  /// Those that the output depends on.
  std::vector<const Input *> inputs, suspects;
  MapVector<StringRef, std::vector<const Input *>> byOwner;
  /// The operands of the emitted code's comparisons.
  std::vector<Term> compared;
  /// The constants that the source compares with to be defined.
  std::vector<Bits> bounds;
  uint64_t draws = 0;
};

} // namespace

std::optional<Counterexample> searchAtRandom(const Launch &launch, Refuter &refuter,
                                             const Output &output, const SearchHints &hints,
                                             size_t work) {
  return RandomSearch(launch, refuter, output, hints).run(work);
}

} // namespace lanecheck
