// Tells failures apart. Two cases are one finding when their shrunk forms have the same title, so a
// title names all that points to the cause, and nothing that only belongs to one case.
#pragma once

#include "generators/Recipe.h"
#include "harness/triage/blame/Blame.h"

namespace lanecheck {

/// A case that fails.
struct Failure {
  /// Without a header.
  std::string text;
  Language language = Language::Mlir;
  Result result;
  /// Set if `text` was rendered from it.
  std::optional<gen::Recipe> recipe;
  Blame blame;
};

/// The toolchain's message without what only belongs to one case. Empty for wrong code and races.
std::string signatureOf(const Result &result);

/// The title of a crash or of invalid code whose message is enough to tell its cause, so that it
/// need not be shrunk to be recognised.
std::optional<std::string> titleFromMessage(const Result &result);

/// Whether the toolchain's message names an intrinsic that it has no lowering for.
bool lacksIntrinsic(const Result &result);

/// The way in which a value is wrong, as far as that stays the same among the cases of one fault.
Symptom kindOfSymptom(const Judgement &finding);

/// Goes up when titles change, and is saved with each finding.
constexpr unsigned titleScheme = 4;

/// For a failure that is shrunk and blamed. If it has a recipe and the fault is in LLVM, this title
/// is provisional: one fault has many. Its finding takes the title of `shrinkFurther`'s result.
std::string titleOf(const Failure &failure);

/// The recipe's features, and those of the configuration.
std::vector<std::string> featuresOf(const gen::Recipe &recipe, const Configuration &configuration);

/// `wrong-code-1c9e04d7`. It is the same in every run and on every machine.
std::string idOf(Verdict verdict, llvm::StringRef title);

} // namespace lanecheck
