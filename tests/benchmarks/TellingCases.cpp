#include "tests/benchmarks/TellingCases.h"

#include "generators/Ops.h"

namespace lanecheck {

using namespace gen;

namespace {

struct Row {
  std::vector<llvm::StringRef> targets;
  Reduction reduction;
  unsigned threads = 2, optLevel = 2;
};

} // namespace

static std::vector<Row> rows() {
  // One for each memory model.
  const std::vector<llvm::StringRef> all = {"sm_60",  "sm_90",   "gfx900",  "gfx90a",
                                            "gfx942", "gfx1030", "gfx1100", "gfx1201"};
  return {
      {all, {.sync = Sync::Fence, .scope = SyncScope::System, .ordering = Ordering::SeqCst}},
      {all, {.sync = Sync::Load, .ordering = Ordering::Acquire}},
      {all, {.sync = Sync::Store, .ordering = Ordering::Release}},
      {all, {.isVolatile = true}},
      {all, {.space = AddressSpace::Shared}, 128},
      // Scratch memory, and the registers that a callee is given.
      {{"gfx900", "gfx1100"}, {.shape = {4}, .isVolatile = true, .space = AddressSpace::Private}},
      {{"gfx900", "gfx1100"},
       {.space = AddressSpace::Private,
        .control = Control::LaneBranch,
        .grid = Grid::XFirst,
        .call = Call::Exported}},
      {{"gfx900", "gfx1030", "gfx1100"},
       {.space = AddressSpace::Private, .call = Call::Internal},
       2,
       /*optLevel=*/0},
      {{"sm_90", "gfx942"}, {.grid = Grid::XFirst, .gather = Gather::Flag}},
      {{"sm_90"}, {.op = Op::Atomic, .clusterSize = 2, .isSharedCell = true}, 4},
      // The modes.
      {{"gfx900"}, {.type = f16, .shape = {2}}},
      {{"gfx900"}, {.kind = Kind::MaxNum, .type = f32, .feed = Feed::Clamp}},
      {{"gfx900"},
       {.op = Op::ScalarChain, .kind = Kind::MinimumNum, .type = f32, .leavesIeeeMode = true}},
  };
}

std::vector<Specimen> tellingCases() {
  std::vector<Specimen> cases;
  for (const Row &row : rows())
    for (llvm::StringRef target : row.targets) {
      cases.push_back({{llvm::cantFail(Target::parse(target))},
                       {{row.reduction}, /*isKernel=*/true, {row.threads}}});
      cases.back().configuration.optLevel = row.optLevel;
      repair(cases.back());
    }
  return cases;
}

} // namespace lanecheck
