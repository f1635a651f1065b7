// The notes by which a source's run says that it may allow more results than its terms stand for.
#pragma once

namespace lanecheck {

constexpr const char *algebraNote =
    "fast-math flags allow algebra here that is not modelled, such as a product multiplied out";
constexpr const char *undefNote =
    "the source computes with undef or unwritten memory, which may differ from use to use";
/// A `gpu.subgroup_reduce` ran without some lanes of its subgroup.
constexpr const char *partialSubgroupNote =
    "gpu.subgroup_reduce runs in a subgroup that is not full";

} // namespace lanecheck
