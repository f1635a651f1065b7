// The memory of one run. Addresses are concrete and generic, contents are terms.
//
// Races become terms too. Where two accesses are not ordered, the value is `TermBuilder::race` of
// the possible outcomes, so a race matters only if it reaches an output with different values.
#pragma once

#include "oracles/simt/Launch.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <memory>

namespace lanecheck {

/// A scalar, and the condition under which it is poison. Emitted code has no poison.
struct Value {
  Term bits;
  Term poison = Term::boolean(false);
};

struct Access {
  unsigned thread = 0;
  uint64_t address = 0;
  /// Whole bytes are accessed. The source gives its real types, one vector element at a time.
  /// Emitted code gives integers.
  ScalarType type;
  /// The access happens only if this holds.
  Term guard = Term::boolean(true);
  /// Its line in the assembly or source, for messages.
  unsigned line = 0;
  /// An atomic load or store, which does not race with other atomics.
  bool isAtomic = false;
  /// An atomic that acquires comes after all that preceded an earlier release of its address.
  bool acquires = false, releases = false;
};

/// One call of `Memory::atomic`. If the order is left open, `old` is an `Unspecified` variable,
/// and so is the cell afterwards: the judge can then try the updates in any order.
struct AtomicUpdate {
  uint64_t address = 0;
  ScalarType type;
  Op step = Op::Select;
  Term guard, old, updated;
  /// Counts the barriers passed. Updates of one thread, and of different epochs, keep their order.
  unsigned epoch = 0;
  unsigned thread = 0;
  /// If the order is left open: what the cell held before and holds after, in the order of the run.
  Term cellBefore, cellAfter;
  /// In emitted code: a variable that every use of the result holds, and that changes no value.
  Term tracer;
};

class Memory {
public:
  enum class Side { Source, Emitted };

  Memory(Launch &launch, Side side);
  ~Memory();

  /// Memory of this run alone, with undefined contents unless there is an initializer. Returns its
  /// generic address. Private memory has one address, and each thread finds its own bytes there.
  uint64_t allocate(const Global &global);
  /// The same at address 0 of the shared or private space, for code that uses bare offsets. If the
  /// source has one shared global and the sizes agree, the shared segment is that global.
  void allocateSegment(Space space, uint64_t size);

  /// These fault outside every buffer.
  Value load(const Access &access);
  void store(const Access &access, Value value);
  /// Stores `update(old)` and returns `old`. Atomics happen in the order of the calls. `step` is
  /// the op if the update combines `old` with an operand (`Sub` counts as `Add`), else `Select`.
  Value atomic(const Access &access, Op step, llvm::function_ref<Value(Value)> update);

  // What orders the accesses of different threads.

  /// All threads have met: everything before precedes everything after.
  void barrier();
  /// The same for some lanes of one wave. An AMD wave calls it for all lanes after each memory
  /// instruction, as it executes them in program order.
  void waveBarrier(unsigned wave, uint64_t lanes);
  /// Lanes of this wave have exchanged values, so a store may now depend on another lane's load.
  void noteExchange(unsigned wave, uint64_t lanes = ~uint64_t(0));

  llvm::ArrayRef<AtomicUpdate> atomicUpdates() const;
  /// Whether some value depends on the order of atomics by different threads. Updates that all
  /// combine by one op, and whose results are not among `used`, do not count.
  bool dependsOnAtomicOrder(llvm::ArrayRef<Term> used) const;

  struct State;
  State &state() const { return *impl; }

private:
  std::unique_ptr<State> impl;
};

} // namespace lanecheck
