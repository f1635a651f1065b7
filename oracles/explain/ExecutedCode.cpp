#include "oracles/explain/ExecutedCode.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <map>

using namespace llvm;

namespace lanecheck {

ExecutedCode::ExecutedCode(StringRef assembly, ArrayRef<Effects> effects,
                           ArrayRef<unsigned> lines) {
  assembly.split(text, '\n');
  DenseSet<unsigned> ran(lines.begin(), lines.end());
  // A line may hold several, whose order stays.
  std::multimap<unsigned, Effects> byLine;
  for (const Effects &one : effects)
    if (ran.contains(one.line))
      byLine.emplace(one.line, one);
  append_range(table, make_second_range(byLine));
}

std::optional<AssemblyLine> ExecutedCode::line(unsigned number) const {
  if (number == 0 || number > text.size())
    return std::nullopt;
  SmallVector<StringRef> words;
  SplitString(text[number - 1], words);
  return AssemblyLine{number, join(words, " ")};
}

bool ExecutedCode::writesRegister(unsigned line) const {
  auto found = std::ranges::equal_range(table, line, {}, &Instruction::line);
  return any_of(found, [](const Instruction &instruction) { return !instruction.writes.empty(); });
}

unsigned ExecutedCode::peakLiveValues() const {
  DenseSet<unsigned> live;
  unsigned peak = 0;
  for (const Instruction &instruction : reverse(table)) {
    for (Effects::Register used : instruction.writes)
      live.erase(used.number);
    for (Effects::Register used : instruction.reads)
      if (used.holdsLaneValue)
        live.insert(used.number);
    peak = std::max(peak, live.size());
  }
  return peak;
}

unsigned ExecutedCode::loadsFeeding(unsigned line) const {
  DenseSet<unsigned> needed;
  unsigned loads = 0;
  for (const Instruction &instruction : reverse(table)) {
    bool isNeeded = instruction.line == line;
    for (Effects::Register used : instruction.writes)
      isNeeded |= needed.erase(used.number);
    if (isNeeded && instruction.role == Role::Load)
      ++loads;
    else if (isNeeded)
      needed.insert_range(map_range(instruction.reads, std::mem_fn(&Effects::Register::number)));
  }
  return loads;
}

std::vector<const ExecutedCode::Instruction *> ExecutedCode::dependentsOf(unsigned line) const {
  DenseSet<unsigned> reached;
  std::vector<const Instruction *> dependents;
  for (const Instruction &instruction : table) {
    bool depends = any_of(instruction.reads,
                          [&](Effects::Register used) { return reached.contains(used.number); });
    if (depends)
      dependents.push_back(&instruction);
    for (Effects::Register used : instruction.writes)
      if (depends || instruction.line == line)
        reached.insert(used.number);
      else
        reached.erase(used.number);
  }
  return dependents;
}

} // namespace lanecheck
