// Which memory accesses of different threads are sure to happen in the order in which they ran.
#pragma once

#include "oracles/simt/Launch.h"
#include "oracles/simt/Synchronisation.h"

namespace lanecheck {

/// Who made an access, when in the run, and how it is ordered by itself.
struct Event {
  /// Counts on through the workgroups, each of which has whole waves.
  unsigned thread = 0;
  Time time = 0;
  /// How many barriers of the run it comes after, as far as its memory goes.
  unsigned barriers = 0;
  Queue queue = Queue::Store;
  /// Of an atomic. `Thread` for any other access.
  Scope scope = Scope::Thread;
  Order order;
  Term guard = Term::boolean(true);
  const Horizon *horizon = nullptr;

  bool isShared() const { return queue == Queue::Shared; }
};

class Ordering {
public:
  explicit Ordering(const Launch &launch);

  void startWorkgroup(unsigned number);
  unsigned workgroupOf(Event event) const { return event.thread / threadsInWorkgroup; }
  unsigned waveOf(Event event) const { return event.thread / waveSize; }
  unsigned threadInRun(unsigned thread) const { return firstThread + thread; }
  /// The least scope that holds both.
  Scope distance(Event a, Event b) const;

  Time now() const { return clock; }
  /// Gives an access its time. `event.thread` counts within the running workgroup.
  Event stamp(Event event);
  void fence(unsigned thread, const Fence &fence, Term guard);
  void arrive(unsigned wave, const Horizon *horizon);
  /// `fenced` is what it orders for the waves that did not call `arrive`.
  void barrier(Fenced fenced);
  void waveBarrier(unsigned wave, uint64_t lanes);

  // A barrier for only some of the waves, which count within the running workgroup.

  /// By wave: its events up to this time come before.
  using WaveClocks = llvm::SmallVector<Time, 32>;
  void releaseInto(WaveClocks &released, unsigned wave) const;
  /// Returns the time of the meeting.
  Time acquireFrom(const WaveClocks &released, llvm::ArrayRef<unsigned> waiting);
  /// Whether such barriers put the wave's next event after those of the other up to `time`.
  bool comesAfter(unsigned wave, unsigned other, Time time) const;
  bool hasPartialBarrier() const { return hasPartialMeeting; }

  void noteExchange(unsigned wave, uint64_t lanes);
  void noteAtomic(Event event, uint64_t address, bool writes);

  unsigned epoch() const { return barriers.size(); }
  /// Whether the last barrier puts it before all later events of its workgroup that acquire it.
  bool isSettled(Event event) const { return isSettledBy(barriers.size(), event); }
  /// Whether a barrier puts it, and all that its workgroup did before, ahead of `later`.
  bool isBehindBarrier(Event earlier, Event later) const {
    return isSettledBy(later.barriers, earlier);
  }
  /// Whether their workgroup met between the two, in either order, be it to no effect.
  bool hasBarrierBetween(Event a, Event b) const {
    return workgroupOf(a) == workgroupOf(b) && barriersUpTo(a.time) != barriersUpTo(b.time);
  }
  unsigned barriersUpTo(Time time) const;
  /// How many barriers pass before the one that releases it.
  unsigned barriersBeforeRelease(Event event) const;
  /// By program order and by barriers.
  bool isOrdered(Event earlier, Event later) const;
  /// Whether the two are in one wave, whose lanes exchanged values between them.
  bool hasExchangeBetween(Event earlier, Event later) const;

  // Handoffs.cpp. A fence under a condition on data counts only if the two events imply it, unless
  // `mayHold` is set.

  /// Whether a thread of the scope that acquires the atomic write comes after the access.
  bool releases(Event access, Event write, Scope scope, bool mayHold = false) const;
  /// Whether the access comes after all that was released to the atomic read within the scope.
  bool acquires(Event read, Event access, Scope scope, bool mayHold = false) const;
  /// Whether two atomics of one thread keep their order for the scope, as `seq_cst` demands.
  bool sequences(Event earlier, Event later, Scope scope, bool mayHold = false) const;
  /// `isOrdered`, in the form of the three above.
  bool meets(Event earlier, Event later, Scope, bool) const {
    return earlier.time < later.time && isOrdered(earlier, later);
  }
  /// Whether releases and acquires order the two, as they happened in this run.
  bool isHandedOver(Event earlier, Event later) const;
  /// `Thread` if there is no fence.
  Scope widestFence() const { return widestFenceScope; }

private:
  /// It comes after the events up to `time`, and before all others.
  struct Meeting {
    Time time;
    uint64_t lanes;
  };
  struct WaveHistory {
    std::vector<Meeting> barriers, exchanges;
    /// What it comes after, from each barrier for some of the waves on.
    std::vector<std::pair<Time, WaveClocks>> acquired;
  };
  struct FenceEvent : Fence {
    Event event;
  };
  struct ThreadHistory {
    std::vector<FenceEvent> fences;
    /// For global and for shared memory. Fences count from the workgroup's scope up.
    std::array<Time, 2> lastAccess = {}, lastRelease = {}, lastAcquire = {};
  };
  struct Arrival {
    /// Zero for a wave that did not call `arrive`.
    Time time = 0;
    /// Null if the threads' fences say what is released.
    const Horizon *horizon = nullptr;
  };
  struct Barrier {
    Time time;
    unsigned workgroup;
    /// By wave of the workgroup.
    std::vector<Arrival> arrivals;
    /// For global and for shared memory: every access of the workgroup up to then is released.
    std::array<Time, 2> settled;
  };
  struct AtomicEvent {
    Event event;
    uint64_t address;
    bool writes;
  };

  bool isSettledBy(unsigned barrierCount, Event event) const {
    if (barrierCount == 0)
      return false;
    const Barrier &barrier = barriers[barrierCount - 1];
    return event.time <= barrier.settled[event.isShared()] &&
           workgroupOf(event) == barrier.workgroup;
  }
  /// The arrival of the event's wave at that barrier, if it is one of its workgroup and comes
  /// later.
  const Arrival *arrivalAfter(Event event, unsigned barrierCount) const;
  bool isReleasedBy(unsigned barrierCount, Event event) const;
  Time releasedOnArrival(unsigned wave, Arrival arrival, bool isShared) const;
  void record(std::vector<Meeting> &meetings, uint64_t lanes) const;
  bool met(std::vector<Meeting> WaveHistory::*kind, Event earlier, Event later) const;
  bool metAtPartialBarrier(Event earlier, Event later) const;
  bool hasFence(unsigned thread, Event earlier, Event later, Scope scope, bool Order::*kind,
                bool mayHold, llvm::function_ref<bool(Event)> fits) const;

  TermBuilder &terms;
  bool hasCaller;
  unsigned waveSize, threadsInWorkgroup, firstThread = 0;
  std::vector<WaveHistory> waves;
  std::vector<ThreadHistory> threads;
  std::vector<Barrier> barriers;
  std::vector<Arrival> arrivals;
  std::vector<AtomicEvent> atomics;
  /// For global and for shared memory: the time of the last barrier that was a fence for it.
  std::array<Time, 2> lastFencingBarrier = {};
  Scope widestFenceScope = Scope::Thread;
  bool hasRelease = false, hasPartialMeeting = false;
  Time clock = callerTime;
};

} // namespace lanecheck
