// One fault may show in several passes, or with several messages. Shrinking keeps both as they are,
// so a campaign looks once more at a small case that it would otherwise save as a new finding.
#pragma once

#include "harness/triage/reduce/Shrink.h"

namespace lanecheck {

/// A plainer failure, shrunk and blamed, of which this one is only a further sign. `small` is a
/// result of `shrinkFurther`. Nothing if there is no evidence for one.
llvm::Expected<std::optional<Failure>> underlyingFailure(Checker &checker, const Failure &small,
                                                         ShrinkMemory &memory);

/// One title for all wrong code that starts with steps that cannot be selected. It stays a finding
/// apart from that crash, being the worse of the two.
llvm::Expected<std::optional<std::string>> titleByFirstSteps(Checker &checker,
                                                             const Failure &small);

} // namespace lanecheck
