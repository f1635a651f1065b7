// Draws explanations: the inputs in a row, the steps below them by depth, and then the outputs.
#pragma once

#include "oracles/explain/Explanation.h"

namespace lanecheck {

struct Panel {
  std::string title;
  const Explanation *explanation = nullptr;
};

/// An SVG document with the panels one below the other, so that their inputs line up. It has no
/// script and refers to nothing outside. Names and instructions appear in it as text.
std::string drawDiagram(llvm::ArrayRef<Panel> panels);

} // namespace lanecheck
