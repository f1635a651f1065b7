// Scalar arguments whose value the user gives, so that a loop over them has a proof.
#pragma once

#include "oracles/simt/Signature.h"

#include <map>

namespace lanecheck {

/// Values as the user wrote them, by the names that inputs have.
using ArgumentTexts = std::map<std::string, std::string>;

/// Those that are scalars of this function and fit their types: see `Environment::arguments`.
std::map<std::string, Bits> pinnedArguments(const ArgumentTexts &given, const Signature &signature);

/// Fails unless each is a scalar of one of the functions, and fits wherever it is one.
llvm::Error checkPinnedArguments(const ArgumentTexts &given,
                                 llvm::ArrayRef<const Signature *> signatures);

} // namespace lanecheck
