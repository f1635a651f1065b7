#include "harness/toolchain/Diagnosis.h"
#include "harness/toolchain/ForeignCode.h"
#include "harness/toolchain/ParsedAssembly.h"
#include "harness/toolchain/Ptxas.h"
#include "harness/toolchain/Worker.h"
#include "harness/toolchain/adapters/Adapters.h"

#include "llvm/ADT/StringExtras.h"

#include <map>

using namespace llvm;

namespace lanecheck {
namespace {

/// The given code as one target sees it.
struct Reading {
  /// Null if the code is IR.
  std::shared_ptr<const std::string> text;
  ParsedAssembly assembly;
  /// By symbol.
  StringMap<std::string> complaints;
};

class GivenCodeAdapter final : public Adapter {
public:
  explicit GivenCodeAdapter(const ToolchainOptions &options)
      : given(*options.given), worker(options) {}

  Expected<std::vector<Lowering>> lower(const LoweringRequest &request) override;

private:
  Expected<Reading> read(Target target);
  Lowering loweringOf(Reading &reading, StringRef function) const;

  const GivenCode &given;
  Worker worker;
  std::map<std::string, Reading> readings;
};

} // namespace

/// For each function that has an instruction that the assembler rejects, or calls one that has.
static StringMap<std::string> complaintsAbout(StringRef text,
                                              ArrayRef<protocol::Rejection> rejections) {
  std::vector<Definition> definitions = definitionsIn(text);
  StringMap<std::string> complaints;
  for (const auto &[line, message] : rejections)
    complaints.try_emplace(functionAtLine(definitions, line),
                           message + " (line " + utostr(line) + ")");
  for (size_t oldCount = 0; std::exchange(oldCount, complaints.size()) < complaints.size();)
    for (const Definition &caller : definitions)
      for (StringRef rest = caller.text; !(rest = rest.drop_until(isInSymbol)).empty();
           rest = rest.drop_while(isInSymbol))
        if (auto callee = complaints.find(rest.take_while(isInSymbol));
            callee != complaints.end() && !caller.name.empty())
          complaints.try_emplace(caller.name, callee->second);
  return complaints;
}

Expected<Reading> GivenCodeAdapter::read(Target target) {
  Reading reading = {given.text};
  if (given.language) {
    Expected<std::optional<std::string>> inside = assemblyInside(worker, *given.text, target);
    if (!inside)
      return createStringError(given.path + ": " + toString(inside.takeError()));
    if (!*inside)
      return Reading();
    reading.text = std::make_shared<std::string>(std::move(**inside));
  }
  StringRef text = *reading.text;
  if (Error error = ParsedAssembly::parse({text, given.path}, target).moveInto(reading.assembly))
    return error;
  Expected<std::vector<protocol::Rejection>> rejections =
      target.isAmd() ? rejectionsOfLlvm(worker, text, target)
                     : rejectionsOfPtxas(text, chipToAssemble(text, target), /*onlyNewForms=*/true);
  if (!rejections)
    return rejections.takeError();
  reading.complaints = complaintsAbout(text, *rejections);
  return reading;
}

Lowering GivenCodeAdapter::loweringOf(Reading &reading, StringRef function) const {
  if (!reading.text)
    return {.ir = {given.text, given.language.value_or(Language::LlvmIr)}};
  Expected<std::string> symbol = reading.assembly.symbolFor(function);
  if (!symbol)
    return {Lowering::Status::Undecided, given.path + " " + toString(symbol.takeError())};
  std::string complaint = reading.complaints.lookup(*symbol);
  // Where the text does not mark its functions, the instruction may be of any.
  if (complaint.empty())
    complaint = reading.complaints.lookup("");
  return {.status = complaint.empty() ? Lowering::Status::Lowered : Lowering::Status::Invalid,
          .message = complaint,
          .assembly = reading.text};
}

Expected<std::vector<Lowering>> GivenCodeAdapter::lower(const LoweringRequest &request) {
  Target target = request.configuration.target;
  if (!readings.contains(target.name())) {
    Expected<Reading> reading = read(target);
    if (!reading)
      return reading.takeError();
    readings.emplace(target.name(), std::move(*reading));
  }
  std::vector<Lowering> lowerings;
  lowerings.reserve(request.functions.size());
  for (const FunctionToLower &function : request.functions)
    lowerings.push_back(loweringOf(readings.at(target.name()), function.name));
  return lowerings;
}

std::unique_ptr<Adapter> givenCodeAdapter(const ToolchainOptions &options) {
  return std::make_unique<GivenCodeAdapter>(options);
}

} // namespace lanecheck
