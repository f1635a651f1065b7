#include "harness/process/ChildProcess.h"
#include "harness/support/Files.h"
#include "harness/toolchain/ForeignCode.h"
#include "harness/toolchain/StockCommands.h"
#include "tests/toolchain/Lower.h"

#include "llvm/Support/FileSystem.h"

using namespace lanecheck;
using namespace llvm;
using namespace testing;

static const std::string subgroupSum =
    gpuModule(kernel("sum", "gpu.subgroup_reduce add %v uniform", "i32"));

static const char *const vectorSum = R"(
define float @sum(float %start, <3 x float> %v) {
  %r = call reassoc float @llvm.vector.reduce.fadd(float %start, <3 x float> %v)
  ret float %r
})";

static const char *const atomicSum = R"(
define amdgpu_kernel void @sum(ptr addrspace(1) %total) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %old = atomicrmw add ptr addrspace(1) %total, i32 %id syncscope("agent") monotonic
  ret void
})";

static const char *const rowSums = R"(
func.func @rows(%v: vector<2x4xi32>, %a: vector<2xi32>) -> vector<2xi32> {
  %r = vector.multi_reduction <add>, %v, %a [1] : vector<2x4xi32> to vector<2xi32>
  return %r : vector<2xi32>
})";

static std::vector<Stage> stagesOf(LoweringRequest request, const ToolchainOptions &options = {}) {
  request.keepStages = true;
  return lower(request, options).front().stages;
}

static std::string stageText(const LoweringRequest &request, StageKind kind) {
  for (const Stage &stage : stagesOf(request))
    if (stage.kind == kind)
      return stage.text;
  return "";
}

TEST(Lowering, EveryTargetTakesASubgroupReductionAtItsOwnWaveSize) {
  Toolchain toolchain;
  for (Target target : allTargets()) {
    Lowering lowering = cantFail(toolchain.lower(requestFor(
        subgroupSum, target.name(), target.isAmd() ? Strategy::Dpp : Strategy::Shuffle)))[0];
    ASSERT_EQ(lowering.status, Status::Lowered) << target.name() << ": " << lowering.message;
    EXPECT_THAT(*lowering.assembly, HasSubstr(target.chip->name));
    if (target.isAmd())
      EXPECT_THAT(*lowering.assembly, HasSubstr(".wavefront_size: " + utostr(target.waveSize)));
    else
      EXPECT_EQ(StringRef(*lowering.assembly).count("shfl.sync.bfly"), 5U);
  }
}

TEST(Lowering, ChipsThatNoCampaignSamplesAreLoweredToo) {
  Toolchain toolchain;
  for (const Chip &chip : allChips()) {
    Lowering lowering = cantFail(toolchain.lower(
        requestFor(subgroupSum, chip.name,
                   chip.vendor == Vendor::Amd ? Strategy::Dpp : Strategy::Shuffle)))[0];
    ASSERT_EQ(lowering.status, Status::Lowered) << chip.name.str() << ": " << lowering.message;
    EXPECT_EQ(targetNamedIn(*lowering.assembly).value_or(Target()).chip, &chip) << chip.name.str();
  }
}

TEST(Lowering, SubgroupStrategiesUseTheirOwnInstructions) {
  EXPECT_THAT(assemblyOf(requestFor(subgroupSum, "sm_80", Strategy::Redux)),
              AllOf(HasSubstr("redux.sync.add"), Not(HasSubstr("shfl"))));
  EXPECT_THAT(assemblyOf(requestFor(subgroupSum, "gfx942", Strategy::Dpp)),
              AllOf(HasSubstr("row_mirror"), Not(HasSubstr("ds_"))));
  EXPECT_THAT(assemblyOf(requestFor(subgroupSum, "gfx942", Strategy::Shuffle)),
              AllOf(HasSubstr("ds_"), Not(HasSubstr("row_mirror"))));
}

TEST(Lowering, TreePairsNeighboursAndSplitPairsHalvesAfterPaddingWithTheIdentity) {
  std::string tree = stageText(requestFor(vectorSum, "sm_90", Strategy::Tree), StageKind::Strategy);
  std::string split =
      stageText(requestFor(vectorSum, "sm_90", Strategy::Split), StageKind::Strategy);
  EXPECT_THAT(tree, HasSubstr("<i32 1, i32 poison, i32 3, i32 poison>"));
  EXPECT_THAT(split, HasSubstr("<i32 2, i32 3, i32 poison, i32 poison>"));
  EXPECT_THAT(split, AllOf(HasSubstr("splat (float -0.0"), HasSubstr("fadd reassoc float %start")));
}

TEST(Lowering, TreeAndSplitAreTheSameWhenTheyGoOnFromTheMiddleEndOfNative) {
  Toolchain toolchain;
  for (Strategy strategy : {Strategy::Native, Strategy::Tree, Strategy::Split}) {
    LoweringRequest request = requestFor(vectorSum, "gfx942", strategy);
    EXPECT_EQ(*llvm::cantFail(toolchain.lower(request)).front().assembly, assemblyOf(request));
  }
}

TEST(Lowering, ATreeOfFloatMaximaIsNotACompareAndSelect) {
  const char *source = R"(
define float @largest(<4 x float> %v) {
  %r = call float @llvm.vector.reduce.fmax(<4 x float> %v)
  ret float %r
})";
  EXPECT_THAT(stageText(requestFor(source, "gfx942", Strategy::Tree), StageKind::Strategy),
              AllOf(HasSubstr("llvm.maxnum"), Not(HasSubstr("fcmp"))));
}

TEST(Lowering, MultiReductionStrategiesDiffer) {
  EXPECT_THAT(
      stageText(requestFor(rowSums, "sm_90", Strategy::InnerReduction), StageKind::Patterns),
      HasSubstr("vector.reduction"));
  EXPECT_THAT(stageText(requestFor(rowSums, "sm_90", Strategy::InnerParallel), StageKind::Patterns),
              AllOf(HasSubstr("arith.addi"), Not(HasSubstr("vector.reduction"))));
}

TEST(Lowering, AFlagOfOneJobDoesNotOutliveIt) {
  Toolchain toolchain;
  auto run = [&](Strategy strategy, Selector selector) {
    LoweringRequest request = requestFor(atomicSum, "gfx942", strategy);
    request.configuration.selector = selector;
    return *cantFail(toolchain.lower(request))[0].assembly;
  };
  std::string native = run(Strategy::Native, Selector::Dag);
  EXPECT_THAT(run(Strategy::Dpp, Selector::Dag), HasSubstr("row_shr"));
  EXPECT_THAT(run(Strategy::Iterative, Selector::Dag), Not(HasSubstr("row_shr")));
  EXPECT_NE(run(Strategy::Native, Selector::Global), native);
  EXPECT_EQ(run(Strategy::Native, Selector::Dag), native);
}

TEST(Lowering, AStrategyThatDoesNotApplyIsDeclined) {
  std::string strided = gpuModule(
      kernel("k", "gpu.subgroup_reduce add %v uniform cluster(size = 4, stride = 2)", "i32"));
  LoweringRequest global = requestFor(vectorSum, "sm_90");
  global.configuration.selector = Selector::Global;
  Toolchain toolchain;
  for (const LoweringRequest &request :
       {requestFor(strided, "gfx942", Strategy::Dpp),
        requestFor(subgroupSum, "sm_70", Strategy::Redux), requestFor(subgroupSum, "sm_90"),
        requestFor(atomicSum, "sm_90"), global}) {
    Lowering lowering = cantFail(toolchain.lower(request))[0];
    EXPECT_EQ(lowering.status, Status::Declined) << request.source.str();
    EXPECT_NE(lowering.message, "");
  }
}

TEST(Lowering, TheCompilerIsToldTheLaunchSizeAndCallsNoDeviceLibrary) {
  std::string blockSum = gpuModule(kernel("k", "gpu.all_reduce add %v uniform {}", "i32"));
  for (const std::string &source : {blockSum, std::string(atomicSum)}) {
    LoweringRequest request = requestFor(source, "gfx942");
    request.functions[0].block = {24, 2};
    request.configuration.optLevel = 0;
    EXPECT_THAT(assemblyOf(request),
                AllOf(HasSubstr(".max_flat_workgroup_size: 48"), Not(HasSubstr("s_swappc"))));
  }
}

TEST(Lowering, TheConfigurationOverridesTheFilesOwnTarget) {
  const char *source = R"(
target triple = "amdgcn--"
define linkonce_odr i32 @twice(i32 %x) #0 {
  %r = add i32 %x, %x
  ret i32 %r
}
attributes #0 = { "target-cpu"="gfx1100" "target-features"="+wavefrontsize32,+gfx11-insts" })";
  EXPECT_THAT(assemblyOf(requestFor(source, "gfx900")),
              AllOf(HasSubstr("twice:"), HasSubstr("amdhsa--gfx900"), Not(HasSubstr("s_delay"))));
  EXPECT_THAT(assemblyOf(requestFor(source, "sm_70")), HasSubstr(" twice("));
}

TEST(Lowering, FunctionsOfSeveralModulesAreAllLowered) {
  std::string source = R"(
func.func private @helper(%x: f32) -> f32 {
  %r = math.absf %x : f32
  return %r : f32
}
func.func @masked(%m: memref<9xf32>, %i: index) -> f32 {
  %zero = arith.constant 0.0 : f32
  %v = vector.transfer_read %m[%i], %zero : memref<9xf32>, vector<4xf32>
  %sum = vector.reduction <add>, %v : vector<4xf32> into f32
  %r = func.call @helper(%sum) : (f32) -> f32
  return %r : f32
}
gpu.module @shared {
  gpu.func @k(%out: memref<i32>) workgroup(%w: memref<4xi32, #gpu.address_space<workgroup>>) kernel {
    %zero = index.constant 0
    %v = vector.load %w[%zero] : memref<4xi32, #gpu.address_space<workgroup>>, vector<4xi32>
    %r = vector.reduction <add>, %v : vector<4xi32> into i32
    memref.store %r, %out[] : memref<i32>
    gpu.return
  }
})";
  source += rowSums;
  for (const char *target : {"sm_90", "gfx942"}) {
    LoweringRequest request = requestFor(source, target);
    for (auto [function, lowering] : zip_equal(request.functions, lower(request))) {
      ASSERT_EQ(lowering.status, Status::Lowered) << function.name << ": " << lowering.message;
      EXPECT_THAT(*lowering.assembly, ContainsRegex("[ \n]" + function.name + "[(:]"));
    }
  }
}

TEST(Lowering, StagesFollowThePipelineAndPassesAreKeptOnlyIfTheyChangeSomething) {
  LoweringRequest request = requestFor(subgroupSum, "gfx942", Strategy::Dpp);
  EXPECT_THAT(stagesOf(request), ElementsAre(Field(&Stage::kind, StageKind::Source),
                                             Field(&Stage::kind, StageKind::Patterns),
                                             Field(&Stage::kind, StageKind::Conversion),
                                             Field(&Stage::kind, StageKind::Translation),
                                             Field(&Stage::kind, StageKind::MiddleEnd)));
  request.keepPasses = true;
  std::vector<Stage> stages = stagesOf(request);
  EXPECT_THAT(stages, Contains(Field(&Stage::pass, "instcombine")));
  for (auto [before, after] : zip(stages, drop_begin(stages)))
    EXPECT_NE(before.text, after.text);
  request.configuration.backendOnly = true;
  EXPECT_EQ(stagesOf(request).back().kind, StageKind::Translation);
}

/// The instructions alone: the stock `llc` adds comments.
static std::vector<std::string> instructionsOf(StringRef assembly) {
  std::vector<std::string> lines;
  for (StringRef line : split(assembly, '\n'))
    if (line.size() > 1 && line[0] == '\t' && isLower(line[1]))
      lines.push_back(line.split(';').first.trim().str());
  return lines;
}

TEST(StockCommands, GiveTheSameInstructionsAsTheWorker) {
  std::string blockSum = gpuModule(kernel("k", "gpu.all_reduce add %v uniform {}", "i32"));
  SmallString<64> folder;
  ASSERT_FALSE(sys::fs::createUniqueDirectory("lanecheck-stock", folder));
  for (LoweringRequest request : {requestFor(blockSum, "sm_90"), requestFor(blockSum, "gfx942"),
                                  requestFor(subgroupSum, "gfx1100:wave64", Strategy::Dpp),
                                  requestFor(vectorSum, "sm_100", Strategy::Tree),
                                  requestFor(atomicSum, "gfx900", Strategy::Dpp)}) {
    request.keepStages = true;
    Lowering lowering = lower(request)[0];
    for (const Stage &stage : lowering.stages)
      cantFail(writeFile(folder + "/" + fileNameOf(stage), stage.text));
    std::string script = stockCommands(lowering);
    Exit exit = cantFail(runProgram({"sh", "-e", "-s", folder.str().str(), LLVM_TOOLS},
                                    "cd \"$1\"; PATH=$2:$PATH\n" + script + "cat out.s"));
    ASSERT_TRUE(exit.succeeded()) << script << exit.errors;
    EXPECT_EQ(instructionsOf(exit.output), instructionsOf(*lowering.assembly)) << script;
  }
  EXPECT_FALSE(sys::fs::remove_directories(folder));
}

TEST(OtherToolchains, AnLlcGivesWhatTheWorkersBackEndGives) {
  LoweringRequest request = requestFor(vectorSum, "gfx1100", Strategy::Split);
  request.configuration.backendOnly = true;
  EXPECT_EQ(instructionsOf(assemblyOf(request, {.llc = LLVM_TOOLS "/llc"})),
            instructionsOf(assemblyOf(request)));
}

TEST(OtherToolchains, ANameThatHoldsLlvmIsNoIntrinsicThatAnLlcLacks) {
  // ThinLTO gives such names to the local functions that it promotes.
  LoweringRequest request = requestFor("define void @f.llvm.1() {\n  ret void\n}\n", "gfx942");
  request.functions.front().name = "f.llvm.1";
  EXPECT_THAT(assemblyOf(request, {.llc = LLVM_TOOLS "/llc"}), HasSubstr("f.llvm.1:"));
}

TEST(OtherToolchains, BackEndFlagsReachTheBackEnd) {
  for (const char *llc : {"", LLVM_TOOLS "/llc"})
    EXPECT_THAT(assemblyOf(requestFor(atomicSum, "gfx942"),
                           {.llc = llc, .backendFlags = {"-amdgpu-atomic-optimizer-strategy=DPP"}}),
                HasSubstr("row_shr"));
}

TEST(OtherToolchains, WhatCannotBeRunIsAnErrorThatSaysWhy) {
  auto errorOf = [](const ToolchainOptions &options) {
    return toString(Toolchain(options).lower(requestFor(vectorSum, "sm_90")).takeError());
  };
  EXPECT_THAT(errorOf({.llvmPrefix = "/no/such/prefix"}), HasSubstr("/no/such/prefix"));
  EXPECT_THAT(errorOf({.llc = "true"}), HasSubstr("as llc does"));
  EXPECT_THAT(errorOf({.backendFlags = {"-no-such-flag"}}), HasSubstr("no-such-flag"));
  EXPECT_THAT(errorOf({.llc = LLVM_TOOLS "/llc", .backendFlags = {"-no-such-flag"}}),
              HasSubstr("no-such-flag"));
  EXPECT_THAT(errorOf({.passPlugins = {"/no/such/plugin.so"}}), HasSubstr("plugin.so"));
}
