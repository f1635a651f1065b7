// Triton's IR and cache, on stored text that Triton 3.6.0 made.
#include "tests/cli/Cli.h"

using namespace testing;

namespace lanecheck {
namespace {

class TritonCache : public Cli {
protected:
  TritonCache() {
    EXPECT_TRUE(run("cp -r " LANECHECK_SOURCE_DIR "/tests/cli/triton-cache cache").succeeded());
  }

  Invocation checkAfter(const std::string &edit, const std::string &entry) const {
    return run(edit + " && lanecheck check --json cache/" + entry);
  }
};

TEST_F(TritonCache, EachEntryIsJudgedOnItsOwnTargetAndLaunchWithNoOptions) {
  Invocation all = run("lanecheck check --json cache");
  EXPECT_THAT(all.all("verdict"), ElementsAre("proved", "proved")) << all.output << all.errors;
  EXPECT_THAT(all.all("target"), ElementsAre("sm_90a", "gfx942"));
  EXPECT_THAT(all.all("block"), ElementsAre("64", "128"));
}

TEST_F(TritonCache, TheReferenceTellsOpsDirectionsAndMasksApart) {
  for (auto [edit, entry] : {std::pair{"s/maxsi/maxui/", "rows"},
                             {"s/cmpi slt/cmpi sle/", "rows"},
                             {"s/reverse = true/reverse = false/", "suffix"}}) {
    Invocation wrong = checkAfter("cp -r cache/" + std::string(entry) + " cache/edited; sed -i '" +
                                      edit + "' cache/edited/*.ttir",
                                  "edited");
    EXPECT_THAT(wrong.all("verdict"), ElementsAre("wrong-code")) << edit << wrong.errors;
    run("rm -r cache/edited");
  }
}

TEST_F(TritonCache, TooLittleSharedMemoryIsAFault) {
  EXPECT_EQ(
      checkAfter("sed -i -E 's/\"shared\": [0-9]+/\"shared\": 4/' cache/suffix/*.json", "suffix")
          .status,
      1);
}

TEST_F(TritonCache, AnOpThatIsNotModelledIsNamed) {
  Invocation product = checkAfter("sed -i 's/^    %limit = /    %d = tt.dot %a, %a, %a : x\\n&/' "
                                  "cache/rows/*.ttir",
                                  "rows");
  EXPECT_THAT(product.all("reason"), ElementsAre("tt.dot is not modelled, at line 20"));
  EXPECT_EQ(product.status, 3);
}

TEST_F(TritonCache, AStoreThatGivesOneAddressSeveralValuesIsUndecided) {
  Invocation racing =
      checkAfter("sed -i 's/tt.store %to,/tt.store %results,/' cache/suffix/*.ttir", "suffix");
  EXPECT_THAT(racing.all("reason"), ElementsAre(HasSubstr("an address several values")));
}

TEST_F(TritonCache, ACombinerMayUseAConstantFromOutside) {
  auto withTerm = [&](const std::string &term) {
    return checkAfter("cp -r cache/suffix cache/by" + term +
                          "; sed -i -e 's/^    %index = /%c = "
                          "arith.constant " +
                          term +
                          " : i32\\n&/' -e 's/tt.scan.return %sum/%r = "
                          "arith.addi %sum, %c : i32\\ntt.scan.return %r/' cache/by" +
                          term + "/*.ttir",
                      "by" + term)
        .all("verdict");
  };
  EXPECT_THAT(withTerm("0"), ElementsAre("proved"));
  EXPECT_THAT(withTerm("1"), ElementsAre("wrong-code"));
}

TEST_F(TritonCache, ASavedFindingIsUndecidedWithoutTriton) {
  Invocation saved = run("lanecheck check --json " LANECHECK_SOURCE_DIR "/corpus/triton");
  EXPECT_THAT(saved.all("verdict"), AllOf(Not(IsEmpty()), Each("undecided")));
}

TEST_F(TritonCache, ABrokenOrPartialEntryIsNamedAndDoesNotStopTheRest) {
  Invocation some = checkAfter("cp -r cache/rows cache/partial; rm cache/partial/*.ptx; "
                               "cp -r cache/rows cache/torn; echo '{' > cache/torn/rows.json",
                               "");
  EXPECT_THAT(some.all("verdict"), ElementsAre("proved", "proved"));
  EXPECT_THAT(some.errors, AllOf(HasSubstr("partial/rows.ttir"), HasSubstr("torn/rows.json")));
  EXPECT_EQ(some.status, 2);
}

TEST_F(TritonCache, AnInterpreterWithoutTritonIsBadUsage) {
  write("python", "#!/bin/sh\necho >&2; echo \"No module named 'triton'\" >&2; exit 1\n");
  Invocation none = run("chmod +x python; lanecheck check cache/rows/rows.ttir --triton ./python");
  EXPECT_EQ(none.status, 2);
  EXPECT_THAT(none.errors, HasSubstr("cannot run Triton: No module named 'triton'"));
}

} // namespace
} // namespace lanecheck
