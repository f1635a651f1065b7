// Wrong code whose outputs are right in one run, and right code whose outputs are not.
#include "tests/cli/Cli.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace testing;

namespace lanecheck {
namespace {

struct Backend {
  StringRef llc, target, convention, threadId, barrier;
};

void PrintTo(const Backend &backend, std::ostream *out) { *out << backend.target.str(); }

constexpr Backend nvidia{"-mtriple=nvptx64 -mcpu=sm_90", "sm_90", "ptx_kernel",
                         "llvm.nvvm.read.ptx.sreg.tid.x",
                         "call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)"};
constexpr Backend amd{"-mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 "
                      "-amdgpu-atomic-optimizer-strategy=None",
                      "gfx942", "amdgpu_kernel", "llvm.amdgcn.workitem.id.x",
                      R"(fence syncscope("workgroup") release
                         call void @llvm.amdgcn.s.barrier()
                         fence syncscope("workgroup") acquire)"};

class Soundness : public Cli, public WithParamInterface<Backend> {
protected:
  /// `%t` is the thread, and `%mine` and `%result` are its words of `%in` and `%out`.
  static std::string kernel(const Twine &body, const Twine &globals = "") {
    return (globals + "\ndefine " + GetParam().convention +
            " void @f(ptr addrspace(1) align 4 %in, ptr addrspace(1) %out, i32 %n) {\n"
            "entry:\n%t = call i32 @" +
            GetParam().threadId + R"(()
              %mine = getelementptr i32, ptr addrspace(1) %in, i32 %t
              %result = getelementptr i32, ptr addrspace(1) %out, i32 %t
            )" +
            body + "\nret void\n}\n")
        .str();
  }

  /// `verdict: reason` for what `llc` makes of `lowered`, after `sed` has run `edit` on that.
  std::string judge(StringRef source, StringRef lowered, StringRef edit = "",
                    StringRef options = "") const {
    write("source.ll", source);
    write("lowered.ll", lowered);
    return summarise(run("llc " + GetParam().llc + " lowered.ll -o - | sed -E '" + edit +
                         "' > lowered.s && lanecheck check --json source.ll --asm lowered.s " +
                         options));
  }

  /// The same for the whole toolchain's own lowering.
  std::string judge(StringRef source) const {
    write("source.ll", source);
    return summarise(run("lanecheck check --json source.ll --target " + GetParam().target));
  }

private:
  static std::string summarise(const Invocation &check) {
    return join(check.all("verdict"), " ") + ": " + join(check.all("reason"), " ") + check.errors;
  }
};

INSTANTIATE_TEST_SUITE_P(Vendors, Soundness, Values(nvidia, amd), PrintToStringParamName());

/// Copies the thread's word if `%t` is below `%n`, and loads it if `loads` holds. A volatile
/// load stays where it is.
std::string guardedCopy(StringRef loads, StringRef kind = "volatile") {
  return ("%wanted = icmp slt i32 %t, %n\n%loads = " + loads + R"(
    br i1 %loads, label %load, label %join
  load:
    %loaded = load )" +
          kind + R"( i32, ptr addrspace(1) %mine
    br label %join
  join:
    %word = phi i32 [%loaded, %load], [0, %entry]
    %kept = select i1 %wanted, i32 %word, i32 0
    store i32 %kept, ptr addrspace(1) %result)")
      .str();
}

TEST_P(Soundness, ALoadMustKeepItsBoundsCheck) {
  std::string source = kernel(guardedCopy("icmp slt i32 %t, %n", /*kind=*/""));
  EXPECT_THAT(judge(source, source), StartsWith("proved"));
  for (StringRef loads : {"icmp eq i32 0, 0", "icmp sle i32 %t, %n", "icmp ult i32 %t, %n"})
    EXPECT_THAT(judge(source, kernel(guardedCopy(loads))),
                AllOf(StartsWith("wrong-code"), HasSubstr("out of bounds")))
        << loads.str();
}

TEST_P(Soundness, ABoundsCheckMayTakeAnotherForm) {
  std::string source = kernel(guardedCopy("icmp slt i32 %t, %n", /*kind=*/""));
  EXPECT_THAT(judge(source, kernel("%least = call i32 @llvm.smax.i32(i32 %n, i32 0)\n" +
                                   guardedCopy("icmp ult i32 %t, %least"))),
              StartsWith("proved"));
}

TEST_P(Soundness, DereferenceableMemoryNeedsNoBoundsCheck) {
  std::string source = kernel(guardedCopy("icmp slt i32 %t, %n", /*kind=*/""));
  source.insert(source.find("%in"), "dereferenceable(256) ");
  std::string unchecked = kernel(guardedCopy("icmp eq i32 0, 0"));
  EXPECT_THAT(judge(source, unchecked, "", "--block 64"), StartsWith("proved"));
  EXPECT_THAT(judge(source, unchecked, "", "--block 65"), HasSubstr("out of bounds"));
}

TEST_P(Soundness, AStoreMayDependOnAReorderedSum) {
  EXPECT_THAT(judge(kernel(R"(
    %v = load <8 x float>, ptr addrspace(1) %in
    %sum = call reassoc float @llvm.vector.reduce.fadd(float -0.0, <8 x float> %v)
    %isPositive = fcmp ogt float %sum, 0.0
    br i1 %isPositive, label %store, label %end
  store:
    store i32 1, ptr addrspace(1) %result
    br label %end
  end:)")),
              StartsWith("proved"));
}

constexpr StringRef readsTable = R"(
  %word = load volatile i32, ptr addrspace(1) getelementptr (i32, ptr addrspace(1) @table, i32 1)
  store i32 %word, ptr addrspace(1) %result)";

TEST_P(Soundness, AConstantHasTheContentsThatTheAssemblyGivesIt) {
  std::string source =
      kernel(readsTable, "@table = addrspace(1) constant [2 x i32] [i32 1, i32 2]");
  EXPECT_THAT(judge(source, source), StartsWith("proved"));
  EXPECT_THAT(
      judge(source, kernel(readsTable, "@table = addrspace(1) constant [2 x i32] [i32 1, i32 3]")),
      StartsWith("wrong-code"));
}

TEST_P(Soundness, AVariableThatStartsUndefinedHoldsNoInput) {
  std::string reads = "%word = load i32, ptr addrspace(1) @table\n"
                      "%odd = or i32 %word, 1\nstore i32 %odd, ptr addrspace(1) %result";
  for (StringRef kind : {"internal addrspace(1) global", "addrspace(1) constant"}) {
    std::string source = kernel(reads, "@table = " + kind + " i32 undef");
    EXPECT_THAT(judge(source), AnyOf(StartsWith("proved"), StartsWith("tested"))) << kind.str();
    EXPECT_THAT(judge(source, kernel("store i32 2, ptr addrspace(1) %result")),
                Not(StartsWith("proved")));
    EXPECT_THAT(judge(kernel(reads, "@table = " + kind + " i32 poison")),
                StartsWith("undecided: the initializer of table"));
  }
}

TEST_P(Soundness, AnUndefinedValueMayDifferFromUseToUse) {
  std::string difference = "\n%r = sub i32 %v, %v\nstore i32 %r, ptr addrspace(1) %result";
  std::string seven = kernel("store i32 7, ptr addrspace(1) %result");
  for (StringRef value : {"%v = add i32 %n, undef", "%v = load i32, ptr addrspace(3) @cell"})
    EXPECT_THAT(
        judge(kernel(value + difference, "@cell = internal addrspace(3) global i32 undef"), seven),
        StartsWith("undecided: the values differ, but the source computes with undef"));
  EXPECT_THAT(judge(kernel("%v = add i32 %n, 1" + difference), seven), StartsWith("wrong-code"));
}

TEST_P(Soundness, AVariableHasTheSizeThatTheAssemblyGivesIt) {
  auto withTable = [](StringRef definition, StringRef space) {
    return kernel("%at = getelementptr i32, ptr " + space + " @table, i32 %t\n" +
                      "store volatile i32 %t, ptr " + space + " %at",
                  "@table = " + definition);
  };
  EXPECT_THAT(judge(withTable("addrspace(1) global [64 x i32] zeroinitializer", "addrspace(1)"),
                    withTable("addrspace(1) global [24 x i32] zeroinitializer", "addrspace(1)")),
              AllOf(StartsWith("wrong-code"), HasSubstr("which has 96")));
  EXPECT_THAT(judge(withTable("internal addrspace(3) global [64 x i32] poison", "addrspace(3)"),
                    withTable("internal addrspace(3) global [24 x i32] poison", "addrspace(3)")),
              AllOf(StartsWith("wrong-code"), HasSubstr("which has 96")));
}

TEST_P(Soundness, ConstantMemoryThatTheHostFillsHoldsInputs) {
  EXPECT_THAT(judge(kernel(R"(
    %word = load i32, ptr addrspace(4) @table
    store i32 %word, ptr addrspace(1) %result)",
                           "@table = addrspace(4) externally_initialized global i32 0")),
              StartsWith("proved"));
}

TEST_P(Soundness, AtomicsDoNotProveAnOrderedSum) {
  EXPECT_THAT(judge(kernel(R"(
    %isFirst = icmp eq i32 %t, 0
    br i1 %isFirst, label %add, label %end
  add:
    %v = load <4 x double>, ptr addrspace(1) %in
    %start = load double, ptr addrspace(1) %out
    %sum = call double @llvm.vector.reduce.fadd(double %start, <4 x double> %v)
    store double %sum, ptr addrspace(1) %out
    br label %end
  end:)"),
                    kernel(R"(
    %at = getelementptr double, ptr addrspace(1) %in, i32 %t
    %x = load double, ptr addrspace(1) %at
    %old = atomicrmw fadd ptr addrspace(1) %out, double %x monotonic,
      !amdgpu.no.fine.grained.memory !{})"),
                    "", "--block 4"),
              StartsWith("tested: right for one order of the atomics"));
}

TEST_P(Soundness, ATicketFromAConstantCounterIsNotTheThreadsNumber) {
  auto storing = [](const Twine &value) {
    return kernel("%ticket = atomicrmw add ptr addrspace(1) @counter, i32 1 monotonic\n" + value +
                      "\n%word = zext i1 %bit to i32\nstore i32 %word, ptr addrspace(1) %result",
                  "@counter = internal addrspace(1) global i32 0");
  };
  for (auto [before, after] :
       {std::pair("%bit = icmp eq i32 ", ", 0"), std::pair("%bit = trunc i32 ", " to i1")})
    EXPECT_THAT(
        judge(storing(Twine(before) + "%t" + after), storing(Twine(before) + "%ticket" + after)),
        StartsWith("wrong-code"))
        << before;
}

TEST_P(Soundness, AtomicsOfTwoWidthsDoNotCommute) {
  std::string source = kernel(R"(
    %narrow = atomicrmw add ptr addrspace(1) %out, i32 %n monotonic
    %wide = atomicrmw add ptr addrspace(1) %out, i64 5 monotonic)");
  EXPECT_THAT(judge(source, source, "", "--block 2"), Not(StartsWith("proved")));
}

/// Runs `body` in one thread, and after `barrier` adds to the first word of `%in` in all.
std::string beforeAtomics(StringRef thread, StringRef body, StringRef barrier) {
  return ("%isChosen = icmp eq i32 %t, " + thread + "\nbr i1 %isChosen, label %one, label %all\n" +
          "one:\n" + body + "\nbr label %all\nall:\n" + barrier +
          "\n%old = atomicrmw add ptr addrspace(1) %in, i32 %n monotonic")
      .str();
}

constexpr StringRef withoutBarrier = "/bar.sync|s_barrier/d";

TEST_P(Soundness, AVolatileStoreDoesNotCommuteWithAtomics) {
  std::string source =
      kernel(beforeAtomics("0", "store volatile i32 0, ptr addrspace(1) %in", GetParam().barrier));
  EXPECT_THAT(judge(source, source, "", "--block 128"), StartsWith("proved"));
  // In PTX it is an atomic one.
  EXPECT_THAT(judge(source, source, withoutBarrier, "--block 128"),
              StartsWith(GetParam().target == "sm_90" ? "tested: right for one order" : "race"));
}

TEST_P(Soundness, TwoDynamicSharedArraysAreNotSeparate) {
  EXPECT_THAT(judge(kernel("store i32 1, ptr addrspace(3) @a\nstore i32 2, ptr addrspace(3) @b",
                           "@a = external addrspace(3) global [0 x i32]\n"
                           "@b = external addrspace(3) global [0 x i32]")),
              StartsWith("undecided: 'a' and 'b' are both the dynamic shared memory"));
}

TEST_P(Soundness, CodeThatHasLostATrapIsNotProved) {
  std::string copy = "store i32 %n, ptr addrspace(1) %result";
  EXPECT_THAT(judge(kernel(R"(
    %isBad = icmp eq i32 %n, 77
    br i1 %isBad, label %stop, label %copy
  stop:
    call void @llvm.trap()
    unreachable
  copy:)" + copy),
                    kernel(copy)),
              StartsWith("tested: it is not checked that the code keeps a trap"));
}

class PtxSoundness : public Soundness {};
INSTANTIATE_TEST_SUITE_P(Vendors, PtxSoundness, Values(nvidia), PrintToStringParamName());

TEST_P(PtxSoundness, ALoadRacesWithAtomicsEvenIfItsOwnThreadAddsLast) {
  std::string source = kernel(beforeAtomics(
      "31", "%start = load i32, ptr addrspace(1) %in\nstore i32 %start, ptr addrspace(1) %out",
      GetParam().barrier));
  EXPECT_THAT(judge(source, source), StartsWith("proved"));
  EXPECT_THAT(judge(source, source, withoutBarrier), StartsWith("race"));
}

class AmdSoundness : public Soundness {};
INSTANTIATE_TEST_SUITE_P(Vendors, AmdSoundness, Values(amd), PrintToStringParamName());

TEST_P(AmdSoundness, AScalarLoadMayMissAnAtomic) {
  std::string source = kernel(R"(
    %old = atomicrmw add ptr addrspace(1) %in, i32 1 monotonic
    %word = load i32, ptr addrspace(1) %in
    store i32 %word, ptr addrspace(1) %out)");
  EXPECT_THAT(judge(source, source, "", "--block 1"), StartsWith("proved"));
  EXPECT_THAT(judge(source, source,
                    R"(s/global_load_dword (v[0-9]+), v[0-9]+, (s\S+)/)"
                    R"(s_load_dword s7, \2, 0\ns_waitcnt lgkmcnt(0)\nv_mov_b32 \1, s7/)",
                    "--block 1"),
              StartsWith("race"));
}

TEST_P(Soundness, AnAddressThatLosesItsCarryMissesItsBuffer) {
  auto copyTo = [](StringRef address) {
    return kernel("%v = load i32, ptr addrspace(1) %mine\n" + address +
                  "\nstore i32 %v, ptr addrspace(1) %far");
  };
  std::string source = copyTo("%far = getelementptr i32, ptr addrspace(1) %result, i32 100");
  EXPECT_THAT(judge(source, source), StartsWith("proved"));
  EXPECT_THAT(judge(source, copyTo(R"(
    %whole = ptrtoint ptr addrspace(1) %result to i64
    %halves = bitcast i64 %whole to <2 x i32>
    %added = add <2 x i32> %halves, <i32 400, i32 0>
    %joined = bitcast <2 x i32> %added to i64
    %far = inttoptr i64 %joined to ptr addrspace(1))")),
              AllOf(StartsWith("wrong-code"), HasSubstr("outside every buffer")));
}

TEST_P(Soundness, ABufferIsAsAlignedAsTheSourceAssumes) {
  EXPECT_THAT(judge(kernel(R"(
    %v = load i32, ptr addrspace(1) %in, align 4096
    store i32 %v, ptr addrspace(1) %result)")),
              StartsWith("proved"));
}

TEST_P(Soundness, ARangeOnACallIsAPromise) {
  EXPECT_THAT(judge(R"(
    define i32 @f(i32 %x) {
      %count = call i32 @llvm.ctpop.i32(i32 %x), !range !{i32 0, i32 4}
      %low = and i32 %count, 3
      ret i32 %low
    })"),
              AnyOf(StartsWith("proved"), StartsWith("tested")));
}

TEST_P(Soundness, TheAddressOfAVariableIsNoOutput) {
  constexpr StringRef table = "@table = internal addrspace(3) global [64 x i32] poison";
  EXPECT_THAT(judge(kernel("store ptr addrspace(3) @table, ptr addrspace(1) %out", table)),
              StartsWith("undecided: the address of a variable"));
  EXPECT_THAT(judge(kernel(R"(
    %at = getelementptr i32, ptr addrspace(3) @table, i32 %t
    %end = ptrtoint ptr addrspace(3) %at to i32
    %distance = sub i32 %end, ptrtoint (ptr addrspace(3) @table to i32)
    store i32 %distance, ptr addrspace(1) %result)",
                           table)),
              StartsWith("proved"));
}

/// `%r` of `%x`, `%y` and `%z`. In the steps, `F` stands for the flags and the type.
std::string algebra(StringRef steps, StringRef flags = "reassoc nsz arcp") {
  return "define float @f(float %x, float %y, float %z) {\n" +
         join(split(steps, "F"), flags.str() + " float") + "\nret float %r\n}\n";
}

TEST_P(Soundness, AlgebraThatReassocAllowsIsNoFinding) {
  for (StringRef steps : {"%a = fadd F %x, 1.25\n%r = fmul F %a, 3.0",
                          "%a = fmul F %x, %z\n%b = fmul F %y, %z\n%r = fadd F %a, %b",
                          "%a = fmul F %x, 0.25\n%b = fmul F %y, -0.25\n%r = fsub F %a, %b",
                          "%a = fadd F %x, %x\n%r = fmul F %a, 0.5",
                          "%a = fmul F %x, 0.0\n%b = fmul F %y, 0.0\n%r = fadd F %a, %b",
                          "%a = fmul F %x, %y\n%b = fadd F %a, %a\n%r = fadd F %b, %a",
                          "%a = fmul F %x, 7.0\n%r = fdiv F %a, 3.0"})
    EXPECT_THAT(judge(algebra(steps)), AllOf(StartsWith("undecided"), HasSubstr("algebra")))
        << steps.str();
}

class Rewrites : public AmdSoundness {
protected:
  /// `rewritten` is right for the steps with the flags, and wrong for them without.
  void expectOnlyAllowedBy(StringRef flags, StringRef steps, StringRef rewritten) const {
    EXPECT_THAT(judge(algebra(steps, flags), algebra(rewritten, ""), "", "--block 64"),
                AnyOf(StartsWith("proved"), StartsWith("tested"), HasSubstr("algebra")))
        << steps.str();
    EXPECT_THAT(judge(algebra(steps, ""), algebra(rewritten, ""), "", "--block 64"),
                StartsWith("wrong-code"))
        << steps.str();
  }
};
INSTANTIATE_TEST_SUITE_P(Vendors, Rewrites, Values(amd), PrintToStringParamName());

TEST_P(Rewrites, AProductIsFusedThroughStepsThatChangeNothing) {
  for (StringRef steps :
       {"%p = fmul F %x, %y\n%n = fmul F %p, -1.0\n%r = fsub F %z, %n",
        "%p = fmul F %x, %y\n%n = fdiv F %p, -1.0\n%r = fsub F %z, %n",
        "%p = fmul F %x, %y\n%q = call float @llvm.canonicalize(float %p)\n%r = fadd F %q, %z",
        "%p = fmul nnan F %x, %y\n%q = freeze float %p\n%r = fadd F %q, %z",
        "%p = fmul F %x, %y\n%r = call F @llvm.fma(float %p, float 1.0, float %z)",
        "%p = call F @llvm.fma(float %x, float %y, float -0.0)\n%r = fadd F %p, %z",
        "%p = fmul F %x, %y\n%i = bitcast float %p to i32\n%q = bitcast i32 %i to float\n"
        "%r = fadd F %q, %z",
        "%p = fmul F %x, %y\n%d = fpext float %p to double\n%q = fptrunc double %d to float\n"
        "%r = fadd F %q, %z"})
    expectOnlyAllowedBy("contract", steps, "%r = call F @llvm.fma(float %x, float %y, float %z)");
}

TEST_P(Rewrites, AQuotientIsFusedAsAProduct) {
  expectOnlyAllowedBy("contract", "%q = fdiv F %x, 0.5\n%r = fadd F %q, %z",
                      "%r = call F @llvm.fma(float %x, float 2.0, float %z)");
  expectOnlyAllowedBy("contract arcp", "%q = fdiv F %x, 3.0\n%r = fadd F %q, %z",
                      "%r = call F @llvm.fma(float %x, float 0x3fd5555560000000, float %z)");
}

TEST_P(Rewrites, TermsCancelThroughANegatedSum) {
  for (StringRef steps : {"%s = fadd F %x, %y\n%n = fmul float %s, -1.0\n%r = fadd F %n, %x",
                          "%s = fadd reassoc float %x, %y\n%r = fsub F %x, %s"})
    expectOnlyAllowedBy("reassoc nsz", steps, "%r = fneg F %y");
  expectOnlyAllowedBy("reassoc nsz",
                      "%p = fmul float %x, %y\n%s = fadd F %p, %z\n%r = fsub F %s, %p",
                      "%r = fadd F %z, -0.0");
}

TEST_P(Rewrites, ANegatedSumKeepsItsZeroWithoutNsz) {
  constexpr StringRef steps = "%s = fadd F %x, %y\n%r = fsub F %z, %s";
  EXPECT_THAT(judge(algebra(steps, "reassoc"), algebra(steps, "")), StartsWith("proved"));
  EXPECT_THAT(judge(algebra(steps, "reassoc"),
                    algebra("%s = fsub F %z, %x\n%r = fsub F %s, %y", ""), "",
                    "--input 'x@0=1 y@0=-1 z@0=-0'"),
              StartsWith("wrong-code"));
}

TEST_P(Soundness, AWrongMeanOrDotProductIsStillAFinding) {
  EXPECT_THAT(judge(algebra("%a = fadd F %x, %y\n%b = fadd F %a, %z\n%r = fmul F %b, 0.375"),
                    algebra("%a = fadd F %x, %y\n%r = fmul F %a, 0.375")),
              StartsWith("wrong-code"));
  EXPECT_THAT(judge(algebra("%a = fmul F %x, %y\n%b = fmul F %z, %z\n%r = fadd F %a, %b"),
                    algebra("%a = fmul F %x, %y\n%r = fadd F %a, %z")),
              StartsWith("wrong-code"));
}

using MlirSoundness = Cli;

TEST_F(MlirSoundness, AMaskDoesNotKeepAReassocProductApartFromTheNext) {
  // The back end multiplies the two tiny elements first, and then that zero by infinity.
  write("masked.mlir", R"(func.func @f(%a: vector<2xf16>, %b: vector<2xf16>) -> f16 {
  %all = arith.constant dense<true> : vector<2xi1>
  %x = vector.mask %all { vector.reduction <mul>, %a fastmath<reassoc> : vector<2xf16> into f16 }
    : vector<2xi1> -> f16
  %y = vector.mask %all { vector.reduction <mul>, %b fastmath<reassoc> : vector<2xf16> into f16 }
    : vector<2xi1> -> f16
  %r = arith.mulf %x, %y fastmath<reassoc> : f16
  return %r : f16
})");
  Invocation check = run("lanecheck check --json masked.mlir --target sm_90 --strategy native "
                         "--input 'a[0]@0=1e-4 a[1]@0=6e4 b[0]@0=1e-4 b[1]@0=inf'");
  EXPECT_THAT(check.all("verdict"), ElementsAre("proved"));
}

TEST_F(MlirSoundness, ARaceBesideACompareAndSwapLoopIsStillARace) {
  write("loop.mlir", R"(gpu.module @kernels {
  gpu.func @f(%cell: memref<1xi32, #gpu.address_space<global>>, %out: memref<128xi32>, %v: i32)
      kernel {
    %x = gpu.thread_id x
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %old = memref.atomic_rmw andi %v, %cell[%c0]
      : (i32, memref<1xi32, #gpu.address_space<global>>) -> i32
    %r = scf.for %i = %c0 to %c2 step %c1 iter_args(%sum = %v) -> (i32) {
      %all = gpu.all_reduce add %sum uniform {} : (i32) -> i32
      scf.yield %all : i32
    }
    memref.store %r, %out[%x] : memref<128xi32>
    gpu.return
  }
})");
  EXPECT_THAT(run("lanecheck check --json loop.mlir --target gfx900 --block 128").all("verdict"),
              AllOf(Not(IsEmpty()), Each("race")));
}

} // namespace
} // namespace lanecheck
