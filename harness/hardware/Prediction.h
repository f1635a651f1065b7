// The PTX machine's word on a bundled case. It sees only what the GPU sees, the text and the bytes,
// so a recording can be held against any later model.
#pragma once

#include "harness/hardware/bundle/Agreement.h"
#include "oracles/simt/Launch.h"
#include "oracles/terms/Allowed.h"

#include "llvm/Support/Error.h"

namespace lanecheck::hardware {

/// Sets `modelFault`, or else each buffer's `model`, in which whatever the ISA leaves open is open.
/// It fails, with the reason, if the model cannot say what any run gives.
llvm::Error predict(BundledCase &subject);

/// Judges each case of a recording by today's model, and prints as the runner does. A case that the
/// model can no longer run disagrees.
llvm::Expected<Score> replayRecording(const std::string &path, llvm::raw_ostream &out);

/// These bytes and no others.
Contents exactly(Bytes bytes);
/// Lets the value of `width` bits at `offset` be any of the set. The rest of its last byte is open,
/// and so is an address of the launch, since a device has its own.
void allow(Contents &contents, uint64_t offset, unsigned width, Allowed set, const Launch &launch);
/// Where an input or an output lies in its buffer.
uint64_t offsetOf(const Input &place);

} // namespace lanecheck::hardware
