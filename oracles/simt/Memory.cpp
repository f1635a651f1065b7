#include "oracles/simt/MemoryState.h"
#include "oracles/simt/Stop.h"
#include "oracles/terms/Walk.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace lanecheck {

/// A compiler may widen an aligned load past the end of an object, up to its widest load.
constexpr uint64_t widestLoad = 64;
/// A run's own memory starts past the segment at offset 0.
constexpr uint64_t maxSegmentBytes = 1 << 24;

std::string Place::name() const { return "byte " + utostr(offset) + " of " + region->buffer->name; }

Memory::State::State(Launch &launch, Side side)
    : launch(launch), terms(launch.terms), side(side),
      ordering(launch.waveSize(), launch.waveCount()) {}

void Memory::State::adoptNewBuffers() {
  for (; adoptedBuffers < launch.buffers.size(); ++adoptedBuffers) {
    Buffer &buffer = launch.buffers[adoptedBuffers];
    regions[buffer.address] = {&buffer, std::vector<Contents>(1)};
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

Place Memory::State::locate(const Access &access, bool isStore) {
  adoptNewBuffers();
  uint64_t address = access.address, size = access.type.bytes();
  if (sharedSegmentAlias && address - sharedWindow < maxSegmentBytes)
    address += sharedSegmentAlias->buffer->address - sharedWindow;
  auto fail = [&](const Twine &where) {
    if (!access.guard.isTrue())
      needConcreteInputs("whether an access is in bounds depends on data");
    fault("thread " + Twine(access.thread) + (isStore ? " stores " : " loads ") + Twine(size) +
          " bytes " + where + ", at line " + Twine(access.line));
  };

  auto after = regions.upper_bound(address);
  if (after == regions.begin() || address - std::prev(after)->first > UINT32_MAX / 2) {
    if (side == Side::Source)
      undecidedForCount("an access outside the known buffers, at line " + Twine(access.line));
    fail("outside every buffer");
  }
  Region &region = std::prev(after)->second;
  Buffer &buffer = *region.buffer;
  uint64_t offset = address - buffer.address, end = offset + size;
  if (side == Side::Source && end > Launch::maxBufferBytes &&
      (buffer.isOpenEnded || end <= buffer.size))
    undecidedForCount("an access more than " + Twine(Launch::maxBufferBytes) + " bytes into '" +
                      buffer.name + "', at line " + Twine(access.line));
  if (side == Side::Source && buffer.isOpenEnded)
    buffer.size = std::max(buffer.size, end);
  bool mayOverhang = side == Side::Emitted && !isStore;
  // A narrow atomic becomes a compare-and-swap of the word round it.
  uint64_t granule = mayOverhang ? widestLoad : side == Side::Emitted && access.isAtomic ? 4 : 1;
  Reach reach{offset, alignDown(end - 1, granule) + 1, access.thread, access.guard};
  if (uint64_t room = std::min(buffer.size, region.definedSize); reach.size > room)
    fail("out of bounds, at byte " + Twine(offset) + " of " + buffer.name + ", which has " +
         Twine(room));
  if (buffer.isOpenEnded && reach.size > region.sureReach.size)
    (access.guard.isTrue() ? region.sureReach : region.guardedReaches.emplace_back()) = reach;
  return {&region, &region.contents[region.isPerThread ? access.thread : 0], offset};
}

Value Memory::State::piece(const Store *store, Place place, ScalarType type) {
  unsigned size = type.bytes();
  if (store)
    return {terms.extract(store->value.bits, 8 * (place.offset - store->offset), 8 * size),
            store->value.poison};

  Buffer &buffer = *place.region->buffer;
  bool holdsInputs = !buffer.initializer && (buffer.isArgument || buffer.space == Space::Global) &&
                     (buffer.isOutput || side == Side::Source || launch.addressOf(buffer.name));
  // The rest of the last word counts, for a narrow atomic must leave it as it was.
  uint64_t inputsEnd = holdsInputs ? alignTo(buffer.size, 4) : 0;
  if (place.offset + size <= std::min(buffer.size, inputsEnd))
    return {launch.initialContents(buffer, place.offset, type)};

  // An empty initializer stands for `undef`.
  bool hasValue = buffer.initializer && (buffer.isArgument || !buffer.initializer->empty());
  SmallVector<Term, 16> bytes;
  for (uint64_t offset = place.offset; offset < place.offset + size; ++offset) {
    if (offset < inputsEnd) {
      bytes.push_back(launch.initialContents(buffer, offset, ScalarType::integer(8)));
    } else if (hasValue && offset < buffer.size) {
      const std::vector<uint8_t> &given = *buffer.initializer;
      bytes.push_back(terms.constant(8, offset < given.size() ? given[offset] : 0));
    } else {
      Term &word = place.contents->undefinedWords[offset / 4];
      if (!word)
        word = terms.variable(
            side == Side::Source ? VariableKind::Unspecified : VariableKind::Undefined, 32,
            "unwritten memory at byte " + Twine(offset) + " of " + buffer.name);
      bytes.push_back(terms.extract(word, 8 * (offset % 4), 8));
    }
  }
  return {terms.concat(bytes)};
}

Value Memory::State::read(Place place, ScalarType type) {
  SmallVector<Term, 4> pieces;
  Term poison = Term::boolean(false);
  forEachRun(
      type.bytes(), [&](uint64_t byte) { return place.contents->at(place.offset + byte).newest; },
      [&](uint64_t from, unsigned count, const Store *store) {
        Value value = piece(store, place.plus(from), typeOfPiece(type, count));
        pieces.push_back(value.bits);
        poison = terms.bitOr(poison, value.poison);
      });
  return {terms.concat(pieces), poison};
}

void Memory::State::write(Place place, const Access &access, Value value, bool isUpdate) {
  unsigned size = access.type.bytes();
  std::vector<Contents::Byte> &bytes = place.contents->bytes;
  if (bytes.size() < place.offset + size)
    bytes.resize(place.offset + size);

  Store &store = stores.emplace_back();
  store.access = access;
  store.event = ordering.next(access.thread);
  store.offset = place.offset;
  value.bits = terms.zext(value.bits, 8 * size);
  if (!place.region->isPerThread)
    value = raceStore(place, store, value);
  if (!access.guard.isTrue()) {
    Value old = read(place, access.type);
    value = {terms.select(access.guard, value.bits, old.bits),
             terms.select(access.guard, value.poison, old.poison)};
  }
  store.value = value;

  for (Contents::Byte &byte : MutableArrayRef(bytes).slice(place.offset, size)) {
    store.previous.push_back(byte.newest);
    byte.hasSeveralWriters |= byte.newest && byte.newest->event.thread != access.thread;
    byte.newest = &store;
    if (!access.isAtomic)
      byte.newestPlain = &store;
    if (!isUpdate)
      byte.newestOverwrite = &store;
  }
}

void Memory::State::store(const Access &access, Value value, bool isUpdate) {
  if (!access.guard.isFalse())
    write(locate(access, /*isStore=*/true), access, value, isUpdate);
  if (access.order.releases && access.guard.isTrue())
    ordering.noteRelease(ordering.next(access.thread), access.address);
}

Memory::Memory(Launch &launch, Side side) : impl(std::make_unique<State>(launch, side)) {}
Memory::~Memory() = default;

uint64_t Memory::allocate(const Global &global) {
  constexpr uint64_t gap = 4096, room = 15 * maxSegmentBytes;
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

/// Only IR that is judged in place of assembly loads a type such as i4. The result is undefined
/// unless a store of that type wrote it, which leaves the padding zero or open. Of all that it may
/// then be, this is a value that is not the low bits.
static Term loadedWithPadding(TermBuilder &terms, Term bytes, unsigned width) {
  Term bits = terms.trunc(bytes, width);
  Term padding = terms.extract(bytes, width, bytes.width() - width);
  // Once open values are pinned, they look like any other.
  if (terms.pin || padding.contains(VariableKind::Unspecified))
    return bits;
  return terms.select(terms.isNonZero(padding), terms.bitNot(bits), bits);
}

Value Memory::load(const Access &access) {
  if (access.guard.isFalse())
    return {impl->terms.zero(access.type.width)};
  Place place = impl->locate(access, /*isStore=*/false);
  if (impl->isProbingLoop && !place.region->isPerThread)
    return {impl->terms.variable(VariableKind::Unknown, access.type.width)};
  // A compare-and-swap loop on constants ends only if the unwritten rest of its word is one too.
  uint64_t size = place.region->buffer->size;
  bool endsInWord = alignDown(place.offset, 4) < size && place.offset + access.type.bytes() > size;
  if (impl->side == Side::Emitted && impl->launch.isConcrete() && (access.isAtomic || endsInWord))
    place.contents->undefinedWords.try_emplace(place.offset / 4,
                                               impl->terms.constant(32, 0xa5c3e187));
  Value value = impl->read(place, access.type);
  if (!place.region->isPerThread)
    value = impl->raceLoad(place, access, impl->ordering.next(access.thread), value);
  if (access.order.acquires && access.guard.isTrue())
    impl->ordering.noteAcquire(impl->ordering.next(access.thread), access.address);
  if (impl->side == Side::Emitted && access.type.width % 8 != 0)
    return {loadedWithPadding(impl->terms, value.bits, access.type.width), value.poison};
  return {impl->terms.trunc(value.bits, access.type.width), value.poison};
}

void Memory::store(const Access &access, Value value) {
  impl->store(access, value, /*isUpdate=*/false);
}

Value Memory::atomic(const Access &plainAccess, Op step, function_ref<Value(Value)> update) {
  Access access = plainAccess;
  access.isAtomic = true;
  if (access.guard.isFalse())
    return {impl->terms.zero(access.type.width)};

  // Updates may commute with each other, but never with a store.
  impl->sawUnorderedAtomic |= impl->mayPrecedeAtomicStore(access);
  SaveAndRestore notAnUpdate(impl->sawUnorderedAtomic, false);
  Value old = load(access);
  if (!impl->loadsSinceBarrier.empty() && impl->loadsSinceBarrier.back().access.isAtomic)
    impl->loadsSinceBarrier.back().isPartOfUpdate = true;
  if (impl->sawUnorderedAtomic)
    impl->unorderedUpdates.push_back(impl->atomicUpdates.size());
  AtomicUpdate record{.address = access.address,
                      .type = access.type,
                      .step = step == Op::Sub ? Op::Add : step,
                      .guard = access.guard,
                      .epoch = impl->ordering.epoch(),
                      .thread = access.thread};
  auto open = [&] { return impl->terms.variable(VariableKind::Unspecified, access.type.width); };
  if (impl->leavesAtomicOrderOpen)
    record.cellBefore = std::exchange(old.bits, open());
  Value updated = update(old);
  record.old = old.bits;
  record.updated = updated.bits;
  if (impl->leavesAtomicOrderOpen) {
    record.cellAfter = updated.bits = open();
    access.guard = Term::boolean(true);
  }
  impl->store(access, updated, /*isUpdate=*/true);
  // Terms cannot tell a result from the cell that it was read from, so it is marked.
  if (impl->side == Side::Emitted && !impl->launch.isConcrete() && step != Op::Select) {
    record.tracer = impl->terms.undefined(1, "the order of atomics");
    old.bits =
        impl->terms.intern(Op::Select, old.bits.width(), {record.tracer, old.bits, old.bits});
  }
  impl->atomicUpdates.push_back(record);
  return old;
}

ArrayRef<AtomicUpdate> Memory::atomicUpdates() const { return impl->atomicUpdates; }

bool Memory::dependsOnAtomicOrder(ArrayRef<Term> used) const {
  if (impl->sawUnorderedAtomic || impl->reliesOnHandoff)
    return true;
  auto bytesOf = [](const AtomicUpdate &update) {
    return seq(update.address, update.address + update.type.bytes());
  };
  // For each byte that updates contest: one of those. All others must be of its kind.
  DenseMap<uint64_t, const AtomicUpdate *> contested;
  for (size_t index : impl->unorderedUpdates)
    for (uint64_t byte : bytesOf(impl->atomicUpdates[index]))
      contested.try_emplace(byte, &impl->atomicUpdates[index]);
  if (contested.empty())
    return false;

  std::vector<Term> traced = variablesIn(impl->terms, used, VariableKind::Undefined);
  return any_of(impl->atomicUpdates, [&](const AtomicUpdate &update) {
    return any_of(bytesOf(update), [&](uint64_t byte) {
      const AtomicUpdate *rival = contested.lookup(byte);
      return rival && (rival->step != update.step || rival->address != update.address ||
                       rival->type.width != update.type.width || !update.tracer ||
                       binary_search(traced, update.tracer));
    });
  });
}

void Memory::watch(uint64_t, uint64_t, Circumstance) {}
Time Memory::now() const { return impl->ordering.next(0).time; }
const Horizon *Memory::keep(const Horizon &horizon) {
  return &impl->horizons.emplace_back(horizon);
}
void Memory::fence(unsigned, const Fence &, Term) {}
void Memory::arriveAtBarrier(unsigned, const Horizon *) {}
void Memory::returnToCaller(unsigned, function_ref<const Horizon *(Space, bool)>) {}
void Memory::noteFailedExchange() {}

void Memory::barrier() {
  impl->findLateStores();
  impl->ordering.barrier();
}

void Memory::waveBarrier(unsigned wave, uint64_t lanes) { impl->ordering.waveBarrier(wave, lanes); }
void Memory::noteExchange(unsigned wave, uint64_t lanes) {
  impl->ordering.noteExchange(wave, lanes);
}

} // namespace lanecheck
