#include "oracles/reference/program/DecodedFunction.h"

#include "oracles/reference/program/Executor.h"
#include "oracles/simt/LoweredIr.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using llvm::Twine;

namespace lanecheck::reference {

void DecodedFunction::refuse(const Stop &stop, unsigned line) const {
  // Bitcode has no lines.
  refusal = line == 0 ? stop.what() : (stop.what() + (", at line " + Twine(line))).str();
  isPastLimit = dynamic_cast<const PastLimit *>(&stop) != nullptr;
}

/// A `signext` or `zeroext` result fills its word.
static Slots extendResult(ProgramBuilder &builder, const Signature &signature, Slots results) {
  if (signature.results.size() != 1)
    return results;
  const Parameter &result = signature.results[0];
  if (result.extension != Parameter::Extension::None && !result.isVector &&
      result.element.width < wordType.width)
    results[0] = builder.resize(results[0], wordType,
                                result.extension == Parameter::Extension::Sign ? Signed : 0U);
  return results;
}

void DecodedFunction::decodeOnce() const {
  if (program || !refusal.empty())
    return;
  ProgramBuilder builder;
  try {
    program = builder.finish(extendResult(builder, signature, decode(builder)));
  } catch (const Stop &stop) {
    refuse(stop, builder.line);
  } catch (const std::bad_alloc &) {
    refuse(PastLimit("the system has too little memory for the function"), builder.line);
  }
}

std::optional<std::string> DecodedFunction::limitPassed() const {
  decodeOnce();
  return isPastLimit ? std::optional(refusal) : std::nullopt;
}

void DecodedFunction::execute(Run &run) const {
  decodeOnce();
  if (!program)
    undecided(refusal);
  run.signatureOfIr = &signature;
  if (run.memory.side() == Memory::Side::Source)
    return reference::execute(*program, run);
  llvm::SaveAndRestore keepsChoices(run.terms.keepsChoicesOpen, true);
  startLoweredIr(run, signature);
  reference::execute(*program, run);
  finishLoweredIr(run);
}

void DecodedFunction::describe(unsigned line, llvm::function_ref<void()> fill) {
  try {
    fill();
  } catch (const Stop &stop) {
    refuse(stop, line);
  }
}

void DecodedFunction::addReduction(const Twine &description) {
  std::string text = description.str();
  if (!llvm::is_contained(reductions, text))
    reductions.push_back(std::move(text));
}

} // namespace lanecheck::reference
