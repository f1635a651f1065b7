// Large cases: what is in range, and how the rest ends.
#include "tests/cli/Cli.h"

#include "llvm/Support/Compiler.h"

using namespace llvm;
using namespace testing;

namespace lanecheck {
namespace {

using Size = Cli;

std::string sumOf(unsigned count, StringRef start = "0") {
  return (R"(define amdgpu_kernel void @f(ptr addrspace(1) noalias %in, ptr addrspace(1) noalias %out) {
    entry:
      br label %loop
    loop:
      %i = phi i32 [)" +
          start + R"(, %entry], [%next, %loop]
      %sum = phi float [0.0, %entry], [%more, %loop]
      %p = getelementptr float, ptr addrspace(1) %in, i32 %i
      %v = load float, ptr addrspace(1) %p
      %more = fadd reassoc float %sum, %v
      %next = add i32 %i, 1
      %again = icmp ult i32 %next, )" +
          Twine(count) + R"(
      br i1 %again, label %loop, label %exit
    exit:
      store float %more, ptr addrspace(1) %out
      ret void
    })")
      .str();
}

TEST_F(Size, AReorderableSumOfManyTurnsIsProvedInAnotherOrder) {
  write("sum.ll", sumOf(12000));
  std::string pairs = sumOf(12000);
  auto replace = [&](StringRef from, StringRef to) {
    pairs.replace(pairs.find(from), from.size(), to);
  };
  replace("%v = load float, ptr addrspace(1) %p",
          R"(%pair = load <2 x float>, ptr addrspace(1) %p, align 4
      %v = call float @llvm.vector.reduce.fadd(float -0.0, <2 x float> %pair))");
  replace("%i, 1", "%i, 2");
  write("pairs.ll", pairs);
  write("short.ll", sumOf(12000, /*start=*/"1"));
  auto verdictOf = [&](StringRef lowered) {
    return run("llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 " + lowered +
               " -o f.s && lanecheck check --json sum.ll --asm f.s --block 1")
        .all("verdict");
  };
  EXPECT_THAT(verdictOf("pairs.ll"), ElementsAre("proved"));
  EXPECT_THAT(verdictOf("short.ll"), ElementsAre("wrong-code"));
}

TEST_F(Size, ACaseThatNeedsTooMuchMemoryIsUndecidedAndTheNextGoesOn) {
  if (LLVM_ADDRESS_SANITIZER_BUILD)
    GTEST_SKIP() << "the sanitiser's shadow memory is past any limit";
  write("a.ll", sumOf(100000));
  write("b.ll", sumOf(10));
  for (auto [limit, reason] :
       {std::pair("true", "640 MiB"), std::pair("ulimit -v 1400000", "too little memory")}) {
    Invocation check =
        run(Twine(limit) +
            " && lanecheck check --json a.ll b.ll --target gfx942 --strategy native --block 64");
    EXPECT_THAT(check.all("verdict"), ElementsAre("undecided", "proved")) << check.errors;
    EXPECT_THAT(check.all("reason"), Contains(HasSubstr(reason)));
  }
}

} // namespace
} // namespace lanecheck
