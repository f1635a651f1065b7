// What a function's denormal mode asks of a float op and what it allows, with the points at which
// LangRef is contested. docs/sources.md lists them.
#pragma once

#include "oracles/reference/program/Program.h"
#include "oracles/simt/Run.h"

#include "llvm/ADT/DenseMap.h"

namespace lanecheck::reference {

/// For one op in one format.
struct Flushing {
  enum class Inputs : uint8_t { Kept, Either, Flushed };
  Inputs inputs = Inputs::Kept;
  /// A result never has to be.
  bool mayFlushResult = false;

  bool operator==(const Flushing &) const = default;
  bool isAny() const { return *this != Flushing(); }
  bool mustFlushInputs() const { return inputs == Inputs::Flushed; }
  /// The same for an `AnyOrder`, whose elements are flushed beforehand if they must be.
  unsigned leeway() const {
    return (inputs != Inputs::Kept ? FlushOperands : 0) | (mayFlushResult ? FlushResults : 0);
  }
};

class Denormals {
public:
  Denormals(const Program &program, Run &run) : program(program), run(run) {}

  /// That of the function in which the current instruction stands.
  FloatMode mode;
  /// The current instruction may flush denormals or keep them, whatever the mode.
  bool isOpen = false;

  Flushing of(Format format);
  /// For a sum, product, minimum or maximum of these elements.
  Flushing ofStep(Meaning meaning, Format format, llvm::ArrayRef<Term> elements);
  /// The `result` of such a step, or what is left where a compiler sees that it does nothing. It is
  /// remembered, as the compiler may then fold the next step too.
  Term orFolded(Meaning meaning, Format format, llvm::ArrayRef<Term> elements, Term result);
  /// For the operands of any other float op.
  Flushing ofOperands(const Instruction &instruction, llvm::ArrayRef<Term> operands);
  bool isOpenFor(const Instruction &atomic);

private:
  /// Leaves it open whether the inputs are flushed, and notes why.
  Flushing contested(Flushing flushing, const char *note);
  Flushing withoutModeOnTarget(Flushing flushing);
  FloatMode::Handling handlingOnAmd(Format format) const;
  Term afterFolding(Meaning meaning, Format format, llvm::ArrayRef<Term> elements) const;
  bool narrowsTo(Format format);

  const Program &program;
  Run &run;
  llvm::DenseMap<Term, Term> foldedSteps;
  /// One bit for each format.
  std::optional<unsigned> narrowedFormats;
};

} // namespace lanecheck::reference
