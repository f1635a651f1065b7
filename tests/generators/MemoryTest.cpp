// Grids, synchronisation, calls and pointers.
#include "generators/Ops.h"
#include "tests/generators/Samples.h"

#include <gmock/gmock.h>

namespace lanecheck::gen {
namespace {

using namespace testing;

std::string textOf(const Reduction &reduction, llvm::StringRef targetName, bool isKernel = true) {
  Target target = targetNamed(targetName);
  Recipe recipe{{reduction}, isKernel, {4}};
  repair(recipe, target);
  return render(recipe, target);
}

/// The text has these parts, in this order.
MATCHER_P(hasParts, parts, "") {
  size_t at = 0;
  return llvm::all_of(
      parts, [&](const char *part) { return (at = arg.find(part, at)) != std::string::npos; });
}
auto inOrder(std::vector<const char *> parts) { return hasParts(std::move(parts)); }

TEST(Grids, AWorkgroupIsNumberedAlongAllAxesInBothLanguages) {
  EXPECT_THAT(textOf({.op = Op::AllReduce, .grid = Grid::XFirst}, "sm_90"),
              inOrder({"block_id z", "grid_dim y", "block_id y", "grid_dim x", "block_id x"}));
  EXPECT_THAT(textOf({.grid = Grid::YFirst}, "sm_90"),
              inOrder({".ctaid.z", ".nctaid.x", ".ctaid.x", ".nctaid.y", ".ctaid.y"}));
}

TEST(Grids, ATicketReleasesThePartialResultAndAcquiresTheOthers) {
  Reduction reduction{
      .grid = Grid::XFirst, .gather = Gather::Ticket, .scope = SyncScope::Workgroup};
  EXPECT_THAT(
      textOf(reduction, "gfx942"),
      inOrder({"store i32", "@f0_tickets, i32 1 syncscope(\"agent\") acq_rel", "load i32"}));
  reduction.usesFences = true;
  EXPECT_THAT(textOf(reduction, "sm_90"),
              inOrder({"store i32", "fence syncscope(\"device\") release", "monotonic",
                       "fence syncscope(\"device\") acquire", "load i32"}));
}

TEST(Grids, WhatWorkgroupsShareIsNeverNoAlias) {
  for (Gather gather : {Gather::Atomic, Gather::Flag, Gather::Ticket})
    EXPECT_THAT(textOf({.isNoAlias = true, .grid = Grid::XFirst, .gather = gather}, "gfx942"),
                AllOf(HasSubstr("noalias %in"), Not(ContainsRegex("noalias %(partial|total)"))));
}

TEST(Synchronisation, StandsBetweenAStoreAndALoad) {
  EXPECT_THAT(textOf({.op = Op::Atomic, .scope = SyncScope::System, .ordering = Ordering::Acquire},
                     "gfx1100"),
              inOrder({"  store i32", "atomicrmw add", " acquire", "  %v2 = load i32"}));
  EXPECT_THAT(textOf({.takesPointers = true, .sync = Sync::Fence}, "gfx1100", /*isKernel=*/false),
              inOrder({"define void @f0(ptr %in", "store i32", "fence syncscope(\"agent\") acq_rel",
                       "load i32"}));
}

TEST(Synchronisation, AKernelsFenceHasAtomicsToOrder) {
  EXPECT_THAT(textOf({.sync = Sync::Fence, .ordering = Ordering::SeqCst}, "sm_90"),
              inOrder({"load atomic", "store atomic", "monotonic", "fence", "seq_cst",
                       "load atomic", "store atomic"}));
}

TEST(Synchronisation, KeepsToWhatTheChipHas) {
  Reduction reduction{
      .sync = Sync::Load, .scope = SyncScope::Cluster, .ordering = Ordering::Acquire};
  EXPECT_THAT(textOf(reduction, "sm_90"), HasSubstr("syncscope(\"cluster\") acquire, align 4"));
  EXPECT_THAT(textOf(reduction, "sm_60"),
              inOrder({"syncscope(\"device\") monotonic", "fence syncscope(\"device\") acquire"}));
}

TEST(Synchronisation, AnAmdBarrierHasItsFences) {
  EXPECT_THAT(textOf({.space = AddressSpace::Shared}, "gfx942"),
              HasSubstr("  fence syncscope(\"workgroup\") release\n"
                        "  call void @llvm.amdgcn.s.barrier()\n"
                        "  fence syncscope(\"workgroup\") acquire\n"));
}

TEST(Calls, SomeLanesCallAFunctionThatHoldsTheOp) {
  EXPECT_THAT(
      textOf({.op = Op::WaveReduce, .control = Control::LaneBranch, .call = Call::Internal},
             "gfx942"),
      inOrder({"br i1", "call i32 @f0_callee0(i32 %v)",
               "define internal i32 @f0_callee0(i32 %v) noinline convergent", "wave.reduce"}));
}

TEST(Pointers, PromiseAsMuchAlignmentAsTheRecipeSays) {
  EXPECT_THAT(textOf({.shape = {4}, .alignment = Alignment::Pointer}, "sm_90"),
              AllOf(HasSubstr("ptr align 16 %in"), HasSubstr("load <4 x i32>, ptr %at, align 4")));
  EXPECT_THAT(
      textOf({.shape = {4}, .isVolatile = true}, "sm_90"),
      AllOf(HasSubstr("(ptr %in"), HasSubstr("load volatile <4 x i32>, ptr %at, align 16")));
}

TEST(Shrinking, AnAtomicBesideAnOpBecomesTheAtomicOp) {
  Target target = targetNamed("sm_90");
  Recipe recipe{{{.grid = Grid::XFirst, .gather = Gather::Ticket}}, /*isKernel=*/true, {4}};
  repair(recipe, target);
  EXPECT_TRUE(llvm::any_of(simplerRecipes(recipe, target), [](const Recipe &simpler) {
    const Reduction &reduction = simpler.reductions.front();
    return reduction.op == Op::Atomic && reduction.ordering == Ordering::AcqRel;
  }));
}

} // namespace
} // namespace lanecheck::gen
