// How a source is lowered: its language, the target, the strategy and the compiler's options.
#pragma once

#include "oracles/config/Target.h"

#include "llvm/ADT/SmallVector.h"

namespace lanecheck {

enum class Language { Mlir, LlvmIr };

enum class Strategy {
  Native,
  Tree,
  Split,
  Shuffle,
  Dpp,
  Redux,
  InnerParallel,
  InnerReduction,
  Iterative,
};

llvm::StringRef nameOf(Strategy strategy);
/// On failure the message lists the valid choices.
llvm::Expected<Strategy> parseStrategy(llvm::StringRef text);

/// The ops in a function that can be lowered in more than one way.
struct Constructs {
  /// `llvm.vector.reduce.*` or `vector.reduction` whose order is free.
  bool reorderableVectorReduce = false;
  bool multiReduction = false;
  bool subgroupReduce = false;
  /// `llvm.amdgcn.wave.reduce.*` or `atomicrmw`.
  bool waveReduceOrAtomic = false;
};

/// The strategies that apply to a function with these constructs. Never empty.
llvm::SmallVector<Strategy, 4> strategiesFor(Constructs constructs, Target target);

enum class Selector { Dag, Global };

struct Configuration {
  Target target;
  Strategy strategy = Strategy::Native;
  unsigned optLevel = 2;
  bool backendOnly = false;
  Selector selector = Selector::Dag;

  bool operator==(const Configuration &) const = default;
};

} // namespace lanecheck
