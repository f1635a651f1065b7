#include "oracles/simt/Rereads.h"

#include "oracles/simt/Log.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace lanecheck {
namespace {

class RereadSearch {
public:
  RereadSearch(const Log &source, const Log &emitted) : source(source), emitted(emitted) {
    for (const Record *record : source.records)
      if (record->kind != Record::Kind::Store && record->event.scope >= leastScope)
        atomicReads.push_back(record);
  }

  void visit(const Record &record, unsigned byte) {
    Cell cell = source.cellOf(record, byte);
    Records own = readsOf(source, cell, record);
    if (own.front() != &record || hasVersionsAlready(own, cell))
      return;
    Records theirs = readsOf(emitted, cell, record);
    bool arePaired = own.size() == theirs.size();
    if ((theirs.size() < 2 && !arePaired) || onlyCombine(own, theirs))
      return;
    SmallVector<unsigned> versions{mayDifferFromOwnStore(record, cell)};
    for (auto [earlier, later] : zip(own, drop_begin(own)))
      versions.push_back(versions.back() + mayChangeBetween(*earlier, *later));
    if (versions.back() == 0 && (arePaired || !isWatched(record)))
      return;

    for (auto [rank, read] : enumerate(theirs))
      note(found.ofCode, *read, cell, arePaired ? versions[rank] : versions[0] + rank);
    for (auto [read, version] : zip(own, versions)) {
      const auto *copy = find(theirs, source.counterpart(*read, emitted));
      note(found.ofSource, *read, cell,
           arePaired || copy == theirs.end() ? version : versions[0] + (copy - theirs.begin()));
    }
    if (found.example.empty())
      found.example = describe(*own.back());
  }

  Rereads found;

private:
  static Records readsOf(const Log &log, Cell cell, const Record &record) {
    return log.accessesTo(cell, record.event, Scope::Thread, /*writes=*/false);
  }

  static void note(Versions &versions, const Record &read, Cell cell, unsigned version) {
    if (version)
      versions[{read.event.time, cell.second - read.offset}] = version;
  }

  /// Every run gives them to the volatile loads of a cell that nothing has written.
  static bool hasVersionsAlready(const Records &reads, Cell cell) {
    return cell.first->space == Space::Global && !cell.first->initializer &&
           !cell.first->isWritten &&
           all_of(reads, [](const Record *read) { return read->access.isVolatile; });
  }

  /// Updates by one step, whose results the source drops, are right whatever they find.
  static bool onlyCombine(const Records &own, const Records &theirs) {
    return all_of(own, [](const Record *read) { return read->access.discardsResult; }) &&
           all_of(theirs, [&](const Record *read) {
             return read->writes() && read->step == own.front()->step;
           });
  }

  bool mayDifferFromOwnStore(const Record &read, Cell cell) const {
    Records stores = source.accessesTo(cell, read.event, Scope::Thread, /*writes=*/true);
    erase_if(stores, [&](const Record *store) { return store->event.time >= read.event.time; });
    return !stores.empty() && mayChangeBetween(*stores.back(), read);
  }

  bool isWatched(const Record &read) const {
    return read.access.isVolatile || read.event.scope >= leastScope;
  }

  bool mayChangeBetween(const Record &earlier, const Record &later) const {
    // Another wave of a plain function's caller may meet its barrier from other code.
    if (isWatched(later) || (!source.launch.signature.isKernel && !later.access.isReadOnly &&
                             !isNoAlias(*later.region->buffer) &&
                             source.ordering.hasBarrierBetween(earlier.event, later.event)))
      return true;
    return !later.access.isReadOnly &&
           (later.region->buffer->isWritten || !isNoAlias(*later.region->buffer)) &&
           any_of(atomicReads, [&](const Record *atomic) {
             auto precedes = [&](const Record &read) {
               return source.ordering.acquires(atomic->event, read.event, leastScope,
                                               /*mayHold=*/true);
             };
             return precedes(later) && !precedes(earlier);
           });
  }

  bool isNoAlias(const Buffer &buffer) const {
    return buffer.isArgument && source.launch.signature.parameters[buffer.parameter].isNoAlias;
  }

  const Log &source, &emitted;
  Scope leastScope = leastSharedScope(source.launch);
  std::vector<const Record *> atomicReads;
};

} // namespace

Rereads findRereads(const Run &source, const Run &emitted) {
  const Memory::State &memory = source.memory.state();
  if (!memory.synchronises && (source.launch.signature.isKernel || !memory.hasBarrier))
    return Rereads();
  Log wanted(source, emitted), got(emitted, emitted);
  RereadSearch search(wanted, got);
  for (const Record *record : wanted.records)
    // All who can write a kernel's shared memory are in the run.
    if (record->kind != Record::Kind::Store && wanted.cellOf(*record).first &&
        !isOfCaller(*record) && !(record->event.isShared() && source.launch.signature.isKernel))
      for (unsigned byte : seq(record->access.type.bytes()))
        search.visit(*record, byte);
  return std::move(search.found);
}

void WithVersions::execute(Run &run) const {
  run.memory.state().versions = versions;
  code.execute(run);
}

Value Memory::State::reread(Time time, Place place, ScalarType type, Value value) {
  if (versions.empty())
    return value;
  forEachRun(
      type.width / 8, [&](unsigned byte) { return versions.lookup({time, byte}); },
      [&](uint64_t from, unsigned count, unsigned version) {
        if (version)
          value.bits =
              terms.insert(value.bits, 8 * from,
                           launch.initialContents(*place.region->buffer, place.offset + from,
                                                  typeOfPiece(type, count), version));
      });
  return value;
}

} // namespace lanecheck
