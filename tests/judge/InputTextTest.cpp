#include "oracles/judge/InputText.h"
#include "tests/terms/RandomTerms.h"

#include <gtest/gtest.h>

namespace lanecheck {
namespace {

TEST(InputText, EveryValueReadsBackToItsBits) {
  RandomTerms random(7);
  for (unsigned round = 0; round < 3000; ++round) {
    ScalarType type = round % 2 ? ScalarType::integer(random.anyWidth())
                                : ScalarType::floating(static_cast<Format>(1 + random.below(4)));
    InputValue entry{{.owner = "a b=[c]", .lane = 3, .element = round, .type = type},
                     random.value(type.width)};
    std::string text = formatInput(entry);
    ASSERT_TRUE(llvm::cantFail(parseInput(text))(entry.input, 0) == entry.value) << text;
  }
}

TEST(InputText, FollowsTheParametersToTheirNewNames) {
  Signature from{.parameters = {{"arg0"}, {"arg1"}}}, to{.parameters = {{"arg1"}, {"n"}}};
  EXPECT_EQ(renameInput("arg0[0..3]=1 arg1@2=-0 cell=7", from, to), "arg1[0..3]=1 n@2=-0 cell=7");
  EXPECT_EQ(renameInput("arg0=1", from, Signature()), "arg0=1");
}

TEST(InputText, RunsAreJoinedAndZerosLeftOut) {
  std::vector<InputValue> values;
  for (unsigned value : {1, 1, 1, 0, 255})
    values.push_back(
        {{.owner = "in", .element = values.size(), .type = ScalarType::integer(8)}, value});
  std::string text = formatInput(values);
  EXPECT_EQ(text, "in[0..2]=1 in[4]=-1");
  for (const InputValue &entry : values)
    EXPECT_TRUE(llvm::cantFail(parseInput(text))(entry.input, 0) == entry.value);
}

TEST(InputText, TwoWidthsThatShareANameReadBackApart) {
  for (auto [word, byte] : {std::pair(7U, 0U), {0, 9}, {7, 9}}) {
    std::vector<InputValue> values = {
        {{.owner = "in", .element = 2, .type = ScalarType::integer(32)}, word},
        {{.owner = "in", .element = 2, .type = ScalarType::integer(8)}, byte}};
    std::string text = formatInput(values);
    Launch::InputValues read = llvm::cantFail(parseInput(text));
    for (const InputValue &entry : values)
      EXPECT_TRUE(read(entry.input, 0) == entry.value) << text;
  }
}

TEST(InputText, AnEntryWithNoNumberIsAnError) {
  EXPECT_EQ(llvm::toString(parseInput("in[0]=1 in[1]=one").takeError()),
            "bad input 'in[1]=one'; write NAME=NUMBER");
}

} // namespace
} // namespace lanecheck
