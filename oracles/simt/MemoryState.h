// The inside of `Memory`, shared by the files of this library only.
#pragma once

#include "oracles/simt/Memory.h"
#include "oracles/simt/Ordering.h"
#include "oracles/simt/Rereads.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SetVector.h"

#include <map>

namespace lanecheck {

/// Each byte keeps the chain of the stores that wrote it, the newest first.
struct Store {
  /// Whole bytes: what memory holds afterwards, with the guard and any race worked in.
  Value value;
  /// Whole bytes: what the thread itself stored.
  Value own;
  Access access;
  Event event;
  uint64_t offset = 0;
  /// Whether every earlier store to these bytes is ordered before this one.
  bool isSettled = true;
  /// Whether another workgroup has stored to these bytes before.
  bool followsOtherWorkgroup = false;
  /// Whether it and all that it replaced are atomic stores of one value, so that any order will do.
  bool isUnanimous = false;
  /// For each byte, the store that it replaced.
  llvm::SmallVector<const Store *, 4> previous;

  const Store *below(uint64_t byte) const { return previous[byte - offset]; }
};

/// The contents of one buffer, or of one thread's copy of private memory.
struct Contents {
  struct Byte {
    const Store *newest = nullptr;
    /// The newest that is not atomic for every thread of the run.
    const Store *newestPlain = nullptr;
    /// The newest that is not part of a read-modify-write.
    const Store *newestOverwrite = nullptr;
    bool hasSeveralWriters = false;
  };
  SparseArray<Byte> bytes;
  /// Where no input or initializer gives the initial bytes: the variable for each aligned word.
  llvm::DenseMap<uint64_t, Term> undefinedWords;

  Byte at(uint64_t offset) const { return bytes.at(offset); }
};

/// One access to an open-ended buffer.
struct Reach {
  uint64_t offset = 0;
  /// The least size of the buffer that allows it.
  uint64_t size = 0;
  unsigned thread = 0;
  Term guard = Term::boolean(true);
};

struct Region {
  Buffer *buffer = nullptr;
  /// Private memory that this run allocated has one entry for each thread.
  std::vector<Contents> contents;
  bool isPerThread = false;
  /// Of a variable of the source: the size that the emitted code's definition gives it.
  uint64_t definedSize = UINT64_MAX;
  /// The furthest access that happens on every input, and those that went further under a guard.
  Reach sureReach;
  std::vector<Reach> guardedReaches;
  /// The alignments beyond the sure one that the source promises, or the code needs, under a guard.
  llvm::SetVector<std::pair<uint64_t, Term>> alignments;
  /// Whether it is a buffer of the launch, and so the same memory for both sides.
  bool isOfLaunch = false;
};

struct Place {
  Region *region;
  Contents *contents;
  uint64_t offset;

  Place plus(uint64_t bytes) const { return {region, contents, offset + bytes}; }
  std::string name() const;
};

struct Load {
  Place place;
  Access access;
  Event event;
  Term value;
  uint32_t ordinal;
  bool isPartOfUpdate = false;
  /// The stores up to this time have been held against it.
  Time checkedUpTo = 0;
};

/// One access that others might see, in the log of a run.
struct Record {
  enum class Kind : uint8_t { Load, Store, Update, FailedExchange };

  Kind kind;
  Access access;
  Event event;
  const Region *region;
  uint64_t offset;
  /// The same for the accesses of one instruction of a wave.
  uint32_t instruction;
  /// What a store or an update writes, and the step by which an update combines, or `Select`.
  Value value;
  Op step = Op::Select;

  bool writes() const { return kind == Kind::Store || kind == Kind::Update; }
};

/// A store that ran after a load, and could have come before it.
struct LateStore {
  uint64_t address;
  Term bits, guard;
  std::string label;
};
/// By the ordinal of the load.
using LateStores = llvm::DenseMap<uint32_t, llvm::SmallVector<LateStore, 1>>;

struct Memory::State {
  State(Launch &launch, Side side);

  Launch &launch;
  TermBuilder &terms;
  Side side;
  /// IR may not pass the end of a buffer, as a machine's wide load may.
  bool isIr = false;
  Ordering ordering;

  /// By address. The launch's buffers join as they appear.
  std::map<uint64_t, Region> regions;
  /// The same regions, by the buffer's place in the launch. A buffer may move once the run is over.
  std::vector<Region *> launchRegions;
  /// Those that earlier workgroups allocated, to which the log still points.
  std::vector<std::map<uint64_t, Region>::node_type> pastRegions;
  std::deque<Buffer> ownBuffers;
  std::array<uint64_t, 3> allocatedInSpace = {};
  /// The source's shared global that the segment at offset 0 stands for.
  Region *sharedSegmentAlias = nullptr;
  /// The source's shared globals lie somewhere in the segment, and cannot be read back.
  bool hidesSharedGlobals = false;
  /// The code may use dynamic shared memory behind its segment, of a size that no one has given.
  bool mayHaveMoreShared = false;
  /// The source's internal variables that the emitted code has dropped or laid out in another way.
  llvm::SmallVector<const Buffer *> reshapedVariables;

  struct Watch {
    uint64_t address, size;
    Circumstance circumstance;
  };
  std::vector<Watch> watches;
  /// A bit for each `Circumstance` that the run has looked at.
  unsigned circumstances = 0;
  void noteUseOf(Circumstance circumstance) {
    circumstances |= 1U << static_cast<unsigned>(circumstance);
  }

  /// What the running wave has spent on reading flags, and the last instruction that did.
  unsigned polls = 0;
  uint32_t lastPoll = 0;
  void notePoll(uint32_t instruction, unsigned cost) {
    if (std::exchange(lastPoll, instruction) != instruction)
      polls += cost;
  }

  std::deque<Record> log;
  /// Whether the log has an atomic or a volatile access, or the run a fence.
  bool synchronises = false;
  /// Whether the code has passed a barrier. A machine also uses one to set up a launch.
  bool hasBarrier = false;
  /// By wave, then by space and whether the access stores: see `Memory::returnToCaller`.
  std::map<unsigned, std::array<std::array<const Horizon *, 2>, 2>> horizonsOnReturn;
  /// By address and thread: how often it has been read as volatile.
  llvm::DenseMap<std::pair<uint64_t, unsigned>, unsigned> volatileReads;
  /// See `WithVersions`.
  Versions versions;

  std::deque<Horizon> horizons;
  std::deque<Store> stores;
  std::deque<Load> loadsSinceBarrier;
  /// Earlier loads, which a store after the barrier or of another workgroup may still overtake.
  std::deque<Load> openLoads;
  /// The places, and the threads that have stored there among rivals since the last barrier.
  llvm::DenseSet<std::tuple<const Contents *, uint64_t, unsigned>> storers;
  /// The variables of the races that only decide which of some stores wins.
  llvm::DenseSet<Term> storeRaces;
  uint32_t loadCount = 0;
  LateStores knownLateStores, foundLateStores;
  bool exchangesOrderLoads = true;
  /// See `WithStrictLoads`.
  bool hasStrictLoads = false;
  /// See `LoopProbe`.
  bool mayProbeLoops = false, isProbingLoop = false;

  std::vector<AtomicUpdate> atomicUpdates;
  bool leavesAtomicOrderOpen = false;
  /// An access met an atomic store of another thread with nothing to order them.
  bool sawUnorderedAtomic = false;
  bool hasReadInitialPoison = false;
  /// Only a release and an acquire, which may go otherwise in another run, kept off a race.
  bool reliesOnHandoff = false;
  /// Like `sawUnorderedAtomic`, by a read-modify-write: the indices into `atomicUpdates`.
  std::vector<size_t> unorderedUpdates;

  // Regions.cpp.
  void adoptNewBuffers();
  Region &addRegion(const Global &global, uint64_t address);
  /// The region that the address lies in or near, and the offset there. Null if there is none.
  std::pair<Region *, uint64_t> regionAt(uint64_t address);
  Place locate(const Access &access, bool isStore);
  void noteAlignment(Region &region, const Access &access);
  /// Whether both sides have the buffer's bytes in one place, where others can see them.
  bool isPaired(const Buffer &buffer) const;

  /// The source's `Use` bits for the place, or for all that it may be.
  uint8_t usesAt(Place place) const;
  /// Makes the access atomic where the source's is, and notes how the source uses the bytes.
  Access classify(Access access, Place place, Use use);
  Event stamp(const Access &access, Place place);
  /// The least scope that holds all threads of the run which can reach the place.
  Scope widestDistance(Place place) const;

  /// The bytes of `store`, or the initial ones if it is null.
  Value piece(const Store *store, Place place, ScalarType type);
  /// The whole bytes now at `place`, with no regard to races.
  Value read(Place place, ScalarType type);
  const Store &write(Place place, const Access &access, Value value, bool isUpdate);
  Value load(Place place, const Access &access);

  // Rereads.cpp.
  /// `value`, or the later one that `versions` has for the access at that time.
  Value reread(Time time, Place place, ScalarType type, Value value);

  // Races.cpp.
  /// `value`, or what a load could see in its place.
  Value raceLoad(Place place, const Access &access, Event event, Value value);
  /// What memory may hold once `store` has written `value`. Sets `isSettled`.
  Value raceStore(Place place, Store &store, Value value);
  /// Whether a read-modify-write may come before an atomic store that has already run.
  bool mayPrecedeAtomicStore(Place place, const Access &update);
  /// After a barrier. With `isLast`, no store is to follow to the memory in that space.
  void findLateStores(Fenced isLast = {false, false});
};

constexpr const char *unknownSharedBytes =
    "the code uses dynamic shared memory, whose size is not known; give --shared-bytes";

inline bool isOnlyUpdated(const Buffer &buffer, uint64_t byte) {
  return (buffer.uses.at(byte) & (Contested | Loaded)) == Contested;
}

/// The type of `count` bytes out of an access of `type`.
inline ScalarType typeOfPiece(ScalarType type, unsigned count) {
  return count == type.bytes() ? type : ScalarType::integer(8 * count);
}

/// Calls `visit(from, count, key)` for each run of bytes below `size` that have the same key.
template <typename KeyOf, typename Visit>
void forEachRun(uint64_t size, KeyOf keyOf, Visit visit) {
  for (uint64_t from = 0, to = 0; from < size; from = to) {
    auto key = keyOf(from);
    do
      ++to;
    while (to < size && keyOf(to) == key);
    visit(from, to - from, key);
  }
}

} // namespace lanecheck
