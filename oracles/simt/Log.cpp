#include "oracles/simt/Log.h"

#include "oracles/terms/MemoryBudget.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace lanecheck {

static const Region &regionOfCaller(bool isShared) {
  static Buffer global{{.name = "global memory"}},
      shared{{.name = "shared memory", .space = Space::Shared}};
  static const Region regions[] = {{&global}, {&shared}};
  return regions[isShared];
}

bool isOfCaller(const Record &record) {
  return record.region == &regionOfCaller(record.event.isShared());
}

Log::Log(const Run &run, const Run &emitted)
    : launch(run.launch), ordering(run.memory.state().ordering), pairing(emitted.memory.state()) {
  Memory::State &memory = run.memory.state();
  addCaller(memory, /*isReturn=*/false);
  for (const Record &record : memory.log)
    if (const Buffer &buffer = *record.region->buffer;
        buffer.space == Space::Shared ||
        (buffer.space == Space::Global && pairing.isPaired(buffer)))
      add(record);
  addCaller(memory, /*isReturn=*/true);
}

/// The caller's accesses are atomic, so that the function's fences have something to order.
void Log::addCaller(Memory::State &memory, bool isReturn) {
  if (launch.signature.isKernel)
    return;
  for (unsigned thread : seq(launch.threadCount()))
    for (unsigned kind = 0; kind < 4 && launch.isActive(thread); ++kind) {
      bool isShared = kind & 2, isStore = kind & 1;
      Access access{.thread = thread, .type = ScalarType::integer(8), .isAtomic = true};
      Event event{.thread = thread,
                  .queue = isShared  ? Queue::Shared
                           : isStore ? Queue::Store
                                     : Queue::Load,
                  .scope = isShared ? Scope::Workgroup : Scope::System};
      if (isReturn) {
        auto horizons = memory.horizonsOnReturn.find(thread / launch.waveSize());
        if (horizons != memory.horizonsOnReturn.end())
          event.horizon = horizons->second[isShared][isStore];
        event = memory.ordering.stamp(event);
      } else {
        event.thread = ordering.threadInRun(thread);
        event.time = callerTime;
        event.order.isSequential = isStore;
      }
      add(ofCaller.emplace_back(Record{isStore ? Record::Kind::Store : Record::Kind::Load, access,
                                       event, &regionOfCaller(isShared),
                                       /*offset=*/2U * isReturn + isStore}));
    }
}

void Log::add(const Record &record) {
  MemoryBudget::check();
  records.push_back(&record);
  unsigned bytes = cellOf(record).first ? record.access.type.bytes() : 1;
  for (unsigned byte : seq(bytes))
    byCell[{cellOf(record, byte), ordering.waveOf(record.event)}].push_back(&record);
}

Cell Log::cellOf(const Record &record, unsigned byte) const {
  const Region &region = *record.region;
  if (isOfCaller(record) || (region.isOfLaunch && pairing.isPaired(*region.buffer)))
    return {region.buffer, record.offset + byte};
  return {};
}

Records Log::accessesTo(Cell cell, Event event, Scope reach, bool writes) const {
  unsigned first = ordering.waveOf(event), count = 1;
  if (reach >= Scope::Workgroup) {
    count = launch.waveCount();
    first -= first % count;
  }
  Records found;
  for (unsigned wave : seq(first, first + count))
    if (auto entry = byCell.find({cell, wave}); entry != byCell.end())
      for (const Record *record : entry->second)
        if ((writes ? record->writes() : record->kind != Record::Kind::Store) &&
            (reach > Scope::Thread || record->event.thread == event.thread ||
             record->event.queue == Queue::Scalar))
          found.push_back(record);
  if (count > 1)
    sort(found, [](const Record *a, const Record *b) { return a->event.time < b->event.time; });
  return found;
}

const Record *Log::counterpart(const Record &record, const Log &emitted) const {
  Records own = accessesTo(cellOf(record), record.event, Scope::Thread, record.writes());
  Records theirs = emitted.accessesTo(cellOf(record), record.event, Scope::Thread, record.writes());
  auto narrowTo = [&](function_ref<bool(const Record *)> isAlike) {
    if (own.size() == theirs.size() || !isAlike(&record))
      return;
    erase_if(own, std::not_fn(isAlike));
    erase_if(theirs, std::not_fn(isAlike));
  };
  narrowTo([](const Record *other) { return other->access.isVolatile; });
  narrowTo([&](const Record *other) { return other->kind == record.kind; });
  narrowTo([](const Record *other) { return other->access.isAtomic; });
  return own.size() == theirs.size() ? theirs[find(own, &record) - own.begin()] : nullptr;
}

bool hasRepeatedWriter(const Records &writes) {
  SmallDenseSet<unsigned> threads;
  return any_of(writes,
                [&](const Record *write) { return !threads.insert(write->event.thread).second; });
}

bool takeSameTurns(const Records &ofSource, const Records &ofCode) {
  return equal(ofSource, ofCode, [](const Record *a, const Record *b) {
    return a->event.thread == b->event.thread && a->access.guard == b->access.guard &&
           !a->access.type.isFloat();
  });
}

StringRef kindOf(const Record &record) {
  if (record.kind <= Record::Kind::Store)
    return record.writes() ? "store" : "load";
  return record.access.isComparing ? "compare-and-swap" : "update";
}

std::string describe(const Record &record) {
  StringRef kind = record.kind == Record::Kind::Load    ? "load from"
                   : record.kind == Record::Kind::Store ? "store to"
                                                        : "update of";
  StringRef name = record.region->buffer->name;
  if (isOfCaller(record))
    return ("the caller's " + Twine(record.event.time == callerTime ? "earlier " : "later ") +
            kind + " " + name)
        .str();
  return ("the " + Twine(record.access.isAtomic ? "atomic " : "") + kind + " " + name +
          " at line " + Twine(record.access.line) + " of the source")
      .str();
}

Scope leastSharedScope(const Launch &launch) {
  // An AMD wave keeps program order by itself, and PTX has no scope for a warp.
  bool isAlone = launch.signature.isKernel &&
                 (launch.target.isAmd() ? launch.waveCount() : launch.threadCount()) == 1;
  return isAlone ? Scope::Cluster : Scope::Workgroup;
}

StringRef observerAt(Scope scope) {
  return scope == Scope::System     ? "the host or another device"
         : scope > Scope::Workgroup ? "another workgroup"
                                    : "another wave of the workgroup";
}

} // namespace lanecheck
