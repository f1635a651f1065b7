#include "harness/triage/blame/Replay.h"

#include "harness/check/FileCases.h"
#include "harness/check/SourceFile.h"

#include "llvm/ADT/StringSet.h"

#include <set>

using namespace llvm;

namespace lanecheck {

Expected<Replayed> replayFile(Checker &checker, StringRef path, const CaseOptions &given,
                              Patience patienceWithHang) {
  Replayed replayed;
  StringSet<> planned;
  auto replay = [&](ModuleCases file) -> Error {
    for (Case &subject : file.cases) {
      planned.insert(subject.function);
      if (file.options.found == Verdict::Hang)
        subject.patience = patienceWithHang;
    }
    Expected<std::vector<Result>> results = checker.check(file.module, file.cases);
    if (!results)
      return results.takeError();
    if (file.options.foundByPtxas)
      doubtPassesWithoutPtxas(*results);
    std::set<Verdict> seen;
    for (Result &result : *results) {
      replayed.passes &= result.verdict <= Verdict::Tested;
      if (isFinding(result.verdict) && seen.insert(result.verdict).second)
        replayed.failures.push_back({withoutHeader(file.module.source->textToLower()),
                                     file.module.language, std::move(result)});
    }
    return Error::success();
  };
  if (Error error = forEachModuleOf(path, given, checker, replay))
    return error;
  if (Error error = requireWantedFunctions(given, planned))
    return error;
  return replayed;
}

} // namespace lanecheck
