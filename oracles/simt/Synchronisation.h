// The words in which sources and both machines say how their accesses are ordered for other
// threads.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <array>
#include <cstdint>

namespace lanecheck {

/// Whom an atomic or a fence is meant for. Each includes those before it.
enum class Scope : uint8_t { Thread, Wave, Workgroup, Cluster, Device, System };
constexpr unsigned scopeCount = 6;
llvm::StringRef nameOf(Scope scope);

/// What an atomic or a fence orders. With none of these it is relaxed.
struct Order {
  bool acquires = false, releases = false;
  /// `seq_cst`: it also keeps a store before a later load.
  bool isSequential = false;
  /// It orders no access to global memory with one to shared memory, as AMDGPU's `one-as` scopes.
  bool staysInSpace = false;

  bool operator==(const Order &) const = default;
};

/// The memory whose accesses a fence or a barrier orders.
struct Fenced {
  bool global = true, shared = true;

  bool operator==(const Fenced &) const = default;
};

struct Fence {
  Scope scope = Scope::System;
  Order order;
  Fenced memory;

  bool operator==(const Fence &) const = default;
};

/// Counts the events of a run. What the caller of a plain function did happened at `callerTime`.
using Time = uint32_t;
constexpr Time callerTime = 1, endOfTime = UINT32_MAX;

/// Events that a thread finishes together. On AMDGPU these follow the counters, so an atomic with
/// a result is a `Load` and one without is a `Store`. Elsewhere all global accesses are `Store`.
enum class Queue : uint8_t {
  Load,
  Store,
  Shared,
  Scalar,
  /// A workgroup barrier. It stands for what the other waves did before it.
  Barrier,
};
constexpr unsigned queueCount = 5;

/// Which earlier events of a thread, or of an AMD wave, are ordered before one access or barrier.
/// Each entry is a time, and covers the events of its queue up to and including that time. It
/// speaks for one scope, and must not be earlier than the entry of a wider one.
struct Horizon {
  struct Times {
    Time &at(Queue queue, Scope scope) {
      return times[static_cast<unsigned>(queue)][static_cast<unsigned>(scope)];
    }
    Time at(Queue queue, Scope scope) const {
      return times[static_cast<unsigned>(queue)][static_cast<unsigned>(scope)];
    }
    bool operator==(const Times &) const = default;

    std::array<std::array<Time, scopeCount>, queueCount> times = {};
  };

  /// Whoever in the scope sees this access can see those: they are done, and in no nearer cache.
  Times released;
  /// This access sees all that was released to those atomic reads or barriers: they are done, and
  /// it cannot hit a cache line that is older than they are.
  Times acquired;
  /// This access starts only when the whole scope can see those atomics, as `seq_cst` needs.
  Times sequenced;

  bool operator==(const Horizon &) const = default;
};

} // namespace lanecheck
