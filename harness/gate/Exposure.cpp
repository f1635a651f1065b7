#include "harness/gate/Exposure.h"

#include "harness/triage/Triage.h"

using namespace llvm;

namespace lanecheck {

Expected<bool> exposesKnownFault(Sides sides, ArrayRef<SavedFinding> known,
                                 const Failure &patched) {
  Expected<Blame> blame = findBlame(sides.patched, patched.text, patched.language, patched.result);
  if (!blame)
    return blame.takeError();
  if (!blame->isBackEnd() || !blame->doubt.empty() || blame->before.text.empty())
    return false;
  Case subject = patched.result.subject;
  Configuration &configuration = subject.configuration;
  configuration.backendOnly = true;
  if (infoOf(configuration.strategy).backEndFlag.empty())
    configuration.strategy = Strategy::Native;
  Failure ofBase{blame->before.text, Language::LlvmIr};
  if (errorToBool(
          sides.base.check(ofBase.text, ofBase.language, subject).moveInto(ofBase.result)) ||
      ofBase.result.verdict != patched.result.verdict)
    return false;
  Expected<const SavedFinding *> found = findKnown(sides.base, known, ofBase);
  if (!found)
    return found.takeError();
  return *found != nullptr;
}

} // namespace lanecheck
