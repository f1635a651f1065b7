#include "oracles/reference/program/Denormals.h"

#include "oracles/reference/program/Arithmetic.h"
#include "oracles/simt/Stop.h"
#include "oracles/terms/Apply.h"
#include "oracles/terms/Evaluator.h"

#include <cmath>

using llvm::ArrayRef;

namespace lanecheck::reference {
namespace {

constexpr const char *droppedStepNote = "a step that gives its operand back, such as x * 1, may be "
                                        "dropped and leave a denormal as it is";
constexpr const char *unsupportedModeNote =
    "the target has no denormal mode for a format or a conversion here, so denormals may be kept";
constexpr const char *atomicModeNote = "a float atomic need not follow the function's denormal "
                                       "mode, so denormals may be flushed or kept";
constexpr const char *ptxAtomicAssumption =
    "an f32 atomic sum may flush denormals, as PTX has no other for global memory";

FloatMode::Handling handlingOf(const FloatMode &mode, Format format) {
  return format == Format::F32 ? mode.f32 : mode.otherFormats;
}

} // namespace

Flushing Denormals::contested(Flushing flushing, const char *note) {
  if (flushing.mustFlushInputs()) {
    flushing.inputs = Flushing::Inputs::Either;
    run.notes.emplace(note);
  }
  return flushing;
}

Flushing Denormals::withoutModeOnTarget(Flushing flushing) {
  // That excuses a back end. A pass may rely on the mode that LangRef gives the op.
  return run.memory.side() == Memory::Side::Source ? contested(flushing, unsupportedModeNote)
                                                   : flushing;
}

/// The mode is a register there, which a call leaves as it is.
FloatMode::Handling Denormals::handlingOnAmd(Format format) const {
  using enum FloatMode::Denormals;
  const Signature &signature = run.launch.signature;
  FloatMode::Handling own = handlingOf(mode, format), set = handlingOf(signature.floatMode, format);
  if ((own.inputs != Dynamic && own.inputs != set.inputs) ||
      (own.outputs != Dynamic && own.outputs != set.outputs))
    undecided("a function computes with floats in another denormal mode than its caller has set");
  // The terms allow either mode, so they would prove code that is right in only one.
  if ((set.inputs == Dynamic || set.outputs == Dynamic) && !signature.isKernel &&
      !run.launch.isConcrete())
    needConcreteInputs("the source depends on a dynamic denormal mode");
  return set;
}

Flushing Denormals::of(Format format) {
  using enum FloatMode::Denormals;
  if (format == Format::None)
    return {};
  if (isOpen)
    return {Flushing::Inputs::Either, /*mayFlushResult=*/true};
  bool isAmd = run.launch.target.isAmd();
  auto [inputs, outputs] = isAmd ? handlingOnAmd(format) : handlingOf(mode, format);
  Flushing flushing{inputs == Kept      ? Flushing::Inputs::Kept
                    : inputs == Dynamic ? Flushing::Inputs::Either
                                        : Flushing::Inputs::Flushed,
                    outputs != Kept};
  bool hasMode = format != Format::BF16 && (isAmd || format != Format::F64);
  return hasMode ? flushing : withoutModeOnTarget(flushing);
}

/// A NaN that is computed from constants has open bits, and a compiler takes it for a constant.
static Term withNaNFolded(TermBuilder &terms, Format format, Term element) {
  if (element.isConstant() || element.contains(VariableKind::Input))
    return element;
  Evaluator evaluator(element);
  terms.spend(evaluator.terms().size());
  evaluator.runOnSets([](Term variable) { return Allowed::anything(variable.width()); });
  return evaluator.setOfRoot(0).asRange(format).isOnlyNaN()
             ? terms.constant(widthOf(format), quietNaNBits(format))
             : element;
}

/// The constant that a compiler may fold the step to, or the element that it gives back or negates.
Term Denormals::afterFolding(Meaning meaning, Format format, ArrayRef<Term> elements) const {
  TermBuilder &terms = run.terms;
  if (isFloatMinMax(meaning.step))
    if (Term winner = terms.floatConstant(format, isFloatMin(meaning.step) ? -INFINITY : INFINITY);
        llvm::is_contained(elements, winner))
      return winner;
  Term kept;
  std::optional<Bits> folded;
  for (Term element : elements) {
    // A zero of either sign may be the one that leaves a sum as it is.
    if (Term bare = element.op() == Op::Xor ? element.operand(0) : element;
        meaning.step == Op::FAdd && bare.op() == Op::AnyZeroSign && bare.operand(0).isConstant())
      continue;
    element = foldedSteps.lookup_or(element.op() == Op::AnyZeroSign ? element.operand(0) : element,
                                    element);
    if (isFloatMinMax(meaning.step))
      element = withNaNFolded(terms, format, element);
    if (element.isConstant() && !isDenormal(format, element.value()))
      folded =
          folded ? applyFloat(meaning.step, format, *folded, element.value()) : element.value();
    else if (!kept || (kept == element && isFloatMinMax(meaning.step)))
      kept = element;
    else
      return {};
  }
  if (!folded)
    return kept;
  // Without infinities, the largest finite value stands for one.
  if (kept && isFloatMinMax(meaning.step) && meaning.has(NoInfinities) &&
      magnitudeOf(format, *folded) == infinityBits(format) - 1)
    ++*folded;
  Term rest = terms.constant(widthOf(format), *folded);
  if (!kept)
    return isDenormal(format, *folded) ? Term() : rest;
  if (isNeutral(terms, meaning, format, rest))
    return kept;
  return meaning.step == Op::FMul && isUnit(terms, format, rest) ? terms.fneg(kept) : Term();
}

Flushing Denormals::ofStep(Meaning meaning, Format format, ArrayRef<Term> elements) {
  Flushing flushing = of(format);
  Term folded = flushing.mustFlushInputs() ? afterFolding(meaning, format, elements) : Term();
  bool mayBeDenormal = folded && (!folded.isConstant() || isDenormal(format, folded.value()));
  return mayBeDenormal ? contested(flushing, droppedStepNote) : flushing;
}

/// When a compiler sees that the step takes no notice of the element.
static Term whenNeutral(TermBuilder &terms, Meaning meaning, Format format, Term element) {
  auto isIt = [&](Term value) { return Term::boolean(isNeutral(terms, meaning, format, value)); };
  return element.op() == Op::Select
             ? terms.select(element.operand(0), isIt(element.operand(1)), isIt(element.operand(2)))
             : isIt(element);
}

Term Denormals::orFolded(Meaning meaning, Format format, ArrayRef<Term> elements, Term result) {
  if (!of(format).mustFlushInputs() || result.isConstant())
    return result;
  if (Term folded = afterFolding(meaning, format, elements)) {
    foldedSteps[result] = folded;
    return result;
  }
  // x + (c ? y : -0) may become c ? x + y : x.
  TermBuilder &terms = run.terms;
  Term hasNone = Term::boolean(true), hasAtMostOne = hasNone, only = elements[0];
  for (Term element : elements) {
    Term isAbsent = whenNeutral(terms, meaning, format, element);
    hasAtMostOne = terms.select(isAbsent, hasAtMostOne, hasNone);
    if (hasAtMostOne.isFalse())
      return result;
    hasNone = terms.bitAnd(hasNone, isAbsent);
    only = terms.select(isAbsent, only, element);
  }
  run.notes.emplace(droppedStepNote);
  return terms.oneOf({result, terms.select(hasAtMostOne, only, result)});
}

bool Denormals::narrowsTo(Format format) {
  auto bitOf = [](Format one) { return 1U << static_cast<unsigned>(one); };
  if (!narrowedFormats) {
    narrowedFormats = 0;
    for (const Block &block : program.blocks)
      for (const Instruction &instruction : block.instructions)
        if (instruction.opcode == Opcode::ConvertFloat &&
            instruction.type.width < instruction.operandType.width)
          *narrowedFormats |= bitOf(instruction.type.format);
  }
  return *narrowedFormats & bitOf(format);
}

Flushing Denormals::ofOperands(const Instruction &instruction, ArrayRef<Term> operands) {
  TermBuilder &terms = run.terms;
  Format format = instruction.operandType.format;
  Flushing flushing = of(format);
  if (!flushing.mustFlushInputs())
    return flushing;
  bool mayBeDropped = false;
  if (instruction.opcode == Opcode::FloatDivide) {
    mayBeDropped = isUnit(terms, format, operands[1]);
  } else if (instruction.opcode == Opcode::FusedMultiplyAdd) {
    Meaning sum = combining(Op::FAdd, instruction.flags);
    Term product = terms.floatBinary(Op::FMul, format, operands[0], operands[1]);
    mayBeDropped = isNeutral(terms, sum, format, product) ||
                   (isNeutral(terms, sum, format, operands[2]) &&
                    (isUnit(terms, format, operands[0]) || isUnit(terms, format, operands[1])));
  } else if (instruction.opcode == Opcode::ConvertFloat) {
    // PTX's conversions flush only f32.
    if (format != Format::F32 && !run.launch.target.isAmd())
      return withoutModeOnTarget(flushing);
    // A narrowing may undo this widening.
    mayBeDropped = instruction.type.width > widthOf(format) && narrowsTo(format);
  }
  return mayBeDropped ? contested(flushing, droppedStepNote) : flushing;
}

bool Denormals::isOpenFor(const Instruction &atomic) {
  if (atomic.step < Op::FAdd)
    return false;
  if (atomic.has(MayFlush))
    return true;
  if (of(atomic.type.format).isAny()) {
    run.notes.emplace(atomicModeNote);
    return true;
  }
  if (run.launch.target.isAmd() || atomic.step != Op::FAdd || atomic.type.format != Format::F32)
    return false;
  run.assumptions.emplace(ptxAtomicAssumption);
  return true;
}

} // namespace lanecheck::reference
