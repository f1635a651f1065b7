// Atomics are right if one serial order of the source's updates explains every output.
#pragma once

#include "oracles/simt/Outputs.h"

namespace lanecheck {

enum class OrderSearch { Found, NoneExists, GaveUp };

/// `updates` and `outputs` come from a run of the source on constants, with the order left open.
/// `actual` holds what the emitted code gave for each output.
OrderSearch findAtomicOrder(const TermPool &terms, llvm::ArrayRef<AtomicUpdate> updates,
                            llvm::ArrayRef<Output> outputs, llvm::ArrayRef<Bits> actual);

} // namespace lanecheck
