// What a user has said about how cases are lowered and launched. For a file's functions these are
// options, and what is empty or unset has its default. For generated cases they are filters, and
// what is empty or unset allows everything.
#pragma once

#include "oracles/config/Configuration.h"

#include <optional>

namespace lanecheck {

struct CaseSettings {
  std::vector<Target> targets;
  std::vector<Strategy> strategies;
  /// As a filter, it makes every case a kernel of this size.
  std::optional<BlockSize> block;
  std::optional<unsigned> optLevel;
  std::optional<bool> backendOnly;
  std::optional<Selector> selector;
  /// The toolchain has its own way to lower each op, so the only strategy is `native`.
  bool isNativeOnly = false;

  /// Before `strategies` has its say.
  llvm::SmallVector<Strategy, 4> choicesFor(Constructs constructs, Target target) const {
    return isNativeOnly ? llvm::SmallVector<Strategy, 4>{Strategy::Native}
                        : strategiesFor(constructs, target);
  }

  /// With the defaults where these settings leave a choice.
  Configuration configurationFor(Target target, Strategy strategy) const {
    const Configuration defaults;
    return {target, strategy, optLevel.value_or(defaults.optLevel),
            backendOnly.value_or(defaults.backendOnly), selector.value_or(defaults.selector)};
  }

  bool operator==(const CaseSettings &) const = default;
};

} // namespace lanecheck
