// The values of terms on a few fixed inputs. Terms that are equal have the same samples, so samples
// tell where a proof is worth trying. Nothing that is proved rests on them.
#pragma once

#include "oracles/terms/TermPool.h"
#include "oracles/terms/TermTable.h"

#include <array>

namespace lanecheck {

class Samples {
public:
  static constexpr unsigned count = 32;
  using Values = std::array<Bits, count>;
  /// Mild values are small whole numbers, on which the order of a float sum does not matter.
  enum class Kind { Hostile, Mild };

  /// A variable's type is not known, so it takes turns as an integer and in one of the `formats`.
  Samples(TermPool &terms, llvm::ArrayRef<Format> formats, Kind kind = Kind::Hostile)
      : terms(terms), formats(formats), kind(kind) {}

  /// A choice takes its first reading.
  Values of(Term term);
  /// A hash of the samples, and of the first and the last input below the term. The maxima of two
  /// long prefixes differ in little else.
  uint64_t signatureOf(Term term);

private:
  struct Entry {
    size_t firstWord = 0;
    uint32_t firstInput = UINT32_MAX, lastInput = 0;
  };

  void compute(Term term);
  Values stored(Term term) const;
  Bits valueOfVariable(Term variable, unsigned sample) const;

  TermPool &terms;
  llvm::SmallVector<Format, 3> formats;
  Kind kind;
  TermTable<Entry> entries;
  /// The low words of a term's samples, then the high words if it has them.
  std::vector<uint64_t> words;
};

/// The float formats that the terms use, each once.
llvm::SmallVector<Format, 3> formatsOf(llvm::ArrayRef<Term> terms);

uint64_t hashOfSamples(const Samples::Values &values, unsigned width);

} // namespace lanecheck
