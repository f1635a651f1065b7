// `lanecheck explain`: for each function and target, its strategies side by side.
#include "harness/check/Explain.h"
#include "harness/check/FileCases.h"
#include "harness/check/SourceFile.h"
#include "harness/cli/Commands.h"
#include "harness/cli/SharedOptions.h"
#include "harness/support/Files.h"
#include "harness/support/Text.h"
#include "oracles/explain/Diagram.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace lanecheck {
namespace {

struct Column {
  Result result;
  std::shared_ptr<const std::string> assembly;
  Explanation explanation;

  StringRef strategy() const { return nameOf(result.subject.configuration.strategy); }
};

std::optional<OrderWitness> takeWitness(MutableArrayRef<Column> columns) {
  for (Column &column : columns)
    if (column.result.witness)
      return std::exchange(column.result.witness, std::nullopt);
  return std::nullopt;
}

std::optional<std::string> valueOn(const std::optional<OrderWitness> &witness,
                                   const Column &column) {
  if (witness)
    for (const auto &[strategy, value] : witness->byCandidate)
      if (strategy == column.strategy())
        return value;
  return std::nullopt;
}

json::Object jsonOf(const AssemblyLine &line) {
  return json::Object{{"line", line.number}, {"text", printable(line.text)}};
}

json::Object jsonOf(const Column &column, const std::optional<OrderWitness> &witness) {
  const Explanation &explanation = column.explanation;
  json::Object object = toJson(column.result);
  if (std::optional<std::string> value = valueOn(witness, column))
    object["witness"] = json::Object{{"input", printable(witness->input)},
                                     {"output", printable(witness->output)},
                                     {"in_sequence", witness->inSequence},
                                     {"value", *value}};
  if (!explanation.obstacle.empty()) {
    object["not_explained"] = printable(explanation.obstacle);
    return object;
  }
  object["output"] = printable(explanation.output);
  object["shape"] = nameOf(explanation.shape);
  object["inputs"] = explanation.elements;
  object["depth"] = explanation.depth;
  object["instructions"] = explanation.instructions;
  object["peak_live_values"] = explanation.peakLiveValues;
  object["remarks"] = json::Array(map_range(explanation.remarks, printable));
  if (explanation.firstStep) {
    object["first_step"] = jsonOf(*explanation.firstStep);
    object["loads_before_first_step"] = explanation.loadsBeforeFirstStep;
  }
  if (explanation.whyAstray.empty())
    return object;
  json::Array miscounts;
  for (const Miscount &miscount : explanation.miscounts)
    miscounts.push_back(json::Object{{"elements", printable(miscount.elements)},
                                     {"outputs", printable(miscount.outputs)},
                                     {"lanes", miscount.lanes},
                                     {"expected", miscount.expected},
                                     {"actual", miscount.actual}});
  object["miscounts"] = std::move(miscounts);
  json::Object astray = explanation.astray ? jsonOf(*explanation.astray) : json::Object();
  astray["why"] = printable(explanation.whyAstray);
  object["astray"] = std::move(astray);
  return object;
}

void printTable(ArrayRef<Column> columns, const std::optional<OrderWitness> &witness) {
  auto row = [&](StringRef label, function_ref<std::string(const Column &)> cell) {
    std::string line = formatv("  {0,-24}", label);
    for (const Column &column : columns)
      line += formatv("{0,-16} ", printable(cell(column)));
    outs() << StringRef(line).rtrim() << "\n";
  };
  auto fact = [&](StringRef label, function_ref<std::string(const Explanation &)> cell) {
    row(label, [&](const Column &column) {
      return column.explanation.obstacle.empty() ? cell(column.explanation) : "-";
    });
  };
  auto number = [&](StringRef label, unsigned Explanation::*field) {
    fact(label, [&](const Explanation &explanation) { return utostr(explanation.*field); });
  };
  row("strategy", [](const Column &column) { return column.strategy().str(); });
  row("verdict", [](const Column &column) { return nameOf(column.result.verdict).str(); });
  if (none_of(columns, [](const Column &column) { return column.explanation.obstacle.empty(); }))
    return;
  fact("output", [](const Explanation &explanation) { return explanation.output; });
  fact("shape", [](const Explanation &explanation) { return nameOf(explanation.shape).str(); });
  number("inputs", &Explanation::elements);
  number("depth", &Explanation::depth);
  number("instructions", &Explanation::instructions);
  number("peak live values", &Explanation::peakLiveValues);
  fact("loads before first step", [](const Explanation &explanation) {
    return explanation.firstStep ? utostr(explanation.loadsBeforeFirstStep) : "-";
  });
  if (!witness)
    return;
  row("result on the witness",
      [&](const Column &column) { return valueOn(witness, column).value_or("-"); });
  outs() << "\n  witness: " << printable(witness->input) << "\n    In sequence, "
         << printable(witness->output) << " is " << witness->inSequence
         << ". The source allows each of these results.\n";
}

void printDetails(const Column &column, bool withListing) {
  constexpr size_t mostMiscounts = 8;
  const Result &result = column.result;
  const Explanation &explanation = column.explanation;
  auto say = [](const Twine &line) { outs() << "    " << printable(line.str()) << "\n"; };
  auto quote = [](const AssemblyLine &line) {
    return "line " + utostr(line.number) + ": " + line.text;
  };

  outs() << "\n  " << column.strategy() << (result.reason.empty() ? "" : ": ")
         << printable(result.reason) << "\n";
  if (!result.input.empty())
    say("input: " + result.input);
  if (result.stage)
    say("stage: " + placeOf(result));
  if (!explanation.obstacle.empty())
    say("not explained: " + explanation.obstacle);
  if (explanation.firstStep)
    say("first step, " + quote(*explanation.firstStep));
  for (const std::string &note : concat<const std::string>(explanation.remarks, result.notes))
    say("note: " + note);
  for (const Miscount &miscount : ArrayRef(explanation.miscounts).take_front(mostMiscounts))
    say(miscount.sentence());
  if (explanation.miscounts.size() > mostMiscounts)
    say("and " + Twine(explanation.miscounts.size() - mostMiscounts) + " more, which --json lists");
  if (explanation.astray) {
    say("first astray, " + quote(*explanation.astray));
    say("  " + explanation.whyAstray);
  } else if (!explanation.whyAstray.empty()) {
    say("no instruction is blamed: " + explanation.whyAstray);
  }

  if (!withListing || !column.assembly)
    return;
  outs() << "\n";
  unsigned number = 0;
  for (StringRef line : split(StringRef(*column.assembly).rtrim(), '\n')) {
    ++number;
    bool isAstray = explanation.astray && explanation.astray->number == number;
    say(formatv("{0}{1,5}  {2}", isAstray ? ">" : " ", number, line));
  }
}

class ExplainCommand final : public Command {
public:
  ExplainCommand()
      : Command("explain", "Show how the emitted code combines lanes, and where it goes wrong") {}
  void declare(Syntax &syntax) override;
  Expected<ExitStatus> run() override;

private:
  Error explainModule(Checker &checker, const ModuleCases &planned);
  static Expected<std::vector<Column>> columnsOf(Checker &checker, const SourceModule &module,
                                                 ArrayRef<Case> cases);
  void print(StringRef fileName, MutableArrayRef<Column> columns) const;
  Error writeDiagrams() const;

  std::string path, svgPath;
  CaseOptions caseOptions{.followsRecordedToolchain = true};
  CheckerOptions checkerOptions{.isThorough = true};
  /// Taken so that a `check` command line works here. One file needs only one worker.
  unsigned jobs = 0;
  bool json = false, withListing = false;

  /// The strategies of each function on each target.
  std::vector<std::vector<Column>> tables;
};

void ExplainCommand::declare(Syntax &syntax) {
  syntax.option("FILE", "",
                "A source as check takes it, or a finding's folder; - is standard input",
                textInto(path), Syntax::Times::Once);
  declareCaseOptions(syntax, caseOptions);
  declareFunctionOptions(syntax, caseOptions);
  declareGivenCode(syntax, checkerOptions.toolchain);
  syntax.option("--svg", "PATH",
                "Draw the lanes and steps: all in one FILE.svg, or in a folder,\n"
                "with a file for each function and target",
                textInto(svgPath));
  syntax.flag("--listing", "Print the assembly too, with its line numbers", withListing);
  declareCheckerOptions(syntax, checkerOptions);
  declareJobs(syntax, jobs);
  declareJson(syntax, json);
  syntax.examples("  lanecheck explain sum.ll --target sm_90\n"
                  "  lanecheck explain sum.mlir --target gfx942 --block 24 --svg lanes.svg\n"
                  "  lanecheck explain lanecheck-out/findings/ID --listing");
}

Expected<ExitStatus> ExplainCommand::run() {
  if (Error error = checkerOptions.toolchain.validate())
    return error;
  Expected<std::vector<std::string>> found = findSourceFiles(path);
  if (!found)
    return found.takeError();
  if (found->size() != 1)
    return createStringError(path + " holds " + counted(found->size(), "file") + "; name one");

  Checker checker(checkerOptions);
  if (Error error =
          forEachModuleOf(found->front(), caseOptions, checker, [&](const ModuleCases &planned) {
            return explainModule(checker, planned);
          }))
    return error;
  StringSet<> explained;
  for (ArrayRef<Column> columns : tables)
    explained.insert(columns.front().result.subject.function);
  if (Error error = requireWantedFunctions(caseOptions, explained))
    return error;
  if (tables.empty())
    return createStringError(found->front() + " has no function to explain");
  if (!svgPath.empty())
    if (Error error = writeDiagrams())
      return error;

  bool isUndecided = false, isAllDeclined = true;
  for (const std::vector<Column> &columns : tables)
    for (const Column &column : columns) {
      if (isFinding(column.result.verdict))
        return ExitStatus::Finding;
      isUndecided |= column.result.verdict == Verdict::Undecided;
      isAllDeclined &= column.result.verdict == Verdict::Declined;
    }
  return isUndecided || isAllDeclined ? ExitStatus::NotChecked : ExitStatus::Clean;
}

Error ExplainCommand::explainModule(Checker &checker, const ModuleCases &planned) {
  for (ArrayRef<Case> rest = planned.cases; !rest.empty();) {
    ArrayRef<Case> group = rest.take_while([&](const Case &subject) {
      return subject.function == rest.front().function &&
             subject.configuration.target == rest.front().configuration.target;
    });
    rest = rest.drop_front(group.size());
    Expected<std::vector<Column>> columns = columnsOf(checker, planned.module, group);
    if (!columns)
      return columns.takeError();
    print(planned.fileName, *columns);
    tables.push_back(std::move(*columns));
  }
  return Error::success();
}

Expected<std::vector<Column>>
ExplainCommand::columnsOf(Checker &checker, const SourceModule &module, ArrayRef<Case> cases) {
  std::vector<Lowering> lowerings;
  if (Error error = checker.lower(module, cases).moveInto(lowerings))
    return error;
  std::vector<Result> results = checker.judge(module, cases, lowerings);
  // A finding may be of another block than the first, with code of its own.
  for (auto [subject, result, lowering] : zip_equal(cases, results, lowerings))
    if (result.subject.block != subject.block) {
      Expected<std::vector<Lowering>> again = checker.lower(module, result.subject);
      if (!again)
        return again.takeError();
      lowering = std::move(again->front());
    }
  std::vector<Column> columns;
  for (auto [result, lowering] : zip_equal(results, lowerings))
    columns.push_back(
        {result, lowering.assembly, explainResult(module, result, lowering.assembly.get())});
  return columns;
}

void ExplainCommand::print(StringRef fileName, MutableArrayRef<Column> columns) const {
  std::optional<OrderWitness> witness = takeWitness(columns);
  if (json) {
    for (const Column &column : columns) {
      json::Object object = jsonOf(column, witness);
      object["file"] = printable(fileName);
      if (withListing && column.assembly)
        object["assembly"] = printable(*column.assembly);
      printJsonLine(std::move(object));
    }
    return;
  }
  const Result &first = columns.front().result;
  outs() << (tables.empty() ? "@" : "\n@") << printable(first.subject.function) << " on "
         << first.subject.configuration.target.name() << ", block " << first.subject.block.name()
         << (first.reductions.empty() ? "" : ": ") << printable(join(first.reductions, ", "))
         << "\n\n";
  printTable(columns, witness);
  for (const Column &column : columns)
    printDetails(column, withListing);
  outs().flush();
}

Error ExplainCommand::writeDiagrams() const {
  constexpr size_t longestName = 100;
  bool isOneFile =
      StringRef(svgPath).ends_with_insensitive(".svg") && !sys::fs::is_directory(svgPath);
  std::vector<Panel> panels;
  StringMap<unsigned> uses;
  for (const std::vector<Column> &columns : tables) {
    for (const Column &column : columns)
      panels.push_back({titleOf(column.result), &column.explanation});
    if (isOneFile)
      continue;
    // A function's name must not choose the folder.
    const Case &subject = columns.front().result.subject;
    std::string name =
        subject.function.substr(0, longestName) + "-" + subject.configuration.target.name();
    std::ranges::replace_if(
        name, [](char character) { return !isAlnum(character) && character != '-'; }, '_');
    if (unsigned count = ++uses[StringRef(name).lower()]; count > 1)
      name += "." + utostr(count);
    if (Error error = writeFile(svgPath + "/" + name + ".svg", drawDiagram(panels)))
      return error;
    panels.clear();
  }
  return isOneFile ? writeFile(svgPath, drawDiagram(panels)) : Error::success();
}

} // namespace

std::unique_ptr<Command> explainCommand() { return std::make_unique<ExplainCommand>(); }

} // namespace lanecheck
