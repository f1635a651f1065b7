// AMD's buffer resources: where an access through one goes, and whether it is in range. Out of
// range, a load gives zero and a store or an atomic is dropped.
//
// The rules are those of "Buffer Addressing" in each chip's manual. LLVM's intrinsics mean whatever
// the chip does, so the sources and the machine share them.
#pragma once

#include "oracles/simt/Run.h"

namespace lanecheck {

/// The operands of one lane's access. The resource has 128 bits, and the others 32.
struct BufferOperands {
  Term resource;
  /// Null for a raw access.
  Term index;
  Term offset, scalarOffset;
};

struct BufferElement {
  /// In global memory, also if it is out of range.
  uint64_t address;
  Term isInRange;
};

/// The part of an access that starts `byte` bytes into it, and is checked as one.
BufferElement locateInBuffer(Run &run, BufferOperands operands, unsigned byte, unsigned bytes,
                             unsigned line);

/// Whether the resource gives each lane a record of its own, as that of scratch does.
bool addsLaneToIndex(TermBuilder &terms, Term resource);

} // namespace lanecheck
