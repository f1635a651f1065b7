// Where a wrong lowering departs from its source: which elements its outputs miscount, and the
// first instruction that goes astray.
//
// What an output holds is read from its terms. How often a sum or a product holds an element is
// measured, with that element set and all others at the identity.
#pragma once

#include "oracles/explain/ExecutedCode.h"
#include "oracles/explain/Flow.h"
#include "oracles/terms/Evaluator.h"

namespace lanecheck {

/// One element in one output.
struct Count {
  unsigned element = 0, expected = 0, actual = 0;
};

struct FailingRun {
  /// One for each input of the launch.
  std::vector<Bits> values;
  Schedule schedule;
  /// For each output.
  std::vector<bool> isWrong;
};

/// A finding's input, under a schedule that makes an output wrong if one of those tried does.
FailingRun failingRunOf(const Trace &trace, const Judgement &judgement);

class Departure {
public:
  Departure(const Trace &trace, Reduction reduction, Flow &source, Flow &emitted)
      : trace(trace), reduction(reduction), source(source), emitted(emitted) {}

  /// For each output, the elements that it miscounts, rising.
  std::vector<std::vector<Count>> count(llvm::ArrayRef<const Output *> outputs);
  /// Set if `count` had too much to measure, and found only what is missing or foreign.
  bool skippedMeasuring = false;

  struct Blame {
    /// 0 if no instruction can be named.
    unsigned line = 0;
    std::string why;
  };
  /// `counts` are the output's, and `values` the input on which it is wrong.
  Blame blame(const Output &output, llvm::ArrayRef<Count> counts, llvm::ArrayRef<Bits> values,
              const Judgement &judgement, const ExecutedCode &executed);

private:
  std::vector<Bits> identities() const;
  Bits probe() const;
  std::optional<unsigned> timesTaken(Bits without, Bits with) const;
  void measure(llvm::ArrayRef<const Output *> outputs, std::vector<std::vector<Count>> &counts);

  std::optional<Blame> blameVariable(const Output &output, VariableKind kind) const;
  std::optional<Blame> blameExcess(const Output &output, llvm::ArrayRef<Count> counts);
  Blame blameLoss(const Output &output, Count lost, const ExecutedCode &executed);
  std::optional<Blame> blameValue(const Output &output, llvm::ArrayRef<Bits> values,
                                  const ExecutedCode &executed);

  const Trace &trace;
  Reduction reduction;
  Flow &source, &emitted;
};

} // namespace lanecheck
