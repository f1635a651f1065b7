// Finds accesses that nothing orders, and puts their possible outcomes into the values.
#include "oracles/simt/MemoryState.h"
#include "oracles/terms/Walk.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace lanecheck {

using Rivals = SmallVector<const Store *, 2>;

/// Emitted code reads an atomic's cell with a plain load before a compare-and-swap loop, where any
/// value will do. Such a load is one more access that depends on the order of the atomics.
static bool toleratesAllAtomics(const Memory::State &state, bool isLoad) {
  return isLoad && state.side == Memory::Side::Emitted && !state.hasStrictLoads;
}

/// Whether both are atomic, each for the other's thread.
static bool areAtomic(const Memory::State &state, Event a, Event b) {
  return std::min(a.scope, b.scope) >= std::max(state.ordering.distance(a, b), Scope::Wave);
}

/// Whether a barrier puts the store, and all that it replaced, before the event.
static bool isBehindBarrier(const Memory::State &state, const Store &store, Event event) {
  return !store.followsOtherWorkgroup && state.ordering.isBehindBarrier(store.event, event);
}

static bool isHandedOver(Memory::State &state, Event earlier, Event later) {
  bool isOrdered = state.ordering.isHandedOver(earlier, later);
  state.reliesOnHandoff |= isOrdered;
  return isOrdered;
}

/// Whether the event comes after this store to the byte, and after all that it replaced.
static bool followsAll(const Memory::State &state, const Store *store, uint64_t byte, Event event) {
  for (; store && !isBehindBarrier(state, *store, event); store = store->below(byte)) {
    if (!state.ordering.isOrdered(store->event, event))
      return false;
    if (store->isSettled)
      break;
  }
  return true;
}

/// The stores to one byte that race with an access, the newest first.
static Rivals rivalsOf(Memory::State &state, Place place, Event event, bool isLoad) {
  Contents::Byte byte = place.contents->at(place.offset);
  const Store *store = byte.newest;
  bool toleratesAll = toleratesAllAtomics(state, isLoad);
  Rivals rivals;
  if (store && store->access.isAtomic && (toleratesAll || event.scope > Scope::Thread)) {
    state.sawUnorderedAtomic =
        state.sawUnorderedAtomic || !followsAll(state, store, place.offset, event);
    if (toleratesAll || event.scope >= state.widestDistance(place))
      store = byte.newestPlain;
  }
  for (; store && !isBehindBarrier(state, *store, event); store = store->below(place.offset)) {
    if (state.ordering.isOrdered(store->event, event)) {
      // What a load finds in a store that it follows has that store's own rivals worked in.
      if (store->isSettled || (isLoad && store->access.guard.isTrue()))
        break;
    } else if (!(toleratesAll && store->access.isAtomic) &&
               !areAtomic(state, store->event, event) &&
               !isHandedOver(state, store->event, event)) {
      rivals.push_back(store);
      // A store needs only to know that it has a rival: the contents hold all outcomes so far.
      if (!isLoad && store->access.guard.isTrue())
        break;
    }
  }
  return rivals;
}

static std::string describe(const Memory::State &state, const Access &access, Event event,
                            StringRef verb) {
  std::string thread = "thread " + std::to_string(access.thread);
  if (state.launch.workgroupCount() > 1)
    thread += " of workgroup " + std::to_string(state.ordering.workgroupOf(event));
  return (thread + " " + verb + " it at line " + Twine(access.line)).str();
}

static std::string describeRace(const Memory::State &state, Place place, const Store &store,
                                const Access &other, Event event, StringRef verb) {
  bool passedBarrier = state.ordering.hasBarrierBetween(store.event, event);
  return "nothing orders two accesses to " + place.name() + ": " +
         describe(state, store.access, store.event, "stores") + ", and " +
         describe(state, other, event, verb) +
         (passedBarrier ? ". The barrier between them lacks a wait, an invalidation or a fence"
                        : "");
}

/// `value` with `other` as a second outcome for its bytes from `from` on, if `condition` holds.
static Value addOutcome(TermBuilder &terms, Value value, unsigned from, Value other, Term condition,
                        function_ref<std::string()> label) {
  Term current = terms.extract(value.bits, 8 * from, other.bits.width());
  if (current == other.bits)
    return value;
  Term either = terms.select(condition, terms.race(current, other.bits, label()), current);
  return {terms.insert(value.bits, 8 * from, either), terms.bitOr(value.poison, other.poison)};
}

Value Memory::State::raceLoad(Place place, const Access &access, Event event, Value value) {
  uint32_t ordinal = loadCount++;
  loadsSinceBarrier.push_back({place, access, event, value.bits, ordinal});

  // For each byte: the stores that the load may have missed, each with the one that it replaced.
  auto missed = [&](uint64_t byte) {
    SmallVector<std::pair<const Store *, const Store *>, 2> pairs;
    for (const Store *rival : rivalsOf(*this, place.plus(byte), event, /*isLoad=*/true))
      pairs.emplace_back(rival, rival->below(place.offset + byte));
    return pairs;
  };
  forEachRun(access.type.bytes(), missed, [&](uint64_t from, unsigned count, const auto &pairs) {
    for (auto [rival, replaced] : pairs)
      value = addOutcome(
          terms, value, from, piece(replaced, place.plus(from), typeOfPiece(access.type, count)),
          rival->access.guard,
          [&] { return describeRace(*this, place.plus(from), *rival, access, event, "loads"); });
  });

  if (auto late = knownLateStores.find(ordinal); late != knownLateStores.end())
    for (const LateStore &store : late->second)
      if (uint64_t from = store.address - access.address;
          from < access.type.bytes() && 8 * from + store.bits.width() <= value.bits.width())
        value =
            addOutcome(terms, value, from, {store.bits}, store.guard, [&] { return store.label; });
  return value;
}

/// If the thread overwrites its own store among rivals, that store can no longer win. Gives the
/// stores that still can, or nothing if that is not the case or they differ in size or have guards.
static std::optional<Rivals> survivorsOf(Memory::State &state, Place place, const Store &store) {
  const Store *newest = place.contents->at(place.offset).newest;
  if (!newest || newest->isSettled || !store.access.guard.isTrue())
    return std::nullopt;
  for (unsigned byte = 1; byte < store.access.type.bytes(); ++byte)
    if (place.contents->at(place.offset + byte).newest != newest)
      return std::nullopt;
  if (!state.storers.contains({place.contents, place.offset, store.event.thread}))
    return std::nullopt;
  Rivals survivors;
  BitVector hasStored(
      state.ordering.threadInRun(state.launch.waveCount() * state.launch.waveSize()));
  for (const Store *older = newest; older && !isBehindBarrier(state, *older, store.event);
       older = older->below(place.offset)) {
    if (older->offset != store.offset || older->access.type.bytes() != store.access.type.bytes() ||
        !older->access.guard.isTrue() || older->access.isAtomic)
      return std::nullopt;
    if (!hasStored[older->event.thread] && !state.ordering.isOrdered(older->event, store.event))
      survivors.push_back(older);
    hasStored.set(older->event.thread);
  }
  return survivors;
}

Value Memory::State::raceStore(Place place, Store &store, Value value) {
  const Access &access = store.access;
  store.own = value;
  store.isUnanimous =
      access.isAtomic && all_of(seq(access.type.bytes()), [&](unsigned index) {
        Contents::Byte byte = place.contents->at(place.offset + index);
        const Store *last = byte.newest;
        return !last || (last == byte.newestOverwrite && last->isUnanimous &&
                         last->offset == store.offset && last->own.bits == value.bits);
      });
  auto keepOrderFree = scope_exit([&, before = sawUnorderedAtomic] {
    if (store.isUnanimous)
      sawUnorderedAtomic = before;
  });
  auto noteRaces = scope_exit([&, known = terms.variables().size()] {
    for (const Variable &race : terms.variables().drop_front(known))
      if (side == Side::Source && race.kind == VariableKind::Schedule)
        storeRaces.insert(race.term);
  });
  auto noteStorer = scope_exit([&] {
    if (!store.isSettled)
      storers.insert({place.contents, place.offset, store.event.thread});
  });
  if (std::optional<Rivals> survivors = survivorsOf(*this, place, store)) {
    store.isSettled = survivors->empty();
    for (const Store *rival : *survivors)
      value = addOutcome(terms, value, 0, rival->own, Term::boolean(true), [&] {
        return describeRace(*this, place, *rival, access, store.event, "stores");
      });
    return value;
  }
  auto rivalsOfByte = [&](uint64_t byte) {
    const Store *newest = place.contents->at(place.offset + byte).newest;
    if (newest && !isBehindBarrier(*this, *newest, store.event))
      store.isSettled &= newest->isSettled && ordering.isOrdered(newest->event, store.event);
    return rivalsOf(*this, place.plus(byte), store.event, /*isLoad=*/false);
  };
  forEachRun(access.type.bytes(), rivalsOfByte, [&](uint64_t from, unsigned count, Rivals rivals) {
    // With one value it is all the same who wins, as when any thread may raise a flag.
    auto ownBits = [&](const Store &writer) {
      return terms.extract(writer.own.bits, 8 * (place.offset + from - writer.offset), 8 * count);
    };
    erase_if(rivals, [&](const Store *rival) {
      return !rival->access.guard.isTrue() && ownBits(*rival) == ownBits(store);
    });
    if (rivals.empty())
      return;
    Term contested = Term::boolean(false);
    for (const Store *rival : rivals)
      contested = terms.bitOr(contested, rival->access.guard);
    value = addOutcome(terms, value, from, read(place.plus(from), typeOfPiece(access.type, count)),
                       contested, [&] {
                         return describeRace(*this, place.plus(from), *rivals[0], access,
                                             store.event, "stores");
                       });
  });
  return value;
}

bool Memory::State::mayPrecedeAtomicStore(Place place, const Access &update) {
  Event event = stamp(update, place);
  return any_of(seq(update.type.bytes()), [&](unsigned byte) {
    const Store *store = place.contents->at(place.offset + byte).newestOverwrite;
    return store && store->access.isAtomic && !place.region->isPerThread &&
           !ordering.isOrdered(store->event, event);
  });
}

namespace {
/// Tells whether one value may be computed from another, by the inputs that they hold.
class Dependence {
public:
  explicit Dependence(const TermPool &terms) : terms(terms) {}

  /// A constant leaves no trace, so anything may depend on it.
  bool mayHold(Term stored, Term loaded) {
    const std::vector<Term> &sources = inputsOf(loaded), &used = inputsOf(stored);
    return sources.empty() ||
           any_of(sources, [&](Term input) { return binary_search(used, input); });
  }

private:
  const std::vector<Term> &inputsOf(Term term) {
    auto [entry, isNew] = inputs.try_emplace(term);
    if (isNew)
      entry->second = variablesIn(terms, term, VariableKind::Input);
    return entry->second;
  }

  const TermPool &terms;
  std::map<Term, std::vector<Term>> inputs;
};
} // namespace

/// Whether a load may come after one of the atomics that wrote this byte later in the run.
static bool mayFollowLaterAtomic(const Ordering &ordering, Event load, const Store *newest,
                                 uint64_t byte) {
  for (const Store *store = newest; store && store->event.time > load.time;
       store = store->below(byte))
    if (store->access.isAtomic && !ordering.isOrdered(load, store->event))
      return true;
  return false;
}

void Memory::State::findLateStores(Fenced isLast) {
  auto isClosed = [&](const Load &load) {
    return load.event.isShared() ? isLast.shared : isLast.global;
  };
  if (isLast.shared) {
    auto closed = std::partition(openLoads.begin(), openLoads.end(), std::not_fn(isClosed));
    loadsSinceBarrier.insert(loadsSinceBarrier.end(), closed, openLoads.end());
    openLoads.erase(closed, openLoads.end());
  }
  Dependence dependence(terms);
  bool toleratesAll = toleratesAllAtomics(*this, /*isLoad=*/true);
  for (const Load &load : loadsSinceBarrier) {
    bool tolerates = toleratesAll || load.event.scope >= widestDistance(load.place);
    Time since = std::max(load.event.time, load.checkedUpTo);
    if (!isClosed(load) &&
        (!ordering.isSettled(load.event) || widestDistance(load.place) > Scope::Workgroup))
      openLoads.emplace_back(load).checkedUpTo = ordering.now();
    auto lateStoresOfByte = [&](uint64_t index) {
      uint64_t offset = load.place.offset + index;
      Contents::Byte byte = load.place.contents->at(offset);
      Rivals late;
      if (!byte.newest ||
          (!byte.hasSeveralWriters && byte.newest->event.thread == load.event.thread))
        return late;
      if ((tolerates || load.access.isAtomic) && !load.isPartOfUpdate && !sawUnorderedAtomic)
        sawUnorderedAtomic = mayFollowLaterAtomic(ordering, load.event, byte.newest, offset);
      for (const Store *store = tolerates ? byte.newestPlain : byte.newest;
           store && store->event.time > since; store = store->below(offset))
        if (!(toleratesAll && store->access.isAtomic) &&
            !areAtomic(*this, load.event, store->event) &&
            !ordering.isOrdered(load.event, store->event) &&
            !isHandedOver(*this, load.event, store->event))
          late.push_back(store);
      return late;
    };
    auto record = [&](uint64_t from, unsigned count, const Rivals &late) {
      Place place = load.place.plus(from);
      Term seen = terms.extract(load.value, 8 * from, 8 * count);
      for (const Store *store : late) {
        Term stored = piece(store, place, ScalarType::integer(8 * count)).bits;
        if (stored != seen &&
            !(exchangesOrderLoads && ordering.hasExchangeBetween(load.event, store->event) &&
              dependence.mayHold(stored, seen)))
          foundLateStores[load.ordinal].push_back(
              {load.access.address + from, stored, store->access.guard,
               describeRace(*this, place, *store, load.access, load.event, "loads")});
      }
    };
    forEachRun(load.access.type.bytes(), lateStoresOfByte, record);
  }
  loadsSinceBarrier.clear();
  storers.clear();
}

} // namespace lanecheck
