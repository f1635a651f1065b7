// Owns terms and keeps one copy of each. It folds nothing: see TermBuilder.
#pragma once

#include "oracles/terms/Term.h"

#include "llvm/ADT/Twine.h"
#include "llvm/Support/Allocator.h"

#include <functional>
#include <optional>
#include <stdexcept>
#include <vector>

namespace lanecheck {

/// Operands of the wrong width, or more than `TermPool::maxTerms` terms.
struct TermError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Variable {
  VariableKind kind;
  /// For messages: "v3 before its first write".
  llvm::StringRef label;
  Term term;
};

class TermPool {
public:
  static constexpr uint32_t maxTerms = 8'000'000;

  TermPool();

  /// Takes the low `width` bits of `value`.
  Term constant(unsigned width, Bits value) {
    value &= lowBits(width);
    if (value >> (64 - Term::inlineShift) == 0)
      return Term::inlineConstant(width, static_cast<uint64_t>(value));
    return largeConstant(width, value);
  }

  /// A new variable, unlike every other.
  Term variable(VariableKind kind, unsigned width, const llvm::Twine &label = "");
  const Variable &variableOf(Term term) const { return variableTable[term.attributes().number]; }
  llvm::ArrayRef<Variable> variables() const { return variableTable; }
  /// While this is set, `variable` gives the constant that it returns, if it returns one.
  std::function<std::optional<Bits>(VariableKind)> pin;

  /// The node with exactly these parts.
  Term intern(Op op, unsigned width, llvm::ArrayRef<Term> operands, Attributes attributes = {});

  /// One more than the highest id.
  uint32_t size() const { return nodeCount; }

private:
  Term largeConstant(unsigned width, Bits value);
  /// `words` follow the header: the operands, or the halves of a constant.
  Term findOrAdd(Node header, llvm::ArrayRef<Term> words);
  Term allocate(Node header, llvm::ArrayRef<Term> words);
  void grow();

  llvm::BumpPtrAllocatorImpl<llvm::MallocAllocator, 32768> arena;
  std::vector<Term> buckets;
  std::vector<Variable> variableTable;
  uint32_t nodeCount = 0;
  uint32_t internedCount = 0;
};

} // namespace lanecheck
