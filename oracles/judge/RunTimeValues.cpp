#include "oracles/judge/RunTimeValues.h"

#include "oracles/judge/HostileInputs.h"
#include "oracles/terms/Walk.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;

namespace lanecheck {

RunTimeValues::RunTimeValues(const Launch &launch, Term open) {
  std::vector<Term> used;
  if (open)
    used = variablesIn(launch.terms, open, VariableKind::Input);
  for (const Input &input : launch.inputs()) {
    if (input.element || input.type.isFloat() || input.type.width < 8)
      continue;
    if (!is_contained(integers, input.owner))
      integers.push_back(input.owner.str());
    if (binary_search(used, input.term) && !is_contained(deciding, input.owner))
      deciding.push_back(input.owner.str());
  }
}

std::vector<RunTimeValues::Setting> RunTimeValues::lengths(const Trial &trial) const {
  uint64_t wave = trial.target.waveSize, block = trial.block.threads();
  uint64_t grid = block * trial.environment.grid.x;
  SmallSetVector<uint64_t, 16> lengths;
  lengths.insert_range(std::array{block + 1, block - 1, 2 * grid + wave + 1});
  if (trial.isThorough || !trial.isFurther)
    lengths.insert_range(
        std::array<uint64_t, 9>{0, 1, 2, wave - 1, wave, wave + 1, block, grid - 1, grid + 1});
  // An unrolled loop has a body of several trips, each perhaps of a vector, and a rest.
  if (trial.isThorough)
    lengths.insert_range(std::array{4 * grid, 9 * grid + 5, 35 * grid + 3});

  std::vector<Setting> settings;
  for (uint64_t length : lengths)
    settings.emplace_back([length](const Input &) { return length; });
  // Another argument may be a stride or a count of rows, whose product with the length is too much.
  if (integers.size() > 1)
    for (StringRef name : ArrayRef(trial.isThorough ? integers : deciding).take_front(8))
      for (uint64_t length : {block + 1, 4 * grid + 3})
        settings.emplace_back([=](const Input &input) { return input.owner == name ? length : 2; });
  return settings;
}

/// The whole warp, and each way to cut it evenly that libraries use. Each lane names its own part.
std::vector<RunTimeValues::Setting> RunTimeValues::memberMasks() const {
  constexpr unsigned warp = 32;
  std::vector<Setting> settings;
  for (unsigned sameBits : {0b00000, 0b10000, 0b11000, 0b11110, 0b00001, 0b01010, 0b11111})
    settings.emplace_back([this, sameBits](const Input &input) -> std::optional<Bits> {
      if (!is_contained(deciding, input.owner))
        return std::nullopt;
      Bits mask = 0;
      for (unsigned other = 0; other < warp; ++other)
        mask |= Bits(((other ^ input.lane.value_or(0)) & sameBits) == 0) << other;
      return mask;
    });
  return settings;
}

std::optional<Counterexample> RunTimeValues::tryAll(const Trial &trial, Refuter &refuter) const {
  std::vector<Setting> settings;
  if (!deciding.empty() || (trial.isThorough && !integers.empty()))
    settings = lengths(trial);
  size_t firstMask = settings.size();
  if (!deciding.empty() && !trial.target.isAmd())
    for (unsigned round = 0; round < (trial.isThorough ? 3 : 1); ++round)
      append_range(settings, memberMasks());

  // Distinct, random and small values: each shows an element that is lost or taken twice.
  constexpr unsigned samples[] = {1, 2, 5, 4};
  for (auto [index, setting] : enumerate(settings)) {
    Launch::InputValues data = hostileInputs(samples[index % std::size(samples)]);
    auto values = [&](const Input &input, unsigned ordinal) {
      bool isSet = !input.element && is_contained(integers, input.owner);
      return (isSet ? setting(input) : std::nullopt).value_or(data(input, ordinal));
    };
    if (std::optional<Counterexample> found =
            refuter.tryIfWithinLimits(values, /*isShort=*/index >= firstMask))
      return found;
  }
  refuter.expectsLargeCounts = !deciding.empty();
  return refuter.tryHostileInputs(0, trial.triesFewInputs ? fewSamples : hostilePatternCount());
}

} // namespace lanecheck
