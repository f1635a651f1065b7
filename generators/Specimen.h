// A whole case as plain data, and its JSON: what a guided campaign keeps, and what libFuzzer's
// inputs hold. Fields at their plainest are left out, so a simpler case has a shorter text.
#pragma once

#include "generators/Recipe.h"

namespace lanecheck::gen {

struct Specimen {
  Configuration configuration;
  Recipe recipe;

  bool operator==(const Specimen &) const = default;
};

/// Repairs the recipe, and replaces a strategy or selector that does not apply.
void repair(Specimen &specimen);

std::string textOf(const Specimen &specimen);
/// The result is repaired, so it is a valid case whatever the numbers were.
llvm::Expected<Specimen> parseSpecimen(llvm::StringRef text);

} // namespace lanecheck::gen
