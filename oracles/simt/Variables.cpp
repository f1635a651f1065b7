#include "oracles/simt/Variables.h"

#include "oracles/simt/MemoryState.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace lanecheck {

static Region *regionOfSource(const Run &run, StringRef name) {
  std::optional<uint64_t> address = run.launch.addressOf(name);
  run.memory.state().adoptNewBuffers();
  return address ? &run.memory.state().regions.at(*address) : nullptr;
}

bool isSharedWithSource(const Run &run, StringRef name, bool isVisible) {
  const Region *region = regionOfSource(run, name);
  if (!region)
    return false;
  const Buffer &buffer = *region->buffer;
  if (buffer.persistence != Global::Persistence::None)
    return run.memory.state().isPaired(buffer);
  if (buffer.isOutput)
    return isVisible;
  return buffer.isOpenEnded || (buffer.space == Space::Global && !buffer.initializer);
}

bool isWrittenBySource(const Run &run, StringRef name) {
  const Region *region = regionOfSource(run, name);
  return region && region->buffer->isOutput && region->buffer->isWritten;
}

uint64_t shareWithSource(Run &run, StringRef name, uint64_t size,
                         std::optional<ArrayRef<uint8_t>> definition) {
  Region &region = *regionOfSource(run, name);
  for (auto [offset, byte] : enumerate(region.buffer->definition))
    if (definition && byte != (offset < definition->size() ? (*definition)[offset] : 0))
      fault("byte " + Twine(offset) + " of " + name + " is not defined as it is in the source");
  region.definedSize = size;
  return region.buffer->address;
}

} // namespace lanecheck
