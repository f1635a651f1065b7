#include "oracles/simt/Aliasing.h"

#include "oracles/simt/MemoryState.h"

#include "llvm/ADT/Hashing.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace lanecheck {
namespace {

using Byte = std::pair<const Buffer *, uint64_t>;

/// The first and the last of some accesses.
struct Span {
  Time first = endOfTime, last = 0;

  explicit operator bool() const { return first != endOfTime; }
  void add(Time time) {
    first = std::min(first, time);
    last = std::max(last, time);
  }
};

struct History {
  Span loads, stores;
};

class OverlapSearch {
public:
  OverlapSearch(const Run &source, const Run &emitted, Overlaps &overlaps)
      : source(source), emitted(emitted), launch(source.launch),
        sides{&source.memory.state(), &emitted.memory.state()}, overlaps(overlaps) {}

  void run() {
    DenseSet<uint64_t> patterns;
    std::array<std::vector<Records>, 2> byThread = {recordsByThread(0), recordsByThread(1)};
    // Threads that run the same lines order their accesses alike.
    for (auto [wanted, got] : zip(byThread[0], byThread[1]))
      if ((followsStore(wanted) || followsStore(got)) &&
          patterns.insert(hash_combine(patternOf(wanted), patternOf(got)) >> 2).second)
        compareThread(wanted, got);
    if (launch.waveCount() > 1 || !launch.target.isAmd())
      compareBarriers();
    if (emitted.signatureOfIr)
      comparePromises();
  }

private:
  using Records = SmallVector<const Record *, 0>;

  bool isExposed(const Buffer &buffer) const {
    if (!buffer.isArgument)
      return sides[1]->isPaired(buffer) && buffer.persistence == Global::Persistence::None;
    const Parameter &parameter = launch.signature.parameters[buffer.parameter];
    return !parameter.isNoAlias && parameter.addressSpace != constantSpace;
  }

  /// A plain function's generic pointer may point into any space.
  bool isGeneric(const Buffer &buffer) const {
    return buffer.isArgument && !launch.signature.isKernel &&
           launch.signature.parameters[buffer.parameter].addressSpace == 0U;
  }

  bool mayAlias(const Buffer &a, const Buffer &b) const {
    return &a != &b && (a.space == b.space || isGeneric(a) || isGeneric(b)) &&
           (a.isArgument || b.isArgument);
  }

  std::vector<Records> recordsByThread(unsigned side) const {
    unsigned size = launch.waveSize();
    std::vector<Records> threads(size_t{launch.workgroupCount()} * launch.waveCount() * size);
    for (const Record &record : sides[side]->log) {
      if (!record.region->isOfLaunch || !isExposed(*record.region->buffer))
        continue;
      unsigned thread = record.event.thread;
      if (record.event.queue != Queue::Scalar)
        threads[thread].push_back(&record);
      else
        for (unsigned lane : seq(size))
          threads[thread - thread % size + lane].push_back(&record);
    }
    return threads;
  }

  static bool followsStore(const Records &records) {
    auto store = find_if(records, [](const Record *record) { return record->writes(); });
    auto overtakes = [&](const Record *load) {
      return load->event.queue == Queue::Scalar &&
             (*store)->event.horizon->released.at(Queue::Scalar, Scope::Workgroup) <
                 load->event.time;
    };
    if (store != records.end() && std::any_of(records.begin(), store, overtakes))
      return true;
    return std::any_of(store, records.end(),
                       [&](const Record *record) { return record->region != (*store)->region; });
  }

  static hash_code patternOf(const Records &records) {
    return hash_combine_range(map_range(records, [](const Record *record) {
      return std::pair(record->access.line, record->access.operation);
    }));
  }

  static DenseMap<Byte, History> historiesOf(const Records &records, bool isEmitted) {
    DenseMap<Byte, History> histories;
    for (auto [index, record] : enumerate(records)) {
      // These may give what was there at the launch.
      bool isStale =
          isEmitted && (record->access.isReadOnly ||
                        (record->event.queue == Queue::Scalar && !record->access.isVolatile));
      // A store may overtake a scalar load that is not waited for.
      Time done = isStale ? 0 : record->event.time;
      if (record->event.queue == Queue::Scalar)
        for (const Record *later : drop_begin(records, index))
          if (later->writes() && later->event.horizon->released.at(
                                     Queue::Scalar, Scope::Workgroup) < record->event.time)
            done = later->event.time + 1;
      for (unsigned byte : seq(record->access.type.bytes())) {
        History &history = histories[{record->region->buffer, record->offset + byte}];
        if (record->kind != Record::Kind::Store && !record->access.discardsResult)
          for (Time time : {isStale ? 0 : record->event.time, done})
            history.loads.add(time);
        if (record->writes())
          history.stores.add(record->event.time);
      }
    }
    return histories;
  }

  void compareThread(const Records &wanted, const Records &got) {
    constexpr size_t maxPairs = 1 << 22;
    DenseMap<Byte, History> before = historiesOf(wanted, false), after = historiesOf(got, true);
    struct Cell {
      const Record *record;
      History wanted, got;
    };
    MapVector<std::tuple<Byte, unsigned, unsigned>, Cell> cells;
    for (const Record *record : wanted)
      for (unsigned offset = 0; offset < record->access.type.bytes(); offset += 4) {
        Byte byte{record->region->buffer, record->offset + offset};
        Cell cell{record, before.lookup(byte), after.lookup(byte)};
        // Another lane makes the update for this one.
        if (record->kind == Record::Kind::Update && !cell.got.stores)
          cell.wanted.stores = {};
        cells.try_emplace({byte, record->access.aliasClass, record->writes()}, cell);
      }
    size_t pairs = 0;
    for (const Cell &stored : make_second_range(cells)) {
      if (!stored.record->writes() || !stored.got.stores)
        continue;
      pairs += cells.size();
      if (pairs > maxPairs) {
        overlaps.isComplete = false;
        return;
      }
      for (const Cell &other : make_second_range(cells))
        if (mayAlias(*other.record->region->buffer, *stored.record->region->buffer) &&
            !source.areDisjoint(other.record->access.aliasClass, stored.record->access.aliasClass))
          if (auto *list =
                  listFor(other.wanted, other.got, stored.wanted.stores, stored.got.stores))
            add(*list, *other.record, *stored.record);
    }
  }

  /// Where the overlap of a byte with one that is stored belongs, if it needs a launch.
  std::vector<Environment::Overlap> *listFor(History wanted, History got, Span wantedStores,
                                             Span gotStores) {
    auto sidesOf = [](Span loads, Span stores) {
      return std::pair(loads.first<stores.last, loads.last> stores.first);
    };
    auto [loadsBefore, loadsAfter] = sidesOf(wanted.loads, wantedStores);
    bool mayBeForwarded = loadsAfter && wanted.stores.first < wantedStores.last;
    // A store of what the byte held may be dropped only if no other has come between.
    if (wanted.stores &&
        (wanted.stores.last > wantedStores.last) != (got.stores.last > gotStores.last))
      return &overlaps.reordered;
    if (wanted.loads &&
        (got.loads ? sidesOf(got.loads, gotStores) != std::pair(loadsBefore, loadsAfter)
                   : mayBeForwarded))
      return &overlaps.reordered;
    return got.loads && ((loadsBefore && loadsAfter) || mayBeForwarded) ? &overlaps.repeated
                                                                        : nullptr;
  }

  /// Accesses of different threads that a barrier parts in the source, and not in the code.
  void compareBarriers() {
    // Barriers for some of the waves make no phases, so they may part any two accesses.
    bool mayPartAny = sides[0]->ordering.hasPartialBarrier();
    if (sides[0]->ordering.epoch() == 0 && !mayPartAny)
      return;
    struct Phases {
      Span barriers;
      const Record *first = nullptr, *last = nullptr;
    };
    // By the buffer, and by whether they write it.
    std::array<MapVector<std::pair<const Buffer *, unsigned>, Phases>, 2> phases;
    for (auto [side, ofSide] : zip(sides, phases))
      for (const Record &record : side->log)
        if (record.region->isOfLaunch && isExposed(*record.region->buffer) &&
            side->ordering.workgroupOf(record.event) == 0 &&
            (record.writes() || !record.access.discardsResult)) {
          Phases &own = ofSide[{record.region->buffer, record.writes()}];
          own.barriers.add(record.event.barriers);
          own.barriers.add(side->ordering.barriersBeforeRelease(record.event));
          own.first = own.first ? own.first : &record;
          own.last = &record;
        }
    auto partsOf = [](Span a, Span b) { return std::pair(a.last < b.first, b.last < a.first); };
    for (const auto &[storedKey, stored] : phases[0])
      for (const auto &[otherKey, other] : phases[0]) {
        Span gotOther = phases[1].lookup(otherKey).barriers;
        Span gotStores = phases[1].lookup(storedKey).barriers;
        if (!stored.last->writes() || !gotOther || !gotStores ||
            !mayAlias(*storedKey.first, *otherKey.first) ||
            storedKey.first->lane != otherKey.first->lane ||
            source.areDisjoint(other.first->access.aliasClass, stored.last->access.aliasClass))
          continue;
        auto parts = partsOf(other.barriers, stored.barriers);
        // The first of one and the last of the other are likely to be of different threads.
        if (mayPartAny || ((parts.first || parts.second) && parts != partsOf(gotOther, gotStores)))
          add(overlaps.reordered, *other.first, *stored.last);
      }
  }

  /// Accesses that only the attributes or the metadata of lowered IR keep apart.
  void comparePromises() {
    MapVector<std::tuple<const Buffer *, unsigned, unsigned>, const Record *> kinds;
    for (const Record &record : sides[1]->log)
      if (const Buffer &buffer = *record.region->buffer;
          record.region->isOfLaunch && isExposed(buffer) && buffer.lane.value_or(0) == 0)
        kinds.try_emplace({&buffer, record.access.aliasClass, record.writes()}, &record);
    auto isNoAlias = [&](const Buffer &buffer) {
      return buffer.isArgument && emitted.signatureOfIr->parameters[buffer.parameter].isNoAlias;
    };
    for (const Record *store : make_second_range(kinds))
      for (const Record *other : make_second_range(kinds)) {
        const Buffer &a = *store->region->buffer, &b = *other->region->buffer;
        if (store->writes() && mayAlias(a, b) &&
            (isNoAlias(a) || isNoAlias(b) ||
             emitted.areDisjoint(store->access.aliasClass, other->access.aliasClass)))
          add(overlaps.repeated, *other, *store);
      }
  }

  /// Adds each placement of the two buffers in which the accesses meet, and both are aligned.
  static void add(std::vector<Environment::Overlap> &list, const Record &a, const Record &b) {
    constexpr size_t mostKept = 64;
    const Buffer &ofA = *a.region->buffer, &ofB = *b.region->buffer;
    auto alignmentOf = [](const Buffer &buffer, const Record &record) {
      return buffer.isArgument ? buffer.alignment : record.access.alignment;
    };
    auto step = static_cast<int64_t>(std::min(alignmentOf(ofA, a), alignmentOf(ofB, b)));
    auto centre = static_cast<int64_t>(a.offset - b.offset);
    // How far `b`'s buffer starts past `a`'s.
    for (int64_t distance :
         seq<int64_t>(centre + 1 - b.access.type.bytes(), centre + a.access.type.bytes())) {
      bool startsWithA =
          distance > 0 ||
          (distance == 0 && (!ofA.isArgument || (ofB.isArgument && ofA.parameter < ofB.parameter)));
      const Buffer &first = startsWithA ? ofA : ofB, &second = startsWithA ? ofB : ofA;
      if (distance % step != 0 || !second.isArgument || list.size() == mostKept)
        continue;
      Environment::Overlap overlap{first.parameter, second.parameter,
                                   static_cast<uint64_t>(std::abs(distance))};
      overlap.start = -overlap.distance & (second.alignment - 1);
      if (!first.isArgument)
        overlap.variable = first;
      if (!is_contained(list, overlap))
        list.push_back(std::move(overlap));
    }
  }

  const Run &source, &emitted;
  const Launch &launch;
  std::array<const Memory::State *, 2> sides;
  Overlaps &overlaps;
};

} // namespace

void findOverlaps(const Run &source, const Run &emitted, Overlaps &overlaps) {
  const Launch &launch = source.launch;
  if (launch.buffers.size() > 1 && !source.memory.state().stores.empty())
    OverlapSearch(source, emitted, overlaps).run();
}

bool breaksAliasPromise(const Run &source) {
  // By byte: each class that has accessed it, and whether to write it.
  DenseMap<Byte, SmallVector<std::pair<unsigned, bool>, 2>> classes;
  for (const Record &record : source.memory.state().log)
    for (unsigned byte : seq(record.access.type.bytes())) {
      auto &met = classes[{record.region->buffer, record.offset + byte}];
      std::pair<unsigned, bool> own(record.access.aliasClass, record.writes());
      if (is_contained(met, own))
        continue;
      for (auto [other, writes] : met)
        if ((writes || own.second) && source.areDisjoint(other, own.first))
          return true;
      met.push_back(own);
    }
  return false;
}

} // namespace lanecheck
