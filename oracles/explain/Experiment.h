// Evaluates terms on a value for each input. What the hardware leaves undefined is 0.
#pragma once

#include "oracles/explain/Flow.h"
#include "oracles/terms/Evaluator.h"

namespace lanecheck {

class Experiment : public Evaluator {
public:
  Experiment(const Trace &trace, llvm::ArrayRef<Term> roots, Schedule schedule)
      : Evaluator(roots), schedule(schedule) {
    for (auto [index, input] : llvm::enumerate(trace.launch.inputs()))
      indexOf[input.term] = index;
  }

  void runOn(llvm::ArrayRef<Bits> values) {
    run([&](Term variable) { return valueIn(values, variable); });
  }
  void allowOn(llvm::ArrayRef<Bits> values) {
    runOnSets([&](Term variable) {
      return variable.contains(VariableKind::Unspecified)
                 ? Allowed::anything(variable.width())
                 : Allowed::exactly(valueIn(values, variable));
    });
  }

  Schedule schedule;

private:
  Bits valueIn(llvm::ArrayRef<Bits> values, Term variable) const {
    if (variable.contains(VariableKind::Input))
      return values[indexOf.lookup(variable)];
    return variable.contains(VariableKind::Schedule) && schedule.valueOf(variable);
  }

  llvm::DenseMap<Term, unsigned> indexOf;
};

} // namespace lanecheck
