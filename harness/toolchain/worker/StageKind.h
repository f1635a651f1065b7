// The kinds of step that a toolchain takes.
#pragma once

#include <iterator>
#include <optional>
#include <string_view>

namespace lanecheck {

enum class StageKind {
  /// The wanted functions as the toolchain gets them, with their launch size.
  Source,
  Patterns,
  Conversion,
  /// The user's own passes, in place of the two above.
  MlirPipeline,
  Translation,
  MiddleEnd,
  /// A strategy's rewrite of LLVM IR.
  Strategy,
  BackEnd,
  /// All that another compiler does.
  Compiler,
};

/// Such a step can keep a stage after each of its passes.
constexpr bool hasPasses(StageKind kind) {
  return kind == StageKind::MlirPipeline || kind == StageKind::MiddleEnd;
}

/// It changes the spelling and no more, so what it makes is judged in place of its input.
constexpr bool onlyRespells(StageKind kind) { return kind == StageKind::Translation; }

/// As findings store them.
constexpr std::string_view stageNames[] = {"source",        "patterns",    "conversion",
                                           "mlir-pipeline", "translation", "middle-end",
                                           "strategy",      "back-end",    "compiler"};

constexpr std::optional<StageKind> parseStageKind(std::string_view name) {
  for (size_t index = 0; index < std::size(stageNames); ++index)
    if (stageNames[index] == name)
      return static_cast<StageKind>(index);
  return std::nullopt;
}

} // namespace lanecheck
