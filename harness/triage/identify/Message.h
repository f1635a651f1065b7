// Reads what LLVM and MLIR say as they give up or die.
#pragma once

#include "harness/check/Case.h"

namespace lanecheck {

/// The toolchain's message without what only belongs to one case, such as operands and addresses.
/// Empty for a hang, and where the toolchain gave code that could be judged.
std::string signatureOf(const Result &result);

/// Whether the message tells one fault from another, whatever the case.
bool namesItsCause(const Result &result);

} // namespace lanecheck
