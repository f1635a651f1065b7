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

Matrix::Table Matrix::table() const {
  using Names = std::set<std::string, decltype(&comesBefore)>;
  Names targets(comesBefore);
  std::map<std::pair<std::string, std::string>, Names> typesByLowering;
  for (const Key &key : make_first_range(cells)) {
    targets.insert(key.target);
    typesByLowering.try_emplace({key.op, key.strategy}, comesBefore).first->second.insert(key.type);
  }

  Table table{{targets.begin(), targets.end()}};
  for (const auto &[lowering, types] : typesByLowering)
    for (const std::string &type : types) {
      Row &row = table.rows.emplace_back(Row{lowering.first + " by " + lowering.second, type});
      for (const std::string &target : targets) {
        auto cell = cells.find({lowering.first, lowering.second, type, target});
        row.cells.push_back(cell == cells.end() ? VerdictCounts() : cell->second);
      }
    }
  return table;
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

  Table table = this->table();
  StringRef lowering;
  for (const Row &row : table.rows) {
    if (row.lowering != std::exchange(lowering, row.lowering)) {
      out << "\n" << row.lowering << "\n";
      for (unsigned line = 0; line < 3; ++line)
        printLine("", map_range(table.targets, [&](StringRef target) {
                    return std::move(headingOf(target)[line]);
                  }));
    }
    printLine(row.type, map_range(row.cells, signFor));
  }
  out << "\nThe worst over kinds and sizes:";
  for (StringRef name : verdictNames)
    out << "  " << signOf(*parseVerdict(name)) << " " << name;
  out << "\n";
}

} // namespace lanecheck
