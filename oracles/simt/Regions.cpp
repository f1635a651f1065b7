// Where the memory of a run lies, and how far an access may go.
#include "oracles/simt/MemoryState.h"
#include "oracles/simt/Stop.h"
#include "oracles/terms/MemoryBudget.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace lanecheck {

/// A compiler may widen an aligned load past the end of an object, up to its widest load.
constexpr uint64_t widestLoad = 64;
/// A narrow atomic becomes a compare-and-swap of the word round it.
constexpr uint64_t wordBytes = 4;
/// A run's own memory starts past the segment at offset 0.
constexpr uint64_t maxSegmentBytes = 1 << 24;

void Memory::State::adoptNewBuffers() {
  while (launchRegions.size() < launch.buffers.size()) {
    Buffer &buffer = launch.buffers[launchRegions.size()];
    Region &region = regions[buffer.address] = {&buffer, std::vector<Contents>(1)};
    region.isOfLaunch = true;
    launchRegions.push_back(&region);
  }
}

Region &Memory::State::addRegion(const Global &global, uint64_t address) {
  if (global.size > maxSegmentBytes)
    undecided("'" + global.name + "' is larger than " + Twine(maxSegmentBytes) + " bytes");
  Buffer &buffer = ownBuffers.emplace_back(global);
  buffer.isOutput = false;
  buffer.address = address;
  bool isPerThread = global.space == Space::Private;
  // Lanes past the last thread have private memory too: AMDGPU code spills whole registers.
  unsigned lanes = launch.waveCount() * launch.waveSize();
  return regions[address] = {&buffer, std::vector<Contents>(isPerThread ? lanes : 1), isPerThread};
}

bool Memory::State::isPaired(const Buffer &buffer) const {
  if (buffer.space == Space::Shared && !buffer.isArgument && hidesSharedGlobals)
    return false;
  return buffer.isOutput && !is_contained(reshapedVariables, &buffer);
}

std::pair<Region *, uint64_t> Memory::State::regionAt(uint64_t address) {
  adoptNewBuffers();
  if (sharedSegmentAlias && address - sharedWindow < maxSegmentBytes)
    address += sharedSegmentAlias->buffer->address - sharedWindow;
  auto after = regions.upper_bound(address);
  if (after != regions.end() && address >= alignDown(after->first, wordBytes))
    return {&after->second, address - after->first};
  uint64_t farthest = launch.environment.runsLastOnly ? Launch::maxFarBytes : UINT32_MAX / 2;
  if (after == regions.begin() || address - std::prev(after)->first > farthest)
    return {};
  return {&std::prev(after)->second, address - std::prev(after)->first};
}

void Memory::State::noteAlignment(Region &region, const Access &access) {
  Buffer &buffer = *region.buffer;
  if (!buffer.isArgument && side == Side::Source)
    buffer.alignment = std::max<uint64_t>(buffer.alignment, access.alignment);
  if (!buffer.isArgument || access.alignment <= buffer.sureAlignment)
    return;
  if (side == Side::Source) {
    buffer.alignment = std::max<uint64_t>(buffer.alignment, access.alignment);
    if (access.guard.isTrue())
      buffer.sureAlignment = access.alignment;
  }
  // It is aligned by luck, or the code has looked at the address. Another place will tell.
  if (access.alignment > buffer.alignment)
    noteUseOf(Circumstance::Addresses);
  else
    region.alignments.insert({access.alignment, access.guard});
}

/// The bytes of one aligned block of this size are all there, or none of them.
static uint64_t granuleOf(const Buffer &buffer, const Access &access, uint64_t offset,
                          bool isStore) {
  bool isOfUpdatedWord = false;
  for (uint64_t byte = 0; byte < wordBytes && !buffer.uses.empty(); ++byte)
    isOfUpdatedWord |= buffer.uses.at(offset + byte) & AtomicUpdated;
  if (isStore)
    return access.isAtomic ? wordBytes : 1;
  if (!buffer.isArgument)
    return widestLoad;
  return std::clamp<uint64_t>(std::max<uint64_t>(buffer.alignment, access.alignment),
                              isOfUpdatedWord ? wordBytes : 1, widestLoad);
}

Place Memory::State::locate(const Access &access, bool isStore) {
  if (const char *reason = MemoryBudget::shortage())
    undecidedForCount(reason + (", at line " + Twine(access.line)));
  uint64_t size = access.type.bytes();
  auto fail = [&](const Twine &where) {
    if (mayHaveMoreShared && access.address - sharedWindow < maxSegmentBytes)
      undecided(unknownSharedBytes);
    if (!access.guard.isTrue())
      needConcreteInputs("whether an access is in bounds depends on data");
    fault("thread " + Twine(access.thread) + (isStore ? " stores " : " loads ") + Twine(size) +
          " bytes " + where + ", at line " + Twine(access.line));
  };

  auto [region, offset] = regionAt(access.address);
  bool isBefore = static_cast<int64_t>(offset) < 0;
  if (!region || (isBefore && side == Side::Source)) {
    if (side == Side::Source && access.address < Launch::maxFarBytes &&
        launch.environment.nullParameter)
      fail("through a null pointer");
    if (side == Side::Source)
      undecidedForCount("an access outside the known buffers, at line " + Twine(access.line));
    fail("outside every buffer");
  }
  Buffer &buffer = *region->buffer;
  uint64_t end = offset + size;
  bool grows = buffer.isOpenEnded && (buffer.space != Space::Shared || buffer.isArgument ||
                                      !launch.environment.sharedBytes);
  if (side == Side::Source) {
    bool mayBeFar = launch.environment.runsLastOnly && buffer.space == Space::Global;
    if (!mayBeFar && end > Launch::maxBufferBytes && (buffer.isOpenEnded || end <= buffer.size))
      undecidedForCount("an access more than " + Twine(Launch::maxBufferBytes) + " bytes into '" +
                        buffer.name + "', at line " + Twine(access.line));
    if (grows)
      buffer.size = std::max(buffer.size, end);
  } else if (access.address & (access.alignment - 1)) {
    fail("at an address that is not aligned to " + Twine(access.alignment) + ", in " + buffer.name);
  }
  noteAlignment(*region, access);

  uint64_t granule = side == Side::Source || isIr ? 1 : granuleOf(buffer, access, offset, isStore);
  // From the start of the granule that the last byte lies in, which may be before the buffer.
  auto needed = static_cast<int64_t>(alignDown(buffer.address + end - 1, granule) - buffer.address);
  Reach reach{offset, static_cast<uint64_t>(std::max<int64_t>(needed, 0)) + 1, access.thread,
              access.guard};
  if (uint64_t room = std::min(buffer.size, region->definedSize);
      reach.size > room || (isBefore && granule < wordBytes))
    fail("out of bounds, at byte " + Twine(static_cast<int64_t>(offset)) + " of " + buffer.name +
         ", which has " + Twine(room));
  if (grows && reach.size > region->sureReach.size)
    (access.guard.isTrue() ? region->sureReach : region->guardedReaches.emplace_back()) = reach;
  return {region, &region->contents[region->isPerThread ? access.thread : 0], offset};
}

void Memory::promiseAlignment(const Access &access) {
  if (Region *region = impl->regionAt(access.address).first; region)
    impl->noteAlignment(*region, access);
}

bool Memory::staysInObject(uint64_t from, uint64_t to) {
  impl->adoptNewBuffers();
  // Either may lie before its buffer, so that is the one whose bytes are nearest.
  auto distanceOf = [&](const auto &entry) {
    uint64_t start = entry.first, end = start + entry.second.buffer->size;
    return from < start ? start - from : from - std::min(from, end);
  };
  auto &regions = impl->regions;
  auto nearest = regions.upper_bound(from);
  if (nearest != regions.begin() &&
      (nearest == regions.end() || distanceOf(*std::prev(nearest)) <= distanceOf(*nearest)))
    --nearest;
  if (nearest == regions.end() || distanceOf(*nearest) > Launch::maxFarBytes)
    return from == to || side() == Side::Source;
  Buffer &buffer = *nearest->second.buffer;
  auto [low, high] = std::minmax(
      {static_cast<int64_t>(from - nearest->first), static_cast<int64_t>(to - nearest->first)});
  if (side() == Side::Source && buffer.isOpenEnded) {
    buffer.lowestPromised = std::min(buffer.lowestPromised, low);
    buffer.highestPromised = std::max(buffer.highestPromised, high);
  }
  return low == high ||
         (low >= buffer.lowestPromised &&
          high <= std::max(buffer.highestPromised, static_cast<int64_t>(buffer.size)));
}

void Memory::startWorkgroup(unsigned number) {
  State &state = *impl;
  state.ordering.startWorkgroup(number);
  for (auto entry = state.regions.lower_bound(sharedWindow); entry != state.regions.end();) {
    Region &region = entry->second;
    region.contents = std::vector<Contents>(region.isOfLaunch ? 1 : 0);
    if (region.isOfLaunch)
      ++entry;
    else
      state.pastRegions.push_back(state.regions.extract(entry++));
  }
  for (Space space : {Space::Shared, Space::Private})
    state.allocatedInSpace[static_cast<unsigned>(space)] = 0;
}

uint64_t Memory::allocate(const Global &global) {
  constexpr uint64_t gap = 4096, room = 15 * maxSegmentBytes;
  // The workgroups share the module's variables.
  if (global.space == Space::Global && global.initializer && impl->launch.workgroupCount() > 1)
    for (const Buffer &buffer : impl->ownBuffers)
      if (buffer.name == global.name && buffer.initializer == global.initializer)
        return buffer.address;
  uint64_t &allocated = impl->allocatedInSpace[static_cast<unsigned>(global.space)];
  uint64_t base = global.space == Space::Global ? uint64_t(0x80) << 32 : maxSegmentBytes;
  uint64_t address = windowOf(global.space) + base + allocated;
  impl->addRegion(global, address);
  allocated += alignTo(global.size, gap) + gap;
  if (allocated > room)
    undecided("more than " + Twine(room) + " bytes of memory are allocated");
  return address;
}

void Memory::allocateSegment(Space space, uint64_t size) {
  impl->adoptNewBuffers();
  if (space == Space::Shared) {
    SmallVector<Buffer *> globals;
    for (Buffer &buffer : impl->launch.buffers)
      if (buffer.space == space && !buffer.isArgument)
        globals.push_back(&buffer);
    // A global of no stated size lies behind the segment, which is then empty.
    if (globals.size() == 1 && size == (globals[0]->isOpenEnded ? 0 : globals[0]->size)) {
      impl->sharedSegmentAlias = &impl->regions[globals[0]->address];
      return;
    }
    impl->hidesSharedGlobals = size != 0 || globals.size() > 1;
    for (Buffer *global : globals)
      if (global->isOpenEnded)
        size = alignTo(size, widestLoad) + global->size;
  }
  impl->addRegion({.name = space == Space::Shared ? "shared memory" : "private memory",
                   .space = space,
                   .size = size},
                  windowOf(space));
}

} // namespace lanecheck
