// IR that runs in the place of assembly. Its attributes and declarations are promises, and it has
// undefined behaviour where one is broken that the source did not make.
#pragma once

#include "oracles/simt/Run.h"

namespace lanecheck {

/// Call before the workgroup runs. It is undecided if `own` does not fit the launch's signature.
void startLoweredIr(Run &run, const Signature &own);
/// Call after it. Faults if the run has broken what the parameters promise.
void finishLoweredIr(Run &run);

/// The address of a variable of the IR, which may be the source's.
uint64_t placeVariableOfIr(Run &run, const Global &variable);
/// Memory of its own, with the alignment that it states and no more.
uint64_t allocateForIr(Run &run, const Global &variable);

} // namespace lanecheck
