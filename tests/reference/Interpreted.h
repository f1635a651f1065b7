// Reads a source text and runs one of its functions.
#pragma once

#include "oracles/reference/Source.h"

#include <gmock/gmock.h>

namespace lanecheck::test {

using Numbers = std::vector<uint64_t>;

/// The language is LLVM IR if the text has a `define`.
llvm::Expected<std::unique_ptr<Source>> tryToRead(llvm::StringRef text);
std::unique_ptr<Source> read(llvm::StringRef text);

struct Setup {
  /// Inputs are variables if there are none.
  std::function<Bits(const Input &)> inputs;
  BlockSize block{1};
  llvm::StringRef target = "sm_90";
  unsigned function = 0;
};

/// Gives the inputs these values, in the order in which they are first read.
Setup given(Numbers values);
/// Gives each input the number of its lane, or else of its element, plus one.
Setup counting(BlockSize block, llvm::StringRef target = "sm_90");
uint64_t f32(float value);

class Interpreted {
public:
  explicit Interpreted(llvm::StringRef text, const Setup &setup = {});

  Value returned(unsigned element = 0, unsigned thread = 0) const {
    return run->returned[thread][element];
  }
  /// The results of thread 0.
  Numbers results() const;
  /// The first result of each thread.
  Numbers resultsOfLanes() const;
  /// The first elements of a kernel's buffer.
  Numbers buffer(unsigned parameter, unsigned count, unsigned width = 32);
  /// Whether a term of a run on constants can have this value.
  static bool allows(Value value, Bits bits);

  static constexpr uint64_t poison = 0xdead'dead'dead'dead;

  std::unique_ptr<Source> source;
  TermBuilder terms;
  std::optional<Launch> launch;
  std::unique_ptr<Run> run;
};

/// "undecided: ...", "concrete: ..." or "fault: ...". Empty if the run ends.
std::string stopOf(llvm::StringRef text, const Setup &setup = {});

} // namespace lanecheck::test
