// Reductions spelled out step by step, as people and compilers write them. A flaw makes one a near
// miss: still a defined program, but no longer one that an optimiser may take for a reduction.
#pragma once

#include "generators/Context.h"
#include "generators/Ops.h"

namespace lanecheck::gen {

/// Writes the combining steps of one reduction, and puts the recipe's flaw into one of them.
class Steps {
public:
  Steps(Context &context, unsigned count)
      : context(context), flawed(context.detail(Detail::FlawedStep, std::max(count, 1U))) {}

  /// Whether the next step has this flaw.
  bool nextHas(Flaw flaw) const { return taken == flawed && context.reduction.flaw == flaw; }

  Value combine(const Value &left, const Value &right) {
    Value result = left;
    if (nextHas(Flaw::MixesKinds))
      result = context.step(otherKind(), left, right);
    else if (!nextHas(Flaw::Omits))
      result = context.step(left, right);
    if (nextHas(Flaw::LeaksStep))
      context.output("leak", result);
    ++taken;
    return result;
  }

  /// For steps that have no neater way to count something twice.
  Value combineOrRepeat(const Value &left, const Value &right) {
    return combine(nextHas(Flaw::Repeats) ? context.step(left, right) : left, right);
  }

private:
  Kind otherKind() const {
    const Reduction &reduction = context.reduction;
    llvm::SmallVector<Kind> kinds = {Kind::Sub};
    for (Kind kind : allOf<Kind>())
      if (kind != reduction.kind &&
          infoOf(reduction.op).supports(kind, reduction.type, context.writer.target))
        kinds.push_back(kind);
    return kinds[context.detail(Detail::OtherKind, kinds.size())];
  }

  Context &context;
  unsigned flawed;
  unsigned taken = 0;
};

} // namespace lanecheck::gen
