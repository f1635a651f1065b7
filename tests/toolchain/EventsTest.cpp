#include "tests/toolchain/Lower.h"

#include <set>

using namespace testing;

namespace lanecheck {
namespace {

using Events = std::set<uint32_t>;

std::vector<Events> eventsOf(const std::string &source, Strategy strategy = Strategy::Native,
                             const ToolchainOptions &options = {}) {
  LoweringRequest request = requestFor(source, "gfx942", strategy);
  request.keepEvents = true;
  std::vector<Events> events;
  for (const Lowering &lowering : lower(request, options))
    events.emplace_back(lowering.events.begin(), lowering.events.end());
  return events;
}

std::string sumNamed(const std::string &name, const std::string &type = "i32") {
  return "define " + type + " @" + name + "(<4 x " + type + "> %v) {\n  %r = call " + type +
         " @llvm.vector.reduce.add(<4 x " + type + "> %v)\n  ret " + type + " %r\n}\n";
}

TEST(Events, AreAFunctionsOwnWhateverIsCompiledWithIt) {
  std::vector<Events> together = eventsOf(sumNamed("a") + sumNamed("b", "i8") + sumNamed("c"));
  EXPECT_THAT(together[0], Not(IsEmpty()));
  EXPECT_NE(together[0], together[1]);
  EXPECT_EQ(together[0], together[2]);
  EXPECT_EQ(together[1], eventsOf(sumNamed("b", "i8"))[0]);
}

TEST(Events, TellStrategiesApart) {
  std::string source = gpuModule(kernel("k", "gpu.subgroup_reduce add %v uniform", "i32"));
  EXPECT_NE(eventsOf(source, Strategy::Shuffle), eventsOf(source, Strategy::Dpp));
}

TEST(Events, IncludeTheEdgesOfAnInstrumentedCompiler) {
  std::string source = sumNamed("first") + sumNamed("usual") + sumNamed("rare") +
                       sumNamed("again") + sumNamed("last");
  std::vector<Events> plain = eventsOf(source);
  EXPECT_EQ(plain[1], plain[2]);
  std::vector<Events> counted =
      eventsOf(source, Strategy::Native, {.passPlugins = {COUNTING_PLUGIN}});
  EXPECT_GT(counted[1].size(), plain[1].size());
  EXPECT_NE(counted[1], counted[2]);
  EXPECT_EQ(counted[1], counted[3]);
}

} // namespace
} // namespace lanecheck
