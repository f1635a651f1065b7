#include "oracles/machine/amdgcn/MemoryOrder.h"

#include "oracles/machine/amdgcn/Wavefront.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace lanecheck::amdgcn {

constexpr Queue queues[] = {Queue::Load, Queue::Store, Queue::Shared, Queue::Scalar,
                            Queue::Barrier};

static bool isVector(Queue queue) { return queue == Queue::Load || queue == Queue::Store; }

static Counter counterOf(const Caches &caches, Queue queue) {
  if (isVector(queue))
    return queue == Queue::Load ? Counter::Vector : counterOfStores(caches.generation);
  return queue == Queue::Shared ? Counter::Shared : Counter::Scalar;
}

void MemoryOrder::Oldest::merge(const Oldest &other) {
  for (auto [own, others] : zip(times, other.times))
    own = std::min(own, others);
}

void MemoryOrder::issue(Counter counter) {
  for (Pending &access : pending)
    access.issuedSince += access.counter == counter;
  storesSinceScratchStore += counter == Counter::Store && awaitsScratchStore();
}

void MemoryOrder::wait(Counter counter, unsigned allowed) {
  erase_if(pending, [&](const Pending &access) {
    return access.counter == counter && allowed <= access.issuedSince;
  });
  if (counter == Counter::Store && allowed <= storesSinceScratchStore)
    storesSinceScratchStore = none;
  if (counter == Counter::Scalar && allowed == 0)
    staleScalar = staleScalarAfterWait;
}

void MemoryOrder::markStale(Queue queue, Time time) {
  for (Oldest *stale : {&staleOuter, &staleVector, &staleScalar, &staleScalarAfterWait})
    for (unsigned level = 0; level < levelCount; ++level)
      stale->include(queue, level, time);
}

void MemoryOrder::markDirty(Queue queue, Scope writtenThrough, Time time) {
  for (auto [level, scope] : enumerate(levels))
    if (scope > writtenThrough)
      dirty.include(queue, level, time);
}

void MemoryOrder::begin(const Caches &caches, Route route, Time now) {
  // Scalar loads finish in any order, so only a wait for all of them counts.
  auto isScalar = [](const Pending &access) { return access.queue == Queue::Scalar; };
  if (route.queue != Queue::Scalar || none_of(pending, isScalar))
    pending.push_back({.since = now,
                       .queue = route.queue,
                       .counter = counterOf(caches, route.queue),
                       .isOwnWrite = route.action != Action::Load && now >= callerTime});
  markStale(route.queue, now);
  if (route.action != Action::Load && isVector(route.queue))
    markDirty(route.queue, std::min(route.scope, caches.widestBypass), now);
  // Like a barrier, a read may tell of other waves' stores, which a release must pass on.
  if (route.action != Action::Store)
    markDirty(Queue::Barrier, Scope::Workgroup, now);
}

void MemoryOrder::inheritFromCaller(const Caches &caches) {
  constexpr Time before = callerTime - 1;
  for (Queue queue : {Queue::Load, Queue::Store, Queue::Shared, Queue::Scalar})
    begin(caches, {queue, Action::Atomic}, before);
  markStale(Queue::Barrier, before);
}

void MemoryOrder::writeBack(const Caches &caches, Scope scope) {
  for (Queue queue : queues)
    for (uint8_t level = 0; level < levelCount && levels[level] <= scope; ++level)
      if (Time since = std::exchange(dirty.at(queue, level), endOfTime); since != endOfTime)
        pending.push_back({since, queue, counterOfStores(caches.generation), level});
}

MemoryOrder::Done MemoryOrder::done() const {
  Done times;
  times.fill(endOfTime);
  times[static_cast<unsigned>(Queue::Barrier)] = signalled;
  for (const Pending &access : pending) {
    Time &time = times[static_cast<unsigned>(access.queue)];
    if (!access.writtenBackLevel)
      time = std::min(time, access.since);
  }
  return times;
}

void MemoryOrder::invalidateOuterCaches(Scope scope) {
  for (auto [queue, time] : zip(queues, done()))
    for (unsigned level = 0; level < levelCount && levels[level] <= scope; ++level)
      staleOuter.at(queue, level) = time;
}

/// An inner cache may at once fill again from an outer one, which so must be invalidated first.
MemoryOrder::Oldest MemoryOrder::staleAfterRefill(const Caches &caches) const {
  Oldest stale;
  for (auto [queue, time] : zip(queues, done()))
    for (auto [level, scope] : enumerate(levels))
      stale.at(queue, level) = caches.hasOuterCache(scope) ? staleOuter.at(queue, level) : time;
  return stale;
}

void MemoryOrder::invalidateVectorCache(const Caches &caches) {
  staleVector = staleAfterRefill(caches);
}

void MemoryOrder::invalidateScalarCache(const Caches &caches) {
  staleScalarAfterWait = staleAfterRefill(caches);
  didInvalidateScalarCache = true;
}

void MemoryOrder::passBarrier() {
  Time before = std::exchange(signalled, endOfTime);
  markStale(Queue::Barrier, before);
  markDirty(Queue::Barrier, Scope::Workgroup, before);
}

Time MemoryOrder::scalarHorizon(Queue queue, bool missesCache) const {
  return missesCache ? done()[static_cast<unsigned>(queue)] : staleScalar.at(queue, 0);
}

Time MemoryOrder::acquiredBy(const Caches &caches, Route route, Queue queue, unsigned level,
                             Time done) const {
  Scope scope = levels[level], bypassed = std::min(route.scope, caches.widestBypass);
  bool isScalar = route.queue == Queue::Scalar;
  if (!isScalar && !caches.hasVectorCache(scope))
    return isVector(queue) ? endOfTime : done;
  if (route.action == Action::Store || route.queue == Queue::Shared || bypassed >= scope)
    return done;
  // On gfx942, a load of workgroup scope may hit.
  if (bypassed >= (caches.generation == 9 ? Scope::Device : Scope::Workgroup))
    return caches.hasOuterCache(scope) ? staleOuter.at(queue, level) : done;
  return (isScalar ? staleScalar : staleVector).at(queue, level);
}

Horizon MemoryOrder::horizonOf(const Caches &caches, Route route) const {
  Oldest hidden = dirty;
  for (const Pending &access : pending)
    if (access.writtenBackLevel)
      hidden.include(access.queue, *access.writtenBackLevel, access.since);

  // Only the workgroup sees LDS, which performs a wave's accesses in order.
  bool isShared = route.queue == Queue::Shared;
  Horizon horizon;
  for (auto [queue, done] : zip(queues, done())) {
    Time released = endOfTime, acquired = endOfTime, sequenced = endOfTime;
    auto record = [&](Scope scope) {
      horizon.released.at(queue, scope) = released;
      horizon.acquired.at(queue, scope) = acquired;
      horizon.sequenced.at(queue, scope) = sequenced;
    };
    record(Scope::Thread);
    record(Scope::Wave);
    for (auto [level, scope] : enumerate(levels)) {
      bool isAsWorkgroup = level > 0 && queue == Queue::Shared;
      bool isInOrder = isShared && queue == Queue::Shared;
      if (!isAsWorkgroup && !isInOrder)
        acquired = std::min(acquired, acquiredBy(caches, route, queue, level, done));
      isInOrder |=
          isVector(queue) && route.queue != Queue::Scalar && caches.keepsVectorOrder(scope);
      if (!isInOrder && (!isShared || level == 0))
        sequenced = done;
      released = std::min(released, sequenced);
      if (caches.needsWriteBack(scope) && !isShared)
        released = std::min(released, hidden.at(queue, level));
      record(scope);
      // These chips have no clusters, and LLVM takes one for the device.
      if (scope == Scope::Device)
        record(Scope::Cluster);
    }
  }
  return horizon;
}

bool MemoryOrder::awaitsOwnWrite(Counter counter) const {
  return any_of(pending, [&](const Pending &access) {
    return access.isOwnWrite && access.counter == counter;
  });
}

bool MemoryOrder::awaitsGlobalAccess() const {
  return any_of(pending, [](const Pending &access) { return access.counter != Counter::Shared; });
}

void MemoryOrder::merge(const MemoryOrder &other) {
  for (const Pending &access : other.pending) {
    auto *same = find_if(pending, [&](const Pending &own) {
      return own.since == access.since && own.queue == access.queue &&
             own.writtenBackLevel == access.writtenBackLevel;
    });
    if (same == pending.end())
      pending.push_back(access);
    else
      same->issuedSince = std::min(same->issuedSince, access.issuedSince);
  }
  signalled = std::min(signalled, other.signalled);
  storesSinceScratchStore = std::min(storesSinceScratchStore, other.storesSinceScratchStore);
  dirty.merge(other.dirty);
  staleOuter.merge(other.staleOuter);
  staleVector.merge(other.staleVector);
  staleScalar.merge(other.staleScalar);
  staleScalarAfterWait.merge(other.staleScalarAfterWait);
  didInvalidateScalarCache |= other.didInvalidateScalarCache;
}

Caches cachesOf(Wavefront &wave) {
  return {*wave.run.launch.target.chip, wave.registers().order.placement};
}

const Horizon *keepHorizon(Wavefront &wave, Route route) {
  MemoryOrder &order = wave.registers().order;
  Horizon horizon = order.horizonOf(cachesOf(wave), route);
  const Horizon *&kept = order.lastKept[static_cast<unsigned>(route.queue)];
  if (!kept || *kept != horizon)
    kept = wave.run.memory.keep(horizon);
  return kept;
}

void setPlacement(Wavefront &wave, Placement placement) {
  wave.registers().order.placement = placement;
}

void enterFromCaller(Wavefront &wave) { wave.registers().order.inheritFromCaller(cachesOf(wave)); }

void returnToCaller(Wavefront &wave) {
  // After a call, LLVM takes every counter but that of stores for zero, and drops its waits on
  // them.
  for (Counter counter : {Counter::Vector, Counter::Shared})
    if (wave.registers().order.awaitsOwnWrite(counter))
      lapse(Lapse::Wait, Twine("the function returns with a write to ") +
                             (counter == Counter::Shared ? "LDS" : "global memory") +
                             " outstanding, and a release of its caller does not wait for that");
  wave.run.memory.returnToCaller(wave.index, [&](Space space, bool isStore) {
    Queue queue = space == Space::Shared ? Queue::Shared : isStore ? Queue::Store : Queue::Load;
    return keepHorizon(wave, {queue, isStore ? Action::Store : Action::Load});
  });
}

} // namespace lanecheck::amdgcn
