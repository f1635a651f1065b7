// Runs hand-written assembly, and gives the terms that it leaves.
#pragma once

#include "oracles/machine/Assembly.h"

#include <gmock/gmock.h>

namespace lanecheck {

inline void PrintTo(Term term, std::ostream *stream) { *stream << toString(term); }

inline Parameter integer(unsigned width, unsigned length = 1) {
  return {
      .name = "x", .element = ScalarType::integer(width), .length = length, .isVector = length > 1};
}
inline Parameter pointer(unsigned addressSpace, uint64_t bytes) {
  return {.name = "p",
          .element = ScalarType::integer(64),
          .addressSpace = addressSpace,
          .knownBytes = bytes};
}

/// A module that defines `f`, after one run of it.
class Execution {
public:
  Execution(llvm::StringRef targetName, std::string module, Signature declared,
            std::optional<BlockSize> block = {}, Launch::InputValues values = {},
            const Environment &environment = {})
      : text(std::move(module)), signature(std::move(declared)),
        target(llvm::cantFail(Target::parse(targetName))),
        launch(terms, signature, target, block.value_or(BlockSize{target.waveSize}),
               std::move(values), environment),
        run(launch, Memory::Side::Emitted) {
    run.workgroupId = launch.workgroupId(0);
    auto assembly = parseAmdgcn({text, "test.s"}, target);
    if (!assembly) {
      problem = llvm::toString(assembly.takeError());
      return;
    }
    try {
      (*assembly)->find("f")->execute(run);
    } catch (const Stop &stop) {
      const char *kinds[] = {"undecided: ", "needs concrete inputs: ", "fault: "};
      problem = std::string(kinds[static_cast<unsigned>(stop.kind)]) + stop.what();
    }
  }

  Term argument(unsigned parameter, unsigned lane = 0, unsigned element = 0) {
    return launch.argument(parameter, lane, element);
  }
  Term result(unsigned lane = 0, unsigned element = 0) const {
    if (!problem.empty())
      throw std::runtime_error(problem);
    return run.returned[lane].at(element).bits;
  }
  /// The 32-bit word at `index` in the buffer of a pointer to global memory.
  Term word(unsigned parameter, unsigned index, unsigned lane = 0) {
    if (!problem.empty())
      throw std::runtime_error(problem);
    run.memory.barrier();
    uint64_t address = static_cast<uint64_t>(argument(parameter, lane).value()) + 4 * index;
    return run.memory.load({.address = address, .type = ScalarType::integer(32)}).bits;
  }
  Term constant(Bits value) { return terms.constant(32, value); }

  std::string text;
  Signature signature;
  Target target;
  TermBuilder terms;
  Launch launch;
  Run run;
  /// Why the text did not parse, or the run did not finish.
  std::string problem;
};

inline std::string functionOf(llvm::StringRef body) {
  return ("f:\n" + body + "\ns_setpc_b64 s[30:31]\n").str();
}

/// A function that takes `a`, `b` and `c` in v0, v1 and v2, and returns v0 and v1.
struct Snippet : Execution {
  Snippet(llvm::StringRef targetName, llvm::StringRef body, Launch::InputValues values = {})
      : Execution(targetName, functionOf(body), {"f", false, {integer(32, 3)}, {integer(32, 2)}},
                  {}, std::move(values)) {}

  Term a(unsigned lane = 0) { return argument(0, lane, 0); }
  Term b(unsigned lane = 0) { return argument(0, lane, 1); }
  Term c(unsigned lane = 0) { return argument(0, lane, 2); }
  Term low(Term word) { return terms.trunc(word, 16); }
  Term high(Term word) { return terms.extract(word, 16, 16); }
};

/// What a snippet leaves in v0, from constant inputs.
inline uint32_t evaluate(llvm::StringRef target, llvm::StringRef body, uint32_t a, uint32_t b = 0,
                         uint32_t c = 0) {
  Snippet snippet(target, body, [=](const Input &input, unsigned) {
    return std::array{a, b, c}[*input.element];
  });
  if (!snippet.result().isConstant())
    throw std::runtime_error("not a constant: " + toString(snippet.result()));
  return snippet.result().value();
}

inline std::string problemOf(llvm::StringRef target, llvm::StringRef body) {
  return Snippet(target, body).problem;
}

} // namespace lanecheck
