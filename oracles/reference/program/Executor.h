// Runs a program for a whole workgroup.
#pragma once

#include "oracles/reference/program/Program.h"
#include "oracles/simt/Run.h"

namespace lanecheck::reference {

void execute(const Program &program, Run &run);

} // namespace lanecheck::reference
