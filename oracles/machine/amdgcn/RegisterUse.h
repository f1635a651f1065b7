#pragma once

#include "oracles/machine/amdgcn/Module.h"
#include "oracles/simt/Effects.h"

namespace lanecheck::amdgcn {

/// Of each instruction that is modelled. The halves of a dual issue are two.
std::vector<Effects> effectsOf(const Module &module);

} // namespace lanecheck::amdgcn
