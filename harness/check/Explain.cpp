#include "harness/check/Explain.h"

#include "harness/toolchain/ParsedAssembly.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace lanecheck {

Explanation explainResult(const SourceModule &module, const Result &result,
                          const std::string *assembly) {
  if (!assembly || (result.verdict > Verdict::Tested && result.verdict != Verdict::WrongCode &&
                    result.verdict != Verdict::Race))
    return {.obstacle = result.verdict == Verdict::Undecided ? "the case is undecided"
                                                             : "there is no assembly to follow"};
  if (result.isOnlyInIr)
    return {.obstacle = "the assembly does not show this fault"};
  const Case &subject = result.subject;
  Target target = subject.configuration.target;
  Expected<ParsedAssembly> parsed = ParsedAssembly::parse({*assembly, "assembly"}, target);
  if (!parsed)
    return {.obstacle = toString(parsed.takeError())};
  const Executable *code = nullptr;
  if (Error error = parsed->find(subject.function).moveInto(code))
    return {.obstacle = "the assembly " + toString(std::move(error))};
  return explain(trialOf(module, result), *code, *assembly, parsed->effects(), result);
}

Trial trialOf(const SourceModule &module, const Result &result) {
  const SourceFunction *function = module.find(result.subject.function);
  return {.signature = &function->signature,
          .source = function,
          .target = result.subject.configuration.target,
          .block = result.subject.block,
          .environment = result.environment};
}

std::string titleOf(const Result &result) {
  const Case &subject = result.subject;
  return formatv("@{0} on {1}, {2}, block {3}: {4}", subject.function,
                 subject.configuration.target.name(), nameOf(subject.configuration.strategy),
                 subject.block.name(), nameOf(result.verdict));
}

} // namespace lanecheck
