#pragma once

#include "oracles/machine/ptx/Module.h"
#include "oracles/simt/Effects.h"

namespace lanecheck::ptx {

/// Of each instruction that is modelled.
std::vector<Effects> effectsOf(const Module &module);

} // namespace lanecheck::ptx
