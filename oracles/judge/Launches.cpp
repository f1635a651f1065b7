#include "oracles/judge/Launches.h"

#include "oracles/judge/InputText.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace lanecheck {
namespace {

/// Of a grid that the source states, no more workgroups than this run together.
constexpr unsigned fewWorkgroups = 6;

bool isGeneric(const Signature &signature, const Parameter &parameter) {
  return !signature.isKernel && parameter.addressSpace == 0U;
}

class Planner {
public:
  Planner(const Trial &trial, Observations &observations)
      : trial(trial), signature(*trial.signature), seen(observations) {}

  std::vector<Alternatives> plan() {
    addGrids();
    if (!signature.isKernel)
      addCalls();
    // If the source asks too, there is no telling which of its answers the code stands for.
    if (seen.sourceDependsOn(Circumstance::Convergence))
      seen.assumptions.insert("lanes that activemask asks about have met again wherever they can");
    else if (seen.dependsOn(Circumstance::Convergence))
      add([](Environment &environment) { environment.splitsWarps = true; });
    addPlacements();
    addOverlaps();
    if (seen.isOfIr)
      addPoison();
    if (seen.persistence != Global::Persistence::None)
      add([](Environment &environment) {
        environment.followsOtherLaunches = true;
      }).mayBeImpossible = seen.persistence != Global::Persistence::AnyValue;
    if (seen.dependsOn(Circumstance::ParameterExcess))
      add([](Environment &environment) { environment.cutsParameters = true; });
    return std::move(launches);
  }

private:
  using Change = function_ref<void(Environment &)>;

  FurtherLaunch &add(Change change) {
    launches.emplace_back();
    return orElse(change);
  }
  FurtherLaunch &orElse(Change change) {
    FurtherLaunch &launch = launches.back().emplace_back(trial.block, trial.environment);
    change(launch.environment);
    return launch;
  }

  GridSize withinBounds(GridSize grid) const {
    auto [x, y, z] = signature.largestGrid;
    return {std::min(grid.x, x), std::min(grid.y, y), std::min(grid.z, z)};
  }

  void addLastOf(ArrayRef<GridSize> grids) {
    launches.emplace_back();
    for (GridSize grid : grids)
      orElse([&](Environment &environment) {
        environment.grid = withinBounds(grid);
        environment.runsFirstOnly = false;
        environment.runsLastOnly = true;
      });
  }

  void addGrids() {
    if (trial.grid || !seen.dependsOn(Circumstance::Grid))
      return;
    if (signature.exactGrid) {
      if (trial.environment.runsFirstOnly)
        addLastOf(*signature.exactGrid);
      return;
    }
    // Each axis has an id and a size of its own. A buffer of a static size allows few workgroups.
    addLastOf({{4, 3, 2}, {4}, {2}});
    addLastOf({{4, 3, 2}, {2, 3}, {2, 2}, {1, 2}});
    addLastOf({{4, 3, 2}, {2, 2, 2}, {1, 1, 2}});
    // The source may treat the last workgroup in a way of its own, or the second.
    add([&](Environment &environment) {
      environment.grid = withinBounds({4, 3, 2});
      environment.runsFirstOnly = true;
    });
    addLastOf({{2}});
    // Its threads' ids still fit in 31 bits, but their byte offsets do not fit in 32.
    unsigned farthest = 0x4b5a6d37 / trial.block.threads() | 1;
    addLastOf({{farthest, 40002, 260}, {farthest}, {74566, 6, 4}, {74566}, {302, 6, 4}, {302}});
    if (!seen.hasGlobalAtomic || !signature.isKernel)
      return;
    launches.emplace_back();
    constexpr unsigned mostThreads = 512;
    for (GridSize grid : {GridSize{3, 2}, {3}, {2}})
      if (grid.workgroups() * trial.block.threads() <= mostThreads || grid.workgroups() == 2)
        orElse([&](Environment &environment) {
          environment.grid = withinBounds(grid);
        }).allowsOneOrder = true;
  }

  void addCalls() {
    unsigned size = trial.target.waveSize;
    if (seen.dependsOn(Circumstance::CallingLanes)) {
      // Some lanes without the first and the last, and a few of the upper half alone.
      for (uint64_t lanes : {0x6c1b'0092'500b'2586ULL, 0x8004'0301ULL << 32 >> (64 - size)})
        add([&](Environment &environment) {
          environment.callingLanes = lanes & lowBits(size) & ~uint64_t(1);
        });
      // A source that names its lanes may still allow whole rows to be missing.
      orElse([&](Environment &environment) {
        environment.callingLanes = lowBits(size) & ~lowBits(size / 2);
      });
      orElse([&](Environment &environment) { environment.callingLanes = lowBits(size / 2); });
    }
    if (seen.dependsOn(Circumstance::BlockShape))
      add([](Environment &) {}).block = {size / 2, 2, 2};
    if (seen.dependsOn(Circumstance::CallingWave) || seen.dependsOn(Circumstance::BlockShape))
      add([](Environment &) {}).block = {2 * size};

    SmallVector<unsigned> generic;
    bool writesOwnBuffer = false;
    for (auto [index, parameter, pointer] : enumerate(signature.parameters, seen.pointers)) {
      if (isGeneric(signature, parameter) &&
          (pointer.isAccessed || seen.sourceDependsOn(Circumstance::Addresses)))
        generic.push_back(index);
      writesOwnBuffer |= pointer.isWritten && !parameter.isUniform && parameter.addressSpace != 5U;
    }
    for (Space space : {Space::Shared, Space::Private})
      for (unsigned index : generic) {
        // All at once stand for each, unless the source casts one of them.
        add([&](Environment &environment) { environment.genericSpace = space; });
        if (generic.size() > 1)
          orElse([&](Environment &environment) {
            environment.genericSpace = space;
            environment.genericParameter = index;
          });
      }
    if (writesOwnBuffer &&
        (seen.dependsOn(Circumstance::OtherThreads) || seen.dependsOn(Circumstance::CallingWave) ||
         seen.sourceDependsOn(Circumstance::CallingLanes)))
      add([](Environment &environment) { environment.sharesPointers = true; }).allowsOneOrder =
          true;
  }

  void addPlacements() {
    if (!seen.variableAlignments.empty())
      add([&](Environment &environment) {
        environment.variableAlignments = seen.variableAlignments;
      });
    if (!seen.sourceDependsOn(Circumstance::Addresses)) {
      if (seen.dependsOn(Circumstance::Addresses))
        add([](Environment &environment) { environment.isLeastAligned = false; });
      return;
    }
    // The source may pick its accesses by the alignment, so the first launch does not tell the
    // least.
    std::vector<uint64_t> last;
    launches.emplace_back();
    for (uint64_t most : {1, 2, 4, 8, 16, 4096}) {
      std::vector<uint64_t> alignments;
      for (auto [parameter, pointer] : zip(signature.parameters, seen.pointers))
        alignments.push_back(std::max(parameter.alignment, std::min(pointer.alignment, most)));
      if (std::exchange(last, alignments) != alignments)
        orElse([&](Environment &environment) { environment.alignments = alignments; });
    }
    for (auto [index, parameter] : enumerate(signature.parameters)) {
      if (!parameter.addressSpace || *parameter.addressSpace > 1)
        continue;
      if (parameter.mayBeNull)
        add([&](Environment &environment) { environment.nullParameter = index; });
      for (auto [first, other] : enumerate(ArrayRef(signature.parameters).take_front(index)))
        if (other.addressSpace == parameter.addressSpace && !other.isNoAlias &&
            !parameter.isNoAlias && index - first <= 2)
          addOverlap({static_cast<unsigned>(first), static_cast<unsigned>(index)});
    }
  }

  void addPoison() {
    add([&](Environment &environment) {
      environment.hasPoisonInputs = true;
      // One lane stands for all, if they know nothing of each other.
      if (!signature.isKernel && !seen.dependsOn(Circumstance::CallingLanes) &&
          !seen.dependsOn(Circumstance::CallingWave) && !seen.dependsOn(Circumstance::OtherThreads))
        environment.callingLanes = 1;
    }).allowsOneOrder = true;
    for (auto [index, pointer] : enumerate(seen.pointers))
      if (pointer.isNewlyNonNull && !seen.sourceDependsOn(Circumstance::Addresses))
        add([&](Environment &environment) { environment.nullParameter = index; });
  }

  void addOverlap(const Environment::Overlap &overlap) {
    add([&](Environment &environment) {
      environment.overlap = overlap;
      environment.isLeastAligned = false;
    }).allowsOneOrder = true;
  }

  void addOverlaps() {
    if (!seen.overlaps)
      return;
    size_t most = trial.isThorough ? 32 : 8;
    for (const Environment::Overlap &overlap : ArrayRef(seen.overlaps->reordered).take_front(most))
      addOverlap(overlap);
    for (const Environment::Overlap &overlap :
         ArrayRef(seen.overlaps->repeated).take_front(most / 4))
      addOverlap(overlap);
    if (seen.overlaps->reordered.size() > most || !seen.overlaps->isComplete)
      seen.obstacle = "the code may reorder accesses through pointers that may alias, and not "
                      "every overlap was tried";
  }

  const Trial &trial;
  const Signature &signature;
  Observations &seen;
  std::vector<Alternatives> launches;
};

std::string nameOfOverlap(const Signature &signature, const Environment::Overlap &overlap) {
  return signature.parameters[overlap.second].name + " = " +
         (overlap.variable ? overlap.variable->name : signature.parameters[overlap.first].name) +
         (overlap.distance ? " + " + utostr(overlap.distance) + " bytes" : "");
}

} // namespace

Environment firstEnvironment(const Trial &trial) {
  Environment environment{.isLeastAligned = true, .changesVolatileCells = true};
  environment.arguments = trial.arguments;
  environment.sharedBytes = trial.sharedBytes;
  environment.judgesIr = any_of(trial.candidates, [](const Candidate &candidate) {
    return candidate.code->signatureOfIr() != nullptr;
  });
  environment.grid = trial.grid.value_or(trial.signature->exactGrid.value_or(GridSize()));
  environment.runsFirstOnly = !trial.grid && environment.grid.workgroups() > fewWorkgroups;
  return environment;
}

std::vector<Alternatives> planLaunches(const Trial &trial, Observations &observations) {
  return Planner(trial, observations).plan();
}

std::vector<FurtherLaunch> otherFirstLaunches(const Trial &trial) {
  std::vector<FurtherLaunch> launches;
  const Signature &signature = *trial.signature;
  for (Space space : {Space::Shared, Space::Private})
    for (auto [index, parameter] : enumerate(signature.parameters))
      if (isGeneric(signature, parameter)) {
        Environment &environment =
            launches.emplace_back(trial.block, trial.environment).environment;
        environment.genericSpace = space;
        environment.genericParameter = index;
      }
  return launches;
}

std::string nameOfLaunch(const Trial &trial) {
  const Signature &signature = *trial.signature;
  const Environment &environment = trial.environment;
  SmallVector<std::string> parts;
  if (signature.isKernel || trial.block != BlockSize{trial.target.waveSize})
    parts.push_back("block " + trial.block.name());
  if (environment.grid != GridSize())
    parts.push_back((environment.runsFirstOnly  ? "first of grid "
                     : environment.runsLastOnly ? "last of grid "
                                                : "grid ") +
                    environment.grid.name());
  if (environment.sharedBytes)
    parts.push_back(utostr(*environment.sharedBytes) + " shared bytes");
  for (const Parameter &parameter : signature.parameters)
    if (auto pinned = environment.arguments.find(parameter.name);
        pinned != environment.arguments.end())
      parts.push_back(parameter.name + " = " + formatValue(parameter.element, pinned->second));
  if (environment.hasPoisonInputs)
    parts.emplace_back("inputs that may be poison");
  else if (environment.callingLanes != ~uint64_t(0))
    parts.push_back("lanes 0x" + utohexstr(environment.callingLanes, /*LowerCase=*/true));
  if (environment.splitsWarps)
    parts.emplace_back("warps not converged");
  if (environment.cutsParameters)
    parts.emplace_back("parameters as declared");
  if (!environment.alignments.empty())
    parts.emplace_back("least alignment");
  else if (!environment.isLeastAligned && !environment.overlap)
    parts.emplace_back("aligned buffers");
  if (!environment.variableAlignments.empty())
    parts.emplace_back("variables barely aligned");
  if (environment.genericSpace != Space::Global)
    parts.push_back(
        (environment.genericParameter ? signature.parameters[*environment.genericParameter].name
                                      : "generic pointers") +
        (environment.genericSpace == Space::Shared ? " to shared" : " to private") + " memory");
  if (environment.sharesPointers)
    parts.emplace_back("same pointers in all lanes");
  if (environment.nullParameter)
    parts.push_back(signature.parameters[*environment.nullParameter].name + " = null");
  if (environment.overlap)
    parts.push_back(nameOfOverlap(signature, *environment.overlap));
  if (environment.followsOtherLaunches)
    parts.emplace_back("after other launches");
  return parts.empty() ? "all lanes" : join(parts, ", ");
}

} // namespace lanecheck
