// A kernel that shows what one form of a PTX instruction does. Most follow from the operands that
// the opcode's row lists; addresses, exchanges and control flow have a frame round them.
#pragma once

#include "harness/hardware/InstructionForms.h"
#include "harness/hardware/bundle/Bundle.h"

namespace lanecheck::hardware {

/// It is named after the form, and still needs `predict`.
BundledCase kernelFor(const InstructionForm &form);

/// Its PTX without the module's header. Those of different forms can share a module.
std::string definitionsFor(const InstructionForm &form);

} // namespace lanecheck::hardware
