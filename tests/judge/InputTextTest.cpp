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

TEST(InputText, ALongRunOfLanesIsJoined) {
  std::vector<InputValue> values;
  values.reserve(32);
  for (unsigned lane = 0; lane < 32; ++lane)
    values.push_back(
        {{.owner = "m", .lane = lane, .type = ScalarType::integer(8)}, lane < 30 ? 255U : 1U});
  EXPECT_EQ(formatInput(values), "m@0..29=-1 m@30=1 m@31=1");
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

TEST(InputText, ANameStandsForTheLanesAndElementsThatItLeavesOpen) {
  Launch::InputValues read = llvm::cantFail(parseInput("v[1..2]@4..7=3 v=1 v[1]=2"));
  auto at = [&](uint64_t element, unsigned lane) {
    return read({.owner = "v", .lane = lane, .element = element, .type = ScalarType::integer(8)},
                0);
  };
  EXPECT_TRUE(at(0, 4) == 1 && at(2, 8) == 1);
  EXPECT_TRUE(at(1, 3) == 2 && at(1, 8) == 2);
  EXPECT_TRUE(at(1, 4) == 3 && at(2, 7) == 3);
}

TEST(InputText, AValueFitsAsSignedOrAsUnsigned) {
  for (const char *text : {"255", "-128", "0xff", "-0"})
    EXPECT_TRUE(parseValue(ScalarType::integer(8), text)->fits) << text;
  for (const char *text : {"256", "-129", "0x100", "340282366920938463463374607431768211456"})
    EXPECT_FALSE(parseValue(ScalarType::integer(8), text)->fits) << text;
  for (const char *text : {"0.1", "6e-8", "-inf", "nan", "-0", "0x7c01"})
    EXPECT_TRUE(parseValue(ScalarType::floating(Format::F16), text)->fits) << text;
  for (const char *text : {"1e5", "1e-9", "0x10000"})
    EXPECT_FALSE(parseValue(ScalarType::floating(Format::F16), text)->fits) << text;
}

TEST(InputText, AnEntryWithNoNumberIsAnError) {
  EXPECT_EQ(llvm::toString(parseInput("in[0]=1 in[1]=one").takeError()),
            "bad input 'in[1]=one'; write NAME=NUMBER");
}

} // namespace
} // namespace lanecheck
