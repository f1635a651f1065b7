#include "oracles/judge/proof/Smt.h"

#include "oracles/judge/proof/Shape.h"
#include "oracles/simt/Stop.h"
#include "oracles/terms/BitLevel.h"

#include "llvm/ADT/APInt.h"
#include "llvm/ADT/StringExtras.h"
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

static Expected<Answer> readReply(StringRef reply, bool wantsModel, ArrayRef<Term> leaves) {
  auto [verdict, rest] = reply.split('\n');
  Answer answer;
  if (verdict == "unsat")
    return Answer{Answer::Kind::Never};
  // Some of Z3's tactics report the end of their resources as an error.
  if (verdict == "unknown" ||
      (verdict.starts_with("(error") && verdict.contains("resource limit exceeded")))
    return answer;
  answer.kind = Answer::Kind::Sometimes;
  if (verdict == "sat" && (!wantsModel || readModel(rest, leaves, answer.model)))
    return answer;
  constexpr size_t maxQuoted = 120;
  std::string quoted;
  for (char character : reply.trim().take_front(maxQuoted))
    quoted += isPrint(character) ? character : ' ';
  return createStringError("it replied '" + quoted + "'");
}

Answer SmtOracle::ask(const Question &question) {
  Answer answer = askDiagrams(question);
  return answer.kind == Answer::Kind::Unknown ? askSolver(question) : answer;
}

Answer SmtOracle::askDiagrams(const Question &question) {
  constexpr size_t maxKept = 1 << 16;
  auto isLeaf = [&](Term term) { return question.isFree(term); };
  // The top bit stays clear of the set's own markers.
  uint64_t shape = (xxh3_64bits(shapeOf(question.goal, isLeaf)) >> 3) * 4 +
                   question.isOfTuples * 2 + question.wantsModel;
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
  if (auto known = replies.find(script); known != replies.end())
    return cantFail(readReply(known->second, question.wantsModel, leaves));

  constexpr unsigned attempts = 2;
  std::string failure;
  for (unsigned attempt = 0; attempt < attempts; ++attempt) {
    Expected<std::string> reply = solver.run(script);
    Expected<Answer> answer =
        reply ? readReply(*reply, question.wantsModel, leaves) : reply.takeError();
    if (answer) {
      keptBytes += script.size();
      replies[script] = std::move(*reply);
      return std::move(*answer);
    }
    failure = llvm::toString(answer.takeError());
    solver.restart();
  }
  undecided("Z3 failed twice on one question: " + failure);
}

} // namespace lanecheck
