// How a source is lowered: its language, the target, the strategy and the compiler's options.
#pragma once

#include "oracles/config/Strategy.h"

namespace lanecheck {

enum class Language { Mlir, LlvmIr };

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
