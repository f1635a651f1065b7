#include "tests/benchmarks/Mutation.h"
#include "tests/benchmarks/Parts.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/xxhash.h"

#include <gmock/gmock.h>

namespace lanecheck {
namespace {

using namespace testing;
using llvm::StringRef;

std::string mutated(StringRef kindName, Layer layer, StringRef text) {
  const FaultKind *kind =
      llvm::find_if(faultKinds(), [&](const FaultKind &other) { return other.name == kindName; });
  std::mt19937_64 random(llvm::xxh3_64bits(text));
  std::optional<Mutation> mutation =
      drawMutation(*kind, layer, instructionsOf(text, layer), random);
  return mutation ? mutation->applyTo(text) : "none";
}

TEST(Mutations, AStoreMovesPastTheNextAccessOfItsBlock) {
  EXPECT_EQ(mutated("swapped accesses", Layer::Ptx, "\tst.b32 [%rd1], 1;\n\tld.b32 %r1, [%rd2];\n"),
            "\t\n\tld.b32 %r1, [%rd2];\n\tst.b32 [%rd1], 1;\n");
  EXPECT_EQ(
      mutated("swapped accesses", Layer::Ptx, "\tst.b32 [%rd1], 1;\n$L1:\n\tld.b32 %r1, [%rd2];\n"),
      "none");
}

TEST(Mutations, AnAtomicBecomesALoadAStepAndAStore) {
  EXPECT_EQ(mutated("atomic made plain", Layer::Ir,
                    "  %old = atomicrmw add ptr %p, i32 %x monotonic, align 4\n"),
            "  %old = load i32, ptr %p\n%plain = add i32 %old, %x\nstore i32 %plain, ptr %p\n");
}

std::string without(const Part &part, StringRef target, StringRef text, Loss loss = Loss::Deleted) {
  return knockOut(text, partsOf(text, llvm::cantFail(Target::parse(target))).at(part), loss);
}

TEST(KnockOuts, APtxSuffixIsDeletedOrWeakened) {
  StringRef text = "\t@%p1 ld.acquire.sys.b32 %r1, [%rd1];\n";
  EXPECT_EQ(without({"PTX", "ld .sys"}, "sm_90", text), "\t@%p1 ld.acquire.b32 %r1, [%rd1];\n");
  EXPECT_EQ(without({"PTX", "ld .sys"}, "sm_90", text, Loss::Weakened),
            "\t@%p1 ld.acquire.gpu.b32 %r1, [%rd1];\n");
  EXPECT_EQ(without({"PTX", "ld.acquire.sys"}, "sm_90", text), "\t\n");
}

TEST(KnockOuts, AnAmdModifierIsToldFromAnOperand) {
  StringRef text =
      "\tglobal_load_dword v1, v[2:3], off sc0 sc1\n\tbuffer_inv sc1\n\ts_waitcnt vmcnt(0)\n";
  std::vector<std::string> names;
  for (const auto &[part, occurrences] : partsOf(text, llvm::cantFail(Target::parse("gfx950"))))
    names.push_back((part.family + " " + part.name).str());
  EXPECT_THAT(names, UnorderedElementsAre("AMDGCN global_load_dword", "gfx942 global_load sc0",
                                          "gfx942 global_load sc1", "gfx942 buffer_inv",
                                          "gfx942 buffer_inv sc1", "gfx942 s_waitcnt",
                                          "gfx942 s_waitcnt vmcnt"));
  EXPECT_THAT(without({"gfx942", "s_waitcnt vmcnt"}, "gfx950", text), Not(HasSubstr("s_waitcnt")));
}

TEST(KnockOuts, TheMetadataStaysAListWithoutItsFirstKey) {
  StringRef text = ".amdgpu_metadata\n  - .offset: 8\n    .size: 4\n.end_amdgpu_metadata\n";
  EXPECT_THAT(without({"AMDGCN", ".offset:"}, "gfx942", text), HasSubstr("\n  - .size: 4\n"));
  EXPECT_THAT(without({"AMDGCN", ".offset:"}, "gfx942", text, Loss::Weakened),
              HasSubstr("\n  - .offset: 4\n    .size: 4\n"));
}

} // namespace
} // namespace lanecheck
