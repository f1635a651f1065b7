// Divergent control flow. Lanes wait at positions in the code, each under a guard, and the
// earliest position runs next, so that paths merge where they meet.
#pragma once

#include "oracles/terms/TermBuilder.h"

#include "llvm/ADT/SmallVector.h"

#include <map>

namespace lanecheck {

/// One term for each lane of a wave.
using Lanes = llvm::SmallVector<Term, 64>;

struct Path {
  unsigned position = 0;
  /// For each lane, whether it is here. Constant unless a branch depended on data.
  Lanes guards;
};

class Paths {
public:
  explicit Paths(TermBuilder &terms) : terms(terms) {}

  /// Adds the lanes to those waiting at its position. A path with no lane is dropped.
  void add(const Path &path);
  bool empty() const { return waiting.empty(); }
  /// The position that `takeEarliest` would return.
  unsigned earliest() const { return waiting.begin()->first; }
  Path takeEarliest();

private:
  TermBuilder &terms;
  std::map<unsigned, Lanes> waiting;
};

/// The lanes whose guard holds, as a mask. Every guard must be constant.
uint64_t concreteMask(llvm::ArrayRef<Term> guards, const char *what);

} // namespace lanecheck
