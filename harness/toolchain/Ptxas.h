// NVIDIA's assembler as a check on emitted PTX. That it is missing, or too old for the chip or the
// PTX version, or dies, is never a finding.
#pragma once

#include "harness/toolchain/worker/Protocol.h"
#include "oracles/config/Target.h"

namespace lanecheck {

/// Each of its messages starts so.
constexpr llvm::StringLiteral ptxasPrefix = "ptxas: ";

/// The chip, or else the next that `ptxas` knows. Empty if there is none, or no `ptxas`.
llvm::StringRef ptxasArchitectureFor(const Chip &chip);
/// Whether there is a `ptxas` that can check code for this chip.
bool hasPtxasFor(const Chip &chip);

/// The first error in each function that has one. With `onlyNewForms`, a function is skipped if
/// `ptxas` accepts each of its opcodes elsewhere in this process, with operands of the same kinds
/// and for the same chip or an older one. Safe to call from several threads.
std::vector<protocol::Rejection> rejectionsOfPtxas(llvm::StringRef ptx, const Chip &chip,
                                                   bool onlyNewForms);

/// The error in a line of what `ptxas` prints, if it is one with a place in the PTX.
std::optional<protocol::Rejection> rejectionIn(llvm::StringRef line);

} // namespace lanecheck
