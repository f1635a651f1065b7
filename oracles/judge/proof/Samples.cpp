#include "oracles/judge/proof/Samples.h"

#include "oracles/judge/HostileInputs.h"
#include "oracles/terms/Apply.h"
#include "oracles/terms/Walk.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace lanecheck {

SmallVector<Format, 3> formatsOf(ArrayRef<Term> terms) {
  SmallVector<Format, 3> formats;
  for (Term term : terms)
    if (term.format() != Format::None && !is_contained(formats, term.format()))
      formats.push_back(term.format());
  return formats;
}

uint64_t hashOfSamples(const Samples::Values &values, unsigned width) {
  uint64_t hash = width;
  for (Bits value : values)
    hash = scramble(scramble(hash ^ static_cast<uint64_t>(value)) ^
                    static_cast<uint64_t>(value >> 64));
  return hash;
}

Bits Samples::valueOfVariable(Term variable, unsigned sample) const {
  ScalarType integer = ScalarType::integer(variable.width()), floating = integer;
  for (Format format : formats)
    if (widthOf(format) == variable.width())
      floating = ScalarType::floating(format);
  uint64_t noise = scramble(sample << 24 | variable.id());
  if (kind == Kind::Mild)
    return floating.isFloat() ? fromDouble(floating.format, static_cast<double>(noise % 4))
                              : noise % 4 & lowBits(integer.width);
  // Half of the samples give each variable a pattern of its own, which tells them apart.
  unsigned pattern = sample % 2 ? noise % 1024 : sample / 2 + 1;
  return hostileValue(pattern, sample % 8 >= 6 ? integer : floating, variable.id());
}

Samples::Values Samples::stored(Term term) const {
  Values values;
  if (term.isConstant()) {
    values.fill(term.value());
    return values;
  }
  const uint64_t *first = &words[entries.lookup(term).firstWord];
  std::copy_n(first, count, values.begin());
  if (term.width() > 64)
    for (unsigned sample = 0; sample < count; ++sample)
      values[sample] |= Bits(first[count + sample]) << 64;
  return values;
}

void Samples::compute(Term term) {
  terms.spend(count / 4);
  Op op = term.op();
  Entry entry{words.size()};
  if (op == Op::Variable && term.contains(VariableKind::Input))
    entry.firstInput = entry.lastInput = term.id();
  SmallVector<Values, 3> known;
  for (Term operand : term.operands()) {
    known.push_back(stored(operand));
    Entry below = operand.isConstant() ? Entry() : entries.lookup(operand);
    entry.firstInput = std::min(entry.firstInput, below.firstInput);
    entry.lastInput = std::max(entry.lastInput, below.lastInput);
  }
  entries.insert(term, entry);

  bool isWide = term.width() > 64;
  words.resize(words.size() + (isWide ? 2 * count : count));
  SmallVector<Bits, 4> values(known.size());
  for (unsigned sample = 0; sample < count; ++sample) {
    for (size_t index = 0; index < known.size(); ++index)
      values[index] = known[index][sample];
    Bits result = op == Op::Variable
                      ? valueOfVariable(term, sample)
                      : apply(op, term.width(), term.attributes(), term.operands(), values);
    words[entry.firstWord + sample] = static_cast<uint64_t>(result);
    if (isWide)
      words[entry.firstWord + count + sample] = static_cast<uint64_t>(result >> 64);
  }
}

Samples::Values Samples::of(Term root) {
  auto isKnown = [&](Term term) { return term.isConstant() || entries.contains(term); };
  if (!isKnown(root))
    for (Term term : postOrder(root, isKnown))
      if (!isKnown(term))
        compute(term);
  return stored(root);
}

uint64_t Samples::signatureOf(Term term) {
  uint64_t hash = hashOfSamples(of(term), term.width());
  Entry entry = term.isConstant() ? Entry() : entries.lookup(term);
  // The top bit stays clear of a hash map's own markers.
  return scramble(hash ^ (uint64_t(entry.firstInput) << 32 | entry.lastInput)) >> 1;
}

} // namespace lanecheck
