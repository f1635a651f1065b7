// Owns terms and keeps one copy of each. It folds nothing: see TermBuilder.
#pragma once

#include "oracles/terms/Combiner.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/Allocator.h"

#include <functional>
#include <optional>
#include <stdexcept>
#include <vector>

namespace lanecheck {

/// Operands of the wrong width, more than `TermPool::maxTerms` terms, or more work than is allowed.
struct TermError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Variable {
  VariableKind kind;
  /// For messages: "v3 before its first write".
  llvm::StringRef label;
  Term term;
  /// Of a race that breaks a rule of the hardware: its name, which is a literal.
  llvm::StringRef rule;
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
  Term variable(VariableKind kind, unsigned width, const llvm::Twine &label = "",
                llvm::StringRef rule = "");
  const Variable &variableOf(Term term) const { return variableTable[term.attributes().number]; }
  llvm::ArrayRef<Variable> variables() const { return variableTable; }
  /// While this is set, `variable` gives the constant that it returns, if it returns one.
  std::function<std::optional<Bits>(VariableKind)> pin;

  /// Those of the source's folds. See `Op::Sequence`.
  std::vector<Combiner> combiners;

  /// While a run covers one case of its inputs: each of these terms is this constant in it.
  llvm::SmallVector<std::pair<Term, Term>, 0> assumed;
  Term inThisCase(Term term) const;

  /// The node with exactly these parts, unless it is `assumed`.
  Term intern(Op op, unsigned width, llvm::ArrayRef<Term> operands, Attributes attributes = {});

  /// One more than the highest id.
  uint32_t size() const { return nodes.size(); }

  /// From now on, more than this many steps are an error. Steps are the same on every machine.
  void allowWork(int64_t steps) { stepsLeft = steps; }
  int64_t workLeft() const { return stepsLeft; }
  /// `intern` counts its own. Any loop over terms that need not intern one should count its turns.
  void spend(size_t steps = 1) {
    stepsLeft -= static_cast<int64_t>(steps);
    if (stepsLeft < 0)
      failForWork();
  }

private:
  /// It has the hash, so that a search need not look at other nodes.
  struct Bucket {
    static constexpr uint32_t noId = UINT32_MAX;
    uint32_t hash = 0, id = noId;
  };

  [[noreturn]] static void failForWork();
  Term largeConstant(unsigned width, Bits value);
  /// `words` follow the header: the operands, or the halves of a constant.
  Term findOrAdd(Node header, llvm::ArrayRef<Term> words);
  Term allocate(Node header, llvm::ArrayRef<Term> words);
  void grow();

  llvm::BumpPtrAllocatorImpl<llvm::MallocAllocator, 32768> arena;
  /// By id.
  std::vector<Term> nodes;
  std::vector<Bucket> buckets;
  std::vector<Variable> variableTable;
  uint32_t internedCount = 0;
  int64_t stepsLeft = INT64_MAX;
};

} // namespace lanecheck
