// A child that leads a session, with everything that it has started. A wrapper script or a compiler
// driver does its work in such further processes.
#pragma once

namespace lanecheck {

/// Of those that live, and of the ended ones that they have waited for.
double processorSecondsOfSession(int leader);
void killSession(int leader);

} // namespace lanecheck
