// Each row of cases/expected.tsv is a test. Several are bugs of LLVM 22.1.8.
#include "tests/cli/Cli.h"

#include "harness/support/Files.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace testing;

namespace lanecheck {
namespace {

struct Row {
  std::string group, file, options, why;
  std::vector<std::string> allowed;
};

void PrintTo(const Row &row, std::ostream *out) { *out << row.why; }

std::vector<Row> readRows() {
  std::string table = cantFail(readFile(LANECHECK_SOURCE_DIR "/tests/cli/cases/expected.tsv"));
  std::vector<Row> rows;
  for (StringRef line : split(StringRef(table).trim(), '\n')) {
    if (line.starts_with("#"))
      continue;
    SmallVector<StringRef> columns, allowed;
    line.split(columns, '\t');
    columns[3].split(allowed, '|');
    rows.push_back({columns[0].str(), columns[1].str(), columns[2].str(), columns[4].str(),
                    std::vector<std::string>(allowed.begin(), allowed.end())});
  }
  return rows;
}

int exitStatusFor(StringRef verdict) {
  return verdict == "proved" || verdict == "tested" ? 0 : verdict == "declined" ? 3 : 1;
}

class ExpectedVerdicts : public Cli, public WithParamInterface<Row> {};

TEST_P(ExpectedVerdicts, AreGivenForEachTargetAndStrategy) {
  const Row &row = GetParam();
  StringRef options = row.options;
  Invocation check = run("lanecheck check --json cases/" + row.file + " " + options);
  EXPECT_THAT(check.all("verdict"),
              AllOf(SizeIs(Ge(std::max<size_t>(1, options.count("--target")) *
                              std::max<size_t>(1, options.count("--strategy")))),
                    Each(AnyOfArray(row.allowed))))
      << check.output << check.errors;
  EXPECT_EQ(check.status, exitStatusFor(row.allowed.front()));
}

INSTANTIATE_TEST_SUITE_P(Table, ExpectedVerdicts, ValuesIn(readRows()),
                         [](const TestParamInfo<Row> &info) {
                           const Row &row = info.param;
                           return row.group + "_" + sys::path::stem(row.file).str() + "_" +
                                  std::to_string(info.index);
                         });

} // namespace
} // namespace lanecheck
