#include "harness/triage/write/Finding.h"

#include "harness/check/CaseOptions.h"
#include "harness/check/Explain.h"
#include "harness/toolchain/StockCommands.h"
#include "harness/triage/write/BugReport.h"
#include "harness/triage/write/TritonReproducer.h"
#include "oracles/explain/Diagram.h"

#include <map>

using namespace llvm;

namespace lanecheck {

std::string caseFileOf(const Failure &failure) {
  return headerOf(failure.result, failure.language) + failure.text;
}

Expected<std::vector<NamedFile>> filesOf(Checker &checker, const Failure &failure,
                                         StringRef title) {
  Expected<SourceModule> module = checker.read({failure.text, "case"}, failure.language);
  if (!module)
    return module.takeError();
  Expected<Exhibit> exhibit = exhibitOf(checker, *module, failure);
  if (!exhibit)
    return exhibit.takeError();
  const Lowering &lowering = exhibit->lowering;
  const ToolchainOptions &toolchain = checker.toolchain().options;
  Explanation explanation = explainResult(*module, failure.result, lowering.assembly.get());

  Expected<Reproducer> reproducer =
      toolchain.triton.empty()
          ? reproducerOf(failure, *exhibit,
                         module->find(failure.result.subject.function)->signature, toolchain, title)
          : tritonReproducerOf(failure, *module, lowering, toolchain.triton);
  if (!reproducer)
    return reproducer.takeError();
  auto &[commands, files] = *reproducer;
  files.push_back({("case." + extensionOf(failure.language)).str(), caseFileOf(failure)});
  files.push_back({"report.md", bugReportOf(failure, *exhibit, explanation, title,
                                            nameOf(toolchain), commands)});
  if (std::optional<NamedFile> test =
          litTestOf(failure, *exhibit, descriptionOf(failure, *exhibit)))
    files.push_back(std::move(*test));
  if (lowering.assembly)
    files.push_back({"assembly.s", *lowering.assembly});
  if (explanation.obstacle.empty())
    files.push_back({"lanes.svg", drawDiagram(Panel{titleOf(failure.result), &explanation})});

  std::map<std::string, const Stage *> lastOfEachName;
  for (const Stage &stage : lowering.stages)
    lastOfEachName[fileNameOf(stage)] = &stage;
  for (const auto &[fileName, stage] : lastOfEachName)
    files.push_back({fileName, stage->text});
  if (toolchain.triton.empty())
    files.push_back(
        {"lower.sh", "#!/bin/sh\n# Run it in this folder.\nset -e\n" + stockCommands(lowering)});
  return std::move(files);
}

} // namespace lanecheck
