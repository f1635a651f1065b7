// The accesses of one run, by the cell and the thread, so that those of the source can be held
// against the emitted code's. For the files of this library only.
#pragma once

#include "oracles/simt/Coverage.h"
#include "oracles/simt/MemoryState.h"

namespace lanecheck {

/// A byte that both sides have in one place. With no buffer, any byte of the shared memory that
/// the code lays out for itself.
using Cell = std::pair<const Buffer *, uint64_t>;
using Records = llvm::SmallVector<const Record *, 4>;

class Log {
public:
  /// A plain function's log also has its caller's accesses, before the call and after it.
  Log(const Run &run, const Run &emitted);

  const Launch &launch;
  const Ordering &ordering;
  /// In the order of the run. Those that have no cell are left out.
  std::vector<const Record *> records;

  Cell cellOf(const Record &record, unsigned byte = 0) const;
  /// The accesses to the cell by the threads within `reach` of the event's, in order. They read it
  /// or they write it, and a scalar load is one of each lane.
  Records accessesTo(Cell cell, Event event, Scope reach, bool writes) const;
  /// The access of `emitted` that does the job of `record`, if their numbers make that plain.
  const Record *counterpart(const Record &record, const Log &emitted) const;

private:
  void addCaller(Memory::State &memory, bool isReturn);
  void add(const Record &record);

  const Memory::State &pairing;
  std::deque<Record> ofCaller;
  /// By cell and wave.
  llvm::DenseMap<std::pair<Cell, unsigned>, Records> byCell;
};

/// Whether some thread has several of these writes.
bool hasRepeatedWriter(const Records &writes);
/// Whether the same threads update an integer in the same order, so that it takes the same values.
bool takeSameTurns(const Records &ofSource, const Records &ofCode);

bool isOfCaller(const Record &record);
/// "load", "store", "update" or "compare-and-swap".
llvm::StringRef kindOf(const Record &record);
/// "the atomic update of count at line 7".
std::string describe(const Record &record);

/// Keeps the first omission that is sure, or else the first.
class Omissions {
public:
  void add(Lapse lapse, bool isSure, const llvm::Twine &rule, const llvm::Twine &message) {
    if (!found || (isSure && !found->isSure))
      found = {lapse, message.str(), rule.str(), isSure};
  }
  bool hasSureOne() const { return found && found->isSure; }

  std::optional<Omission> found;
};

/// Atomicity.cpp, Volatiles.cpp and CacheScopes.cpp.
void checkAtomicity(const Log &source, const Log &emitted, Omissions &omissions,
                    std::set<std::string> &assumptions);
void checkVolatiles(const Log &source, const Log &emitted, Omissions &omissions);
void checkCacheScopes(const Log &source, const Log &emitted, Omissions &omissions);

/// The least scope at which an omission shows to another thread.
Scope leastSharedScope(const Launch &launch);
/// "another workgroup".
llvm::StringRef observerAt(Scope scope);

} // namespace lanecheck
