// Which memory accesses of different threads are sure to happen in the order in which they ran.
#pragma once

#include <cstdint>
#include <vector>

namespace lanecheck {

/// Who made an access, and when in the run.
struct Event {
  unsigned thread = 0;
  uint32_t time = 0;
};

class Ordering {
public:
  Ordering(unsigned waveSize, unsigned waveCount) : waveSize(waveSize), waves(waveCount) {}

  Event next(unsigned thread) { return {thread, ++now}; }
  void barrier();
  void waveBarrier(unsigned wave, uint64_t lanes);
  void noteExchange(unsigned wave, uint64_t lanes);
  void noteRelease(Event event, uint64_t address) { handoffs.push_back({event, address, true}); }
  void noteAcquire(Event event, uint64_t address) { handoffs.push_back({event, address, false}); }

  unsigned epoch() const { return barrierCount; }
  bool isBeforeLastBarrier(Event event) const { return event.time <= lastBarrier; }
  /// `later` must come after the last barrier.
  bool isOrdered(Event earlier, Event later) const;
  /// Whether releases and acquires order the two, as they happened in this run.
  bool isHandedOver(Event earlier, Event later) const;
  /// Whether the two are in one wave, whose lanes exchanged values between them.
  bool hasExchangeBetween(Event earlier, Event later) const;

private:
  /// It comes after the events up to `time`, and before all others.
  struct Meeting {
    uint32_t time;
    uint64_t lanes;
  };
  struct WaveHistory {
    std::vector<Meeting> barriers, exchanges;
  };

  struct Handoff {
    Event event;
    uint64_t address;
    bool isRelease;
  };

  void record(std::vector<Meeting> &meetings, uint64_t lanes) const;
  bool met(std::vector<Meeting> WaveHistory::*kind, Event earlier, Event later) const;

  unsigned waveSize;
  std::vector<WaveHistory> waves;
  std::vector<Handoff> handoffs;
  uint32_t now = 0, lastBarrier = 0;
  unsigned barrierCount = 0;
};

} // namespace lanecheck
