// The forms of PTX instructions that the model takes, listed from its own opcode tables, so that a
// new row gets its kernels with no further word.
#pragma once

#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace lanecheck::hardware {

struct InstructionForm {
  /// `add.rn.ftz.f32`.
  std::string mnemonic;
  unsigned operandCount = 0;
  std::string target = "sm_70";
};

/// Every combination of a row's suffixes, or of a row with more than 1024, every pair of them. The
/// model takes more than PTX has, such as `add.sat.f64`.
std::vector<InstructionForm> modelledForms();

/// Those that `ptxas` assembles, each with the oldest target from sm_70 on that has it, or with
/// sm_60 if only that does. It fails if there is no `ptxas` that is new enough.
llvm::Expected<std::vector<InstructionForm>> keepValidForms(std::vector<InstructionForm> forms);

} // namespace lanecheck::hardware
