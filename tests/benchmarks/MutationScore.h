// Counts what became of the planted faults, and prints the table.
#pragma once

#include "oracles/judge/Judge.h"
#include "tests/benchmarks/Mutation.h"

#include <array>
#include <map>

namespace lanecheck {

class MutationScore {
public:
  /// `subject` names the case. `isReallyWrong` is what the larger run said of a mutant that passed.
  /// Returns whether the mutant is listed, as a survivor or a false proof.
  bool add(const Mutation &mutation, Layer layer, const Judgement &judgement, bool isReallyWrong,
           llvm::StringRef subject);
  /// Edits that are no mutants: the verifier or assembler refuses them, or the back end dies of
  /// them or gives the same assembly as before.
  unsigned rejected = 0, unchanged = 0;
  /// Mutants that the limits of a campaign leave `tested`, and those of `check` do not.
  unsigned settledByCheck = 0;

  unsigned mutants() const { return total.mutants(); }
  unsigned planted(const FaultKind &kind, Layer layer) const;
  bool hasFalseProof() const { return falseProofs != 0; }
  void print(llvm::raw_ostream &out) const;

private:
  struct Row {
    std::array<unsigned, 3> byLayer = {};
    unsigned caught = 0, proved = 0, tested = 0, undecided = 0;

    unsigned mutants() const { return byLayer[0] + byLayer[1] + byLayer[2]; }
  };

  std::map<const FaultKind *, Row> rows;
  Row total;
  unsigned falseProofs = 0, wrongButTested = 0;
  std::vector<std::string> listed;
};

} // namespace lanecheck
