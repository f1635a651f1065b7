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

static void requireSameBytes(StringRef name, ArrayRef<uint8_t> source, ArrayRef<uint8_t> emitted) {
  for (auto [offset, byte] : enumerate(source))
    if (byte != (offset < emitted.size() ? emitted[offset] : 0))
      fault("byte " + Twine(offset) + " of " + name + " is not defined as it is in the source");
}

void requireAsInSource(Run &run, StringRef name, const Declaration &emitted) {
  using enum Global::Linkage;
  const Region *region = regionOfSource(run, name);
  if (!region)
    return;
  const Global &source = *region->buffer;
  if (source.linkage == Own && !isSharedWithSource(run, name))
    return;
  if (emitted.space != source.space)
    undecided(name + " lies in another address space than in the source");
  if ((emitted.linkage == Imported) != (source.linkage == Imported))
    undecided(name + " is defined only in the " + (source.linkage == Imported ? "code" : "source"));
  // Nothing outside a kernel can see its shared memory.
  bool isSeen = source.linkage == Exported &&
                (source.space == Space::Global || !run.launch.signature.isKernel);
  if (isSeen && emitted.linkage != Exported)
    undecided("other modules can name " + name + " only in the source");
  if (isSeen && emitted.size && emitted.size < source.size)
    fault(name + ", which has " + Twine(emitted.size) + " bytes here, has " + Twine(source.size) +
          " in the source");
  if (isSeen && source.initializer && emitted.bytes)
    requireSameBytes(name, *source.initializer, *emitted.bytes);

  uint64_t least = source.linkage == Imported
                       ? std::max(emitted.alignment, source.declaredAlignment)
                       : emitted.alignment;
  if (least < source.size && isSharedWithSource(run, name))
    run.variableAlignments.emplace(name, least);
  // A definition gives an alignment, and a declaration relies on one. Dynamic shared memory gets
  // what it asks for.
  bool relies = source.linkage == Imported && source.space == Space::Global;
  if (relies ? emitted.alignment <= source.declaredAlignment
             : emitted.alignment >= source.declaredAlignment)
    return;
  std::string difference = (name + " has an alignment of " + Twine(emitted.alignment) +
                            ", and of " + Twine(source.declaredAlignment) + " in the source")
                               .str();
  if (isSeen)
    fault(difference);
  if (!run.launch.isConcrete())
    needConcreteInputs(difference);
}

uint64_t shareWithSource(Run &run, StringRef name, uint64_t size,
                         std::optional<ArrayRef<uint8_t>> definition) {
  Region &region = *regionOfSource(run, name);
  if (definition)
    requireSameBytes(name, region.buffer->definition, *definition);
  region.definedSize = size;
  return region.buffer->address;
}

uint64_t placeDynamicSharedMemory(Run &run, uint64_t alignment) {
  constexpr StringLiteral name = "the dynamic shared memory";
  std::optional<uint64_t> bytes = run.launch.environment.sharedBytes;
  if (!bytes)
    undecided(unknownSharedBytes);
  // All such arrays start at one address.
  for (const auto &[address, region] : run.memory.state().regions)
    if (region.buffer->name == name)
      return address;
  return allocateLeastAligned(
      run, {.name = name.str(), .space = Space::Shared, .size = *bytes, .isOutput = false},
      alignment);
}

void allocateSharedSegment(Run &run, uint64_t fixedBytes, bool mayUseMore) {
  std::optional<uint64_t> dynamicBytes = run.launch.environment.sharedBytes;
  bool hasDynamicSource = any_of(run.launch.buffers, [](const Buffer &buffer) {
    return buffer.space == Space::Shared && buffer.isOpenEnded && !buffer.isArgument;
  });
  run.memory.allocateSegment(Space::Shared,
                             fixedBytes + (hasDynamicSource ? 0 : dynamicBytes.value_or(0)));
  run.memory.state().mayHaveMoreShared = mayUseMore && !dynamicBytes && !hasDynamicSource;
}

uint64_t allocateLeastAligned(Run &run, const Global &variable, uint64_t alignment) {
  // Allocations start at multiples of this, and lie at least as far apart.
  constexpr uint64_t gap = 4096;
  uint64_t address = run.memory.allocate(variable);
  bool isOfEarlierWorkgroup = address % gap != 0;
  if (isOfEarlierWorkgroup)
    return address;
  auto &regions = run.memory.state().regions;
  auto region = regions.extract(address);
  address += alignment % gap;
  region.key() = region.mapped().buffer->address = address;
  regions.insert(std::move(region));
  return address;
}

} // namespace lanecheck
