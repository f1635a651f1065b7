// A cell that a workgroup of the source accesses atomically must be accessed so by the code, for as
// wide a scope. Which thread does it is free, as one may add for a whole wave.
#include "oracles/simt/Log.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace lanecheck {
namespace {

class CellCheck {
public:
  CellCheck(const Log &source, const Log &emitted, const Record &atomic, Omissions &omissions,
            std::set<std::string> &assumptions)
      : source(source), emitted(emitted), atomic(atomic), omissions(omissions),
        assumptions(assumptions) {}

  void checkWrites() {
    Records own = accessesIn(source, /*writes=*/true),
            theirs = accessesIn(emitted, /*writes=*/true);
    // The outputs show whether a write that is gone would have changed anything.
    if (theirs.empty()) {
      if (atomic.event.order.releases && !atomic.access.isComparing)
        reportCount("is lost", "the code does not write the cell", /*isSure=*/true);
      return checkReads();
    }
    if (none_of(own, mayBeRetried) && sureCount(theirs) > own.size())
      reportCount("is repeated", "the code writes the cell more often", /*isSure=*/true);
    if (hasRepeatedWriter(own) && own.front()->event.thread != own.back()->event.thread &&
        !takeSameTurns(own, theirs))
      assumptions.insert(
          "no one outside the launch reads a cell between one thread's updates of it");
    bool needsUpdate = atomic.kind != Record::Kind::Store && !atomic.access.isExchange;
    requireOne(theirs, needsUpdate);
    bool mayStore = any_of(own, [&](const Record *record) {
      return record->kind == Record::Kind::Store ||
             (record->access.isExchange && record->access.discardsResult);
    });
    requireAll(own, theirs, !mayStore);
  }

  void checkReads() {
    Records own = accessesIn(source, /*writes=*/false),
            theirs = accessesIn(emitted, /*writes=*/false);
    if (theirs.empty())
      return;
    requireOne(theirs, /*needsUpdate=*/false);
    // A compare-and-swap loop may start from a plain load.
    if (any_of(own, [](const Record *record) { return record->kind != Record::Kind::Load; }))
      return;
    requireAll(own, theirs, /*needsUpdate=*/false);
    // The further load may be unused, or one more turn of a wait.
    if (all_of(own, [](const Record *record) { return record->access.isAtomic; }) &&
        sureCount(theirs) > own.size())
      reportCount("is repeated", "the code reads the cell more often", /*isSure=*/false);
  }

private:
  /// How often a thread spins on a lock depends on the order in which the threads run.
  static bool mayBeRetried(const Record *write) {
    return write->access.isComparing ||
           (write->kind == Record::Kind::Update && !write->access.discardsResult);
  }

  /// Leaves out the arms of a branch on data, and wider accesses, which may be for a neighbour.
  size_t sureCount(const Records &records) const {
    return count_if(records, [&](const Record *record) {
      return record->access.guard.isTrue() &&
             std::max<unsigned>(record->access.wholeBytes, record->access.type.bytes()) <=
                 atomic.access.type.bytes();
    });
  }

  void reportCount(StringRef fate, StringRef deed, bool isSure) {
    omissions.add(Lapse::Atomicity, isSure, kindOf(atomic) + " that " + fate,
                  describe(atomic) + " " + fate + ", as " + deed + ": " +
                      observerAt(atomic.event.scope) + " may see the difference");
  }

  Records accessesIn(const Log &log, bool writes) const {
    return log.accessesTo(source.cellOf(atomic), atomic.event, Scope::Workgroup, writes);
  }

  /// What the access lacks to stand for the atomic, if anything.
  std::string lackOf(const Record &record, Scope scope, bool needsUpdate) {
    const Access &access = record.access;
    if (!(access.isAtomic || access.mayBeAtomic))
      return "is not atomic";
    if (needsUpdate && record.kind == Record::Kind::Store)
      return "is a store and no update";
    if (std::max<unsigned>(access.wholeBytes, access.type.bytes()) < atomic.access.type.bytes())
      return "takes only a part of the cell";
    if (access.hasDefaultScope && scope == Scope::System)
      assumptions.insert("neither the host nor another device takes part in the atomics, as the "
                         "PTX leaves them at their default scope");
    else if (access.scope < scope)
      return ("has " + nameOf(access.scope) + " scope").str();
    return "";
  }

  void report(const Record &record, Scope scope, StringRef lack) {
    omissions.add(Lapse::Atomicity, /*isSure=*/true, kindOf(atomic) + " that " + lack,
                  describe(atomic) + " has " + nameOf(scope) + " scope, and the code's access at " +
                      "its line " + Twine(record.access.line) + " " + lack + ": " +
                      observerAt(scope) + " may lose an update or see a stale value");
  }

  void requireOne(const Records &theirs, bool needsUpdate) {
    Scope scope = atomic.event.scope;
    if (none_of(theirs,
                [&](const Record *record) { return lackOf(*record, scope, needsUpdate).empty(); }))
      report(*theirs.back(), scope, lackOf(*theirs.back(), scope, needsUpdate));
  }

  /// A thread may do less only if it has a weaker access of its own in the source.
  void requireAll(const Records &own, const Records &theirs, bool needsUpdate) {
    DenseMap<unsigned, Scope> weakestOfThread;
    Scope weakestAtomic = Scope::System;
    for (const Record *record : own) {
      Scope &weakest =
          weakestOfThread.try_emplace(record->event.thread, Scope::System).first->second;
      weakest = std::min(weakest, record->event.scope);
      if (record->access.isAtomic)
        weakestAtomic = std::min(weakestAtomic, record->event.scope);
    }
    bool hasPlain = any_of(own, [](const Record *record) { return !record->access.isAtomic; });
    for (const Record *record : theirs) {
      Scope scope =
          std::min(weakestAtomic, weakestOfThread.lookup_or(record->event.thread, weakestAtomic));
      if (scope < leastSharedScope(source.launch) ||
          (hasPlain && record->event.queue == Queue::Scalar))
        continue;
      if (std::string lack = lackOf(*record, scope, needsUpdate); !lack.empty())
        return report(*record, scope, lack);
    }
    // Where a thread has accesses of several strengths, each must keep its own.
    for (const Record *record : own)
      if (record->event.scope > std::min(weakestAtomic, weakestOfThread[record->event.thread]) &&
          record->event.scope >= leastSharedScope(source.launch))
        if (const Record *other = source.counterpart(*record, emitted))
          if (std::string lack =
                  lackOf(*other, record->event.scope,
                         record->kind == Record::Kind::Update && !record->access.isExchange);
              !lack.empty())
            return report(*other, record->event.scope, lack);
  }

  const Log &source, &emitted;
  const Record &atomic;
  Omissions &omissions;
  std::set<std::string> &assumptions;
};

} // namespace

void checkAtomicity(const Log &source, const Log &emitted, Omissions &omissions,
                    std::set<std::string> &assumptions) {
  DenseSet<std::tuple<Cell, unsigned, unsigned, unsigned, unsigned>> done;
  for (const Record *record : source.records) {
    Cell cell = source.cellOf(*record);
    // In a kernel's own shared memory, all who could see the difference are in the run.
    if (!cell.first || isOfCaller(*record) ||
        record->event.scope < leastSharedScope(source.launch) ||
        !done.insert({cell, source.ordering.workgroupOf(record->event),
                      static_cast<unsigned>(record->kind),
                      static_cast<unsigned>(record->event.scope), record->event.order.releases})
             .second)
      continue;
    CellCheck check(source, emitted, *record, omissions, assumptions);
    if (record->writes())
      check.checkWrites();
    else
      check.checkReads();
  }
}

} // namespace lanecheck
