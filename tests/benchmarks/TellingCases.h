// The knock-out benchmark's first cases. In them matters what seldom does in a random case.
#pragma once

#include "generators/Specimen.h"

namespace lanecheck {

std::vector<gen::Specimen> tellingCases();

} // namespace lanecheck
