// Terms seen as partial results: which inputs each one holds, and which steps joined them.
//
// A step is a term that holds more inputs than any one of its operands. Bits are followed field by
// field. So packing, widening and rounding are no steps, and the two words of a wide sum, or a
// comparison and its select, are one. What one instruction joins is one step too.
#pragma once

#include "oracles/explain/Trace.h"

#include "llvm/ADT/DenseMap.h"

#include <map>

namespace lanecheck {

/// Indices into `Launch::inputs`, rising.
using Elements = std::vector<unsigned>;

/// An input, or the result of a step.
struct Partial {
  Elements elements;
  llvm::SmallVector<Partial *, 2> operands;
  /// See `Trace::momentOf`.
  unsigned moment = 0;
  unsigned depth = 0;
  /// Rises in order of creation, so operands come before their users.
  unsigned id = 0;
  /// The terms that hold it in their low bits.
  llvm::SmallVector<Term, 2> carriers;

  bool isStep() const { return !operands.empty(); }
};

/// How a source combines values, and their type.
struct Reduction {
  Op op = Op::Constant;
  ScalarType type;

  /// Whether taking a value twice differs from taking it once.
  bool counts() const { return op == Op::Add || op == Op::Mul || op == Op::FAdd || op == Op::FMul; }
};

/// The commonest combining op in the source's value for this output.
Reduction reductionOf(const Output &output);

/// One way for the races to go: all alike, but for at most one.
struct Schedule {
  bool usual = false;
  Term exception;

  bool valueOf(Term race) const { return usual != (race == exception); }
};

class Flow {
public:
  /// A `reduction` that counts is a step even if it takes in nothing new.
  /// The inputs of each of the `tuples` go together, as one partial result that is no step.
  Flow(const Trace &trace, llvm::ArrayRef<Elements> tuples, Reduction reduction = {},
       Schedule schedule = {});

  /// Throws `Stop` if the terms are too large to follow.
  const Partial &of(Term term) { return *follow(term, 0, term.width()); }

  const Schedule schedule;

private:
  using Parts = llvm::SmallVector<Partial *, 2>;

  Partial *follow(Term term, unsigned lowest, unsigned width);
  Parts partsOf(Term term, unsigned lowest, unsigned width);
  Partial *join(Parts parts, unsigned moment, bool keepsRepeats);
  Partial *add(Partial partial);

  const Trace &trace;
  Reduction reduction;
  /// The first holds no input.
  std::deque<Partial> partials;
  llvm::DenseMap<Term, Partial *> inputs;
  llvm::DenseMap<std::tuple<Term, unsigned, unsigned>, Partial *> fields;
  std::map<Parts, Partial *> steps;
  size_t work = 0;
  unsigned nesting = 0;
};

/// The roots and all that they are made from, operands first.
std::vector<const Partial *> coneOf(llvm::ArrayRef<const Partial *> roots);

} // namespace lanecheck
