#include "oracles/judge/proof/Smt.h"

#include "oracles/judge/proof/BitLevel.h"
#include "oracles/judge/proof/Shape.h"
#include "oracles/terms/Walk.h"

#include "llvm/ADT/APInt.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace lanecheck {

Term differ(TermBuilder &terms, Format format, Term a, Term b) {
  Term same = terms.intern(Op::Eq, 1, {a, b});
  if (format != Format::None)
    same = terms.bitOr(same, terms.bitAnd(terms.isNaN(format, a), terms.isNaN(format, b)));
  return terms.bitNot(same);
}

/// Reads the values out of `((x0 #x1f) (x1 #b1))`.
static bool readModel(StringRef reply, ArrayRef<Term> leaves, DenseMap<Term, Bits> &model) {
  for (Term leaf : leaves) {
    reply = reply.split('#').second;
    APInt value;
    if (reply.empty() ||
        reply.drop_front().split(')').first.getAsInteger(reply[0] == 'x' ? 16 : 2, value))
      return false;
    model[leaf] = toBits(value);
  }
  return true;
}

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
    if (isWideArithmetic || (op >= Op::FAdd && op <= Op::Fma) || isChoice(op) ||
        operands > maxOperands)
      return false;
  }
  return true;
}

/// Roughly the gates of the circuit that Z3 builds. Its own limit hardly counts that work.
static uint64_t gatesOf(const Question &question) {
  auto isLeaf = [&](Term term) { return question.isLeaf && question.isLeaf(term); };
  uint64_t gates = 0;
  for (Term term : postOrder(question.goal, isLeaf)) {
    Op op = term.op();
    if (isLeaf(term) || term.operands().empty() || (op >= Op::Concat && op <= Op::SignExtend))
      continue;
    uint64_t width = term.operands().back().width(), forEachBit = 1;
    if (Term factor = term.operands().back(); op == Op::Mul && factor.isConstant())
      forEachBit = 3 * __builtin_popcountg(factor.value());
    else if (op >= Op::Mul && op <= Op::SRem)
      forEachBit = 2 * width;
    else if (op >= Op::FAdd && op <= Op::Fma)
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

Answer SmtOracle::ask(const Question &question) {
  Answer answer = askDiagrams(question);
  return answer.kind == Answer::Kind::Unknown ? askSolver(question) : answer;
}

Answer SmtOracle::askDiagrams(const Question &question) {
  constexpr size_t maxKept = 1 << 16;
  auto isLeaf = [&](Term term) {
    return term.op() == Op::Variable || (question.isLeaf && question.isLeaf(term));
  };
  // The top bit stays clear of the set's own markers.
  uint64_t shape = (xxh3_64bits(shapeOf(question.goal, isLeaf)) >> 2) * 2 + question.wantsModel;
  if (hardShapes.contains(shape))
    return {};
  Answer answer = decideBitByBit(question);
  if (answer.kind == Answer::Kind::Unknown) {
    if (hardShapes.size() == maxKept)
      hardShapes.clear();
    hardShapes.insert(shape);
  } else if (solver.keepsScripts()) {
    std::vector<Term> leaves;
    solver.keep(toSmtLib(question, leaves));
  }
  return answer;
}

Answer SmtOracle::askSolver(const Question &question) {
  constexpr size_t maxKeptBytes = 16 << 20;
  std::vector<Term> leaves;
  std::string script = toSmtLib(question, leaves);
  if (keptBytes > maxKeptBytes) {
    replies.clear();
    keptBytes = 0;
  }
  auto [entry, isNew] = replies.try_emplace(script);
  if (isNew) {
    keptBytes += script.size();
    entry->second = solver.run(script).value_or("");
  }

  // An error comes before the verdict, and so makes it unknown.
  auto [verdict, rest] = StringRef(entry->second).split('\n');
  Answer answer;
  if (verdict == "unsat")
    answer.kind = Answer::Kind::Never;
  else if (verdict == "sat" && (!question.wantsModel || readModel(rest, leaves, answer.model)))
    answer.kind = Answer::Kind::Sometimes;
  return answer;
}

} // namespace lanecheck
