// Takes the glue out of a term: packing, widening, register pairs and IEEE identities. The result
// has the same value on every input that meets the assumptions, but for the bits of computed NaNs.
#pragma once

#include "oracles/terms/TermBuilder.h"
#include "oracles/terms/TermTable.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"

#include <functional>

namespace lanecheck {

class Simplifier;

struct Rule {
  llvm::StringLiteral name;
  /// One bit for each op at the root of a term that it may apply to.
  uint64_t roots;
  /// Gives nothing if it does not apply. The operands are simplified, the result need not be.
  Term (*apply)(Simplifier &, Term);
};

template <typename... Ops>
constexpr uint64_t opSet(Ops... ops) {
  return ((uint64_t(1) << static_cast<unsigned>(ops)) | ...);
}

/// These are tried before the operands are simplified, which could hide what they look for.
llvm::ArrayRef<Rule> earlyRules();
llvm::ArrayRef<Rule> integerRules();
llvm::ArrayRef<Rule> floatRules();

class Simplifier {
public:
  explicit Simplifier(TermBuilder &terms) : terms(terms) {}

  Term simplify(Term term);
  /// `value`, simplified for a reader that takes all NaNs alike.
  Term asFloat(Format format, Term value, unsigned depth = 4);

  /// Make the assumptions first: they do not reach terms that are simplified already.
  void assumeFalse(Term condition);
  void assumeNotSignalling(Format format, Term value);

  /// Keeps the assumptions.
  void forgetResults() {
    results.clear();
    floats.clear();
  }

  /// Of simplified values.
  bool isNeverNaN(Format format, Term value, unsigned depth = 8);
  bool isNeverInfinite(Format format, Term value, unsigned depth = 8);
  bool isNeverSignalling(Format format, Term value, unsigned depth = 8);
  bool isNeverDenormal(Format format, Term value, unsigned depth = 8);

  TermBuilder &terms;
  /// Whether an answer has rested on `assumeNotSignalling`.
  bool reliesOnNoSignallingNaN = false;
  /// Asked for each term that no rule changes.
  std::function<Term(Term)> lastResort;
  /// Told of each rewrite, so that tests can check the rules one by one.
  std::function<void(const Rule &, Term before, Term after)> onRewrite;

private:
  using Float = std::pair<Term, unsigned>;
  static Float key(Format format, Term value) { return {value, static_cast<unsigned>(format)}; }
  Term rewrite(Term term);
  Term applyRules(llvm::ArrayRef<Rule> rules, Term term);
  Term dropNaNBits(Format format, Term value, unsigned depth);
  Term dropNaNBitsOfSelect(Format format, Term value, unsigned depth);

  /// Null while a term is being worked on.
  TermTable<Term> results;
  llvm::DenseMap<Float, Term> floats;
  llvm::DenseSet<Term> falsehoods;
  llvm::DenseSet<Float> notNaN, notSignalling, notInfinite, notDenormal;
};

/// Whether every finite value of it is a multiple of the smallest normal number.
bool isTooCoarseForDenormals(Format format, Term value);

/// If `term` widens a float exactly, that float.
inline Term widenedFloat(Term term) {
  return term.op() == Op::FConvert && widthOf(term.format()) < term.width() ? term.operand(0)
                                                                            : Term();
}

/// Whether `term` selects between two constants.
inline bool isSwitch(Term term) {
  return term.op() == Op::Select && term.operand(1).isConstant() && term.operand(2).isConstant();
}

/// If `term` is put together from constants and what one predicate switches, the same as one
/// select.
Term asSwitch(TermBuilder &terms, Term term);

/// If `term` flips the sign bit of a value, that value.
inline Term negatedFloat(Term term) {
  return term.op() == Op::Xor && term.operand(1).is(signBit(term.width())) ? term.operand(0)
                                                                           : Term();
}

/// If `term` is the opposite of a predicate, that predicate.
inline Term negatedPredicate(Term term) { return term.width() == 1 ? negatedFloat(term) : Term(); }

} // namespace lanecheck
