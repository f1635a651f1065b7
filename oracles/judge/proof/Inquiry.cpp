#include "oracles/judge/proof/Inquiry.h"

#include "oracles/terms/Walk.h"

using namespace llvm;

namespace lanecheck {

bool isEasyForSolver(ArrayRef<Term> roots, function_ref<bool(Term)> isLeaf, size_t maxOperands) {
  size_t operands = 0;
  for (Term term : postOrder(roots, isLeaf)) {
    if (isLeaf(term))
      continue;
    Op op = term.op();
    bool multiplies =
        op == Op::Mul && !(term.operands().size() == 2 && term.operand(1).isConstant());
    bool isWideArithmetic = (multiplies || (op >= Op::UDiv && op <= Op::SRem)) && term.width() > 8;
    operands += term.operands().size();
    if (isWideArithmetic || (op >= Op::FAdd && op <= Op::Fma) || op == Op::FSqrt ||
        op == Op::Elementary || isChoice(op) || operands > maxOperands)
      return false;
  }
  return true;
}

/// Roughly the gates of the circuit that Z3 builds. Its own limit hardly counts that work.
static uint64_t gatesOf(const Question &question) {
  uint64_t gates = 0;
  for (Term term : postOrder(question.goal, question.isLeaf)) {
    Op op = term.op();
    if (question.isFree(term) || (op >= Op::Concat && op <= Op::SignExtend))
      continue;
    uint64_t width = term.operands().back().width(), forEachBit = 1;
    if (Term factor = term.operands().back(); op == Op::Mul && factor.isConstant())
      forEachBit = 3 * __builtin_popcountg(factor.value());
    else if (op >= Op::Mul && op <= Op::SRem)
      forEachBit = 2 * width;
    else if ((op >= Op::FAdd && op <= Op::Fma) || op == Op::FSqrt)
      forEachBit = op == Op::FAdd ? 60 : 60 + 2 * width;
    else if (op >= Op::RoundToIntegral)
      forEachBit = 15;
    else if (op != Op::Select && !isBitwise(op))
      forEachBit = isFloatMinMax(op) ? 8 : 3;
    gates += width * forEachBit * std::max<size_t>(1, term.operands().size() - 1);
  }
  return gates;
}

Answer Inquiry::askWithinRation(Question question) {
  constexpr uint64_t maxGates = 20'000;
  constexpr unsigned effortForProof = 250'000, effortForSearch = 100'000;
  Answer answer = oracle.askDiagrams(question);
  if (answer.kind != Answer::Kind::Unknown || ration.hasGivenUp ||
      (question.wantsModel && ration.hasSearched) || gatesOf(question) > maxGates)
    return answer;
  question.effort = question.wantsModel ? effortForSearch : effortForProof;
  answer = oracle.askSolver(question);
  ration.hasSearched |= question.wantsModel;
  ration.hasGivenUp = answer.kind == Answer::Kind::Unknown && !question.wantsModel;
  return answer;
}

Answer Inquiry::ask(const Question &question) {
  if (isSpent())
    return {};
  Answer answer = ration.isThorough ? oracle.ask(question) : askWithinRation(question);
  failuresLeft -= answer.kind != Answer::Kind::Never;
  return answer;
}

} // namespace lanecheck
