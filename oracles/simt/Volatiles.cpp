// Each volatile access of the source must happen once, whole, and in its place among the others.
#include "oracles/simt/Log.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace lanecheck {
namespace {

class VolatileCheck {
public:
  VolatileCheck(const Log &source, const Log &emitted, Omissions &omissions)
      : source(source), emitted(emitted), omissions(omissions) {}

  void check(const Record &record) {
    Cell cell = source.cellOf(record);
    Records own = source.accessesTo(cell, record.event, Scope::Thread, record.writes());
    Records theirs = emitted.accessesTo(cell, record.event, Scope::Thread, record.writes());
    // A volatile atomic need reach no further than its scope.
    auto isVolatile = [&](const Record *other) {
      return other->access.isVolatile || (record.access.isAtomic && other->access.mayBeAtomic);
    };
    if (!cell.first) {
      if (volatileBytes(theirs) < volatileBytes(own))
        report(record, "is lost or merged");
      return;
    }
    if (count_if(theirs, isVolatile) < count_if(own, isVolatile))
      return report(record,
                    theirs.size() < own.size() ? "is lost or merged" : "is made a plain one");
    if (all_of(own, isVolatile) && theirs.size() > own.size())
      return report(record, "is repeated");
    const Record *copy = source.counterpart(record, emitted);
    if (!copy || copy->access.guard != record.access.guard)
      return report(record, "was not paired with one access", /*isSure=*/false);
    unsigned bytes = record.access.type.bytes();
    // LangRef forbids splitting only what the target could access at once.
    if (record.access.operationBytes <= 16 && bytes <= 4 && record.access.alignment >= bytes &&
        copy->access.type.bytes() < bytes)
      return report(record, "is split");
    checkOrder(record, *copy);
  }

  void checkUpdate(const Record &record) {
    auto writesIn = [&](const Log &log) {
      return log.accessesTo(source.cellOf(record), record.event, Scope::Thread, /*writes=*/true);
    };
    auto isVolatile = [](const Record *other) { return other->access.isVolatile; };
    if (std::cmp_less(writesIn(emitted).size(), count_if(writesIn(source), isVolatile)))
      report(record, "is lost or merged");
  }

private:
  /// The emitted accesses for the last operation of a thread, and for the one before.
  struct Progress {
    uint32_t operation = 0, bytes = 0;
    const Record *current = nullptr, *previous = nullptr;
  };

  static uint64_t volatileBytes(const Records &records) {
    uint64_t bytes = 0;
    for (const Record *record : records)
      bytes += record->access.isVolatile ? record->access.type.bytes() : 0;
    return bytes;
  }

  void checkOrder(const Record &record, const Record &copy) {
    Progress &progress = byThread[record.event.thread];
    // In a loop an operation follows itself.
    if (progress.operation != record.access.operation ||
        progress.bytes == record.access.operationBytes)
      progress = {.operation = record.access.operation, .previous = progress.current};
    progress.bytes += record.access.type.bytes();
    if (!progress.current || progress.current->event.time < copy.event.time)
      progress.current = &copy;
    const Record *previous = progress.previous;
    if (!previous)
      return;
    if (copy.instruction <= previous->instruction)
      report(record, "has left its place among the others");
    else if (copy.event.horizon && !previous->access.isAtomic && !copy.event.isShared() &&
             !previous->event.isShared() && copy.access.address != previous->access.address &&
             !emitted.ordering.sequences(previous->event, copy.event, Scope::System))
      report(record, "does not wait for the one before it");
  }

  void report(const Record &record, StringRef fate, bool isSure = true) {
    omissions.add(Lapse::Volatile, isSure, kindOf(record) + " that " + fate,
                  describe(record) + " is volatile, and in the code it " + fate +
                      ": a device or a thread that watches the cell would see the difference");
  }

  const Log &source, &emitted;
  Omissions &omissions;
  DenseMap<unsigned, Progress> byThread;
};

} // namespace

void checkVolatiles(const Log &source, const Log &emitted, Omissions &omissions) {
  VolatileCheck check(source, emitted, omissions);
  for (const Record *record : source.records) {
    if (!record->access.isVolatile || omissions.hasSureOne())
      continue;
    if (record->kind <= Record::Kind::Store)
      check.check(*record);
    else if (!record->access.isComparing)
      check.checkUpdate(*record);
  }
}

void addPassingValues(const Run &source, const Run &emitted, std::vector<Output> &outputs) {
  const Memory::State &memory = source.memory.state();
  auto isOverwritten = [](const Record &record) {
    const Store *newest = record.region->contents.empty()
                              ? nullptr
                              : record.region->contents[0].at(record.offset).newest;
    return (record.kind == Record::Kind::Store || record.access.isExchange) &&
           record.access.guard.isTrue() && record.region->isOfLaunch &&
           record.region->buffer->isOutput && newest && newest->event.time != record.event.time;
  };
  if (!memory.synchronises || none_of(memory.log, isOverwritten))
    return;
  Log wanted(source, emitted), got(emitted, emitted);
  DenseMap<Cell, unsigned> versions;
  for (const Record *record : wanted.records) {
    Cell cell = wanted.cellOf(*record);
    const Record *copy =
        cell.first && isOverwritten(*record) ? wanted.counterpart(*record, got) : nullptr;
    ScalarType type = record->access.type;
    if (!copy || !copy->access.guard.isTrue() ||
        record->offset + type.bytes() > copy->offset + copy->access.type.bytes())
      continue;
    uint64_t stride = PowerOf2Ceil(type.bytes());
    Term bytes = source.terms.zext(copy->value.bits, 8 * copy->access.type.bytes());
    Input place{.owner = cell.first->name,
                .lane = cell.first->lane,
                .element = cell.second / stride,
                .skew = static_cast<unsigned>(cell.second % stride),
                .type = type,
                .term =
                    source.terms.extract(bytes, 8 * (record->offset - copy->offset), type.width),
                .version = ++versions[cell]};
    outputs.push_back({place, record->access.thread, record->value, record->access.line});
  }
}

} // namespace lanecheck
