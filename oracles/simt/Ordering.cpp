#include "oracles/simt/Ordering.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallSet.h"

namespace lanecheck {

void Ordering::barrier() {
  lastBarrier = now;
  ++barrierCount;
  handoffs.clear();
  for (WaveHistory &wave : waves) {
    wave.barriers.clear();
    wave.exchanges.clear();
  }
}

void Ordering::record(std::vector<Meeting> &meetings, uint64_t lanes) const {
  if (meetings.empty() || meetings.back().time != now || meetings.back().lanes != lanes)
    meetings.push_back({now, lanes});
}

void Ordering::waveBarrier(unsigned wave, uint64_t lanes) { record(waves[wave].barriers, lanes); }
void Ordering::noteExchange(unsigned wave, uint64_t lanes) { record(waves[wave].exchanges, lanes); }

bool Ordering::met(std::vector<Meeting> WaveHistory::*kind, Event earlier, Event later) const {
  if (earlier.thread / waveSize != later.thread / waveSize)
    return false;
  const std::vector<Meeting> &meetings = waves[later.thread / waveSize].*kind;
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

bool Ordering::isOrdered(Event earlier, Event later) const {
  return earlier.thread == later.thread || isBeforeLastBarrier(earlier) ||
         met(&WaveHistory::barriers, earlier, later);
}

bool Ordering::isHandedOver(Event earlier, Event later) const {
  llvm::SmallVector<Event> informed;
  llvm::SmallSet<uint64_t, 4> released;
  auto isInformed = [&](Event event) {
    // NVIDIA's own libraries let one lane acquire, and tell the others by a shuffle.
    return isOrdered(earlier, event) || llvm::any_of(informed, [&](Event acquire) {
             return isOrdered(acquire, event) || hasExchangeBetween(acquire, event);
           });
  };
  for (auto [event, address, isRelease] : handoffs) {
    if (event.time < earlier.time || event.time > later.time)
      continue;
    if (isRelease && !released.contains(address) && isInformed(event))
      released.insert(address);
    else if (!isRelease && released.contains(address) && !isInformed(event))
      informed.push_back(event);
  }
  return isInformed(later);
}

bool Ordering::hasExchangeBetween(Event earlier, Event later) const {
  return met(&WaveHistory::exchanges, earlier, later);
}

} // namespace lanecheck
