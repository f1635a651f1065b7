#include "oracles/explain/ExecutedCode.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace llvm;

namespace lanecheck {

static bool startsWithAny(StringRef text, std::initializer_list<StringRef> prefixes) {
  return any_of(prefixes, [&](StringRef prefix) { return text.starts_with(prefix); });
}

static bool containsAny(StringRef text, std::initializer_list<StringRef> parts) {
  return any_of(parts, [&](StringRef part) { return text.contains(part); });
}

static ExecutedCode::Role roleOf(StringRef mnemonic, StringRef operands) {
  if (startsWithAny(mnemonic, {"ld.", "ldu.", "ds_read"}) || mnemonic.contains("_load"))
    return ExecutedCode::Role::Load;
  if (startsWithAny(mnemonic, {"v_readlane", "v_readfirstlane", "shfl.sync.idx", "st.shared",
                               "ds_write", "ds_store"}) ||
      operands.contains("row_bcast"))
    return ExecutedCode::Role::Broadcast;
  return containsAny(mnemonic, {"shfl", "_dpp", "permlane", "permute", "swizzle"})
             ? ExecutedCode::Role::Exchange
             : ExecutedCode::Role::Other;
}

static bool writesFirstOperand(StringRef mnemonic) {
  return !startsWithAny(mnemonic, {"st.", "red.", "bar.sync", "bar.warp", "barrier.sync",
                                   "ds_write", "s_cmp", "s_bitcmp", "v_cmpx", "s_setpc"}) &&
         !mnemonic.contains("_store");
}

/// Accumulators, writes of a part of a register, and atomics, which may start with their address.
static bool readsFirstOperand(StringRef mnemonic, StringRef operands) {
  return !writesFirstOperand(mnemonic) || operands.contains("UNUSED_PRESERVE") ||
         containsAny(mnemonic, {"mac_", "writelane", "_swap", "_d16", "_atomic"});
}

/// `%r1`, `v1` and `s1` stand for themselves, `v1.l` for `v1`, and `v[2:3]` for `v2` and `v3`.
static void appendRegisters(StringRef text, std::vector<std::string> &registers) {
  auto isInWord = [](char character) {
    return isAlnum(character) || StringRef("%_$").contains(character);
  };
  while (!(text = text.drop_until(isInWord)).empty()) {
    StringRef word = text.take_while(isInWord);
    text = text.drop_front(word.size());
    bool isAmdFile = StringRef("vsa").contains(word.front());
    unsigned first = 0, last = 0;
    if (isAmdFile && word.size() == 1 && text.consume_front("[") &&
        !text.consumeInteger(10, first) && text.consume_front(":") &&
        !text.consumeInteger(10, last))
      for (unsigned number = first; number <= last; ++number)
        registers.push_back((word + Twine(number)).str());
    else if (isDigit(word.back()) &&
             (word.front() == '%' || (isAmdFile && all_of(word.drop_front(), isDigit))))
      registers.push_back(word.str());
  }
}

void ExecutedCode::add(unsigned line, StringRef statement) {
  Instruction instruction{line};
  auto [mnemonic, operands] = getToken(statement.ltrim("{} \t"));
  if (mnemonic.starts_with("@")) {
    appendRegisters(mnemonic, instruction.reads);
    std::tie(mnemonic, operands) = getToken(operands);
  }
  if (mnemonic.empty() || mnemonic.starts_with("."))
    return;
  operands = operands.trim();
  size_t endOfFirst = operands.find(operands.starts_with("{") ? '}' : ',');
  if (writesFirstOperand(mnemonic))
    appendRegisters(operands.substr(0, endOfFirst), instruction.writes);
  appendRegisters(operands.substr(readsFirstOperand(mnemonic, operands) ? 0 : endOfFirst),
                  instruction.reads);
  instruction.mnemonic = mnemonic;
  instruction.role = roleOf(mnemonic, operands);
  table.push_back(std::move(instruction));
}

ExecutedCode::ExecutedCode(StringRef assembly, Vendor vendor, ArrayRef<unsigned> lines) {
  assembly.split(text, '\n');
  std::vector<bool> ran(text.size() + 1);
  for (unsigned number : lines)
    if (number < ran.size())
      ran[number] = true;
  bool isAmd = vendor == Vendor::Amd;
  for (auto [index, whole] : enumerate(text))
    if (ran[index + 1])
      for (StringRef statement : split(whole.split(isAmd ? ";" : "//").first, isAmd ? "::" : ";"))
        add(index + 1, statement);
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
  StringSet<> live;
  unsigned peak = 0;
  for (const Instruction &instruction : reverse(table)) {
    for (const std::string &name : instruction.writes)
      live.erase(name);
    for (const std::string &name : instruction.reads)
      if (!startsWithAny(name, {"%p", "s"}))
        live.insert(name);
    peak = std::max(peak, live.size());
  }
  return peak;
}

unsigned ExecutedCode::loadsFeeding(unsigned line) const {
  StringSet<> needed;
  unsigned loads = 0;
  for (const Instruction &instruction : reverse(table)) {
    bool isNeeded = instruction.line == line;
    for (const std::string &name : instruction.writes)
      isNeeded |= needed.erase(name);
    if (isNeeded && instruction.role == Role::Load)
      ++loads;
    else if (isNeeded)
      needed.insert_range(instruction.reads);
  }
  return loads;
}

std::vector<const ExecutedCode::Instruction *> ExecutedCode::dependentsOf(unsigned line) const {
  StringSet<> reached;
  std::vector<const Instruction *> dependents;
  for (const Instruction &instruction : table) {
    bool depends =
        any_of(instruction.reads, [&](const std::string &name) { return reached.contains(name); });
    if (depends)
      dependents.push_back(&instruction);
    for (const std::string &name : instruction.writes)
      if (depends || instruction.line == line)
        reached.insert(name);
      else
        reached.erase(name);
  }
  return dependents;
}

} // namespace lanecheck
