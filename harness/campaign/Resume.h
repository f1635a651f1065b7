// What a run takes over from the earlier ones in its folder.
#pragma once

#include "harness/campaign/Campaign.h"

namespace lanecheck {

/// The record with which a run starts. `fresh` names the campaign, and `saved` are the findings in
/// the folder. Those are open from now on, unless the run that saw them first is the one that this
/// run completes. A finding whose folder is gone is forgotten.
llvm::Expected<CampaignRecord> resume(CampaignRecord fresh, const Schedule &schedule,
                                      const CampaignOptions &options,
                                      llvm::ArrayRef<SavedFinding> saved);

} // namespace lanecheck
