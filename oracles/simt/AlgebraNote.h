// The note by which a source's run says that it may allow more results than its terms stand for.
#pragma once

namespace lanecheck {

constexpr const char *algebraNote =
    "reassoc allows algebra here that is not modelled, such as a product multiplied out";

} // namespace lanecheck
