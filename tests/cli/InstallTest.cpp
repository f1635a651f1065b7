#include "tests/cli/Cli.h"

using namespace lanecheck;
using testing::HasSubstr;

namespace {

class Install : public Cli {
protected:
  void SetUp() override {
    Invocation installed =
        run("'" CMAKE_COMMAND "' --install '" BUILD_DIR "' --prefix first && mv first 'a tree'");
    ASSERT_EQ(installed.status, 0) << installed.errors;
  }
};

TEST_F(Install, AMovedTreeChecksWithItsOwnWorkerAndCorpus) {
  Invocation checked = run("ln -s 'a tree/bin/lanecheck' link && ./link check cases/fmax.ll");
  EXPECT_EQ(checked.status, 0) << checked.errors;

  const char *fuzz = "./link fuzz --cases 1 --seed 1 --jobs 1 --corpus none --op gpu.all_reduce";
  EXPECT_LE(run(fuzz).status, 1);
  run("rm -r 'a tree/share/lanecheck/corpus'");
  Invocation without = run(fuzz);
  EXPECT_EQ(without.status, 2);
  EXPECT_THAT(without.errors, HasSubstr("a tree/share/lanecheck/corpus"));
}

TEST_F(Install, HoldsWhatTheBuildTreeSharesAndNoPathIntoTheCheckout) {
  for (llvm::StringRef folder : {"corpus", "process", "toolchain"}) {
    Invocation compared =
        run("diff -r 'a tree/share/lanecheck/" + folder + "' '" BUILD_DIR "/share/lanecheck/" +
            folder + "' && find 'a tree' -type l");
    EXPECT_EQ(compared.status, 0);
    EXPECT_EQ(compared.output, "");
  }
  EXPECT_EQ(run("grep -lF '" LANECHECK_SOURCE_DIR "/corpus' 'a tree'/bin/*").output, "");
  EXPECT_THAT(read("a tree/share/lanecheck/docs/install.md"), HasSubstr("cmake --install"));
}

} // namespace
