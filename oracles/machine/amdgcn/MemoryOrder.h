// Which of a wave's earlier accesses are ordered before its next one, on one path. Accesses take
// effect at once in `Memory`, and this account tells it what the hardware would have guaranteed.
//
// Every time kept here is that just before the oldest event that still lacks something, or
// `endOfTime`. So paths merge by the minimum.
#pragma once

#include "oracles/machine/amdgcn/Caches.h"

#include "llvm/ADT/SmallVector.h"

namespace lanecheck::amdgcn {

class Wavefront;

/// What a wait counts. Before gfx12, one hardware counter covers `Shared` and `Scalar`. On gfx9,
/// `Vector` counts the stores too.
enum class Counter : uint8_t { Vector, Store, Shared, Scalar };

/// A wave stalls rather than let a counter overflow, and the widest has six bits.
constexpr unsigned counterLimit = 63;

inline Counter counterOfStores(unsigned generation) {
  return generation == 9 ? Counter::Vector : Counter::Store;
}

/// An access, as far as its order goes.
struct Route {
  Queue queue;
  Action action;
  /// `Instruction::scope`.
  Scope scope = Scope::Wave;
};

class MemoryOrder {
public:
  std::optional<Placement> placement;
  /// By queue, for `keepHorizon`.
  std::array<const Horizon *, queueCount> lastKept = {};

  /// Call once for each operation that completes in order on this counter, before `begin`.
  void issue(Counter counter);
  void wait(Counter counter, unsigned allowed);
  /// An access starts after `now`.
  void begin(const Caches &caches, Route route, Time now);
  /// Anything may be outstanding, dirty and stale.
  void inheritFromCaller(const Caches &caches);

  /// Starts to write back all earlier stores, as far as `scope` needs. `issue` comes first.
  void writeBack(const Caches &caches, Scope scope);
  void invalidateOuterCaches(Scope scope);
  void invalidateVectorCache(const Caches &caches);
  /// It takes effect at the next wait for scalar operations.
  void invalidateScalarCache(const Caches &caches);

  void signalBarrier(Time now) { signalled = now; }
  void passBarrier();

  Horizon horizonOf(const Caches &caches, Route route) const;
  /// A scalar load sees the wave's own vector stores of that queue that began before this time.
  Time scalarHorizon(Queue queue, bool missesCache) const;
  bool hasInvalidatedScalarCache() const { return didInvalidateScalarCache; }

  /// Whether a store or atomic of the function itself is outstanding on the counter.
  bool awaitsOwnWrite(Counter counter) const;
  bool awaitsGlobalAccess() const;
  /// Of the access that began after `start`.
  bool isDone(Queue queue, Time start) const {
    return done()[static_cast<unsigned>(queue)] > start;
  }

  /// Call after `issue`, on chips that count stores on their own.
  void beginScratchStore() { storesSinceScratchStore = 0; }
  bool awaitsScratchStore() const { return storesSinceScratchStore != none; }

  void merge(const MemoryOrder &other);

private:
  /// The scopes that caches tell apart.
  static constexpr Scope levels[] = {Scope::Workgroup, Scope::Device, Scope::System};
  static constexpr unsigned levelCount = std::size(levels);

  struct Oldest {
    Oldest() { times.fill(endOfTime); }
    Time &at(Queue queue, unsigned level) {
      return times[static_cast<unsigned>(queue) * levelCount + level];
    }
    Time at(Queue queue, unsigned level) const {
      return times[static_cast<unsigned>(queue) * levelCount + level];
    }
    void include(Queue queue, unsigned level, Time time) {
      at(queue, level) = std::min(at(queue, level), time);
    }
    void merge(const Oldest &other);

    std::array<Time, size_t{queueCount} * levelCount> times;
  };

  /// An access that no wait has covered, or the write-back of one.
  struct Pending {
    Time since;
    Queue queue;
    Counter counter;
    std::optional<uint8_t> writtenBackLevel;
    bool isOwnWrite = false;
    uint8_t issuedSince = 0;
  };

  using Done = std::array<Time, queueCount>;

  Done done() const;
  Oldest staleAfterRefill(const Caches &caches) const;
  void markStale(Queue queue, Time time);
  void markDirty(Queue queue, Scope writtenThrough, Time time);
  Time acquiredBy(const Caches &caches, Route route, Queue queue, unsigned level, Time done) const;

  llvm::SmallVector<Pending, 8> pending;
  /// Between the halves of a barrier: the time before its signal.
  Time signalled = endOfTime;
  /// No write-back has started since.
  Oldest dirty;
  /// The cache has not been invalidated since they were done.
  Oldest staleOuter, staleVector, staleScalar, staleScalarAfterWait;
  bool didInvalidateScalarCache = false;
  static constexpr unsigned none = ~0U;
  unsigned storesSinceScratchStore = none;
};

Caches cachesOf(Wavefront &wave);
/// What is ordered before such an access now. It lasts as long as the run.
const Horizon *keepHorizon(Wavefront &wave, Route route);

/// Call before the wave starts. Without it, the placement is LLVM's default for the chip.
void setPlacement(Wavefront &wave, Placement placement);
/// Call before a wave starts a plain function: its caller may have left any access outstanding.
void enterFromCaller(Wavefront &wave);
/// Call when the wave has returned from a plain function.
void returnToCaller(Wavefront &wave);

} // namespace lanecheck::amdgcn
