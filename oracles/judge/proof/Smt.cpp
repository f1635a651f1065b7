#include "oracles/judge/proof/Smt.h"

#include "oracles/terms/Evaluator.h"
#include "oracles/terms/Walk.h"

#include "llvm/ADT/APInt.h"
#include "llvm/ADT/STLExtras.h"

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

Answer Inquiry::ask(Question question) {
  if (isSpent())
    return {};
  question.effort = effort;
  Answer answer = oracle.ask(question);
  failuresLeft -= answer.kind != Answer::Kind::Never;
  return answer;
}

/// A question on a few bits is quicker to try out than to send. The evaluator has only one NaN, so
/// it proves nothing about floats.
static Answer tryEveryValue(const Question &question) {
  constexpr size_t maxSteps = 100'000;
  Evaluator evaluator(question.goal, question.isLeaf);
  DenseMap<Term, unsigned> offsets;
  unsigned bits = 0;
  for (Term term : evaluator.terms()) {
    if (term.op() == Op::Variable || (question.isLeaf && question.isLeaf(term)))
      offsets[term] = std::exchange(bits, bits + term.width());
    else if (takesFloats(term.op()))
      return {};
  }
  if (bits > 16 || evaluator.terms().size() << bits > maxSteps)
    return {};
  for (Bits all = 0; all <= lowBits(bits); ++all) {
    evaluator.run([&](Term leaf) { return all >> offsets[leaf]; });
    if (!evaluator.valueOfRoot(0))
      continue;
    Answer answer{Answer::Kind::Sometimes};
    for (Term leaf : make_first_range(offsets))
      answer.model[leaf] = evaluator.valueOf(leaf);
    return answer;
  }
  return {Answer::Kind::Never};
}

Answer SmtOracle::ask(const Question &question) {
  if (Answer answer = tryEveryValue(question); answer.kind != Answer::Kind::Unknown)
    return answer;
  constexpr unsigned maxKept = 4096;
  std::vector<Term> leaves;
  std::string script = toSmtLib(question, leaves);
  if (replies.size() >= maxKept)
    replies.clear();
  auto [entry, isNew] = replies.try_emplace(script);
  if (isNew)
    entry->second = solver.run(script).value_or("");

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
