// The notes by which a source's run says that it may allow more results than its terms stand for.
#pragma once

namespace lanecheck {

constexpr const char *algebraNote =
    "fast-math flags allow algebra here that is not modelled, such as a product multiplied out";
constexpr const char *undefNote =
    "the source computes with undef or unwritten memory, which may differ from use to use";
/// Libraries hand such lanes to the user's combiner, and then never use its result there.
constexpr const char *poisonLanesNote =
    "where a DPP move leaves lanes poison, `noundef` and branches are taken to allow that";
constexpr const char *initialPoisonNote =
    "the source may read a variable that is still poison, which is taken for undef";
/// Of lowered IR. A pass may have made two terms alike that were only equal in the source.
constexpr const char *cancellationNote =
    "the lowered IR subtracts a term from itself, which `reassoc` may cancel";
/// A `gpu.subgroup_reduce` ran without some lanes of its subgroup.
constexpr const char *partialSubgroupNote =
    "gpu.subgroup_reduce runs in a subgroup that is not full";

} // namespace lanecheck
