// OpenCL's built-in functions, through clang and both back ends.
#include "tests/cli/Cli.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace testing;

namespace lanecheck {
namespace {

class OpenCl : public Cli, public WithParamInterface<const char *> {
protected:
  /// `x` and `y` hold `type`, and `t` is the thread. The last wave is partial.
  static std::string kernel(StringRef type, const Twine &body) {
    return ("kernel __attribute__((reqd_work_group_size(80, 1, 1)))\nvoid f(global " + type +
            " *restrict x, global " + type + " *restrict y) {\nint t = get_local_id(0);\n" + body +
            "\n}\n")
        .str();
  }
  static std::string flags() { return std::string(" --target ") + GetParam(); }

  std::string verdictOf(StringRef source) const {
    write("f.cl", source);
    return summarise(run("lanecheck check --json f.cl --strategy native" + flags()));
  }
  /// Of the code for `plain`, which calls no collective, as a lowering of `source`.
  std::string verdictOf(StringRef source, StringRef plain) const {
    write("f.cl", source);
    write("plain.cl",
          "#define get_local_id(axis) __builtin_amdgcn_workitem_id_x()\n" + plain.str());
    return summarise(
        run(Twine("clang -O2 -S -nogpulib --target=amdgcn-amd-amdhsa plain.cl -mcpu=") +
            GetParam() + " && lanecheck check --json f.cl --asm plain.s" + flags()));
  }

private:
  static std::string summarise(const Invocation &check) {
    return join(check.all("verdict"), " ") + ": " + join(check.all("reason"), " ") + check.errors;
  }
};

INSTANTIATE_TEST_SUITE_P(Targets, OpenCl, Values("gfx942", "gfx1100", "sm_90"),
                         [](const auto &info) { return info.param; });

TEST_P(OpenCl, CollectivesAreLoweredAndProved) {
  for (auto [type, call] :
       {std::pair("float", "work_group_reduce_add(x[t])"),
        std::pair("long", "work_group_scan_inclusive_min(x[t])"),
        std::pair("float", "work_group_scan_exclusive_add(x[t])"),
        std::pair("uint", "sub_group_scan_exclusive_max(x[t])"),
        std::pair("float", "sub_group_reduce_max(x[t]) + work_group_broadcast(x[t], 70)"),
        std::pair("int", "work_group_any(x[t] > 3) + sub_group_broadcast(x[t], 2)")})
    EXPECT_THAT(verdictOf(kernel(type, Twine("y[t] = ") + call + ";")), StartsWith("proved"))
        << call;
}

TEST_P(OpenCl, PlainBuiltinsAreLoweredAndProved) {
  EXPECT_THAT(verdictOf(kernel("float", R"(float4 v = vload4(t, x);
      y[t] = clamp(dot(v, v), 0.0f, 9.0f) * rsqrt(fabs(v.x)) + get_sub_group_id();)")),
              StartsWith("proved"));
  EXPECT_THAT(verdictOf(kernel("int", "atomic_max(y, min(x[t], (int)get_sub_group_size()));")),
              StartsWith("proved"));
}

class OpenClOnAmd : public OpenCl {};
INSTANTIATE_TEST_SUITE_P(Amd, OpenClOnAmd, Values("gfx942"));

TEST_P(OpenClOnAmd, BuiltinsMeanWhatPlainCodeComputes) {
  std::string scan = kernel("int", "y[t] = work_group_scan_exclusive_max(x[t]);");
  auto loop = [](StringRef bound, StringRef type = "int") {
    return kernel("int", type + " m = INT_MIN; for (int i = 0; i " + bound +
                             "; ++i) m = m > x[i] ? m : x[i]; y[t] = m;");
  };
  EXPECT_THAT(verdictOf(scan, loop("< t")), StartsWith("proved"));
  EXPECT_THAT(verdictOf(scan, loop("<= t")), StartsWith("wrong-code"));
  EXPECT_THAT(verdictOf(scan, loop("< t", "uint")), StartsWith("wrong-code"));

  std::string least = kernel("uint", "y[t] = min(x[t], get_sub_group_size());");
  auto plain = [](StringRef size) {
    return kernel("uint", "uint n = " + size + "; y[t] = x[t] < n ? x[t] : n;");
  };
  EXPECT_THAT(verdictOf(least, plain("t < 64 ? 64 : 16")), StartsWith("proved"));
  EXPECT_THAT(verdictOf(least, plain("64")), StartsWith("wrong-code"));
}

} // namespace
} // namespace lanecheck
