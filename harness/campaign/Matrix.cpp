#include "harness/campaign/Matrix.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <set>

using namespace llvm;

namespace lanecheck {

Verdict worstOf(const VerdictCounts &counts) {
  SmallVector<Verdict> verdicts = counts.present();
  if (verdicts.size() > 1)
    erase(verdicts, Verdict::Declined);
  return verdicts.back();
}

char signOf(Verdict verdict) { return ".t-?WRICH"[static_cast<unsigned>(verdict)]; }

/// By name, with numbers in their order: `i8` before `i16`, `gfx90a` before `gfx1100`.
static bool comesBefore(StringRef a, StringRef b) {
  auto order = [](StringRef name) {
    return std::tuple(name.take_while(isAlpha), name.split(':').first.size(), name);
  };
  return order(a) < order(b);
}

std::vector<Matrix::Table> Matrix::tables() const {
  struct Axes {
    std::set<std::string, decltype(&comesBefore)> types{comesBefore}, targets{comesBefore};
  };
  std::map<std::pair<std::string, std::string>, Axes> axesByLowering;
  for (const Key &key : make_first_range(cells)) {
    Axes &axes = axesByLowering[{key.op, key.strategy}];
    axes.types.insert(key.type);
    axes.targets.insert(key.target);
  }

  std::vector<Table> tables;
  for (const auto &[lowering, axes] : axesByLowering) {
    const auto &[op, strategy] = lowering;
    Table &table = tables.emplace_back(
        Table{formatv("{0} by {1}", op, strategy), {axes.targets.begin(), axes.targets.end()}});
    for (const std::string &type : axes.types) {
      Row &row = table.rows.emplace_back(Row{type});
      for (const std::string &target : axes.targets) {
        auto cell = cells.find({op, strategy, type, target});
        row.cells.push_back(cell == cells.end() ? VerdictCounts() : cell->second);
      }
    }
  }
  return tables;
}

/// A column's heading in three short lines: `gfx`, `1100`, `w64`.
static std::array<std::string, 3> headingOf(StringRef target) {
  auto [chip, waveSize] = target.split(":wave");
  StringRef family = chip.take_while(isAlpha);
  return {family.str(), chip.drop_front(family.size()).ltrim('_').str(),
          waveSize.empty() ? "" : "w" + waveSize.str()};
}

void Matrix::print(raw_ostream &out) const {
  auto printLine = [&](StringRef label, const auto &columns) {
    std::string line = formatv("  {0,-5}", label);
    for (const std::string &column : columns)
      line += formatv("{0,5}", column);
    if (!StringRef(line).trim().empty())
      out << StringRef(line).rtrim() << "\n";
  };
  auto signFor = [](const VerdictCounts &cell) {
    return std::string(1, cell.total() ? signOf(worstOf(cell)) : ' ');
  };

  for (const Table &table : tables()) {
    out << "\n" << table.lowering << "\n";
    for (unsigned line = 0; line < 3; ++line)
      printLine(
          "", map_range(table.targets, [&](StringRef target) { return headingOf(target)[line]; }));
    for (const Row &row : table.rows)
      printLine(row.type, map_range(row.cells, signFor));
  }
  out << "\nThe worst over kinds and sizes:";
  for (StringRef name : verdictNames)
    out << "  " << signOf(*parseVerdict(name)) << " " << name;
  out << "\n";
}

} // namespace lanecheck
