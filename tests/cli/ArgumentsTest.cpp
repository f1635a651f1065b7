// What a launch passes: aggregates, lengths, masks, lane numbers and dynamic shared memory.
#include "tests/cli/Cli.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

using namespace llvm;
using namespace testing;

namespace lanecheck {
namespace {

class Arguments : public Cli {
protected:
  /// Judges what `llc` makes of the source with `from` replaced by `to`.
  Invocation check(StringRef chip, const Twine &source, StringRef from = "", StringRef to = "",
                   StringRef options = "") const {
    StringRef triple = chip.starts_with("sm") ? "nvptx64-nvidia-cuda" : "amdgcn-amd-amdhsa";
    std::string text = ("target triple = \"" + triple + "\"\n" + source).str(), changed = text;
    for (Regex pattern(from); !from.empty() && pattern.match(changed);)
      changed = pattern.sub(to, changed);
    write("f.ll", text);
    write("changed.ll", changed);
    return run("llc -mcpu=" + chip +
               " changed.ll -o f.s && lanecheck check --json f.ll --asm f.s " + options);
  }
  std::string verdictOf(StringRef chip, const Twine &source, StringRef from = "", StringRef to = "",
                        StringRef options = "") const {
    Invocation ran = check(chip, source, from, to, options);
    return ran.all("verdict").size() == 1 ? ran.all("verdict")[0] : ran.errors;
  }
};

TEST_F(Arguments, EachMemberOfAnAggregateIsAnInputOfItsOwn) {
  for (auto [chip, convention] : {std::pair("sm_90", ""), std::pair("sm_90", "ptx_kernel"),
                                  std::pair("gfx942", ""), std::pair("gfx942", "amdgpu_kernel")}) {
    std::string source = "%s = type { i8, [2 x i32], <2 x half>, ptr addrspace(1) }\ndefine " +
                         std::string(convention) + R"( void @f(i16 %first, %s %s, i32 %last) {
      %a = extractvalue %s %s, 1, 1
      %p = extractvalue %s %s, 3
      %r = add i32 %a, %last
      store i32 %r, ptr addrspace(1) %p
      ret void
    })";
    SCOPED_TRACE(source);
    EXPECT_EQ(verdictOf(chip, source), "proved");
    EXPECT_EQ(verdictOf(chip, source, ", 1, 1", ", 1, 0"), "wrong-code");
  }
}

TEST_F(Arguments, AnArgumentInMemoryIsACopyOfItsMembers) {
  struct Way {
    std::string chip, convention, pointer, attribute;
  };
  for (auto [chip, convention, pointer, attribute] :
       std::vector<Way>{{"sm_90", "", "ptr", "byval"},
                        {"sm_90", "ptx_kernel", "ptr", "byval"},
                        {"gfx942", "", "ptr addrspace(5)", "byval"},
                        {"gfx1030", "", "ptr addrspace(5)", "byval"},
                        {"gfx942", "amdgpu_kernel", "ptr addrspace(4)", "byref"}}) {
    std::string header =
        formatv("define {0} void @f(i8 %first, {1} {2}", convention, pointer, attribute);
    std::string source = formatv(R"({0}({{ i16, i64, i64 }) align 8 %s, ptr addrspace(1) %p) {{
      %at = getelementptr i8, {1} %s, i32 16
      %v = load i64, {1} %at
      store i64 %v, ptr addrspace(1) %p
      ret void
    })",
                                 header, pointer);
    SCOPED_TRACE(chip + source);
    EXPECT_EQ(verdictOf(chip, source), "proved");
    EXPECT_EQ(verdictOf(chip, source, "i32 16", "i32 8"), "wrong-code");
  }
}

TEST_F(Arguments, CodeMayHaveFurtherOnesThatItDoesNotUse) {
  for (auto [chip, kernel] :
       {std::pair("sm_90", "ptx_kernel"), std::pair("gfx942", "amdgpu_kernel")}) {
    std::string source = "define " + std::string(kernel) +
                         " void @f(ptr addrspace(1) %p, i32 %v) {\n"
                         "store i32 %v, ptr addrspace(1) %p\nret void\n}";
    EXPECT_EQ(verdictOf(chip, source, "%v[)]", "%v, ptr addrspace(1) %scratch)"), "proved");
    EXPECT_EQ(verdictOf(chip, source, "i32 %v[)]", "i32 %w, i32 %v )"), "undecided");
  }
}

constexpr StringLiteral stridedSum = R"(
  define ptx_kernel void @f(ptr addrspace(1) %x, ptr addrspace(1) noalias %y, i32 %n) "nvvm.reqntid"="256" {
  entry:
    %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
    br label %test
  test:
    %i = phi i32 [ %t, %entry ], [ %next, %body ]
    %sum = phi i32 [ 0, %entry ], [ %added, %body ]
    %more = icmp slt i32 %i, %n
    br i1 %more, label %body, label %done
  body:
    %at = getelementptr i32, ptr addrspace(1) %x, i32 %i
    %v = load i32, ptr addrspace(1) %at
    %added = add i32 %sum, %v
    %next = add i32 %i, 256
    br label %test
  done:
    %to = getelementptr i32, ptr addrspace(1) %y, i32 %t
    store i32 %sum, ptr addrspace(1) %to
    ret void
  })";
constexpr StringLiteral adds = "add i32 %sum, %v", replaces = "add i32 0, %v";

TEST_F(Arguments, ALengthIsTriedPastOneTripOfTheBlock) {
  EXPECT_EQ(verdictOf("sm_90", stridedSum), "tested");
  EXPECT_THAT(check("sm_90", stridedSum, adds, replaces).all("input"),
              ElementsAre(HasSubstr("n=257")));
}

TEST_F(Arguments, APinnedLengthHasAProofForThatValue) {
  Invocation pinned = check("sm_90", stridedSum, "", "", "--arg n=1000");
  EXPECT_THAT(pinned.all("verdict"), ElementsAre("proved"));
  EXPECT_THAT(pinned.output, HasSubstr("n = 1000"));
  EXPECT_EQ(verdictOf("sm_90", stridedSum, adds, replaces, "--arg n=256"), "proved");
  EXPECT_EQ(verdictOf("sm_90", stridedSum, adds, replaces, "--arg n=257"), "wrong-code");
}

TEST_F(Arguments, ALengthThatTheSourceBoundsIsProvedForEachValue) {
  StringRef source = R"(define ptx_kernel void @f(ptr addrspace(1) %x, i32 %n) "nvvm.reqntid"="1" {
  entry:
    %fits = icmp ult i32 %n, 20
    br i1 %fits, label %then, label %done
  then:
    call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
    %at = getelementptr i32, ptr addrspace(1) %x, i32 %n
    %is13 = icmp eq i32 %n, 13
    %v = select i1 %is13, i32 7, i32 %n
    store i32 %v, ptr addrspace(1) %at
    br label %done
  done:
    ret void
  })";
  EXPECT_EQ(verdictOf("sm_90", source), "proved");
  EXPECT_EQ(verdictOf("sm_90", source, "i32 7,", "i32 8,"), "wrong-code");
}

TEST_F(Arguments, APinMustNameAScalarAndFitIt) {
  for (auto [option, message] :
       {std::pair("--arg n", "write NAME=VALUE"), std::pair("--arg x=1", "choose from n"),
        std::pair("--arg n=1.5", "does not fit i32"),
        std::pair("--arg n=1 --arg n=2", "two values"),
        std::pair("--shared-bytes lots", "bad size")})
    EXPECT_THAT(verdictOf("sm_90", stridedSum, "", "", option), HasSubstr(message));
}

TEST_F(Arguments, ASavedFindingKeepsItsPinsAndItsSharedMemory) {
  write("f.mlir",
        R"(gpu.module @m { gpu.func @k(%in: memref<24xi32>, %out: memref<24xi32>, %n: i32) kernel {
    %t = gpu.thread_id x
    %v = memref.load %in[%t] : memref<24xi32>
    %w = arith.muli %v, %n : i32
    %r = gpu.all_reduce add %w uniform {} : (i32) -> i32
    memref.store %r, %out[%t] : memref<24xi32>
    gpu.return
  } })");
  run("lanecheck shrink f.mlir --target gfx942 --strategy native --block 24 --arg n=3 "
      "--shared-bytes 64 -o small.mlir");
  EXPECT_THAT(read("small.mlir"), HasSubstr("--shared-bytes 64"));
  EXPECT_THAT(run("lanecheck check --json small.mlir").all("verdict"), ElementsAre("wrong-code"));
}

TEST_F(Arguments, AMemberMaskIsTriedWithTheValuesThatAreDefined) {
  StringRef source = "define i32 @f(i32 %v, i32 %m) {\n"
                     "%r = call i32 @llvm.nvvm.redux.sync.add(i32 %v, i32 %m)\nret i32 %r\n}";
  EXPECT_EQ(verdictOf("sm_90", source), "tested");
  EXPECT_EQ(verdictOf("sm_90", source, "add.i32 %v, i32 %m", "add(i32 %v, i32 -1"), "wrong-code");
}

TEST_F(Arguments, ALaneNumberThatDependsOnDataStillHasAProof) {
  for (auto [chip, call] :
       {std::pair("sm_90", "nvvm.shfl.sync.idx.i32(i32 -1, i32 %v, i32 %lane, i32 31)"),
        std::pair("gfx942", "amdgcn.ds.bpermute(i32 %lane, i32 %v)"),
        std::pair("gfx1100", "amdgcn.readlane.i32(i32 %v, i32 %lane)")}) {
    bool isPerLane = !StringRef(call).contains("readlane");
    std::string source =
        formatv("define i32 @f(i32 %v, i32 %x) {{\n%y = {0}\n%lane = and i32 %y, 31"
                "\n%r = call i32 @llvm.{1}\nret i32 %r\n}",
                isPerLane ? "xor i32 %x, 1" : "call i32 @llvm.amdgcn.readfirstlane(i32 %x)", call);
    SCOPED_TRACE(source);
    EXPECT_EQ(verdictOf(chip, source), "proved");
    EXPECT_EQ(verdictOf(chip, source, "%y, 31", "%y, 15"), "wrong-code");
  }
}

TEST_F(Arguments, AMemberMaskWithFewValuesIsProvedForEach) {
  StringRef source =
      R"(define ptx_kernel void @f(ptr addrspace(1) %x, i32 %whole) "nvvm.reqntid"="32" {
    %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
    %at = getelementptr i32, ptr addrspace(1) %x, i32 %t
    %v = load i32, ptr addrspace(1) %at
    %first = and i32 %t, 16
    %half = shl i32 65535, %first
    %isWhole = icmp eq i32 %whole, 77777
    %m = select i1 %isWhole, i32 -1, i32 %half
    %r = call i32 @llvm.nvvm.redux.sync.add(i32 %v, i32 %m)
    store i32 %r, ptr addrspace(1) %at
    ret void
  })";
  EXPECT_EQ(verdictOf("sm_90", source), "proved");
  EXPECT_EQ(verdictOf("sm_90", source, "%v, i32 %m", "%v, i32 %half"), "wrong-code");
}

TEST_F(Arguments, AMemberMaskMayBeTheBallotOfTheLanesThatGetThere) {
  StringRef source = R"(define i32 @f(i32 %v) {
  entry:
    %p = icmp sgt i32 %v, 5
    %m = call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 %p)
    br i1 %p, label %then, label %done
  then:
    %s = call i32 @llvm.nvvm.redux.sync.add(i32 %v, i32 %m)
    ret i32 %s
  done:
    ret i32 0
  })";
  EXPECT_EQ(verdictOf("sm_90", source), "proved");
  EXPECT_EQ(verdictOf("sm_90", source, "sync.add", "sync.or"), "wrong-code");
}

TEST_F(Arguments, TheCodeMayStateTheBlockThatTheSourceLeavesOpen) {
  StringRef source = "define ptx_kernel void @f() {\nret void\n}";
  EXPECT_THAT(check("sm_90", source, "[)] [{]", ") \"nvvm.reqntid\"=\"128\" {").all("block"),
              ElementsAre("128"));
  EXPECT_EQ(verdictOf("sm_90", source, "[)] [{]", ") \"nvvm.reqntid\"=\"128\" {", "--block 32"),
            "wrong-code");
}

TEST_F(Arguments, DynamicSharedMemoryHasTheSizeThatTheLaunchGives) {
  for (auto [chip, kernel] :
       {std::pair("sm_90", "ptx_kernel"), std::pair("gfx942", "amdgpu_kernel")}) {
    std::string source = "@d = external addrspace(3) global [0 x i32]\ndefine " +
                         std::string(kernel) + " void @f(ptr addrspace(1) %p, i32 %v) {\n" +
                         "store i32 %v, ptr addrspace(1) %p\nret void\n}";
    auto verdictWith = [&](const std::string &options) {
      return verdictOf(chip, source, "store i32 %v",
                       "store volatile i32 %v, ptr addrspace(3) @d\n"
                       "%w = load volatile i32, ptr addrspace(3) @d\nstore i32 %w",
                       "--block 1 " + options);
    };
    EXPECT_EQ(verdictWith(""), "undecided") << chip;
    EXPECT_EQ(verdictWith("--shared-bytes 4"), "proved") << chip;
    EXPECT_EQ(verdictWith("--shared-bytes 0"), "wrong-code") << chip;
  }
}

TEST_F(Arguments, AnyThreadMayWinACellThatAllStoreTo) {
  StringRef source =
      R"(define ptx_kernel void @f(ptr addrspace(1) noalias %x, ptr addrspace(1) %y) {
    %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
    %at = getelementptr i32, ptr addrspace(1) %x, i32 %t
    %v = load i32, ptr addrspace(1) %at
    %w = add i32 %v, 2
    store i32 %w, ptr addrspace(1) %y
    ret void
  })";
  EXPECT_EQ(verdictOf("sm_90", source), "proved");
  EXPECT_EQ(verdictOf("sm_90", source, "%x, i32 %t", "%x, i32 5"), "proved");
  EXPECT_THAT(verdictOf("sm_90", source, "%v, 2", "%v, 3"), AnyOf("wrong-code", "race"));
}

TEST_F(Arguments, TwoLanesThatStoreOneValueDoNotRace) {
  StringRef source = R"(@s = internal addrspace(3) global [16 x i32] undef
  define ptx_kernel void @f(ptr addrspace(1) noalias %x, ptr addrspace(1) %y) "nvvm.reqntid"="32" {
    %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
    %at = getelementptr i32, ptr addrspace(1) %x, i32 %t
    %v = load i32, ptr addrspace(1) %at
    %w = call i32 @llvm.nvvm.shfl.sync.bfly.i32(i32 -1, i32 %v, i32 1, i32 31)
    %more = icmp sgt i32 %v, %w
    %most = select i1 %more, i32 %v, i32 %w
    %pair = lshr i32 %t, 1
    %slot = getelementptr i32, ptr addrspace(3) @s, i32 %pair
    store i32 %most, ptr addrspace(3) %slot
    call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
    %back = load i32, ptr addrspace(3) %slot
    %r = add i32 %back, 1
    %to = getelementptr i32, ptr addrspace(1) %y, i32 %t
    store i32 %r, ptr addrspace(1) %to
    ret void
  })";
  EXPECT_EQ(verdictOf("sm_90", source), "proved");
  EXPECT_EQ(verdictOf("sm_90", source, "i32 %most,", "i32 %v,"), "race");
}

TEST_F(Arguments, AFastRecurrenceMayBeComposed) {
  auto recurrence = [](StringRef flags) {
    return formatv(R"(define float @f(float %h, float %a, float %b, float %c, float %d) {{
      %1 = fmul {0} float %h, %a
      %2 = fadd {0} float %1, %b
      %3 = fmul {0} float %2, %c
      %4 = fadd {0} float %3, %d
      ret float %4
    })",
                   flags)
        .str();
  };
  StringRef composed = "%ac = fmul float %a, %c\n%e = call float @llvm.fma(float %b, float %c, "
                       "float %d)\n%r = call float @llvm.fma(float %h, float %ac, float %e)\n"
                       "ret float %r";
  EXPECT_EQ(verdictOf("sm_90", recurrence("fast"), "ret float %4", composed), "undecided");
  EXPECT_EQ(verdictOf("sm_90", recurrence("contract"), "ret float %4", composed), "wrong-code");
}

} // namespace
} // namespace lanecheck
