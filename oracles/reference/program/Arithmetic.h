// What each op of one lane means, as terms: its value, its poison, and the choices it leaves open.
#pragma once

#include "oracles/reference/program/Program.h"
#include "oracles/simt/Memory.h"

#include <deque>

namespace lanecheck::reference {

/// The elements of a float sum, product, minimum or maximum, kept so that a later op can take them
/// apart again. The term cannot tell: it may have been folded, and does not have the flags.
struct Origin {
  /// `FConvert` stands for a widened product, and has it as its one element.
  Op step;
  uint32_t flags;
  llvm::SmallVector<Term, 2> elements;
  Format format = Format::None;
  /// Of a `reassoc` sum: the factors of its last few products, each with its product.
  llvm::SmallVector<std::pair<Term, Term>, 0> factors;
};

struct Register : Value {
  const Origin *origin = nullptr;
};

class Arithmetic {
public:
  Arithmetic(TermBuilder &terms, const Program &program) : terms(terms), program(program) {}

  Register evaluate(const Instruction &instruction, llvm::ArrayRef<Register> operands);
  /// The operands reduced by `meaning.step`.
  Register combine(Meaning meaning, ScalarType type, llvm::ArrayRef<Register> operands);
  /// The new contents of a cell. The operands are those after the address.
  Register update(const Instruction &atomic, Register cell, llvm::ArrayRef<Register> operands);
  Register select(Term condition, const Register &ifTrue, const Register &ifFalse);

  Term either(Term a, Term b) { return a.isFalse() ? b : b.isFalse() ? a : terms.bitOr(a, b); }

  /// Whether `reassoc` ops have met that a compiler rewrites by more than another order.
  bool invitesAlgebra = false;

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
  Term fitsInteger(const Instruction &conversion, Term a);
  Register combineFloats(Meaning meaning, Format format, llvm::ArrayRef<Register> operands);
  Register combineInAnyOrder(Meaning meaning, Format format, llvm::ArrayRef<Register> operands);
  Register negate(Register a);
  /// The result lives as long as the run.
  const Origin *keep(Origin origin);
  /// Keeps `c ? sum + x : sum` a sum, whose last element is `c ? x : -0`. A product likewise.
  const Origin *originOfChoice(Term condition, const Register &ifTrue, const Register &ifFalse);
  /// Applies `nnan`, `ninf` and `nsz` to a result.
  Register relax(uint32_t flags, Format format, Register a);
  Term breaksPromise(uint32_t flags, Format format, Term a);
  bool flushes(Format format) const {
    return format == Format::F32 ? program.flushesF32
                                 : format != Format::None && program.flushesOtherFormats;
  }

  // Algebra.cpp
  /// Looks at a `reassoc` sum, product or quotient, and fills in its `factors`.
  void lookForAlgebra(Origin &result, llvm::ArrayRef<Register> operands);

  TermBuilder &terms;
  const Program &program;
  std::deque<Origin> origins;
  size_t keptElements = 0;
  /// A value has been negated, so any sum may hold a term and its negation.
  bool hasNegated = false;
};

} // namespace lanecheck::reference
