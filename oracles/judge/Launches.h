// The launches that a proof must cover beyond the first. Each is run only if one side has looked at
// what it changes, and counts only if the source is defined and free of races in it.
#pragma once

#include "oracles/judge/Observations.h"

namespace lanecheck {

struct FurtherLaunch {
  BlockSize block;
  Environment environment;
  /// Other launches prove each workgroup or lane by itself, and the atomics were held against the
  /// source's one by one. So it is enough that this one is right for one order of them.
  bool allowsOneOrder = false;
  /// A compiler may know that it cannot happen, so a failure only stops the proof.
  bool mayBeImpossible = false;

  bool operator==(const FurtherLaunch &) const = default;
};

/// The first of these that the source admits is judged.
using Alternatives = std::vector<FurtherLaunch>;

/// The environment in which a trial starts.
Environment firstEnvironment(const Trial &trial);

/// `observations` are those of the first launch. It sets their obstacle if not all can be run.
std::vector<Alternatives> planLaunches(const Trial &trial, Observations &observations);

/// The launches to try if the source is undefined in the first.
std::vector<FurtherLaunch> otherFirstLaunches(const Trial &trial);

/// `block 64, grid 3,2`, `lanes 0xffff0000`.
std::string nameOfLaunch(const Trial &trial);

} // namespace lanecheck
