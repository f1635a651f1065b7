#include "harness/check/LoweredCode.h"

#include "harness/check/Checker.h"
#include "harness/toolchain/ParsedAssembly.h"

using namespace llvm;

namespace lanecheck {

/// One of the last three is set.
struct LoweredCode::Entry {
  std::shared_ptr<const std::string> text;
  std::optional<ParsedAssembly> assembly;
  std::optional<SourceModule> ir;
  std::string problem;
};

LoweredCode::LoweredCode(SourceReader &reader) : reader(reader) {}
LoweredCode::~LoweredCode() = default;

LoweredCode::Entry &LoweredCode::entryFor(const std::shared_ptr<const std::string> &text,
                                          Target target) {
  std::unique_ptr<Entry> &entry = entries[{text.get(), target.name()}];
  if (!entry)
    entry = std::make_unique<Entry>(text);
  return *entry;
}

void LoweredCode::prune() {
  std::erase_if(entries, [](const auto &pair) { return pair.second->text.use_count() == 1; });
}

Expected<const Executable *> LoweredCode::inAssembly(const std::shared_ptr<const std::string> &text,
                                                     const Case &subject) {
  Target target = subject.configuration.target;
  Entry &entry = entryFor(text, target);
  if (!entry.assembly && entry.problem.empty())
    if (Error error = ParsedAssembly::parse({*text, "assembly"}, target).moveInto(entry.assembly))
      entry.problem = toString(std::move(error));
  if (!entry.assembly)
    return createStringError("the emitted code is not understood: " + entry.problem);
  Expected<const Executable *> code = entry.assembly->find(subject.function);
  if (!code)
    return createStringError("the emitted code " + toString(code.takeError()));
  return code;
}

Expected<const Executable *> LoweredCode::inIr(const SharedIr &ir, const Case &subject) {
  Entry &entry = entryFor(ir.text, subject.configuration.target);
  if (!entry.ir && entry.problem.empty())
    if (Error error =
            SourceModule::read(reader, {*ir.text, "lowered"}, ir.language).moveInto(entry.ir))
      entry.problem = toString(std::move(error));
  if (!entry.ir)
    return createStringError("the lowered IR is not understood: " + entry.problem);
  if (const SourceFunction *function = entry.ir->find(subject.function))
    return function;
  return createStringError("the lowered IR does not define this function");
}

} // namespace lanecheck
