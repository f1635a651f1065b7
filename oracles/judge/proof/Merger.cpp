#include "oracles/judge/proof/Merger.h"

#include "oracles/terms/Walk.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace lanecheck {

DenseSet<Term> commonTerms(TermPool &terms, Term a, Term b) {
  std::vector<Term> belowA = postOrder(a), belowB = postOrder(b);
  terms.spend(belowA.size() + belowB.size());
  TermTable<bool> isBelowA;
  for (Term term : belowA)
    isBelowA.insert(term);
  erase_if(belowB, [&](Term term) { return !isBelowA.contains(term); });
  return {from_range, belowB};
}

Merger::Merger(NormalForm &normalForm, Inquiry &inquiry, ArrayRef<Term> source)
    : normalForm(normalForm), terms(normalForm.terms), inquiry(inquiry),
      formats(formatsOf(postOrder(source))), samples(terms, formats) {
  formats.insert(formats.begin(), Format::None);
  std::vector<Term> order = postOrder(source);
  sourceTerms.insert_range(order);
  // Only the ends of chains can be met again: the emitted code may group their links otherwise.
  DenseSet<Term> ends(from_range, source);
  for (Term term : order)
    for (Term operand : term.operands())
      if (operand.op() != term.op())
        ends.insert(operand);
  for (Term term : order)
    if (ends.contains(term) && !term.containsChoice())
      if (std::optional<uint64_t> signature = signatureOf(term, resultFormatOf(term)))
        sourceBySignature.emplace(*signature, term);
}

/// Nothing if the samples are all alike, and so tell nothing.
std::optional<uint64_t> Merger::signatureOf(Term term, Format format) {
  Samples::Values values = samples.of(term);
  if (all_equal(values))
    return std::nullopt;
  for (Bits &value : values)
    if (format != Format::None && isNaN(format, value))
      value = quietNaNBits(format);
  return hashOfSamples(values, term.width());
}

bool Merger::isEqual(Term term, Term meant, Format format) {
  // One small step: more is for the normal forms to settle, which they do far more quickly.
  constexpr size_t maxStep = 40;
  DenseSet<Term> common = commonTerms(terms, term, meant);
  auto isCommon = [&](Term other) { return common.contains(other); };
  if (isCommon(meant) || isCommon(term) || !isEasyForSolver({term, meant}, isCommon, maxStep))
    return false;
  Term failure = differ(terms, format, term, meant);
  // A float op gives any quiet NaN, so in its place the code may give any quiet NaN.
  if (format != Format::None)
    failure = terms.bitOr(failure, terms.isInClass(format, term, /*signalling NaN*/ 1));
  return inquiry.ask({failure, isCommon}).kind == Answer::Kind::Never;
}

Term Merger::merge(Term term) {
  if (sourceTerms.contains(term) || term.containsChoice() || inquiry.isSpent())
    return {};
  for (Format format : formats) {
    if (format != Format::None && widthOf(format) != term.width())
      continue;
    std::optional<uint64_t> signature = signatureOf(term, format);
    auto match = signature ? sourceBySignature.find(*signature) : sourceBySignature.end();
    if (match == sourceBySignature.end() || match->second.width() != term.width())
      continue;
    Term meant = match->second;
    if (normalForm.of(term) == normalForm.of(meant))
      return {};
    bool isComputed = resultFormatOf(meant) == format && meant.op() != Op::FlushDenormal;
    return isEqual(term, meant, isComputed ? format : Format::None) ? meant : Term();
  }
  return {};
}

} // namespace lanecheck
