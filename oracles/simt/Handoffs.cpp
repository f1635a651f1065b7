// The order that fences and atomics make. An event is ordered either by the fences of its thread,
// as in LLVM IR and PTX, or by the horizon that its machine gave it.
#include "oracles/simt/Ordering.h"
#include "oracles/terms/Implication.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"

namespace lanecheck {

/// Whether the thread has a fence of this kind between the two, for which `fits` holds if given.
bool Ordering::hasFence(unsigned thread, Event earlier, Event later, Scope scope, bool Order::*kind,
                        bool mayHold, llvm::function_ref<bool(Event)> fits) const {
  const std::vector<FenceEvent> &fences = threads[thread].fences;
  auto fence = llvm::partition_point(
      fences, [&](const FenceEvent &other) { return other.event.time < earlier.time; });
  for (; fence != fences.end() && fence->event.time < later.time; ++fence) {
    auto covers = [&](Event event) {
      return event.isShared() ? fence->memory.shared : fence->memory.global;
    };
    if (fence->scope < scope || !(fence->order.*kind) || !covers(earlier) || !covers(later) ||
        (fence->order.staysInSpace && earlier.isShared() != later.isShared()))
      continue;
    Term guard = fence->event.guard;
    Event event = fence->event;
    event.queue = earlier.queue;
    if ((mayHold || guard.isTrue() ||
         implies(terms, terms.bitAnd(earlier.guard, later.guard), guard)) &&
        (!fits || fits(event)))
      return true;
  }
  return false;
}

static bool ordersItself(Event atomic, Event other, Scope scope, bool Order::*kind) {
  return atomic.order.*kind && atomic.scope >= scope &&
         (!atomic.order.staysInSpace || atomic.isShared() == other.isShared());
}

bool Ordering::releases(Event access, Event write, Scope scope, bool mayHold) const {
  if (access.time >= write.time || workgroupOf(access) != workgroupOf(write))
    return false;
  if (const Horizon *horizon = write.horizon) {
    if (waveOf(access) == waveOf(write))
      return access.time <= horizon->released.at(access.queue, scope);
    // Either this wave passes on what a barrier brought it, or the other had released as far.
    const Arrival *arrival = arrivalAfter(access, barriersUpTo(write.time));
    Time passedOn = std::min(write.time, horizon->released.at(Queue::Barrier, scope));
    return isReleasedBy(barriersUpTo(passedOn), access) ||
           (arrival && arrival->horizon &&
            access.time <= arrival->horizon->released.at(access.queue, scope));
  }
  auto byFenceOf = [&](Event owner, llvm::function_ref<bool(Event)> fits) {
    return hasFence(owner.thread, access, write, scope, &Order::releases, mayHold, fits);
  };
  return (ordersItself(write, access, scope, &Order::releases) && isOrdered(access, write)) ||
         byFenceOf(write, [&](Event fence) { return isOrdered(access, fence); }) ||
         (access.thread != write.thread &&
          byFenceOf(access, [&](Event fence) { return isOrdered(fence, write); }));
}

bool Ordering::acquires(Event read, Event access, Scope scope, bool mayHold) const {
  if (read.time >= access.time || workgroupOf(read) != workgroupOf(access))
    return false;
  if (const Horizon *horizon = access.horizon) {
    if (waveOf(read) == waveOf(access))
      return read.time <= horizon->acquired.at(read.queue, scope);
    const Arrival *arrival = arrivalAfter(read, access.barriers);
    Time takenOn = std::min(access.time, horizon->acquired.at(Queue::Barrier, scope));
    return isReleasedBy(barriersUpTo(takenOn), read) ||
           (arrival && arrival->horizon &&
            read.time <= arrival->horizon->acquired.at(read.queue, scope));
  }
  // NVIDIA's own libraries let one lane acquire, and tell the others by a shuffle. That is allowed
  // of the code, and demanded of none.
  auto precedes = [&](Event event) {
    return isOrdered(event, access) || (!mayHold && hasExchangeBetween(event, access));
  };
  auto byFenceOf = [&](Event owner, llvm::function_ref<bool(Event)> fits) {
    return hasFence(owner.thread, read, access, scope, &Order::acquires, mayHold, fits);
  };
  return (ordersItself(read, access, scope, &Order::acquires) && precedes(read)) ||
         byFenceOf(read, precedes) ||
         (read.thread != access.thread &&
          byFenceOf(access, [&](Event fence) { return isOrdered(read, fence); }));
}

bool Ordering::sequences(Event earlier, Event later, Scope scope, bool mayHold) const {
  if (earlier.time >= later.time)
    return false;
  if (later.horizon)
    return earlier.time <= later.horizon->sequenced.at(earlier.queue, scope);
  return (ordersItself(earlier, later, scope, &Order::isSequential) &&
          ordersItself(later, earlier, scope, &Order::isSequential)) ||
         hasFence(later.thread, earlier, later, scope, &Order::isSequential, mayHold, {});
}

void Ordering::noteAtomic(Event event, uint64_t address, bool writes) {
  hasRelease |= event.order.releases || event.horizon;
  if (event.guard.isTrue())
    atomics.push_back({event, address, writes});
}

bool Ordering::isHandedOver(Event earlier, Event later) const {
  if (!hasRelease)
    return false;
  Scope scope = std::max(distance(earlier, later), Scope::Workgroup);
  // The reads that have seen a release of `earlier`, and the cells that hold one.
  llvm::SmallVector<Event> informed;
  llvm::SmallDenseSet<uint64_t, 4> released;
  auto atomic = llvm::partition_point(
      atomics, [&](const AtomicEvent &other) { return other.event.time < earlier.time; });
  for (; atomic != atomics.end() && atomic->event.time < later.time; ++atomic) {
    // Each load may ask about each store, so this can outgrow all else in a run.
    terms.spend();
    Event event = atomic->event;
    bool isReleased = released.contains(atomic->address);
    if (event.scope < scope)
      continue;
    if (!atomic->writes && isReleased) {
      if (acquires(event, later, scope))
        return true;
      informed.push_back(event);
    } else if (atomic->writes && !isReleased) {
      auto passesOn = [&](Event read) {
        return acquires(read, event, scope) && releases(read, event, scope);
      };
      if (releases(earlier, event, scope) || llvm::any_of(informed, passesOn))
        released.insert(atomic->address);
    }
  }
  return false;
}

} // namespace lanecheck
