// Makes cases that are near other cases. Fields are changed blindly and the result is repaired, so
// every mutant is a valid program. All of it is pure, apart from the random numbers that it draws.
#pragma once

#include "generators/Generator.h"
#include "generators/Random.h"
#include "generators/Specimen.h"

namespace lanecheck::gen {

/// Changes a few fields of the recipe, and now and then the configuration.
Specimen mutate(Specimen specimen, Random &random);

/// `first`, with some fields or a whole reduction of `second`.
Specimen crossOver(Specimen first, const Specimen &second, Random &random);

/// Whether mutants of the two are likely to fit in one batch.
bool areAkin(const Specimen &first, const Specimen &second);

/// `caseCount` mutants and crosses of the parents, in the configuration of the first parent or one
/// near it. They pass the filters, as the first parent must.
Batch mutatedBatch(llvm::ArrayRef<Specimen> parents, size_t caseCount, const Filters &filters,
                   Random random);

} // namespace lanecheck::gen
