// Seeded random terms and values for property tests.
#pragma once

#include "oracles/terms/TermBuilder.h"

#include "llvm/ADT/DenseMap.h"

#include <map>
#include <ostream>
#include <random>

namespace lanecheck {

inline void PrintTo(Term term, std::ostream *out) { *out << toString(term, 12); }

class RandomTerms {
public:
  explicit RandomTerms(uint64_t seed) : engine(seed) {}

  /// A term as it was drawn, with nothing folded. It shares subterms, as a program's values do.
  Term draw(unsigned width, unsigned depth);
  /// The same term, as the builder folds it.
  Term folded(Term raw);

  unsigned below(unsigned limit) { return engine() % limit; }
  unsigned anyWidth();
  /// Often an edge of the integers or of the floats of this width.
  Bits value(unsigned width);
  /// Gives every variable a new value.
  void reroll();
  Bits valueOf(Term variable) const { return values.lookup(variable); }
  /// Of any term, on the variables' values.
  Bits evaluate(Term term) const;

  TermBuilder terms;
  bool hasFloats = true;
  /// Divisions and shifts by a variable hide what is below them from every rule.
  bool hasOpaqueOps = true;

private:
  Term leaf(unsigned width);
  Term drawInteger(unsigned width, unsigned depth);
  Term drawPredicate(unsigned depth);
  Term drawFloat(Format format, unsigned depth);
  Format anyFormat() { return static_cast<Format>(1 + below(4)); }
  Rounding anyRounding() { return static_cast<Rounding>(below(3) ? 0 : below(4)); }
  template <typename T>
  T among(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

  std::mt19937_64 engine;
  std::map<unsigned, std::vector<Term>> drawn;
  llvm::DenseMap<Term, Bits> values;
};

} // namespace lanecheck
