#include "oracles/config/Target.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace lanecheck {

ArrayRef<Chip> allChips() {
  static constexpr Chip chips[] = {
      {"sm_60", Vendor::Nvidia, 60, 32, false},    {"sm_70", Vendor::Nvidia, 70, 32, false},
      {"sm_75", Vendor::Nvidia, 75, 32, false},    {"sm_80", Vendor::Nvidia, 80, 32, false},
      {"sm_86", Vendor::Nvidia, 86, 32, false},    {"sm_89", Vendor::Nvidia, 89, 32, false},
      {"sm_90", Vendor::Nvidia, 90, 32, false},    {"sm_100", Vendor::Nvidia, 100, 32, false},
      {"sm_100a", Vendor::Nvidia, 100, 32, false}, {"sm_120", Vendor::Nvidia, 120, 32, false},
      {"gfx900", Vendor::Amd, 0x900, 64, false},   {"gfx906", Vendor::Amd, 0x906, 64, false},
      {"gfx908", Vendor::Amd, 0x908, 64, false},   {"gfx90a", Vendor::Amd, 0x90a, 64, false},
      {"gfx942", Vendor::Amd, 0x942, 64, false},   {"gfx950", Vendor::Amd, 0x950, 64, false},
      {"gfx1030", Vendor::Amd, 0x1030, 32, true},  {"gfx1100", Vendor::Amd, 0x1100, 32, true},
      {"gfx1150", Vendor::Amd, 0x1150, 32, true},  {"gfx1201", Vendor::Amd, 0x1201, 32, true},
  };
  return chips;
}

std::vector<Target> allTargets() {
  std::vector<Target> targets;
  for (const Chip &chip : allChips()) {
    targets.push_back({&chip, chip.defaultWaveSize});
    if (chip.hasBothWaveSizes)
      targets.push_back({&chip, 64});
  }
  return targets;
}

static std::string nameWithWaveSize(Target target) {
  return (target.chip->name + ":wave" + Twine(target.waveSize)).str();
}

std::string Target::name() const {
  return waveSize == chip->defaultWaveSize ? chip->name.str() : nameWithWaveSize(*this);
}

Expected<Target> Target::parse(StringRef text) {
  std::vector<std::string> choices;
  for (Target target : allTargets()) {
    if (text == target.name() || text == nameWithWaveSize(target))
      return target;
    choices.push_back(target.name());
  }
  return createStringError("unknown target '" + text + "'; choose from " + join(choices, ", "));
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
