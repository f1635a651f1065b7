// The commands, each defined in a file of its own.
#pragma once

#include "harness/cli/Command.h"

namespace lanecheck {

std::unique_ptr<Command> checkCommand();
std::unique_ptr<Command> fuzzCommand();
std::unique_ptr<Command> sweepCommand();
std::unique_ptr<Command> shrinkCommand();
std::unique_ptr<Command> explainCommand();
std::unique_ptr<Command> gateCommand();
std::unique_ptr<Command> reportCommand();
std::unique_ptr<Command> exportCommand();
std::unique_ptr<Command> replayCommand();

} // namespace lanecheck
