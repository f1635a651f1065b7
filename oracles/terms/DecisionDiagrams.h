// Propositional formulas as reduced, ordered binary decision diagrams.
#pragma once

#include <cstdint>
#include <exception>
#include <vector>

namespace lanecheck {

/// Equivalent formulas are equal.
enum class Formula : uint32_t { False, True };

class DecisionDiagrams {
public:
  struct TooLarge : std::exception {};
  struct Decision {
    /// Atoms of higher rank are nearer the root. The two constants have 0.
    uint32_t rank = 0;
    Formula ifTrue = Formula::False, ifFalse = Formula::False;

    bool operator==(const Decision &) const = default;
  };

  /// After `maxSteps` steps in all, it throws `TooLarge`.
  explicit DecisionDiagrams(uint32_t maxSteps) : maxSteps(maxSteps) {}

  /// `rank` is above 0.
  Formula atom(uint32_t rank) { return formulaOf({rank, Formula::True, Formula::False}); }
  Formula choose(Formula condition, Formula ifTrue, Formula ifFalse);
  Formula both(Formula a, Formula b) { return choose(a, b, Formula::False); }
  Formula either(Formula a, Formula b) { return choose(a, Formula::True, b); }
  Formula negation(Formula a) { return choose(a, Formula::False, Formula::True); }
  Formula difference(Formula a, Formula b) { return choose(a, negation(b), b); }

  Decision rootOf(Formula formula) const { return decisions[static_cast<uint32_t>(formula)]; }

private:
  struct Choice {
    Formula condition = Formula::False, ifTrue = Formula::False, ifFalse = Formula::False;
    Formula result = Formula::False;
  };

  Formula formulaOf(Decision decision);
  Formula &slotFor(Decision decision);
  Choice &slotFor(Formula condition, Formula ifTrue, Formula ifFalse);
  void makeRoom();

  std::vector<Decision> decisions = {{}, {}};
  /// A hash table of the decisions, in which `False` is a free slot.
  std::vector<Formula> unique;
  /// Recent results by their hash. One overwrites another.
  std::vector<Choice> choices;
  uint32_t steps = 0, maxSteps;
};

} // namespace lanecheck
