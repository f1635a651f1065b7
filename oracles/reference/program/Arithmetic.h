// What each op of one lane means, as terms: its value, its poison, and the choices it leaves open.
#pragma once

#include "oracles/reference/program/Denormals.h"
#include "oracles/reference/program/Folds.h"
#include "oracles/simt/Memory.h"

#include "llvm/ADT/DenseSet.h"

#include <deque>

namespace lanecheck {
class Ranges;
} // namespace lanecheck

namespace lanecheck::reference {

struct Link;

/// The elements of a float sum, product, minimum or maximum, kept so that a later op can take them
/// apart again. The term cannot tell: it may have been folded, and does not have the flags.
struct Origin {
  /// `FConvert` stands for a widened product, and has it as its one element. `Quiet` stands for a
  /// sum or product behind a step that a compiler may remove or move, and has no elements.
  Op step;
  uint32_t flags;
  llvm::SmallVector<Term, 2> elements;
  Format format = Format::None;
  /// Of a `reassoc` sum: the factors of its last few products.
  llvm::SmallVector<Term, 0> factors;
  /// That of its function. Steps in different modes make no chain.
  std::optional<Flushing> flushing;
  /// Set for a turn of a long chain, which has no elements until `Arithmetic::whole` is asked.
  Link *link = nullptr;

  /// Whether it still describes bits that are taken as `type`. An integer only carries them.
  bool survivesAs(ScalarType type) const {
    return !type.isFloat() || format == Format::None || format == type.format;
  }

  // Marks among the `flags`. No instruction has them.
  static constexpr uint32_t hasFusedProduct = 1U << 31, hasSubtraction = 1U << 30;
  /// The elements of this sum were negated one by one, which loses the sign of its zero.
  static constexpr uint32_t isNegatedSum = 1U << 29;
  /// It is, or takes in, a sum or product that was widened.
  static constexpr uint32_t hasWidenedChain = 1U << 28;
  /// No sum can take in the product behind this step.
  static constexpr uint32_t onlyJoinsProducts = 1U << 27;
};

/// A float without the steps round it that at most negate it.
struct SignedTerm {
  SignedTerm(TermBuilder &terms, Format format, Term term);

  Term core;
  bool isNegated = false;
};

/// Whether `a` is the constant 1 or -1.
bool isUnit(TermBuilder &terms, Format format, Term a);
/// Whether the step gives back its other operand, whatever that is, if it keeps the flags'
/// promises.
bool isNeutral(TermBuilder &terms, Meaning meaning, Format format, Term operand);

struct Register : Value {
  const Origin *origin = nullptr;
};

/// See LongChains.cpp.
struct Link {
  Meaning meaning;
  FloatMode mode;
  Register before;
  llvm::SmallVector<Register, 1> added;
  std::optional<Register> whole;
};

class Arithmetic {
public:
  Arithmetic(const Program &program, Run &run);
  ~Arithmetic();

  Register evaluate(const Instruction &instruction, llvm::ArrayRef<Register> operands);
  /// The operands reduced by `meaning.step`.
  Register combine(Meaning meaning, ScalarType type, llvm::ArrayRef<Register> operands);
  /// The new contents of a cell. The operands are those after the address.
  Register update(const Instruction &atomic, Register cell, llvm::ArrayRef<Register> operands);
  Register select(Term condition, const Register &ifTrue, const Register &ifFalse);

  /// Whether an op needs `whole` operands. Those that may extend a long chain see to it themselves.
  bool needsWholeOperands(const Instruction &instruction) const;
  /// The value with all the freedom of its chain.
  Register whole(const Register &value);

  Term either(Term a, Term b) { return a.isFalse() ? b : b.isFalse() ? a : terms.bitOr(a, b); }

  /// Whether ops have met that a compiler rewrites by more than fusing or another order.
  bool invitesAlgebra = false;
  Denormals denormals;

private:
  // These give the poison that the op itself makes, without that of its operands.
  Value evaluateInteger(const Instruction &instruction, llvm::ArrayRef<Register> operands);
  Value integerStep(Meaning meaning, Term a, Term b);
  Value resize(Meaning meaning, Term a, unsigned width);
  Term overflows(Op step, bool isSigned, Term a, Term b);
  Term saturate(Op step, bool isSigned, Term a, Term b);
  Term divideRounded(Rounding rounding, bool isSigned, Term a, Term b);
  Term isNegative(Term a) { return terms.bit(a, a.width() - 1); }
  Term poisonOf(llvm::ArrayRef<Register> operands);

  // FloatArithmetic.cpp
  Register evaluateFloat(const Instruction &instruction, llvm::ArrayRef<Register> operands);
  Term floatStep(const Instruction &instruction, llvm::ArrayRef<Term> operands);
  /// The same, with its denormals flushed as the mode says.
  Term floatStepInMode(const Instruction &instruction, llvm::ArrayRef<Term> operands);
  Term fitsInteger(const Instruction &conversion, Term a);
  /// Applies `nnan`, `ninf` and `nsz` to a result.
  Register relax(uint32_t flags, Format format, Register a);
  Term breaksPromise(uint32_t flags, Format format, Term a);

  // MathFunctions.cpp
  /// `plain` is the exact result, or the library's.
  Term withExpansions(const Instruction &instruction, llvm::ArrayRef<Register> operands,
                      Term plain);

  // PtxArithmetic.cpp
  Register evaluatePtx(const Instruction &instruction, llvm::ArrayRef<Register> operands);
  Register withContraction(const ptx::Form &form, llvm::ArrayRef<Register> operands, Term separate);
  Register elementOf(const ptx::Form &form, const Register &packed, unsigned index);

  // LongChains.cpp
  Register combineFloats(Meaning meaning, Format format, llvm::ArrayRef<Register> operands);
  std::optional<Register> extendLongChain(Meaning meaning, Format format,
                                          llvm::ArrayRef<Register> operands);

  // FloatChains.cpp
  Term overflowsOnTheWay(Meaning meaning, Format format, llvm::ArrayRef<Register> operands,
                         const Register &result);
  Register combineWholeFloats(Meaning meaning, Format format, llvm::ArrayRef<Register> operands);
  Register combineInAnyOrder(Meaning meaning, Format format, llvm::ArrayRef<Register> operands);
  /// The term for a chain with these elements, its denormals flushed as the mode says.
  Term reduce(const Origin &chain, llvm::ArrayRef<Term> elements);
  Term productToFuse(Format format, llvm::ArrayRef<Term> factors);
  Term extremumInOrder(Meaning meaning, Format format, llvm::ArrayRef<Term> operands);
  Register negate(Register a);
  /// The origin of the result of `floatStep`.
  const Origin *originOfStep(const Instruction &instruction, llvm::ArrayRef<Register> operands,
                             Term result);
  /// The result lives as long as the run.
  const Origin *keep(Origin origin);
  /// Keeps `c ? sum + x : sum` a sum, whose last element is `c ? x : -0`. A product likewise.
  const Origin *originOfChoice(Term condition, const Register &ifTrue, const Register &ifFalse);

  // Algebra.cpp
  /// The origin of an absolute value or a conversion, if a compiler may see through it.
  const Origin *originBehind(const Instruction &instruction, const Origin &inner);
  /// Looks at a sum, product or quotient with `reassoc` or `contract`, and fills in its `factors`.
  void lookForAlgebra(Origin &result, llvm::ArrayRef<Register> operands);

  const Program &program;
  Run &run;
  TermBuilder &terms;
  Folds folds;
  /// Only for lowered IR, whose promises must be shown to hold.
  std::unique_ptr<Ranges> ranges;
  std::deque<Origin> origins;
  std::deque<Link> links;
  /// The products that a sum may take in unrounded, and so unflushed.
  llvm::DenseSet<Term> fusableProducts;
  /// The origins of the halves of inline PTX's packed products.
  llvm::DenseMap<Term, const Origin *> packedProducts;
  size_t keptElements = 0;
  /// A value has been negated, so any sum may hold a term and its negation.
  bool hasNegated = false;
};

} // namespace lanecheck::reference
