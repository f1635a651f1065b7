#include "harness/triage/Replay.h"

#include "harness/check/SourceFile.h"

#include <set>

using namespace llvm;

namespace lanecheck {

Expected<Replayed> replayFile(Checker &checker, StringRef path, const CaseOptions &given,
                              Patience patienceWithHang) {
  Expected<SourceFile> file = SourceFile::read(path);
  if (!file)
    return file.takeError();
  Expected<CaseOptions> options = given.withHeaderOf(file->buffer());
  if (!options)
    return options.takeError();

  Replayed replayed;
  for (StringRef piece : file->pieces()) {
    std::string text = file->textOf(piece);
    Expected<SourceModule> module = checker.read({text, file->name}, file->language);
    if (!module)
      return module.takeError();
    Expected<std::vector<Case>> cases = planCases(*module, *options);
    if (!cases)
      return cases.takeError();
    if (options->found == Verdict::Hang)
      for (Case &subject : *cases)
        subject.patience = patienceWithHang;
    Expected<std::vector<Result>> results = checker.check(*module, *cases);
    if (!results)
      return results.takeError();
    if (options->foundByPtxas)
      doubtPassesWithoutPtxas(*results);
    std::set<Verdict> seen;
    for (Result &result : *results) {
      replayed.passes &= result.verdict <= Verdict::Tested;
      if (isFinding(result.verdict) && seen.insert(result.verdict).second)
        replayed.failures.push_back(
            {withoutHeader(module->source->textToLower()), file->language, std::move(result)});
    }
  }
  return replayed;
}

} // namespace lanecheck
