// Runs a few lines of PTX as the body of a plain function.
//
// A body has the registers %p, %h, %r and %d 0 to 9, of 1, 16, 32 and 64 bits. %t is the thread's
// number, %x a 32-bit input of its own, and what it leaves in %out is its result.
#pragma once

#include "oracles/machine/Assembly.h"

#include <gmock/gmock.h>

namespace lanecheck::test {

struct Setting {
  unsigned threads = 32;
  std::string chip = "sm_90";
  /// Goes before the function.
  std::string module;
  /// Makes the run concrete.
  Launch::InputValues inputs;
};

class Snippet : public testing::Test {
protected:
  /// Runs the function `f` of a whole module, by `signature`.
  void runModule(const std::string &text, const Setting &setting = {});
  void run(const std::string &body, const Setting &setting = {});
  /// Runs the body, and returns thread 0's result, which must be constant.
  uint32_t valueOf(const std::string &body);
  /// Runs the body, and returns each thread's result, which must be constant.
  std::vector<uint32_t> valuesOf(const std::string &body, const Setting &setting = {});
  /// Runs the body, and returns how it stops: "fault: ...", "undecided: ..." or "concrete: ...".
  std::string stopOf(const std::string &body, const Setting &setting = {});

  Term out(unsigned thread = 0, unsigned element = 0) const {
    return finished->returned.at(thread).at(element).bits;
  }
  Term x(unsigned thread = 0) { return launch->argument(0, thread); }
  Term number(uint32_t value) { return terms.constant(32, value); }
  /// `value(thread)` for each thread.
  static std::vector<uint32_t> each(llvm::function_ref<uint32_t(unsigned)> value,
                                    unsigned threads = 32);

  TermBuilder terms;
  Signature signature{"f",
                      /*isKernel=*/false,
                      {{"x", ScalarType::integer(32)}},
                      {{"out", ScalarType::integer(32)}}};
  /// Declared before the run, as the source's run would.
  std::vector<Global> sourceGlobals;
  std::optional<Launch> launch;
  std::unique_ptr<lanecheck::Run> finished;
};

} // namespace lanecheck::test
