#include "oracles/judge/Observations.h"

#include "oracles/simt/Variables.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace lanecheck {

std::optional<Omission> Observations::note(const Run &source, Run &emitted) {
  const Launch &launch = source.launch;
  // A run keeps them as the bits of a number.
  for (int number = 0; number < std::numeric_limits<unsigned>::digits; ++number) {
    auto circumstance = static_cast<Circumstance>(number);
    if (source.dependsOn(circumstance))
      ofSource.insert(circumstance);
    if (emitted.dependsOn(circumstance))
      ofCode.insert(circumstance);
  }

  sourceSteps = std::max(sourceSteps, source.stepCount());
  pointers.resize(launch.signature.parameters.size());
  isOfIr = emitted.signatureOfIr;
  if (isOfIr)
    for (auto [pointer, wanted, own] :
         zip(pointers, launch.signature.parameters, emitted.signatureOfIr->parameters))
      pointer.isNewlyNonNull = wanted.mayBeNull && !own.mayBeNull;
  for (const Buffer &buffer : launch.buffers) {
    hasGlobalAtomic |= buffer.space == Space::Global && !buffer.uses.empty();
    if (buffer.isArgument) {
      Pointer &pointer = pointers[buffer.parameter];
      pointer.alignment = std::max(pointer.alignment, buffer.alignment);
      pointer.isAccessed |= buffer.wasReadFirst || buffer.isWritten;
      pointer.isWritten |= buffer.isWritten;
    } else if (buffer.wasReadFirst && buffer.persistence != Global::Persistence::None) {
      if (isSharedWithSource(emitted, buffer.name))
        persistence = std::max(persistence, buffer.persistence);
      else
        obstacle = "the code has no " + buffer.name +
                   " of the source's size, so only its initial value was tried";
    }
  }
  variableAlignments.insert(emitted.variableAlignments.begin(), emitted.variableAlignments.end());
  if (!overlaps)
    findOverlaps(source, emitted, overlaps.emplace());

  std::optional<Omission> omission = lapse ? std::nullopt : findOmission(source, emitted);
  assumptions.insert(source.assumptions.begin(), source.assumptions.end());
  assumptions.insert(emitted.assumptions.begin(), emitted.assumptions.end());
  if (omission && omission->isSure && launch.isConcrete())
    lapse = faultOn(launch, omission->message, omission->lapse, omission->rule);
  return omission;
}

} // namespace lanecheck
