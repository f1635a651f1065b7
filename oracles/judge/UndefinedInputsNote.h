// The note on a finding whose source is defined for its input, but perhaps not for all.
#pragma once

namespace lanecheck {

constexpr const char *undefinedInputsNote =
    "the source may have undefined behaviour on other inputs than this one";

} // namespace lanecheck
