#include "tests/benchmarks/MutationScore.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace lanecheck {

bool MutationScore::add(const Mutation &mutation, Layer layer, const Judgement &judgement,
                        bool isReallyWrong, StringRef subject) {
  Verdict verdict = judgement.verdict;
  bool isHarmless = verdict == Verdict::Proved && !isReallyWrong;
  for (Row *row : {&rows[mutation.kind], &total}) {
    ++row->byLayer[static_cast<unsigned>(layer)];
    row->caught += isFinding(verdict);
    row->proved += isHarmless;
    row->tested += verdict == Verdict::Tested;
    row->undecided += verdict == Verdict::Undecided;
  }
  falseProofs += verdict == Verdict::Proved && isReallyWrong;
  wrongButTested += verdict == Verdict::Tested && isReallyWrong;
  if (isFinding(verdict) || isHarmless)
    return false;
  listed.push_back(formatv("mutant {0}, {1}{2}: {3}\n  {4}: {5}\n  {6}\n", mutants(),
                           nameOf(verdict), isReallyWrong ? ", but wrong in the larger run" : "",
                           judgement.reason, mutation.kind->name, mutation.describe(), subject));
  return true;
}

unsigned MutationScore::planted(const FaultKind &kind, Layer layer) const {
  auto row = rows.find(&kind);
  return row == rows.end() ? 0 : row->second.byLayer[static_cast<unsigned>(layer)];
}

void MutationScore::print(raw_ostream &out) const {
  for (const std::string &entry : listed)
    out << entry;
  constexpr const char *columns = "{0,-35}{1,7}{2,7}{3,7}{4,8}{5,8}{6,8}{7,10}\n";
  auto printRow = [&](StringRef name, const Row &row) {
    out << formatv(columns, name, row.byLayer[0], row.byLayer[1], row.byLayer[2], row.caught,
                   row.proved, row.tested, row.undecided);
  };
  out << formatv(columns, "kind", "IR", "PTX", "AMDGCN", "caught", "proved", "tested", "undecided");
  for (const auto &[kind, row] : rows)
    printRow(kind->name, row);
  printRow("all", total);

  unsigned killed = total.caught + total.proved;
  out << formatv("no mutants: {0} edits rejected, {1} that leave the assembly as it was\n",
                 rejected, unchanged)
      << formatv("wrong in the larger run: {0} proved, {1} tested\n", falseProofs, wrongButTested)
      << formatv("with the limits of a campaign: {0} more survivors\n", settledByCheck)
      << formatv("score: {0} of {1} mutants of {2} kinds caught or proved harmless, {3:P2}\n",
                 killed, mutants(), rows.size(), static_cast<double>(killed) / mutants());
}

} // namespace lanecheck
