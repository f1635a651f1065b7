#include "oracles/simt/Log.h"
#include "oracles/simt/Stop.h"
#include "oracles/terms/Walk.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace lanecheck {

std::string Place::name() const {
  return "byte " + itostr(static_cast<int64_t>(offset)) + " of " + region->buffer->name;
}

Memory::State::State(Launch &launch, Side side)
    : launch(launch), terms(launch.terms), side(side), ordering(launch) {}

Value Memory::State::piece(const Store *store, Place place, ScalarType type) {
  unsigned size = type.bytes();
  if (store)
    return {terms.extract(store->value.bits, 8 * (place.offset - store->offset), 8 * size),
            store->value.poison};

  Buffer &buffer = *place.region->buffer;
  buffer.wasReadFirst |= side == Side::Source;
  // A plain function's caller may have written the module's shared variables.
  bool mayBeWritten = buffer.isArgument || buffer.space == Space::Global ||
                      (buffer.isOutput && !launch.signature.isKernel);
  bool holdsInputs = !buffer.initializer && mayBeWritten &&
                     (buffer.isOutput || side == Side::Source || launch.addressOf(buffer.name));
  // The rest of the first and last word counts, for a narrow atomic must leave it as it was.
  uint64_t inputsEnd = holdsInputs ? alignTo(buffer.address + buffer.size, 4) - buffer.address : 0;
  if (uint64_t end = std::min(buffer.size, inputsEnd);
      place.offset < end && place.offset + size <= end)
    return {launch.initialContents(buffer, place.offset, type),
            launch.initialPoison(buffer, place.offset, size)};

  // An empty initializer stands for `undef`.
  bool hasValue = buffer.initializer && (buffer.isArgument || !buffer.initializer->empty());
  SmallVector<Term, 16> bytes;
  for (uint64_t offset = place.offset; offset != place.offset + size; ++offset) {
    if (static_cast<int64_t>(offset) < 0) {
      constexpr uint8_t neighbour = 0xc5;
      bytes.push_back(terms.constant(8, neighbour));
    } else if (offset < inputsEnd) {
      bytes.push_back(launch.initialContents(buffer, offset, ScalarType::integer(8)));
    } else if (hasValue && offset < buffer.size) {
      const std::vector<uint8_t> &given = *buffer.initializer;
      bytes.push_back(terms.constant(8, offset < given.size() ? given[offset] : 0));
    } else {
      hasReadInitialPoison |= buffer.startsAsPoison;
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

Scope Memory::State::widestDistance(Place place) const {
  if (launch.workgroupCount() > 1 && place.region->buffer->space == Space::Global)
    return Scope::Device;
  return launch.waveCount() > 1 ? Scope::Workgroup : Scope::Wave;
}

Event Memory::State::stamp(const Access &access, Place place) {
  if (place.region->isPerThread)
    return {.thread = ordering.threadInRun(access.thread)};
  bool isShared = place.region->buffer->space == Space::Shared;
  Scope scope = access.isAtomic ? access.scope : Scope::Thread;
  return ordering.stamp({.thread = access.thread,
                         .queue = isShared ? Queue::Shared : access.queue,
                         // Only its own workgroup can see shared memory.
                         .scope = isShared ? std::min(scope, Scope::Workgroup) : scope,
                         .order = access.order,
                         .guard = access.guard,
                         .horizon = access.horizon});
}

uint8_t Memory::State::usesAt(Place place) const {
  const Buffer &buffer = *place.region->buffer;
  return buffer.space == Space::Shared && !place.region->isOfLaunch ? launch.usesOfShared
                                                                    : buffer.uses.at(place.offset);
}

Access Memory::State::classify(Access access, Place place, Use use) {
  Buffer &buffer = *place.region->buffer;
  if (side == Side::Source && (access.isAtomic || access.isVolatile)) {
    uint8_t uses =
        (access.isAtomic ? use : 0) | (access.isVolatile && use == AtomicLoad ? VolatileLoad : 0);
    for (uint64_t byte : seq(place.offset, place.offset + access.type.bytes()))
      buffer.uses[byte] |= uses;
    if (buffer.space == Space::Shared)
      launch.usesOfShared |= uses;
    synchronises = true;
  } else if (access.mayBeAtomic) {
    access.isAtomic = usesAt(place) & use;
  }
  synchronises |= access.cacheScope > Scope::Wave;
  if (access.isAtomic)
    noteUseOf(Circumstance::OtherThreads);
  return access;
}

const Store &Memory::State::write(Place place, const Access &access, Value value, bool isUpdate) {
  unsigned size = access.type.bytes();
  Store &store = stores.emplace_back();
  store.access = access;
  store.event = stamp(access, place);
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
  place.region->buffer->isWritten |= side == Side::Source;

  bool isPlain = store.event.scope < widestDistance(place);
  store.previous.resize(size);
  for (unsigned index = size; index-- > 0;) {
    Contents::Byte &byte = place.contents->bytes[place.offset + index];
    store.previous[index] = byte.newest;
    if (const Store *older = byte.newest) {
      byte.hasSeveralWriters |= older->event.thread != store.event.thread;
      store.followsOtherWorkgroup |=
          older->followsOtherWorkgroup ||
          ordering.distance(older->event, store.event) > Scope::Workgroup;
    }
    byte.newest = &store;
    if (isPlain)
      byte.newestPlain = &store;
    if (!isUpdate)
      byte.newestOverwrite = &store;
  }
  if (access.isAtomic && !place.region->isPerThread)
    ordering.noteAtomic(store.event, access.address, /*writes=*/true);
  return store;
}

Memory::Memory(Launch &launch, Side side) : impl(std::make_unique<State>(launch, side)) {}
Memory::~Memory() = default;

Memory::Side Memory::side() const { return impl->side; }

bool Memory::hasReadInitialPoison() const { return impl->hasReadInitialPoison; }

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

/// Which value each byte has in a cell that changes by itself: see `Input::version`.
static SmallVector<unsigned, 16> versionsOf(Memory::State &state, Place place,
                                            const Access &access) {
  constexpr unsigned lastVersion = 7;
  const Buffer &buffer = *place.region->buffer;
  if (!access.isVolatile || !state.launch.environment.changesVolatileCells ||
      !place.region->isOfLaunch || buffer.space != Space::Global || buffer.initializer)
    return {};
  unsigned thread = state.ordering.threadInRun(access.thread);
  SmallVector<unsigned, 16> versions(access.type.bytes());
  for (auto [byte, version] : enumerate(versions))
    if (buffer.uses.at(place.offset + byte) & VolatileLoad &&
        !place.contents->at(place.offset + byte).newest)
      version =
          std::min<unsigned>(state.volatileReads[{access.address + byte, thread}]++, lastVersion);
  if (all_of(versions, std::logical_not()))
    return {};
  concrete(access.guard, "whether a volatile load is repeated");
  return versions;
}

static Value readVersions(Memory::State &state, Place place, ScalarType type,
                          ArrayRef<unsigned> versions) {
  Buffer &buffer = *place.region->buffer;
  if (!versions.empty() && all_equal(versions))
    return {state.launch.initialContents(buffer, place.offset, type, versions.front())};
  Value value = state.read(place, type);
  for (auto [byte, version] : enumerate(versions))
    if (version)
      value.bits =
          state.terms.insert(value.bits, 8 * byte,
                             state.launch.initialContents(buffer, place.offset + byte,
                                                          ScalarType::integer(8), version));
  return value;
}

Value Memory::State::load(Place place, const Access &access) {
  if (isProbingLoop && !place.region->isPerThread)
    return {terms.variable(VariableKind::Unknown, access.type.width)};
  // A compare-and-swap loop on constants ends only if the unwritten rest of its word is one too.
  Buffer &buffer = *place.region->buffer;
  bool endsInWord =
      alignDown(place.offset, 4) < buffer.size && place.offset + access.type.bytes() > buffer.size;
  bool mayStartLoop =
      access.mayBeAtomic && buffer.space == Space::Shared && launch.usesOfShared & AtomicUpdated;
  if (side == Side::Emitted && launch.isConcrete() &&
      (access.isAtomic || endsInWord || mayStartLoop))
    place.contents->undefinedWords.try_emplace(place.offset / 4, terms.constant(32, 0xa5c3e187));
  Value value = readVersions(*this, place, access.type, versionsOf(*this, place, access));
  if (!place.region->isPerThread) {
    Event event = stamp(access, place);
    value = raceLoad(place, access, event, value);
    if (access.isAtomic && !(access.discardsResult && side == Side::Emitted))
      ordering.noteAtomic(event, access.address, /*writes=*/false);
  }
  if (side == Side::Emitted && access.type.width % 8 != 0)
    return {loadedWithPadding(terms, value.bits, access.type.width), value.poison};
  return {terms.trunc(value.bits, access.type.width), value.poison};
}

/// A loop of updates is more often a compare-and-swap for each lane than a wait, so it costs less.
constexpr unsigned costOfUpdate = 1, costOfLoad = 64, pollsInOneTurn = 16 * costOfLoad;

bool Memory::shouldYield() { return impl->polls > pollsInOneTurn; }

/// What a run allocates in global and private memory, such as its arguments, no one else sees.
static bool isLogged(const Memory::State &state, Place place) {
  return !state.isProbingLoop &&
         (place.region->isOfLaunch || place.region->buffer->space == Space::Shared);
}

Value Memory::load(const Access &given) {
  if (given.guard.isFalse())
    return {impl->terms.zero(given.type.width)};
  Place place = impl->locate(given, /*isStore=*/false);
  Access access = impl->classify(given, place, AtomicLoad);
  if (!place.region->isOfLaunch)
    for (auto [start, size, circumstance] : impl->watches)
      if (access.address < start + size && start < access.address + access.type.bytes())
        impl->noteUseOf(circumstance);
  if (access.isAtomic || (access.isVolatile && impl->usesAt(place) & VolatileLoad))
    impl->notePoll(instructionCount, costOfLoad);
  Value value = impl->load(place, access);
  // Such a load can only be the first guess of a compare-and-swap loop. Another thread may prove
  // it wrong, so on constants it is. No other thread reaches private memory.
  if (impl->side == Side::Emitted && impl->launch.isConcrete() &&
      place.region->buffer->space != Space::Private)
    for (unsigned byte : seq(access.type.width / 8))
      if (isOnlyUpdated(*place.region->buffer, place.offset + byte))
        value.bits = impl->terms.insert(
            value.bits, 8 * byte, impl->terms.bitNot(impl->terms.extract(value.bits, 8 * byte, 8)));
  if (isLogged(*impl, place))
    impl->log.push_back({Record::Kind::Load, access, impl->loadsSinceBarrier.back().event,
                         place.region, place.offset, instructionCount});
  return impl->reread(now(), place, access.type, value);
}

void Memory::store(const Access &given, Value value) {
  if (given.guard.isFalse())
    return;
  Place place = impl->locate(given, /*isStore=*/true);
  Access access = impl->classify(given, place, AtomicStore);
  const Store &store = impl->write(place, access, value, /*isUpdate=*/false);
  if (isLogged(*impl, place))
    impl->log.push_back({Record::Kind::Store, access, store.event, place.region, place.offset,
                         instructionCount, value});
}

Value Memory::atomic(const Access &plainAccess, Op step, function_ref<Value(Value)> update) {
  Access access = plainAccess;
  access.isAtomic = true;
  access.mayBeAtomic = false;
  if (access.guard.isFalse())
    return {impl->terms.zero(access.type.width)};
  Place place = impl->locate(access, /*isStore=*/true);
  impl->classify(access, place, AtomicUpdated);
  impl->notePoll(instructionCount, costOfUpdate);

  // Updates may commute with each other, but never with a store.
  impl->sawUnorderedAtomic |= impl->mayPrecedeAtomicStore(place, access);
  SaveAndRestore notAnUpdate(impl->sawUnorderedAtomic, false);
  // A machine's updates all count as volatile, and the source's do not.
  Access read = access;
  read.isVolatile = false;
  Value old = impl->load(place, read);
  if (!impl->loadsSinceBarrier.empty() && impl->loadsSinceBarrier.back().access.isAtomic)
    impl->loadsSinceBarrier.back().isPartOfUpdate = true;
  if (impl->sawUnorderedAtomic)
    impl->unorderedUpdates.push_back(impl->atomicUpdates.size());
  AtomicUpdate record{.address = access.address,
                      .type = access.type,
                      .step = step == Op::Sub ? Op::Add : step,
                      .guard = access.guard,
                      .epoch = impl->ordering.epoch(),
                      .thread = impl->ordering.threadInRun(access.thread)};
  auto open = [&] { return impl->terms.variable(VariableKind::Unspecified, access.type.width); };
  if (impl->leavesAtomicOrderOpen)
    record.cellBefore = std::exchange(old.bits, open());
  // The log has an update at the time of its write, which comes next.
  old = impl->reread(now() + 1, place, access.type, old);
  Value updated = update(old);
  if (impl->side == Side::Source && place.region->isOfLaunch) {
    bool mayBeLoad = access.scope < leastSharedScope(impl->launch) || access.isComparing ||
                     updated.bits == old.bits;
    for (uint64_t byte : seq(place.offset, place.offset + access.type.bytes()))
      place.region->buffer->uses[byte] |= mayBeLoad ? Loaded : Contested;
  }
  record.old = old.bits;
  record.updated = updated.bits;
  if (impl->leavesAtomicOrderOpen) {
    record.cellAfter = updated.bits = open();
    access.guard = Term::boolean(true);
  }
  const Store &store = impl->write(place, access, updated, /*isUpdate=*/true);
  if (isLogged(*impl, place))
    impl->log.push_back({Record::Kind::Update, access, store.event, place.region, place.offset,
                         instructionCount, updated, step});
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

void Memory::watch(uint64_t address, uint64_t size, Circumstance circumstance) {
  impl->watches.push_back({address, size, circumstance});
}

Time Memory::now() const { return impl->ordering.now(); }

const Horizon *Memory::keep(const Horizon &horizon) {
  return &impl->horizons.emplace_back(horizon);
}

void Memory::fence(unsigned thread, const Fence &fence, Term guard) {
  impl->synchronises = true;
  impl->noteUseOf(Circumstance::OtherThreads);
  impl->ordering.fence(thread, fence, guard);
}

void Memory::arriveAtBarrier(unsigned wave, const Horizon *horizon) {
  impl->ordering.arrive(wave, horizon);
}

void Memory::returnToCaller(unsigned wave, function_ref<const Horizon *(Space, bool)> horizonOf) {
  for (Space space : {Space::Global, Space::Shared})
    impl->horizonsOnReturn[wave][space == Space::Shared] = {horizonOf(space, false),
                                                            horizonOf(space, true)};
}

void Memory::noteFailedExchange() {
  if (!impl->log.empty() && impl->log.back().event.time == now())
    impl->log.back().kind = Record::Kind::FailedExchange;
}

void Memory::barrier(Fenced fenced) {
  impl->ordering.barrier(fenced);
  impl->findLateStores();
}

void Memory::waveBarrier(unsigned wave, uint64_t lanes) { impl->ordering.waveBarrier(wave, lanes); }
void Memory::noteExchange(unsigned wave, uint64_t lanes) {
  impl->ordering.noteExchange(wave, lanes);
}

} // namespace lanecheck
