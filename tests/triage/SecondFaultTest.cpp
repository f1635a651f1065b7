// A known fault must not hide another one, even in the very case that shows it.
#include "harness/triage/Triage.h"
#include "harness/triage/blame/Replay.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Regex.h"

#include <gmock/gmock.h>

using namespace llvm;

namespace lanecheck {
namespace {

struct Plant {
  /// A folder of `corpus/known`.
  const char *known;
  /// The second fault, as a change to each line of the assembly.
  const char *from, *to;
};

void PrintTo(const Plant &plant, std::ostream *out) { *out << plant.known; }

/// LLVM, with a fault at the very end.
class Planted final : public Adapter {
public:
  explicit Planted(const Plant &plant) : plant(plant) {}

  Expected<std::vector<Lowering>> lower(const LoweringRequest &request) override {
    Expected<std::vector<Lowering>> lowerings = honest.lower(request);
    if (lowerings)
      for (Lowering &lowering : *lowerings)
        if (lowering.assembly)
          lowering.assembly = std::make_shared<std::string>(
              join(map_range(split(*lowering.assembly, '\n'),
                             [&](StringRef line) { return pattern.sub(plant.to, line); }),
                   "\n"));
    return lowerings;
  }

private:
  Toolchain honest;
  const Plant plant;
  const Regex pattern{plant.from};
};

class SecondFault : public testing::TestWithParam<Plant> {
protected:
  SecondFault() { EXPECT_FALSE(sys::fs::createUniqueDirectory("lanecheck-test", out)); }
  ~SecondFault() override { EXPECT_FALSE(sys::fs::remove_directories(out)); }

  /// What a campaign makes of the known finding's own case.
  Filing fileWith(const ToolchainOptions &toolchain) const {
    Checker checker({toolchain});
    Triage triage({out.str().str(), cantFail(loadKnownFindings(""))});
    std::vector<Failure> failures = cantFail(replayFile(checker, known.casePath)).failures;
    std::optional<Filing> filing = cantFail(triage.recognise(checker, failures.at(0)));
    if (Repeats repeats; !filing)
      filing = cantFail(triage.settle(checker, failures.at(0), repeats)).filing;
    EXPECT_TRUE(filing);
    return filing.value_or(Filing());
  }

  const SavedFinding known =
      cantFail(readFinding((shippedCorpus() + "/known/" + GetParam().known).str()));
  SmallString<128> out;
};

TEST_P(SecondFault, IsNewWhereTheKnownOneAloneIsNot) {
  Filing alone = fileWith({});
  EXPECT_EQ(alone.status, Filing::Status::Known);
  EXPECT_EQ(alone.id, known.id);
  Filing both = fileWith({.makeAdapter = [&] { return std::make_unique<Planted>(GetParam()); }});
  EXPECT_EQ(both.status, Filing::Status::New) << both.title;
}

void expectEachCureToWork(StringRef corpus, const ToolchainOptions &toolchain) {
  Checker checker({toolchain});
  for (const SavedFinding &known : cantFail(loadFindings((shippedCorpus() + "/" + corpus).str()))) {
    if (known.cure.isEmpty())
      continue;
    std::vector<Failure> failures =
        cantFail(replayFile(checker, known.casePath, {}, Patience::Least)).failures;
    ASSERT_FALSE(failures.empty()) << known.folder;
    // Only a generated case can be given a larger block.
    bool mayBeIdle =
        known.cure.roundsBlock && has_single_bit(failures.front().result.subject.block.threads());
    EXPECT_EQ(tryCure(checker, failures.front(), known.cure),
              mayBeIdle ? Response::Unclear : Response::Cured)
        << known.folder;
  }
}

TEST(Cures, ThatShipCureTheirOwnCases) { expectEachCureToWork("known", {}); }

TEST(Cures, ThatShipForTritonCureTheirOwnCases) {
  const char *python = getenv("LANECHECK_TEST_TRITON");
  if (!python)
    GTEST_SKIP() << "ci/triton runs this one";
  expectEachCureToWork("triton", {.triton = python});
}

const Plant plants[] = {
    {"all-reduce-partial-waves", "(bfly.b32.*), 1,", "\\1, 2,"},
    {"all-reduce-in-loop", "(bfly.b32.*), 1,", "\\1, 2,"},
    {"rocdl-shuffle-width", "ds_bpermute_b32 (v[0-9]+), v[0-9]+,", "v_mov_b32 \\1,"},
    {"rocdl-shuffle-wave64", "ds_bpermute_b32 (v[0-9]+), v[0-9]+,", "v_mov_b32 \\1,"},
    {"masked-minimum-identity", "min\\.", "max."},
    {"product-of-sext-i1", "(st.param.*), %r[0-9]+;", "\\1, 0;"},
    {"nvptx-f16-flush", "add\\.", "sub."},
    {"gisel-true16-high-half", "s_add_i32", "s_sub_i32"},
    {"mix-loses-negative-zero", "(v_fma_mixlo_f16|v_mul_f32)(_e32)? (v[0-9]+), ", "\\1 \\3, -"},
    {"nvptx-select-becomes-min", "(st.param.*), %r[0-9]+;", "\\1, 0;"},
    {"dpp-reversed-subtraction", "row_xmask:2", "row_mirror"},
    {"write-back-not-awaited", "buffer_wbl2.*", ""},
};

INSTANTIATE_TEST_SUITE_P(Behind, SecondFault, testing::ValuesIn(plants), [](const auto &test) {
  std::string name = test.param.known;
  std::ranges::replace(name, '-', '_');
  return name;
});

} // namespace
} // namespace lanecheck
