#include "oracles/machine/amdgcn/Wavefront.h"
#include "tests/amdgcn/Snippet.h"

namespace lanecheck::amdgcn {
namespace {

/// What is ordered before a wave's next access, once one thread has run the code. v[0:1] points to
/// global memory, v2 to LDS, and v3 is an input.
class After {
public:
  After(llvm::StringRef targetName, const std::string &code,
        std::optional<Placement> placement = {}, bool hasCaller = false)
      : text("f:\n" + code + "\ns_endpgm\n"), target(llvm::cantFail(Target::parse(targetName))),
        module(text, target), launch(terms, signature, target, BlockSize{1}, {}),
        run(launch, Memory::Side::Emitted), workgroup(module, run), wave(run, workgroup, 0, 0) {
    Term address = launch.argument(0, 0, 0);
    Term words[] = {terms.trunc(address, 32), terms.extract(address, 32, 32),
                    terms.trunc(launch.argument(1, 0, 0), 32), launch.argument(2, 0, 0)};
    for (auto [index, word] : llvm::enumerate(words))
      wave.registers().write(vectorRegister(index), 0, word);
    if (placement)
      setPlacement(wave, *placement);
    if (hasCaller)
      enterFromCaller(wave);
    while (wave.resume() == Wave::Pause::AtBarrier)
      run.memory.barrier();
  }

  bool releases(Queue queue, Scope scope, Route next = {Queue::Store, Action::Store}) {
    return keepHorizon(wave, next)->released.at(queue, scope) == endOfTime;
  }
  bool acquires(Queue queue, Scope scope, Route next = {Queue::Load, Action::Load}) {
    return keepHorizon(wave, next)->acquired.at(queue, scope) == endOfTime;
  }

private:
  std::string text;
  Signature signature{"f", true, {pointer(1, 64), pointer(3, 64), integer(32)}};
  Target target;
  Module module;
  TermBuilder terms;
  Launch launch;
  Run run;
  Workgroup workgroup;
  Wavefront wave;
};

constexpr const char *store = "global_store_dword v[0:1], v3, off\n";
constexpr const char *load = "global_load_dword v4, v[0:1], off\n";

bool releasesStore(const char *target, Scope scope, const std::string &code,
                   std::optional<Placement> placement = {}) {
  return After(target, store + code, placement).releases(Queue::Store, scope);
}
bool acquiresLoad(const char *target, Scope scope, const std::string &code,
                  std::optional<Placement> placement = {}) {
  return After(target, load + code, placement).acquires(Queue::Load, scope);
}

TEST(CachePolicy, ModifiersGiveTheScopeOfAnAccess) {
  struct Row {
    const char *target, *access, *modifiers;
    Scope scope;
  };
  const char *loads = "global_load_dword v4, v[0:1], off ";
  const char *stores = "global_store_dword v[0:1], v3, off ";
  const char *adds = "global_atomic_add v[0:1], v3, off ";
  for (auto [target, access, modifiers, scope] :
       std::initializer_list<Row>{{"gfx900", loads, "slc", Scope::Wave},
                                  {"gfx900", loads, "glc", Scope::System},
                                  {"gfx900", stores, "", Scope::System},
                                  {"gfx942", loads, "sc1", Scope::Device},
                                  {"gfx942", stores, "nt", Scope::Workgroup},
                                  {"gfx942", stores, "sc0 sc1", Scope::System},
                                  {"gfx942", adds, "", Scope::Device},
                                  {"gfx942", adds, "sc1", Scope::System},
                                  {"gfx1030", loads, "dlc", Scope::Wave},
                                  {"gfx1030", loads, "glc", Scope::Workgroup},
                                  {"gfx1030", loads, "glc dlc", Scope::System},
                                  {"gfx1100", loads, "glc", Scope::System},
                                  {"gfx1201", adds, "", Scope::Wave},
                                  {"gfx1201", stores, "scope:SCOPE_SE", Scope::Workgroup}}) {
    std::string text = std::string("f:\n") + access + modifiers + "\n";
    EXPECT_EQ(Module(text, llvm::cantFail(Target::parse(target))).code[0].scope, scope)
        << target << " " << text;
  }
}

TEST(Release, AStoreNeedsAWaitOnItsOwnCounter) {
  EXPECT_FALSE(releasesStore("gfx900", Scope::Device, ""));
  EXPECT_TRUE(releasesStore("gfx900", Scope::System, "s_waitcnt vmcnt(0)"));
  EXPECT_FALSE(releasesStore("gfx1100", Scope::Device, "s_waitcnt vmcnt(0)"));
  EXPECT_TRUE(releasesStore("gfx1100", Scope::System, "s_waitcnt_vscnt null, 0"));
  EXPECT_TRUE(releasesStore("gfx1201", Scope::Device, "s_wait_storecnt_dscnt 0"));
}

TEST(Release, APartialCountCoversAllButTheLatest) {
  EXPECT_TRUE(releasesStore("gfx900", Scope::Device, load + std::string("s_waitcnt vmcnt(1)")));
  EXPECT_FALSE(releasesStore("gfx900", Scope::Device, load + std::string("s_waitcnt vmcnt(2)")));
}

TEST(Release, OneComputeUnitOfGfx9NeedsNoWait) {
  EXPECT_TRUE(releasesStore("gfx942", Scope::Workgroup, ""));
  EXPECT_FALSE(releasesStore("gfx942", Scope::Workgroup, "", Placement::Split));
  EXPECT_FALSE(releasesStore("gfx1100", Scope::Workgroup, "", Placement::ComputeUnit));
  EXPECT_TRUE(releasesStore("gfx1100", Scope::Wave, ""));
}

TEST(Release, ADirtyLineNeedsAWriteBackOfItsScopeAndAWaitForThat) {
  EXPECT_TRUE(releasesStore("gfx942", Scope::Device, "buffer_wbl2 sc1\ns_waitcnt 0"));
  EXPECT_FALSE(releasesStore("gfx942", Scope::Device, "s_waitcnt 0"));
  EXPECT_FALSE(releasesStore("gfx942", Scope::Device, "s_waitcnt 0\nbuffer_wbl2 sc1"));
  EXPECT_FALSE(releasesStore("gfx942", Scope::System, "buffer_wbl2 sc1\ns_waitcnt 0"));
  EXPECT_TRUE(releasesStore("gfx942", Scope::System, "buffer_wbl2 sc0 sc1\ns_waitcnt 0"));
  EXPECT_TRUE(releasesStore("gfx90a", Scope::Device, "s_waitcnt 0"));
  EXPECT_FALSE(releasesStore("gfx90a", Scope::System, "s_waitcnt 0"));
  EXPECT_TRUE(releasesStore("gfx90a", Scope::System, "buffer_wbl2\ns_waitcnt 0"));
  EXPECT_FALSE(releasesStore("gfx1201", Scope::System, "s_wait_storecnt 0"));
  EXPECT_TRUE(
      releasesStore("gfx1201", Scope::System, "global_wb scope:SCOPE_SYS\ns_wait_storecnt 0"));
}

TEST(Release, AStoreThatWritesThroughNeedsNoWriteBack) {
  After after("gfx942", "global_store_dword v[0:1], v3, off sc1\ns_waitcnt 0");
  EXPECT_TRUE(after.releases(Queue::Store, Scope::Device));
  EXPECT_FALSE(after.releases(Queue::Store, Scope::System));
}

TEST(Release, LdsKeepsItsOwnOrderButNotThatWithOtherMemory) {
  After after("gfx942", "ds_write_b32 v2, v3");
  EXPECT_TRUE(after.releases(Queue::Shared, Scope::Workgroup, {Queue::Shared, Action::Store}));
  EXPECT_FALSE(after.releases(Queue::Shared, Scope::Workgroup));
  EXPECT_FALSE(after.releases(Queue::Shared, Scope::Workgroup, {Queue::Barrier, Action::Load}));
}

TEST(Release, WhatABarrierBroughtNeedsAWriteBackAfterIt) {
  auto releases = [](const char *code) {
    return After("gfx942", code).releases(Queue::Barrier, Scope::Device);
  };
  EXPECT_TRUE(releases("s_barrier\nbuffer_wbl2 sc1\ns_waitcnt 0"));
  EXPECT_FALSE(releases("buffer_wbl2 sc1\ns_barrier\ns_waitcnt 0"));
}

TEST(Release, PathsMergeToWhatBothHaveDone) {
  auto releases = [](const std::string &skippable) {
    return After("gfx900", "v_cmp_eq_u32 vcc, 0, v3\ns_nop 7\ns_cbranch_vccz .L\n" +
                               (store + skippable) + "\n.L:")
        .releases(Queue::Store, Scope::Device);
  };
  EXPECT_TRUE(releases("s_waitcnt 0"));
  EXPECT_FALSE(releases(""));
}

TEST(Release, TheCallersStoresAreOutstandingAndDirty) {
  auto releases = [](const char *code) {
    return After("gfx942", code, {}, /*hasCaller=*/true).releases(Queue::Store, Scope::Device);
  };
  EXPECT_FALSE(releases("s_waitcnt 0\nbuffer_wbl2 sc1"));
  EXPECT_TRUE(releases("buffer_wbl2 sc1\ns_waitcnt 0"));
}

TEST(Acquire, AnInvalidationCountsOnlyAfterTheWait) {
  EXPECT_TRUE(acquiresLoad("gfx900", Scope::System, "s_waitcnt 0\nbuffer_wbinvl1_vol"));
  EXPECT_FALSE(acquiresLoad("gfx900", Scope::Device, "buffer_wbinvl1_vol\ns_waitcnt 0"));
  EXPECT_FALSE(acquiresLoad("gfx900", Scope::Device, "s_waitcnt 0"));
}

TEST(Acquire, TheOuterCacheIsInvalidatedFirst) {
  EXPECT_TRUE(
      acquiresLoad("gfx1100", Scope::Device, "s_waitcnt 0\nbuffer_gl1_inv\nbuffer_gl0_inv"));
  const char *reversed = "s_waitcnt 0\nbuffer_gl0_inv\nbuffer_gl1_inv";
  EXPECT_FALSE(acquiresLoad("gfx1100", Scope::Device, reversed));
  EXPECT_TRUE(acquiresLoad("gfx1100", Scope::Workgroup, reversed));
  EXPECT_FALSE(acquiresLoad("gfx90a", Scope::System, "s_waitcnt 0\nbuffer_wbinvl1_vol"));
  EXPECT_TRUE(
      acquiresLoad("gfx90a", Scope::System, "s_waitcnt 0\nbuffer_invl2\nbuffer_wbinvl1_vol"));
}

TEST(Acquire, AnInvalidationReachesOnlyItsScope) {
  EXPECT_TRUE(acquiresLoad("gfx942", Scope::Device, "s_waitcnt 0\nbuffer_inv sc1"));
  EXPECT_FALSE(acquiresLoad("gfx942", Scope::System, "s_waitcnt 0\nbuffer_inv sc1"));
  EXPECT_FALSE(acquiresLoad("gfx942", Scope::Device, "s_waitcnt 0\nbuffer_inv sc0"));
  EXPECT_TRUE(
      acquiresLoad("gfx942", Scope::Workgroup, "s_waitcnt 0\nbuffer_inv sc0", Placement::Split));
  const char *engine = "s_wait_loadcnt 0\nglobal_inv scope:SCOPE_SE";
  EXPECT_TRUE(acquiresLoad("gfx1201", Scope::Workgroup, engine));
  EXPECT_FALSE(acquiresLoad("gfx1201", Scope::Device, engine));
  EXPECT_FALSE(acquiresLoad("gfx1201", Scope::Workgroup, "s_wait_loadcnt 0\nglobal_inv"));
}

TEST(Acquire, OneComputeUnitNeedsNoInvalidationButForScalarLoads) {
  EXPECT_TRUE(acquiresLoad("gfx1100", Scope::Workgroup, "", Placement::ComputeUnit));
  EXPECT_FALSE(acquiresLoad("gfx1100", Scope::Workgroup, "s_waitcnt 0"));
  EXPECT_FALSE(After("gfx942", "s_barrier")
                   .acquires(Queue::Barrier, Scope::Workgroup, {Queue::Scalar, Action::Load}));
}

TEST(Acquire, AStoreOrALoadThatMissesNeedsOnlyTheWait) {
  After after("gfx942", load + std::string("s_waitcnt 0"));
  EXPECT_TRUE(after.acquires(Queue::Load, Scope::System, {Queue::Store, Action::Store}));
  Route misses{Queue::Load, Action::Load, Scope::Device};
  EXPECT_TRUE(after.acquires(Queue::Load, Scope::Device, misses));
  EXPECT_FALSE(after.acquires(Queue::Load, Scope::System, misses));
}

TEST(Acquire, AnInvalidationBetweenTheHalvesOfABarrierIsTooEarly) {
  auto acquires = [](const std::string &first, const std::string &second) {
    return After("gfx1201", "s_barrier_signal -1\n" + first + "\n" + second)
        .acquires(Queue::Barrier, Scope::Workgroup);
  };
  EXPECT_TRUE(acquires("s_barrier_wait -1", "global_inv scope:SCOPE_SE"));
  EXPECT_FALSE(acquires("global_inv scope:SCOPE_SE", "s_barrier_wait -1"));
}

} // namespace
} // namespace lanecheck::amdgcn
