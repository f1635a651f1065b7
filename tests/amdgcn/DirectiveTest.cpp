// Each directive and key of the metadata is modelled, ignored for a reason, or undecided.
#include "oracles/machine/amdgcn/Expression.h"
#include "oracles/machine/amdgcn/IgnoredDirectives.h"
#include "tests/amdgcn/KernelSnippet.h"

namespace lanecheck {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

TEST(Directive, AnUnknownOneIsUndecidedWhereverItStands) {
  EXPECT_EQ(Execution("gfx942", ".org 4\n" + functionOf(""), {"f"}).problem,
            "undecided: `.org 4` is not modelled");
}

TEST(Directive, MacrosRepetitionsAndConditionsAreUndecided) {
  for (const char *text : {".macro s_nop n\n\\n\n.endm\n", ".rept 0\n.if 1\n.endif\n?\n.endr\n",
                           ".if 0\ns_nop 0\n.endif\n"})
    EXPECT_THAT(Execution("gfx942", text + functionOf(""), {"f"}).problem,
                StartsWith("undecided: `."));
}

TEST(Directive, DataWithinCodeIsUndecidedIfItRuns) {
  for (const char *data : {".long 0xbf800000", ".p2alignl 6, 0xbf810000", ".p2align 6, 1"}) {
    EXPECT_THAT(problemOf("gfx942", data), HasSubstr("at line 2 is not modelled"));
    EXPECT_EQ(problemOf("gfx942", std::string("s_setpc_b64 s[30:31]\n") + data), "");
  }
}

TEST(Comment, ABlockCommentHidesItsTextAndKeepsItsLines) {
  EXPECT_EQ(problemOf("gfx942", "/* ; \"\ns_trap 2 */ s_nop /**/ 0 /* a */"), "");
  for (const char *before : {"/*\n*/", "; /*\n", "// /*\n", ".ident \"/*\"\n"})
    EXPECT_THAT(problemOf("gfx942", std::string(before) + "s_trap 2 ; */"),
                HasSubstr("traps at line 3"))
        << before;
}

TEST(Directive, ABlockMustFitInTheRegisterFiles) {
  struct Row {
    const char *target;
    std::string mode;
    unsigned mostRegisters;
  };
  const Row rows[] = {{"gfx900", "", 64},
                      {"gfx942", "", 128},
                      {"gfx1030", "", 128},
                      {"gfx1201:wave64", "", 192},
                      {"gfx1201", ".amdhsa_workgroup_processor_mode 0", 96}};
  for (const Row &row : rows) {
    auto with = [&](unsigned count) {
      std::string directives = row.mode + "\n.amdhsa_next_free_vgpr " + std::to_string(count);
      return Execution(row.target, kernelOf("", directives), kernelTaking(), BlockSize{1024})
          .problem;
    };
    EXPECT_EQ(with(row.mostRegisters), "") << row.target;
    EXPECT_THAT(with(row.mostRegisters + 1), HasSubstr("cannot start a block")) << row.target;
  }
}

TEST(Directive, AFunctionInTwoSectionsIsUndecided) {
  EXPECT_EQ(problemOf("gfx942", ".section .text.cold"), "undecided: `.text.cold` is not modelled");
}

TEST(Directive, AnIgnoredOneHasAReason) {
  EXPECT_EQ(problemOf("gfx942", ".loc 1 2 3"), "");
  EXPECT_THAT(amdgcn::findIgnoredDirective(".loc")->reason.str(), HasSubstr("debuggers"));
  EXPECT_EQ(amdgcn::findIgnoredDirective(".amdhsa_ieee_mode"), nullptr);
}

TEST(Directive, ADescriptorThatAsksForWhatIsNotModelledIsUndecided) {
  for (std::string line : {".amdhsa_exception_int_div_zero 1", ".amdhsa_fp16_overflow 1",
                           ".amdhsa_named_barrier_count 0"})
    EXPECT_EQ(Execution("gfx942", kernelOf("", line), kernelTaking()).problem,
              "undecided: `" + line + "` is not modelled");
}

std::string problemWithMetadata(const std::string &entry, const std::string &code = "") {
  return Execution("gfx942",
                   kernelOf(code, ".amdhsa_group_segment_fixed_size 8") + R"(.amdgpu_metadata
amdhsa.kernels:
  - .args:
      - .offset:         0
        .size:           8
        .value_kind:     global_buffer
    .name:           f
    )" + entry + "\n.end_amdgpu_metadata",
                   kernelTaking(), BlockSize{1})
      .problem;
}

TEST(Metadata, AnUnknownKeyIsUndecided) {
  EXPECT_EQ(problemWithMetadata(".language_version:\n      - 2\n      - 0"), "");
  EXPECT_EQ(problemWithMetadata(".cluster_dims:"), "undecided: `.cluster_dims:` is not modelled");
}

TEST(Metadata, MustLeadToTheKernel) {
  EXPECT_EQ(problemWithMetadata(".symbol: f.kd"), "");
  EXPECT_THAT(problemWithMetadata(".symbol: g.kd"), HasSubstr("does not lead to the kernel"));
  EXPECT_THAT(problemWithMetadata(".wavefront_size: 32"), HasSubstr("wave size"));
}

TEST(Metadata, TheSmallerOfItsSizesAndTheDescriptorsHolds) {
  std::string store = "ds_write_b32 v0, v0 offset:4";
  EXPECT_EQ(problemWithMetadata(".group_segment_fixed_size: 8", store), "");
  EXPECT_THAT(problemWithMetadata(".group_segment_fixed_size: 4", store),
              HasSubstr("out of bounds"));
  EXPECT_THAT(problemWithMetadata(".kernarg_segment_size: 4"), HasSubstr("lies past the 4 bytes"));
}

TEST(Expression, FollowsTheAssembler) {
  amdgcn::Symbols symbols(*llvm::cantFail(Target::parse("gfx90a")).chip);
  symbols.define("a", "b + 1");
  symbols.define("b", "4");
  symbols.define("cycle", "max(1, cycle)");
  for (auto [text, value] : {std::pair{"1 + 2 * a", 11},
                             {"1 + 3 & 2", 3},
                             {"9 - 2 - b", 3},
                             {"a > b", -1},
                             {"0 || ~-3", 1},
                             {"or(1, b, 2) << 1", 14},
                             {"alignto(a, b) / 4", 2},
                             {"totalnumvgprs(2, a)", 10},
                             {"extrasgprs(1, 0, 1)", 4}})
    EXPECT_EQ(symbols.evaluate(text), value) << text;
  for (const char *text : {"cycle", "c", "1 / 0", "(1", "1 2", "occupancy(1)", ""})
    EXPECT_EQ(symbols.evaluate(text), std::nullopt) << text;
}

TEST(Linker, DataHasTheAlignmentThatItAsksForAndNoMore) {
  for (const char *data : {".section .rodata\n.p2align 3\ntable:\n.zero 4", ".comm table,4,3"}) {
    Execution e("gfx942",
                functionOf("s_getpc_b64 s[4:5]\ns_add_u32 s4, s4, table@rel32@lo+4\n"
                           "v_and_b32 v0, 15, s4") +
                    data,
                {"f", false, {}, {integer(32)}});
    EXPECT_TRUE(e.result().is(8)) << data;
  }
}

TEST(Linker, AVariableOfTheSourceMustStartWithTheSourcesBytes) {
  auto runWith = [](const std::string &value) {
    Execution e("gfx942",
                functionOf("s_getpc_b64 s[4:5]\ns_add_u32 s4, s4, g@rel32@lo+4") +
                    ".data\n.globl g\ng:\n.long " + value,
                {"f"});
    e.launch.declare({.name = "g", .size = 4, .definition = {7, 0, 0, 0}});
    auto assembly = llvm::cantFail(parseAmdgcn({e.text, "test.s"}, e.target));
    runToEnd(*assembly->find("f"), e.launch, Memory::Side::Emitted);
  };
  EXPECT_NO_THROW(runWith("7"));
  EXPECT_THROW(runWith("8"), Stop);
}

TEST(Linker, AReferenceAtAnUnknownDistanceFromItsBaseIsUndecided) {
  EXPECT_THAT(problemOf("gfx942", "s_getpc_b64 s[4:5]\ns_mov_b32 s6, 1000\n"
                                  "s_add_u32 s4, s4, f@rel32@lo+8"),
              HasSubstr("undecided: `f` of `s_add_u32`"));
}

} // namespace
} // namespace lanecheck
