#include "oracles/judge/proof/OpenValues.h"

#include "oracles/terms/Walk.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"

#include <map>

using namespace llvm;

namespace lanecheck {

/// By width, the oldest first.
static std::map<unsigned, std::vector<Term>> variablesOf(TermBuilder &terms, Term term,
                                                         VariableKind kind) {
  std::map<unsigned, std::vector<Term>> found;
  for (Term variable : variablesIn(terms, term, kind))
    found[variable.width()].push_back(variable);
  return found;
}

std::vector<Output> withOpenValuesOfCode(TermBuilder &terms, ArrayRef<Output> outputs) {
  DenseMap<Term, Term> counterparts;
  DenseSet<Term> seen;
  for (const Output &output : outputs) {
    Term expected = output.expected.bits;
    if (!expected.contains(VariableKind::Unspecified) || expected.op() == Op::Variable ||
        !output.actual().contains(VariableKind::Undefined) || !seen.insert(expected).second)
      continue;
    auto ofCode = variablesOf(terms, output.actual(), VariableKind::Undefined);
    for (const auto &[width, ofSource] : variablesOf(terms, expected, VariableKind::Unspecified))
      if (ofSource.size() == ofCode[width].size())
        for (auto [open, undefined] : zip_equal(ofSource, ofCode[width]))
          counterparts.try_emplace(open, undefined);
  }

  std::vector<Output> settled = outputs;
  if (counterparts.empty())
    return settled;
  std::vector<Term> roots;
  for (const Output &output : outputs)
    append_values(roots, output.expected.bits, output.expected.poison);
  roots = substitute(terms, roots, [&](Term term) {
    return term.contains(VariableKind::Unspecified) ? counterparts.lookup(term) : term;
  });
  for (auto [index, output] : enumerate(settled))
    output.expected = {roots[2 * index], roots[2 * index + 1]};
  return settled;
}

} // namespace lanecheck
