// Compares what a device did with what the model and the source allow, and keeps the score. A run
// on a GPU and the replay of its recording both come here, so they say the same.
#pragma once

#include "harness/hardware/bundle/Bundle.h"

#include <map>

namespace lanecheck::hardware {

enum class Agreement {
  Agrees,
  /// A finding: the device does as the model says, which the source does not allow.
  Confirmed,
  /// A finding that did not show in this run, as a race may not.
  NotShown,
  Disagrees,
  Skipped,
  Refused,
};

struct Assessment {
  Agreement agreement = Agreement::Agrees;
  std::vector<std::string> details;
};

/// The case must be `observed`.
Assessment assess(const BundledCase &subject);

/// One line for each of the first elements that are not allowed, then their number. `whose` is
/// "the model" or "the source".
std::vector<std::string> departures(const DeviceBuffer &buffer, const Contents &allowed,
                                    const Bytes &actual, const std::string &whose);

class Score {
public:
  /// Returns the lines to print, which are none for a case that agrees or is skipped.
  std::string add(const std::string &name, const Assessment &assessment);
  /// Lines with the counts, and the reasons for skipping.
  std::string summary() const;
  /// 1 for a disagreement, 3 if a case was refused or none ran, else 0.
  int exitStatus() const;

private:
  std::map<Agreement, size_t> counts;
  std::map<std::string, size_t> skipped;
};

/// With control characters other than line feed as `?`: a bundle's text may be anyone's.
std::string harmless(std::string text);

} // namespace lanecheck::hardware
