// Shows that right lowerings of an unordered reduction really differ: an input on which the
// source's own order and the strategies give different bits, all of them allowed.
#pragma once

#include "oracles/judge/Counterexample.h"
#include "oracles/judge/proof/Smt.h"

namespace lanecheck {

struct NamedOutputs {
  std::string name;
  llvm::ArrayRef<Output> outputs;
};

/// Nothing if the source has no unordered sum or product, if all orders are the same, or if neither
/// sampling nor Z3 finds an input.
std::optional<OrderWitness> findOrderWitness(Launch &launch, SmtOracle &oracle,
                                             llvm::ArrayRef<NamedOutputs> lowerings);

} // namespace lanecheck
