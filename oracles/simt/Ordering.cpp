#include "oracles/simt/Ordering.h"

#include "llvm/ADT/STLExtras.h"

namespace lanecheck {

Ordering::Ordering(const Launch &launch)
    : terms(launch.terms), hasCaller(!launch.signature.isKernel), waveSize(launch.waveSize()),
      threadsInWorkgroup(launch.waveCount() * waveSize) {
  startWorkgroup(0);
}

void Ordering::startWorkgroup(unsigned number) {
  firstThread = number * threadsInWorkgroup;
  Time start = hasCaller ? callerTime : 0;
  threads.resize(firstThread + threadsInWorkgroup, {.lastAccess = {start, start}});
  waves.resize(threads.size() / waveSize);
}

Scope Ordering::distance(Event a, Event b) const {
  if (workgroupOf(a) != workgroupOf(b))
    return Scope::Device;
  if (waveOf(a) != waveOf(b))
    return Scope::Workgroup;
  return a.thread == b.thread ? Scope::Thread : Scope::Wave;
}

unsigned Ordering::barriersUpTo(Time time) const {
  if (barriers.empty() || barriers.back().time <= time)
    return barriers.size();
  return llvm::partition_point(barriers,
                               [&](const Barrier &barrier) { return barrier.time <= time; }) -
         barriers.begin();
}

Event Ordering::stamp(Event event) {
  event.thread += firstThread;
  event.time = ++clock;
  ThreadHistory &thread = threads[event.thread];
  bool space = event.isShared();
  thread.lastAccess[space] = clock;
  event.barriers =
      barriersUpTo(event.horizon ? event.horizon->acquired.at(Queue::Barrier, Scope::Workgroup)
                                 : std::max(lastFencingBarrier[space], thread.lastAcquire[space]));
  return event;
}

void Ordering::fence(unsigned thread, const Fence &fence, Term guard) {
  if (guard.isFalse())
    return;
  ThreadHistory &history = threads[firstThread + thread];
  ++clock;
  for (auto [space, isFenced] :
       llvm::enumerate(std::array{fence.memory.global, fence.memory.shared}))
    if (isFenced && guard.isTrue() && fence.scope >= Scope::Workgroup) {
      if (fence.order.releases)
        history.lastRelease[space] = clock;
      if (fence.order.acquires)
        history.lastAcquire[space] = clock;
    }
  bool space = !fence.memory.global;
  unsigned passed = barriersUpTo(std::max(lastFencingBarrier[space], history.lastAcquire[space]));
  history.fences.push_back(
      {fence, {.thread = firstThread + thread, .time = clock, .barriers = passed, .guard = guard}});
  widestFenceScope = std::max(widestFenceScope, fence.scope);
  hasRelease |= fence.order.releases;
}

void Ordering::arrive(unsigned wave, const Horizon *horizon) {
  arrivals.resize(threadsInWorkgroup / waveSize);
  arrivals[wave] = {clock, horizon};
}

/// The time up to which all of the wave's accesses to one kind of memory are released.
Time Ordering::releasedOnArrival(unsigned wave, Arrival arrival, bool isShared) const {
  Time ofWave = arrival.time;
  for (Queue queue : {Queue::Load, Queue::Store, Queue::Scalar, Queue::Shared})
    if (arrival.horizon && (queue == Queue::Shared) == isShared)
      ofWave = std::min(ofWave, arrival.horizon->released.at(queue, Scope::Workgroup));
  Time released = endOfTime;
  for (const ThreadHistory &thread :
       llvm::ArrayRef(threads).slice(firstThread + wave * waveSize, waveSize))
    if (Time own = arrival.horizon ? ofWave : thread.lastRelease[isShared];
        own < thread.lastAccess[isShared])
      released = std::min(released, own);
  return released;
}

void Ordering::barrier(Fenced fenced) {
  Barrier barrier{++clock, firstThread / threadsInWorkgroup, std::exchange(arrivals, {})};
  for (auto [space, isFenced] : llvm::enumerate(std::array{fenced.global, fenced.shared})) {
    barrier.settled[space] = clock;
    if (isFenced)
      lastFencingBarrier[space] = clock;
    for (auto [wave, arrival] : llvm::enumerate(barrier.arrivals))
      if (arrival.time && (arrival.horizon || !isFenced))
        barrier.settled[space] =
            std::min(barrier.settled[space], releasedOnArrival(wave, arrival, space));
    if (!barriers.empty())
      barrier.settled[space] = std::max(barrier.settled[space], barriers.back().settled[space]);
  }
  barriers.push_back(std::move(barrier));
}

static void join(Ordering::WaveClocks &clocks, const Ordering::WaveClocks &others) {
  for (auto [own, other] : llvm::zip_equal(clocks, others))
    own = std::max(own, other);
}

void Ordering::releaseInto(WaveClocks &released, unsigned wave) const {
  released.resize(threadsInWorkgroup / waveSize);
  if (const auto &acquired = waves[firstThread / waveSize + wave].acquired; !acquired.empty())
    join(released, acquired.back().second);
  released[wave] = clock;
}

Time Ordering::acquireFrom(const WaveClocks &released, llvm::ArrayRef<unsigned> waiting) {
  hasPartialMeeting = true;
  ++clock;
  for (unsigned wave : waiting) {
    auto &acquired = waves[firstThread / waveSize + wave].acquired;
    WaveClocks known = released;
    if (!acquired.empty())
      join(known, acquired.back().second);
    acquired.emplace_back(clock, std::move(known));
  }
  return clock;
}

bool Ordering::comesAfter(unsigned wave, unsigned other, Time time) const {
  const auto &acquired = waves[firstThread / waveSize + wave].acquired;
  return !acquired.empty() && acquired.back().second[other] >= time;
}

bool Ordering::metAtPartialBarrier(Event earlier, Event later) const {
  if (!hasPartialMeeting || workgroupOf(earlier) != workgroupOf(later))
    return false;
  const auto &acquired = waves[waveOf(later)].acquired;
  auto next =
      llvm::partition_point(acquired, [&](const auto &entry) { return entry.first < later.time; });
  return next != acquired.begin() &&
         std::prev(next)->second[earlier.thread % threadsInWorkgroup / waveSize] >= earlier.time;
}

void Ordering::record(std::vector<Meeting> &meetings, uint64_t lanes) const {
  if (meetings.empty() || meetings.back().time != clock || meetings.back().lanes != lanes)
    meetings.push_back({clock, lanes});
}

void Ordering::waveBarrier(unsigned wave, uint64_t lanes) {
  record(waves[firstThread / waveSize + wave].barriers, lanes);
}
void Ordering::noteExchange(unsigned wave, uint64_t lanes) {
  record(waves[firstThread / waveSize + wave].exchanges, lanes);
}

bool Ordering::met(std::vector<Meeting> WaveHistory::*kind, Event earlier, Event later) const {
  if (waveOf(earlier) != waveOf(later))
    return false;
  const std::vector<Meeting> &meetings = waves[waveOf(later)].*kind;
  if (meetings.empty() || meetings.back().time < earlier.time)
    return false;
  // Order passes on: whoever meets a lane that has met the earlier thread comes after it too.
  uint64_t informed = uint64_t(1) << earlier.thread % waveSize;
  // Usually the last meeting is enough, which spares the search.
  if (Meeting last = meetings.back(); last.time < later.time && (last.lanes & informed) &&
                                      last.lanes >> later.thread % waveSize & 1)
    return true;
  auto meeting =
      llvm::partition_point(meetings, [&](Meeting other) { return other.time < earlier.time; });
  for (; meeting != meetings.end() && meeting->time < later.time; ++meeting) {
    if (meeting->lanes & informed)
      informed |= meeting->lanes;
    if (informed >> later.thread % waveSize & 1)
      return true;
  }
  return false;
}

const Ordering::Arrival *Ordering::arrivalAfter(Event event, unsigned barrierCount) const {
  static constexpr Arrival byDefault;
  if (barrierCount == 0)
    return nullptr;
  const Barrier &barrier = barriers[barrierCount - 1];
  if (barrier.workgroup != workgroupOf(event) || barrier.time < event.time)
    return nullptr;
  if (barrier.arrivals.empty())
    return &byDefault;
  const Arrival &arrival = barrier.arrivals[event.thread % threadsInWorkgroup / waveSize];
  return arrival.time && arrival.time < event.time ? nullptr : &arrival;
}

bool Ordering::isReleasedBy(unsigned barrierCount, Event event) const {
  if (isSettledBy(barrierCount, event))
    return true;
  const Arrival *arrival = arrivalAfter(event, barrierCount);
  if (!arrival)
    return false;
  if (arrival->horizon)
    return event.time <= arrival->horizon->released.at(event.queue, Scope::Workgroup);
  Event meeting{.thread = event.thread, .time = arrival->time + 1, .queue = event.queue};
  return !arrival->time || hasFence(event.thread, event, meeting, Scope::Workgroup,
                                    &Order::releases, /*mayHold=*/false, {});
}

unsigned Ordering::barriersBeforeRelease(Event event) const {
  unsigned count = barriersUpTo(event.time);
  while (count < barriers.size() && !isReleasedBy(count + 1, event))
    ++count;
  return count;
}

bool Ordering::isOrdered(Event earlier, Event later) const {
  return earlier.thread == later.thread || isReleasedBy(later.barriers, earlier) ||
         met(&WaveHistory::barriers, earlier, later) || metAtPartialBarrier(earlier, later);
}

bool Ordering::hasExchangeBetween(Event earlier, Event later) const {
  return met(&WaveHistory::exchanges, earlier, later);
}

} // namespace lanecheck
