#include "oracles/config/Target.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace lanecheck {

static constexpr Chip nvidia(StringLiteral name, unsigned version, uint8_t traits = 0) {
  return {name, Vendor::Nvidia, version, 32, false, traits};
}

static constexpr Chip amd(StringLiteral name, unsigned version, uint8_t traits = 0) {
  bool isRdna = version >= 0x1000;
  return {name, Vendor::Amd, version, isRdna ? 32U : 64U, isRdna, traits};
}

ArrayRef<Chip> allChips() {
  using enum Chip::Trait;
  // Code for a generic chip must be right on each member, so it has the errata of all.
  static constexpr Chip chips[] = {
      nvidia("sm_60", 60, Sampled),
      nvidia("sm_61", 61),
      nvidia("sm_62", 62),
      nvidia("sm_70", 70, Sampled),
      nvidia("sm_72", 72),
      nvidia("sm_75", 75, Sampled),
      nvidia("sm_80", 80, Sampled),
      nvidia("sm_86", 86, Sampled),
      nvidia("sm_87", 87),
      nvidia("sm_88", 88),
      nvidia("sm_89", 89, Sampled),
      nvidia("sm_90", 90, Sampled),
      nvidia("sm_90a", 90),
      nvidia("sm_100", 100, Sampled),
      nvidia("sm_100a", 100, Sampled),
      nvidia("sm_100f", 100),
      nvidia("sm_101", 101),
      nvidia("sm_101a", 101),
      nvidia("sm_101f", 101),
      nvidia("sm_103", 103),
      nvidia("sm_103a", 103),
      nvidia("sm_103f", 103),
      nvidia("sm_110", 110),
      nvidia("sm_110a", 110),
      nvidia("sm_110f", 110),
      nvidia("sm_120", 120, Sampled),
      nvidia("sm_120a", 120),
      nvidia("sm_120f", 120),
      nvidia("sm_121", 121),
      nvidia("sm_121a", 121),
      nvidia("sm_121f", 121),
      amd("gfx900", 0x900, Sampled),
      amd("gfx902", 0x900),
      amd("gfx904", 0x900),
      amd("gfx906", 0x906, Sampled),
      amd("gfx908", 0x908, Sampled),
      amd("gfx909", 0x900),
      amd("gfx90a", 0x90a, Sampled),
      amd("gfx90c", 0x900),
      amd("gfx9-generic", 0x900),
      amd("gfx942", 0x942, Sampled),
      amd("gfx950", 0x950, Sampled),
      amd("gfx9-4-generic", 0x942),
      amd("gfx1030", 0x1030, Sampled),
      amd("gfx1031", 0x1030),
      amd("gfx1032", 0x1030),
      amd("gfx1033", 0x1030),
      amd("gfx1034", 0x1030),
      amd("gfx1035", 0x1030),
      amd("gfx1036", 0x1030),
      amd("gfx10-3-generic", 0x1030),
      amd("gfx1100", 0x1100, Sampled | LargeRegisterFile | InitialisesSixteenScalars),
      amd("gfx1101", 0x1100, LargeRegisterFile),
      amd("gfx1102", 0x1100, InitialisesSixteenScalars),
      amd("gfx1103", 0x1100),
      amd("gfx1150", 0x1150, Sampled),
      amd("gfx1151", 0x1150, LargeRegisterFile),
      amd("gfx1152", 0x1150),
      amd("gfx1153", 0x1150),
      amd("gfx11-generic", 0x1100, InitialisesSixteenScalars),
      amd("gfx1200", 0x1201, LargeRegisterFile),
      amd("gfx1201", 0x1201, Sampled | LargeRegisterFile),
      amd("gfx12-generic", 0x1201, LargeRegisterFile),
  };
  return chips;
}

static SmallVector<Target, 2> targetsOf(const Chip &chip) {
  SmallVector<Target, 2> targets = {{&chip, chip.defaultWaveSize}};
  if (chip.hasBothWaveSizes)
    targets.push_back({&chip, 64});
  return targets;
}

std::vector<Target> allTargets() {
  std::vector<Target> targets;
  for (const Chip &chip : allChips())
    if (chip.has(Chip::Sampled))
      append_range(targets, targetsOf(chip));
  return targets;
}

static std::string nameWithWaveSize(Target target) {
  return (target.chip->name + ":wave" + Twine(target.waveSize)).str();
}

std::string Target::name() const {
  return waveSize == chip->defaultWaveSize ? chip->name.str() : nameWithWaveSize(*this);
}

Expected<Target> Target::parse(StringRef text) {
  for (const Chip &chip : allChips())
    for (Target target : text.starts_with(chip.name) ? targetsOf(chip) : SmallVector<Target, 2>())
      if (text == target.name() || text == nameWithWaveSize(target))
        return target;

  bool isNvidia = text.starts_with("sm_"), isAmd = text.starts_with("gfx");
  SmallVector<StringRef> choices;
  for (const Chip &chip : allChips())
    if (chip.vendor == Vendor::Amd ? !isNvidia : !isAmd)
      choices.push_back(chip.name);
  return createStringError((isNvidia || isAmd ? "the target '" + text + "' is not modelled"
                                              : "unknown target '" + text + "'") +
                           "; choose from " + join(choices, ", ") +
                           (isNvidia ? "" : ". From gfx1030 on, add :wave64 for waves of 64"));
}

template <typename Size>
static Expected<Size> parseSize(StringRef text, StringRef what, unsigned most, StringRef unit) {
  SmallVector<StringRef, 3> parts;
  text.split(parts, ',');
  Size size;
  bool valid = parts.size() <= 3;
  for (auto [part, axis] : zip(parts, std::array{&size.x, &size.y, &size.z}))
    valid &= !part.trim().getAsInteger(10, *axis) && *axis >= 1 && *axis <= most;
  if (!valid || uint64_t{size.x} * size.y * size.z > most)
    return createStringError("bad " + what + " size '" + text + "'; write X[,Y[,Z]] with 1 to " +
                             Twine(most) + " " + unit + " in all");
  return size;
}

static std::string nameOfSize(unsigned x, unsigned y, unsigned z) {
  std::string text = utostr(x);
  if (y > 1 || z > 1)
    text += "," + utostr(y);
  if (z > 1)
    text += "," + utostr(z);
  return text;
}

Expected<BlockSize> BlockSize::parse(StringRef text) {
  return parseSize<BlockSize>(text, "block", maxThreads, "threads");
}
std::string BlockSize::name() const { return nameOfSize(x, y, z); }

Expected<GridSize> GridSize::parse(StringRef text) {
  return parseSize<GridSize>(text, "grid", maxWorkgroups, "workgroups");
}
std::string GridSize::name() const { return nameOfSize(x, y, z); }

} // namespace lanecheck
