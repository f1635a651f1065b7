// One page that needs no other file, no network and no script.
#pragma once

#include "harness/report/Report.h"

namespace lanecheck {

std::string htmlOf(const Report &report);

} // namespace lanecheck
