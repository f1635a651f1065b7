// Each pair of accesses that the source orders for some scope must be ordered as far in the code.
#include "oracles/simt/Log.h"
#include "oracles/simt/WriteBacks.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace lanecheck {
namespace {

/// An order between an access and an *anchor*: an atomic, or an access of the caller.
struct Relation {
  Lapse lapse;
  bool anchorComesFirst;
  bool (Ordering::*holds)(Event, Event, Scope, bool) const;
  bool Order::*kind;

  bool orders(const Ordering &ordering, const Record &access, const Record &anchor, Scope scope,
              bool mayHold = false) const {
    return anchorComesFirst ? (ordering.*holds)(anchor.event, access.event, scope, mayHold)
                            : (ordering.*holds)(access.event, anchor.event, scope, mayHold);
  }
};

constexpr Relation release{Lapse::Release, false, &Ordering::releases, &Order::releases};
constexpr Relation acquire{Lapse::Acquire, true, &Ordering::acquires, &Order::acquires};
constexpr Relation sequence{Lapse::Sequence, false, &Ordering::sequences, &Order::isSequential};
constexpr Relation beforeBarrier{Lapse::Barrier, false, &Ordering::meets, nullptr};
constexpr Relation afterBarrier{Lapse::Barrier, true, &Ordering::meets, nullptr};

class Coverage {
public:
  Coverage(const Log &source, const Log &emitted, Omissions &omissions)
      : source(source), emitted(emitted), omissions(omissions), launch(source.launch),
        leastScope(leastSharedScope(launch)) {
    for (const Record *record : source.records)
      if (record->writes())
        written.insert(record->region->buffer);
  }

  /// Walks towards the anchors, and demands of each the accesses that no nearer one has covered.
  void checkHandoffs(const Relation &relation) {
    std::map<unsigned, Waiting> byThread, byWorkgroup;
    std::pair<unsigned, uint32_t> lastInstruction;
    auto visit = [&](const Record *record) {
      Waiting &own = byThread[record->event.thread];
      Waiting &all = byWorkgroup[source.ordering.workgroupOf(record->event)];
      if (Scope widest = widestScopeOf(*record, relation); widest >= leastScope) {
        demandAll(relation, own, *record, widest);
        // The lanes of one instruction have the same fences, so one speaks for the rest.
        std::pair instruction(source.ordering.waveOf(record->event), record->instruction);
        if (std::exchange(lastInstruction, instruction) != instruction)
          demandAll(relation, all, *record, widest);
      }
      if (isSeenByOthers(*record))
        for (Waiting *waiting : {&own, &all})
          waiting->accesses.emplace_back(record, Scope::Thread);
    };
    if (relation.anchorComesFirst)
      for_each(reverse(source.records), visit);
    else
      for_each(source.records, visit);
  }

  /// `seq_cst` also puts atomics in one order for all threads, which release and acquire do not.
  void checkSequences() {
    // Of each kind the last two cells, since the later access may be to one of them.
    std::map<unsigned, std::array<std::array<const Record *, 2>, 8>> lastOfThread;
    for (const Record *later : source.records) {
      if (later->event.scope < leastScope)
        continue;
      auto &last = lastOfThread[later->event.thread];
      for (const auto &ofKind : last)
        for (const Record *earlier : ofKind)
          if (earlier)
            demand(sequence, *earlier, *later, std::min(earlier->event.scope, later->event.scope));
      auto &[newest, other] =
          last[4 * later->writes() + 2 * later->event.isShared() + later->event.order.isSequential];
      if (newest && newest->access.address != later->access.address)
        other = newest;
      newest = later;
    }
  }

  /// A plain function's barrier also orders what other threads do before and after the call.
  void checkBarriers() {
    for (const Record *anchor : source.records) {
      if (!isOfCaller(*anchor) || anchor->access.thread % launch.waveSize() != firstCaller())
        continue;
      bool isEarlier = anchor->event.time == callerTime;
      for (const Record *access : source.records) {
        Scope distance = source.ordering.distance(anchor->event, access->event);
        if (distance >= (launch.target.isAmd() ? Scope::Workgroup : Scope::Wave) &&
            (anchor->writes() || access->writes()) && source.cellOf(*access).first &&
            anchor->event.isShared() == access->event.isShared() && isSeenByOthers(*access))
          demand(isEarlier ? afterBarrier : beforeBarrier, *access, *anchor, Scope::Workgroup);
      }
    }
  }

private:
  /// Accesses on the way to an anchor, each with the scope that has been demanded for it.
  struct Waiting {
    std::vector<std::pair<const Record *, Scope>> accesses;
  };

  unsigned firstCaller() const { return countr_zero(launch.activeLanes(0)); }

  /// No one writes a constant, or a buffer that only a `noalias` pointer reads.
  bool isSeenByOthers(const Record &record) const {
    const Buffer &buffer = *record.region->buffer;
    if (record.access.isAtomic || record.writes())
      return true;
    return !record.access.isReadOnly && !record.access.discardsResult &&
           (written.contains(&buffer) || !buffer.isArgument ||
            !launch.signature.parameters[buffer.parameter].isNoAlias);
  }

  /// The widest scope for which the access may be an anchor.
  Scope widestScopeOf(const Record &record, const Relation &relation) const {
    if (relation.anchorComesFirst ? record.kind == Record::Kind::Store : !record.writes())
      return Scope::Thread;
    return record.event.order.*relation.kind
               ? record.event.scope
               : std::min(record.event.scope, source.ordering.widestFence());
  }

  void demandAll(const Relation &relation, Waiting &waiting, const Record &anchor, Scope widest) {
    // Each anchor must order something, if only the nearest accesses once more.
    constexpr size_t repeated = 4;
    size_t left = waiting.accesses.size();
    for (auto &[access, demanded] : waiting.accesses) {
      Scope scope = access->event.isShared() ? std::min(widest, Scope::Workgroup) : widest;
      if ((left-- <= repeated || demanded < scope) && !omissions.hasSureOne())
        demanded = std::max(demanded, demand(relation, *access, anchor, scope));
    }
    if (waiting.accesses.size() > repeated)
      waiting.accesses.erase(
          std::remove_if(waiting.accesses.begin(), waiting.accesses.end() - repeated,
                         [](const auto &entry) { return entry.second == Scope::System; }),
          waiting.accesses.end() - repeated);
  }

  /// Demands of the code what the source gives, up to `widest`, and returns that.
  Scope demand(const Relation &relation, const Record &access, const Record &anchor, Scope widest) {
    // The accesses to one cell keep their order in any case.
    if (access.access.address == anchor.access.address && access.region == anchor.region &&
        access.offset == anchor.offset)
      return Scope::Thread;
    for (Scope scope : {Scope::System, Scope::Device, Scope::Cluster, Scope::Workgroup}) {
      if (scope > widest || (scope < leastScope) ||
          !relation.orders(source.ordering, access, anchor, scope, /*mayHold=*/true))
        continue;
      bool isPaired = source.cellOf(access).first;
      for (unsigned byte = 0; byte < (isPaired ? access.access.type.bytes() : 1); byte += 4)
        check(relation, access, byte, anchor, scope);
      return scope;
    }
    return Scope::Thread;
  }

  /// The accesses to the cell that are of the anchor's kind, or else of one that can stand for it.
  static Records alike(const Log &log, Cell cell, const Record &anchor, Scope reach) {
    Records found = log.accessesTo(cell, anchor.event, reach, anchor.writes());
    bool needsUpdate = anchor.kind == Record::Kind::Update && !anchor.access.isExchange;
    erase_if(found, [&](const Record *record) {
      return !record->access.isAtomic || (needsUpdate && record->kind == Record::Kind::Store);
    });
    auto isAlike = [&](const Record *record) { return record->kind == anchor.kind; };
    if (any_of(found, isAlike))
      erase_if(found, std::not_fn(isAlike));
    return found;
  }

  static SmallVector<uint32_t> instructionsOf(const Records &records) {
    SmallVector<uint32_t> steps(map_range(records, std::mem_fn(&Record::instruction)));
    steps.erase(unique(steps), steps.end());
    return steps;
  }

  /// The emitted atomics that may do the anchor's job. One lane may do it for many.
  Records anchorsFor(const Record &anchor, const Relation &relation) const {
    if (const Record *counterpart = source.counterpart(anchor, emitted);
        counterpart && counterpart->access.isAtomic)
      return {counterpart};
    Cell cell = source.cellOf(anchor);
    for (Scope reach : {Scope::Thread, Scope::Wave, Scope::Workgroup}) {
      Records own = alike(source, cell, anchor, reach), found = alike(emitted, cell, anchor, reach);
      SmallVector<uint32_t> ownSteps = instructionsOf(own), steps = instructionsOf(found);
      if (reach < Scope::Workgroup && steps.size() == ownSteps.size() &&
          is_contained(own, &anchor)) {
        uint32_t step = steps[find(ownSteps, anchor.instruction) - ownSteps.begin()];
        return {*find_if(found, [&](const Record *record) { return record->instruction == step; })};
      }
      // One lane's may be too few, as it need not be the same that acts for the wave each time.
      if (!found.empty() && (reach > Scope::Thread || steps.size() > ownSteps.size()))
        return found;
    }
    // An update that changes nothing may have become a load.
    return anchor.writes() && relation.anchorComesFirst
               ? emitted.accessesTo(cell, anchor.event, Scope::Wave, /*writes=*/false)
               : Records();
  }

  /// The accesses that read or write a byte as `access` does, the farthest from the anchor first.
  static Records likesOf(const Log &log, Cell cell, const Record &access,
                         const Relation &relation) {
    Records found = log.accessesTo(cell, access.event, Scope::Thread, access.writes());
    if (found.empty() && access.writes()) {
      found = log.accessesTo(cell, access.event, Scope::Wave, /*writes=*/true);
      // The lane that updates for the wave may have stores of its own.
      auto isUpdate = [](const Record *other) { return other->kind == Record::Kind::Update; };
      if (isUpdate(&access) && any_of(found, isUpdate))
        erase_if(found, std::not_fn(isUpdate));
    }
    if (!access.writes())
      erase_if(found, [&](const Record *other) { return other->kind != access.kind; });
    if (relation.anchorComesFirst)
      std::ranges::reverse(found);
    return found;
  }

  /// Keeps those that program order or a barrier puts on the right side of the anchor, but for
  /// those of its own word.
  static void keepNearSide(const Log &log, Records &records, const Record &anchor,
                           const Relation &relation) {
    erase_if(records, [&](const Record *record) {
      return (record->event.time > anchor.event.time) != relation.anchorComesFirst ||
             (log.ordering.distance(record->event, anchor.event) >
                  (log.launch.target.isAmd() ? Scope::Wave : Scope::Thread) &&
              !log.ordering.hasBarrierBetween(record->event, anchor.event)) ||
             record->access.address / 4 == anchor.access.address / 4;
    });
  }

  enum class Cover { Missing, Doubtful, Whole };

  Cover coverOf(const Relation &relation, const Record &access, Cell cell, const Record &anchor,
                const Record &emittedAnchor, Scope scope) const {
    Records own = likesOf(source, cell, access, relation);
    Records copies = likesOf(emitted, cell, access, relation);
    auto isOrdered = [&](const Record *copy) {
      return !(relation.anchorComesFirst && copy->access.isReadOnly) &&
             !(relation.lapse == Lapse::Acquire && emittedAnchor.access.discardsResult) &&
             relation.orders(emitted.ordering, *copy, emittedAnchor, scope);
    };
    if (!cell.first) {
      // The addresses tell nothing here, so the nearest access of each side stands for the rest.
      keepNearSide(source, own, anchor, relation);
      keepNearSide(emitted, copies, emittedAnchor, relation);
      // The updates of both sides of a branch may have become one instruction.
      erase_if(copies, [&](const Record *copy) {
        return copy->instruction == emittedAnchor.instruction && copy->kind != access.kind;
      });
      if (own.empty() || own.back() != &access)
        return Cover::Whole;
      if (copies.empty())
        return likesOf(emitted, cell, access, relation).empty() ? Cover::Whole : Cover::Doubtful;
      return isOrdered(copies.back()) ? Cover::Whole : Cover::Missing;
    }
    if (copies.empty()) {
      // Either it is dead, or a value from before the anchor is used in its place.
      Records stores = source.accessesTo(cell, access.event, Scope::Thread, /*writes=*/true);
      bool mayBeStale = relation.anchorComesFirst && !access.writes() && !stores.empty() &&
                        stores.front()->event.time < anchor.event.time;
      return mayBeStale ? Cover::Doubtful : Cover::Whole;
    }
    if (copies.size() == own.size())
      return isOrdered(copies[find(own, &access) - own.begin()]) ? Cover::Whole : Cover::Missing;
    if (own.back() != &access)
      return any_of(copies, isOrdered)                       ? Cover::Whole
             : relation.anchorComesFirst && !access.writes() ? Cover::Missing
                                                             : Cover::Doubtful;
    // A further load may be one whose value is dropped.
    return all_of(copies, isOrdered)                       ? Cover::Whole
           : !access.writes() && any_of(copies, isOrdered) ? Cover::Doubtful
                                                           : Cover::Missing;
  }

  /// As an update that changes nothing may. The stores to its cell are then no copies of it.
  bool mayHaveBecomeLoad(const Record &access, unsigned byte) const {
    auto isUpdate = [](const Record *record) { return record->kind == Record::Kind::Update; };
    return isUpdate(&access) && !access.access.isExchange &&
           none_of(emitted.accessesTo(source.cellOf(access, byte), access.event, Scope::Wave,
                                      /*writes=*/true),
                   isUpdate);
  }

  void check(const Relation &relation, const Record &access, unsigned byte, const Record &anchor,
             Scope scope) {
    Records anchors = anchorsFor(anchor, relation);
    Cover best = Cover::Missing;
    for (const Record *candidate : anchors)
      if (best != Cover::Whole)
        best = std::max(best, coverOf(relation, access, source.cellOf(access, byte), anchor,
                                      *candidate, scope));
    // An atomic that is lost altogether is a matter of atomicity.
    if (anchors.empty() || best == Cover::Whole)
      return;
    if (mayHaveBecomeLoad(access, byte))
      best = Cover::Doubtful;
    const Record &earlier = relation.anchorComesFirst ? anchor : access;
    const Record &later = relation.anchorComesFirst ? access : anchor;
    std::string where = isOfCaller(*anchors.front())
                            ? ""
                            : " at its line " + std::to_string(anchors.front()->access.line);
    bool isOwnOrder = relation.kind && anchor.event.order.*relation.kind && !isOfCaller(anchor);
    omissions.add(relation.lapse, best == Cover::Missing, isOwnOrder ? kindOf(anchor) : "fence",
                  "the source orders " + describe(earlier) + " before " + describe(later) +
                      ", and the code " + (best == Cover::Missing ? "lacks " : "may lack ") +
                      remedyFor(relation.lapse) + " of " + nameOf(scope) + " scope" + where + ": " +
                      observerAt(scope) + " may see them in the other order");
  }

  static StringRef remedyFor(Lapse lapse) {
    switch (lapse) {
    case Lapse::Release:
      return "a release (a fence, a wait or a write-back)";
    case Lapse::Acquire:
      return "an acquire (a fence, a wait or an invalidation)";
    case Lapse::Sequence:
      return "a sequentially consistent fence or wait";
    default:
      return "a barrier with its fences";
    }
  }

  const Log &source, &emitted;
  Omissions &omissions;
  const Launch &launch;
  Scope leastScope;
  DenseSet<const Buffer *> written;
};

} // namespace

bool guessesContestedCell(const Run &emitted) {
  return any_of(emitted.memory.state().log, [](const Record &record) {
    return record.kind == Record::Kind::Load &&
           any_of(seq(record.access.type.bytes()), [&](unsigned byte) {
             return isOnlyUpdated(*record.region->buffer, record.offset + byte);
           });
  });
}

std::optional<Omission> findOmission(const Run &source, Run &emitted) {
  Omissions omissions;
  bool hasBarrierForCaller =
      !source.launch.signature.isKernel && source.dependsOn(Circumstance::OtherThreads);
  if (source.memory.state().synchronises || hasBarrierForCaller) {
    Log wanted(source, emitted), got(emitted, emitted);
    checkAtomicity(wanted, got, omissions, emitted.assumptions);
    checkVolatiles(wanted, got, omissions);
    checkCacheScopes(wanted, got, omissions);
    Coverage coverage(wanted, got, omissions);
    coverage.checkHandoffs(release);
    coverage.checkHandoffs(acquire);
    coverage.checkSequences();
    coverage.checkBarriers();
  }
  if (!source.launch.signature.isKernel && !source.memory.state().hasBarrier &&
      emitted.memory.state().hasBarrier)
    omissions.add(Lapse::Barrier, /*isSure=*/true, "barrier that is added",
                  "the code has a workgroup barrier and the source has none: if only some waves "
                  "call the function, it hangs or pairs with another barrier of the caller");
  forEachWriteBack(source, emitted, [&](const Record &store, Term allowedIf) {
    if (allowedIf.isFalse() && store.access.guard.isTrue())
      omissions.add(Lapse::StrayStore, /*isSure=*/true, "",
                    "the source does not write all that " + describe(store) +
                        " writes back: what another thread stores there meanwhile is lost");
  });
  return omissions.found;
}

} // namespace lanecheck
