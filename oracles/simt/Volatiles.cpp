// Each volatile access of the source must happen once, whole, and in its place among the others.
#include "oracles/simt/Log.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace lanecheck {
namespace {

uint64_t volatileBytes(const Records &records) {
  uint64_t bytes = 0;
  for (const Record *record : records)
    bytes += record->access.isVolatile ? record->access.type.bytes() : 0;
  return bytes;
}

struct TracedByte {
  const Record *record;
  unsigned index;

  Term valueIn(TermBuilder &terms) const {
    return terms.extract(terms.zext(record->value.bits, 8 * record->access.type.bytes()), 8 * index,
                         8);
  }
};
using Trace = SmallVector<TracedByte>;

/// The volatile loads and stores in unpaired memory that have the thread and guard of `like`.
Trace traceOf(const Log &log, const Record &like) {
  Records records = log.accessesTo({}, like.event, Scope::Thread, /*writes=*/false);
  append_range(records, log.accessesTo({}, like.event, Scope::Thread, /*writes=*/true));
  sort(records, [](const Record *a, const Record *b) { return a->event.time < b->event.time; });
  Trace trace;
  for (const Record *record : records)
    if (record->access.isVolatile && record->kind <= Record::Kind::Store &&
        record->access.guard == like.access.guard)
      for (unsigned index : seq(record->access.type.bytes()))
        trace.push_back({record, index});
  return trace;
}

/// Leaves out the source's copies, whose loads and stores may interleave in any way.
Trace orderedTraceOf(const Log &source, const Record &like) {
  Trace trace = traceOf(source, like);
  SmallDenseSet<uint32_t> copies;
  for (auto [a, b] : zip(trace, ArrayRef(trace).drop_front(!trace.empty())))
    if (a.record->access.operation == b.record->access.operation &&
        a.record->kind != b.record->kind)
      copies.insert(a.record->access.operation);
  erase_if(trace,
           [&](const TracedByte &byte) { return copies.contains(byte.record->access.operation); });
  return trace;
}

/// Whether it stores what neither a race nor unwritten memory leaves open.
bool hasFixedValue(const Record &record) {
  return record.writes() && !record.value.bits.contains(VariableKind::Schedule) &&
         !record.value.bits.contains(VariableKind::Unspecified);
}

Contents::Byte byteOf(const Record &record) {
  return record.region->contents.empty() ? Contents::Byte()
                                         : record.region->contents[0].at(record.offset);
}

/// What any other write leaves depends on the order of the threads, if there are several.
bool replaces(const Record &write) {
  return write.kind == Record::Kind::Store || write.access.isExchange;
}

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
      return checkUnpaired(record);
    }
    if (count_if(theirs, isVolatile) < count_if(own, isVolatile))
      return report(record,
                    theirs.size() < own.size() ? "is lost or merged" : "is made a plain one");
    if (all_of(own, isVolatile) && theirs.size() > own.size())
      return report(record, "is repeated");
    const Record *copy = source.counterpart(record, emitted);
    if (!copy || copy->access.guard != record.access.guard)
      return report(record, "was not paired with one access", /*isSure=*/false);
    if (!record.access.isAtomic && copy->access.isAtomic && !copy->event.isShared() &&
        copy->access.scope < Scope::System)
      return report(record, ("has only " + nameOf(copy->access.scope) + " scope").str());
    unsigned bytes = record.access.type.bytes();
    // LangRef forbids splitting only what the target could access at once.
    if (record.access.operationBytes <= 16 && bytes <= 4 && record.access.alignment >= bytes &&
        copy->access.type.bytes() < bytes)
      return report(record, "is split");
    checkOrder(record, *copy);
    if (copy->access.mayBeMerged)
      report(record, "is a relaxed one, which ptxas may merge", /*isSure=*/false);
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

  /// Where addresses tell nothing, the code must have the source's loads and stores in order.
  void checkUnpaired(const Record &record) {
    if (!threadsDone.insert({record.event.thread, record.access.guard}).second)
      return;
    Trace own = orderedTraceOf(source, record), theirs = traceOf(emitted, record);
    auto isWithin = [&](function_ref<bool(const TracedByte &, const TracedByte &)> matches) {
      const TracedByte *next = own.begin();
      for (const TracedByte &byte : theirs)
        next += next != own.end() && matches(*next, byte);
      return next == own.end();
    };
    auto isAlike = [](const TracedByte &a, const TracedByte &b) {
      return a.record->kind == b.record->kind;
    };
    auto isSame = [&](const TracedByte &a, const TracedByte &b) {
      return isAlike(a, b) && (!hasFixedValue(*a.record) || valueOf(a) == valueOf(b));
    };
    if (!isWithin(isAlike))
      report(record, "has left its place among the others", source.launch.isConcrete());
    else if (own.size() != theirs.size() && !isWithin(isSame))
      report(record, "was not paired with one access", /*isSure=*/false);
  }

  Term valueOf(const TracedByte &byte) const { return byte.valueIn(source.launch.terms); }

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
  DenseSet<std::pair<unsigned, Term>> threadsDone;
};

/// What a thread stores as volatile in a kernel's own shared memory, paired by its place in line.
void addUnpairedValues(const Log &source, const Log &emitted, std::vector<Output> &outputs) {
  DenseSet<std::pair<unsigned, Term>> threadsDone;
  DenseMap<Cell, unsigned> versions;
  TermBuilder &terms = source.launch.terms;
  for (const Record *first : source.records) {
    if (!first->access.isVolatile || source.cellOf(*first).first ||
        !threadsDone.insert({first->event.thread, first->access.guard}).second)
      continue;
    Trace own = orderedTraceOf(source, *first), theirs = traceOf(emitted, *first);
    if (!equal(own, theirs, [](const TracedByte &a, const TracedByte &b) {
          return a.record->kind == b.record->kind;
        }))
      continue;
    for (auto [index, byte] : enumerate(own)) {
      const Record &record = *byte.record;
      ScalarType type = record.access.type;
      if (byte.index != 0 || !hasFixedValue(record))
        continue;
      // The parts of one operation may be stored in any order.
      auto isOfOperation = [&](const TracedByte &other) {
        return other.record->access.operation == record.access.operation;
      };
      size_t start = index, end = index;
      while (start > 0 && isOfOperation(own[start - 1]))
        --start;
      while (end < own.size() && isOfOperation(own[end]))
        ++end;
      Trace copy(ArrayRef(theirs).slice(start, end - start));
      sort(copy, [](const TracedByte &a, const TracedByte &b) {
        return a.record->access.address + a.index < b.record->access.address + b.index;
      });
      SmallVector<Term> bytes;
      for (const TracedByte &part : ArrayRef(copy).slice(index - start, type.bytes()))
        bytes.push_back(part.valueIn(terms));
      const Buffer *buffer = record.region->buffer;
      uint64_t stride = PowerOf2Ceil(type.bytes());
      Input place{.owner = buffer->name,
                  .element = record.offset / stride,
                  .skew = static_cast<unsigned>(record.offset % stride),
                  .type = type,
                  .term = terms.trunc(terms.concat(bytes), type.width),
                  .version = ++versions[{buffer, record.offset}]};
      Value value{record.value.bits,
                  terms.bitOr(record.value.poison, terms.bitNot(record.access.guard))};
      outputs.push_back({place, record.access.thread, value, record.access.line});
    }
  }
}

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
    const Store *newest = byteOf(record).newest;
    return record.writes() && record.access.guard.isTrue() && record.region->isOfLaunch &&
           record.region->buffer->isOutput && newest && newest->event.time != record.event.time;
  };
  auto mayBeSeen = [&](const Record &record) {
    return isOverwritten(record) || (record.access.isVolatile && record.event.isShared());
  };
  if (!memory.synchronises || none_of(memory.log, mayBeSeen))
    return;
  Log wanted(source, emitted), got(emitted, emitted);
  addUnpairedValues(wanted, got, outputs);
  // The values between the updates of several threads tell only of each thread's own order.
  DenseMap<std::pair<Cell, unsigned>, bool> comparable;
  auto isComparable = [&](Cell cell, const Record &update) {
    auto [known, isNew] = comparable.try_emplace({cell, wanted.ordering.workgroupOf(update.event)});
    if (isNew) {
      Records own = wanted.accessesTo(cell, update.event, Scope::Workgroup, /*writes=*/true);
      known->second =
          hasRepeatedWriter(own) &&
          takeSameTurns(own, got.accessesTo(cell, update.event, Scope::Workgroup, /*writes=*/true));
    }
    return known->second;
  };
  DenseMap<Cell, unsigned> versions;
  for (const Record *record : wanted.records) {
    Cell cell = wanted.cellOf(*record);
    bool isContested = record->writes() && !replaces(*record) && byteOf(*record).hasSeveralWriters;
    if (isContested && (!cell.first || !isComparable(cell, *record)))
      continue;
    const Record *copy =
        cell.first && isOverwritten(*record) ? wanted.counterpart(*record, got) : nullptr;
    ScalarType type = record->access.type;
    if (!copy || !copy->access.guard.isTrue() ||
        record->offset + type.bytes() > copy->offset + copy->access.type.bytes())
      continue;
    if (!replaces(*record) && ((byteOf(*copy).hasSeveralWriters && !isContested) ||
                               copy->access.type.bytes() != type.bytes()))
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
