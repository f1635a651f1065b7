// The ways in which upstream can lower a reduction. All that lanecheck knows of one is its row in
// Strategy.cpp.
#pragma once

#include "oracles/config/Target.h"

#include "llvm/ADT/SmallVector.h"

namespace lanecheck {

/// The number of a row. A row needs a name here only if code speaks of it.
enum class Strategy : uint8_t {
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

/// The ops in a function that can be lowered in more than one way.
struct Constructs {
  /// `llvm.vector.reduce.*` or `vector.reduction` whose order is free.
  bool reorderableVectorReduce = false;
  bool multiReduction = false;
  bool subgroupReduce = false;
  /// `llvm.amdgcn.wave.reduce.*` or `atomicrmw`.
  bool waveReduceOrAtomic = false;
};

struct StrategyInfo {
  llvm::StringLiteral name;
  /// The ops that it lowers.
  Constructs lowers;
  /// The chips that have it, if not all do: a vendor's, from a version on.
  std::optional<Vendor> vendor;
  unsigned leastVersion = 0;

  /// The worker's MLIR rewrite, and that rewrite's argument.
  llvm::StringRef patterns, patternsArgument;
  /// The `mlir-opt` option that comes nearest to those patterns.
  llvm::StringRef nearestMlirOption;
  /// The patterns say that they need it, so a partial one is not their fault.
  bool needsFullSubgroup = false;
  /// An option of the GPU conversion, and one of the back end.
  llvm::StringRef conversionOption, backEndFlag;
  /// When the worker's rewrite of LLVM IR runs, which has the strategy's name. The middle end would
  /// fold an expansion back.
  enum class Rewrite { Never, BeforeMiddleEnd, AfterMiddleEnd } rewrite = Rewrite::Never;

  bool isOn(Target target) const;
};

const StrategyInfo &infoOf(Strategy strategy);
llvm::StringRef nameOf(Strategy strategy);
/// On failure the message lists the valid choices.
llvm::Expected<Strategy> parseStrategy(llvm::StringRef text);

/// The strategies that apply to a function with these constructs. Never empty.
llvm::SmallVector<Strategy, 4> strategiesFor(Constructs constructs, Target target);

} // namespace lanecheck
