// The memory of one run. Addresses are concrete and generic, contents are terms.
//
// Races become terms too. Where two accesses are not ordered, the value is `TermBuilder::race` of
// the possible outcomes, so a race matters only if it reaches an output with different values.
#pragma once

#include "oracles/simt/Launch.h"
#include "oracles/simt/Synchronisation.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <memory>

namespace lanecheck {

/// A scalar, and the condition under which it is poison. Assembly has no poison.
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
  /// An atomic load or store. It does not race with another atomic if each has the other's thread
  /// in its scope.
  bool isAtomic = false;
  /// AMDGCN has no atomic loads and stores of their own. Such an access is atomic where the
  /// source's accesses to the cell are, as far as its scope goes.
  bool mayBeAtomic = false;
  /// Source: it is `volatile`. Emitted code: it is sure to reach memory, as a volatile one must.
  bool isVolatile = false;
  /// Emitted code: a relaxed atomic, which a later compiler is free to merge with its neighbours.
  bool mayBeMerged = false;
  Scope scope = Scope::System;
  /// Source: its cache policy asks to be coherent with this scope, atomic or not.
  Scope cacheScope = Scope::Thread;
  /// What an atomic orders by itself, at its scope.
  Order order;
  /// Source: the alignment that it promises. Emitted code: what its instruction needs.
  uint32_t alignment = 1;
  /// Where one indivisible access is given in pieces: the bytes of the whole.
  uint8_t wholeBytes = 0;
  /// For a machine that keeps its own account of what is ordered, in place of `order` and
  /// `Memory::fence`. It comes from `Memory::keep`, and speaks for the whole wave.
  const Horizon *horizon = nullptr;
  /// Only with a `horizon`.
  Queue queue = Queue::Store;
  /// A PTX atomic that names no scope.
  bool hasDefaultScope = false;
  /// Nothing uses what it reads. In PTX that is `red`, which no fence can make acquire.
  bool discardsResult = false;
  /// A load that may give what the memory held at the launch.
  bool isReadOnly = false;
  /// Source: an update whose new value does not depend on the old.
  bool isExchange = false;
  /// Source: a compare-and-swap.
  bool isComparing = false;
  /// Source: see `Run::areDisjoint`.
  uint16_t aliasClass = 0;
  /// Source: the same for the elements that one operation accesses.
  uint32_t operation = 0;
  /// Source: what they access together, if that is a load or a store.
  uint32_t operationBytes = 0;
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

  Side side() const;
  /// Gives the next workgroup shared and private memory of its own.
  void startWorkgroup(unsigned number);

  /// Memory of this run alone, with undefined contents unless there is an initializer. Returns its
  /// generic address. Private memory has one address, and each thread finds its own bytes there.
  uint64_t allocate(const Global &global);
  /// The same at address 0 of the shared or private space, for code that uses bare offsets. If the
  /// source has one shared global and the sizes agree, the shared segment is that global.
  void allocateSegment(Space space, uint64_t size);

  /// Source: the address is aligned as the access says, though nothing is accessed.
  void promiseAlignment(const Access &access);
  /// For an `inbounds` step between two addresses. The source promises that both lie in one object,
  /// and lowered IR is told whether they are sure to.
  bool staysInObject(uint64_t from, uint64_t to);
  /// A load of any of these bytes shows that the run depends on the circumstance.
  void watch(uint64_t address, uint64_t size, Circumstance circumstance);

  /// These fault outside every buffer.
  Value load(const Access &access);
  void store(const Access &access, Value value);
  /// Stores `update(old)` and returns `old`. Atomics happen in the order of the calls. `step` is
  /// the op if the update combines `old` with an operand (`Sub` counts as `Add`), else `Select`.
  Value atomic(const Access &access, Op step, llvm::function_ref<Value(Value)> update);

  // What orders the accesses of different threads.

  /// Every event from now on has a later time.
  Time now() const;
  /// A copy that lasts as long as the run.
  const Horizon *keep(const Horizon &horizon);
  void fence(unsigned thread, const Fence &fence, Term guard = Term::boolean(true));
  /// For a barrier that is no fence: it orders only what this wave has released by now, and only
  /// for later accesses that have acquired it. Call it on arrival, or for the signal of a split
  /// one.
  /// With no horizon, the threads' fences say what that is.
  void arriveAtBarrier(unsigned wave, const Horizon *horizon);
  /// When a plain function returns, for a machine that keeps its own account. `horizonOf` says what
  /// would be ordered before a plain access of the caller: a load or a store, in that space.
  void returnToCaller(unsigned wave,
                      llvm::function_ref<const Horizon *(Space, bool isStore)> horizonOf);
  /// The last call of `atomic` was a compare-and-swap that is sure to have failed.
  void noteFailedExchange();

  /// All threads have met. Everything before precedes everything after, if it is in the fenced
  /// memory and its wave has given no horizon on arrival.
  void barrier(Fenced fenced = {});
  /// The same for some lanes of one wave. An AMD wave calls it for all lanes after each memory
  /// instruction, as it executes them in program order.
  void waveBarrier(unsigned wave, uint64_t lanes);
  /// Lanes of this wave have exchanged values, so a store may now depend on another lane's load.
  void noteExchange(unsigned wave, uint64_t lanes = ~uint64_t(0));

  llvm::ArrayRef<AtomicUpdate> atomicUpdates() const;
  /// Whether some value depends on the order of atomics by different threads. Updates that all
  /// combine by one op, and whose results are not among `used`, do not count.
  bool dependsOnAtomicOrder(llvm::ArrayRef<Term> used) const;

  /// Call for each backward jump. True if the wave has kept reading flags that another may have to
  /// set, and so should let the others run.
  bool shouldYield();
  /// Whether a load met unwritten bytes of a variable that starts as poison. They read as `undef`.
  bool hasReadInitialPoison() const;
  /// Call before each instruction of a wave.
  void startInstruction() { ++instructionCount; }

  struct State;
  State &state() const { return *impl; }

private:
  uint32_t instructionCount = 0;
  std::unique_ptr<State> impl;
};

} // namespace lanecheck
