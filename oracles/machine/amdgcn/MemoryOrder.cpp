#include "oracles/machine/amdgcn/MemoryOrder.h"

namespace lanecheck::amdgcn {

void setPlacement(Wavefront &, Placement) {}
void enterFromCaller(Wavefront &) {}
void returnToCaller(Wavefront &) {}

} // namespace lanecheck::amdgcn
