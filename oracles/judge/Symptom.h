// The way in which emitted code departs from its source. One fault tends to give one symptom.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <optional>

namespace lanecheck {

enum class Symptom : uint8_t {
  /// It is no finding, or the toolchain gave no code.
  None,
  WrongValue,
  ElementsMissing,
  ForeignElements,
  NaNMishandled,
  LanesDisagree,
  WrongSignOfZero,
  StrayStore,
  UndefinedValueUsed,
  Fault,
  Race,
  /// Of lowered IR.
  MorePoison,
  UndefinedBehaviour,
  // One for each `Lapse`, in its order.
  WaitStateMissing,
  WaitMissing,
  AtomicityLost,
  ReleaseMissing,
  AcquireMissing,
  SequenceLost,
  BarrierMissing,
  VolatileLost,
  StoreWrittenBack,
};

/// In the order of `Symptom`. Findings store these.
constexpr llvm::StringLiteral symptomNames[] = {"",
                                                "wrong value",
                                                "elements missing",
                                                "foreign elements",
                                                "NaN mishandled",
                                                "lanes disagree",
                                                "wrong sign of zero",
                                                "stray store",
                                                "undefined value used",
                                                "fault",
                                                "race",
                                                "more poison",
                                                "undefined behaviour",
                                                "wait state missing",
                                                "wait missing",
                                                "atomicity lost",
                                                "release missing",
                                                "acquire missing",
                                                "seq_cst order lost",
                                                "barrier missing",
                                                "volatile access lost",
                                                "store written back"};
static_assert(std::size(symptomNames) == static_cast<unsigned>(Symptom::StoreWrittenBack) + 1);

inline llvm::StringRef nameOf(Symptom symptom) {
  return symptomNames[static_cast<unsigned>(symptom)];
}

inline std::optional<Symptom> parseSymptom(llvm::StringRef name) {
  for (unsigned index = 0; index < std::size(symptomNames); ++index)
    if (name == symptomNames[index])
      return static_cast<Symptom>(index);
  return std::nullopt;
}

} // namespace lanecheck
