// Whether the emitted code gives those who watch from outside what the source promises them: other
// workgroups, the host, and the caller of a plain function. Equal outputs do not show that.
#pragma once

#include "oracles/simt/Outputs.h"

namespace lanecheck {

struct Omission {
  Lapse lapse;
  /// It names the source's operation, what is missing, and who would see the difference.
  std::string message;
  /// See `Stop::rule`.
  std::string rule;
  /// False if the accesses of the two sides could not be paired. That stops a proof, and no more.
  bool isSure = true;
};

/// Holds each atomic, fence and volatile access of the source against the emitted events. Guards
/// are read in the way that finds most, so only on constants is an omission a finding. It adds to
/// the emitted run's assumptions.
std::optional<Omission> findOmission(const Run &source, Run &emitted);

/// Whether the code loads what the source only updates. Only a run on constants spoils that guess.
bool guessesContestedCell(const Run &emitted);

/// The values that others may see in a cell before its thread overwrites them, as further outputs.
void addPassingValues(const Run &source, const Run &emitted, std::vector<Output> &outputs);

} // namespace lanecheck
