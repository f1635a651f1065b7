// Finds values that the source and the emitted code both compute, in ways that no rule relates.
// Simulation pairs them, and the solver proves each pair equal from the terms that the two share.
#pragma once

#include "oracles/judge/proof/Inquiry.h"
#include "oracles/judge/proof/NormalForm.h"
#include "oracles/judge/proof/Samples.h"

#include <map>

namespace lanecheck {

class Merger {
public:
  /// `source` is simplified. Its terms are never replaced, for that would loosen their NaNs.
  Merger(NormalForm &normalForm, Inquiry &inquiry, llvm::ArrayRef<Term> source);

  /// A term of the source with the same value, or nothing. For `Simplifier::lastResort`.
  Term merge(Term term);

private:
  std::optional<uint64_t> signatureOf(Term term, Format format);
  bool isEqual(Term term, Term meant, Format format);

  NormalForm &normalForm;
  TermBuilder &terms;
  Inquiry &inquiry;
  llvm::DenseSet<Term> sourceTerms;
  llvm::SmallVector<Format, 3> formats;
  Samples samples;
  std::map<uint64_t, Term> sourceBySignature;
};

/// The terms that are at or below both.
llvm::DenseSet<Term> commonTerms(TermPool &terms, Term a, Term b);

} // namespace lanecheck
