// A lane number or an address that depends on data often takes only a few values, so a run can
// follow them all.
#pragma once

#include "oracles/terms/TermBuilder.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"

#include <array>

namespace lanecheck {

/// Terms that come of one value of a control. An empty term is not wanted.
using Outcome = std::array<Term, 2>;

/// Selects among the outcomes of each value of `control`, by its bits. As `concrete` does, it stops
/// the run if those are too many, or depend on more than the inputs. `what` is "a lane number".
Outcome selectByValue(TermBuilder &terms, Term control, const char *what,
                      llvm::function_ref<Outcome(uint64_t)> outcomeOf);

struct AddressCase {
  Term condition;
  uint64_t value;
};

/// The values of an address that a few conditions choose among constants, as in `c ? i : j`. The
/// conditions exclude each other. Any other address that is not constant stops the run.
llvm::SmallVector<AddressCase, 2> casesOfAddress(TermBuilder &terms, Term address);

} // namespace lanecheck
