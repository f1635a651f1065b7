// Code that loads a byte and stores it again leaves the outputs right. But where the source does
// not write that byte, it may be another thread's. For the files of this library only.
#pragma once

#include "oracles/simt/MemoryState.h"
#include "oracles/simt/Run.h"

namespace lanecheck {

/// Visits each plain store of the code to a byte that it has loaded, and that the source does not
/// write on every input. `allowedIf` says on which it does.
void forEachWriteBack(const Run &source, const Run &emitted,
                      llvm::function_ref<void(const Record &store, Term allowedIf)> visit);

} // namespace lanecheck
