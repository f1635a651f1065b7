#include "tests/benchmarks/Parts.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace lanecheck {
namespace {

using Parts = std::map<Part, std::vector<Occurrence>>;

SmallVector<StringRef> wordsOf(StringRef line, StringRef separators = " \t") {
  SmallVector<StringRef> words;
  SplitString(line, words, separators);
  return words;
}

StringRef span(StringRef first, StringRef last) {
  return {first.begin(), size_t(last.end() - first.begin())};
}

/// The line with its first number halved, and with 0 for it. Nothing if it has none.
std::vector<std::string> lowered(StringRef line, StringRef ending = "") {
  for (StringRef word : wordsOf(line, " \t,"))
    if (uint64_t number = 0; !word.getAsInteger(10, number)) {
      std::string before(line.begin(), word.begin()), after(word.end(), line.end());
      after += ending;
      return {(before + Twine(number / 2) + after).str(), (before + Twine(0) + after).str()};
    }
  return {};
}

//===- PTX ----------------------------------------------------------------===//

/// A type cannot be left out. The mutation benchmark changes them.
bool isType(StringRef suffix) {
  static const Regex type("^\\.(pred|v[248]|(b?f|[bsu])[0-9]+(x2)?)$");
  return type.match(suffix);
}

StringRef weakerSuffix(StringRef suffix) {
  return StringSwitch<StringRef>(suffix)
      .Case(".sys", ".gpu")
      .Cases({".gpu", ".cluster", ".gl"}, ".cta")
      .Case(".sc", ".acq_rel")
      .Cases({".acquire", ".release"}, ".relaxed")
      .Case(".acq_rel", ".acquire")
      .Case(".rn", ".rz")
      .Default("");
}

void addPtxInstruction(Parts &parts, StringRef line) {
  SmallVector<StringRef> words = wordsOf(line, " \t;");
  StringRef opcode = words[line.starts_with("@")];
  StringRef root = opcode.split('.').first;
  std::string name = root.str();
  for (StringRef rest = opcode.drop_front(root.size()); !rest.empty();) {
    StringRef suffix = rest.substr(0, rest.find('.', 1));
    rest = rest.drop_front(suffix.size());
    if (isType(suffix))
      continue;
    name += suffix;
    parts[{"PTX", (root + " " + suffix).str()}].push_back({suffix, {weakerSuffix(suffix).str()}});
  }
  parts[{"PTX", name}].push_back({line});
}

/// The first word stands for its line, unless it only qualifies what follows.
void addPtxDirectives(Parts &parts, StringRef line) {
  SmallVector<StringRef> words = wordsOf(line);
  for (auto [index, word] : enumerate(words)) {
    if (!word.starts_with(".") || isType(word))
      continue;
    Occurrence occurrence{word};
    if (word == ".align")
      occurrence = {span(word, words[index + 1]), {".align 1"}};
    else if (index == 0 && !is_contained({".visible", ".weak", ".extern"}, word))
      occurrence = {line, lowered(line)};
    bool isOfPointer = index && words[index - 1] == ".ptr";
    parts[{"PTX", (isOfPointer ? ".ptr " : "") + word.str()}].push_back(occurrence);
  }
}

void addPtxLine(Parts &parts, StringRef line, StringRef following) {
  // Every module must have these two.
  if (line.starts_with(".version") || line.starts_with(".target"))
    return;
  // The end of a body returns too.
  if (line == "ret;" && following.ltrim().starts_with("}"))
    return;
  if (line.starts_with("."))
    addPtxDirectives(parts, line);
  else if (line.ends_with(";") && (isLower(line[0]) || line[0] == '@'))
    addPtxInstruction(parts, line);
}

//===- AMDGCN -------------------------------------------------------------===//

/// The chips that share their counters, caches and cache bits.
StringRef familyOf(const Chip &chip) {
  static constexpr StringLiteral rdna[] = {"gfx10", "gfx11", "gfx12"};
  if (chip.generation() >= 10)
    return rdna[chip.generation() - 10];
  return chip.version >= 0x940 ? "gfx942" : chip.version == 0x90a ? "gfx90a" : "gfx9";
}

/// What a modifier is counted with: `global_load`, `s_waitcnt`, and `v` for all of the vector ALU.
StringRef groupOf(StringRef mnemonic) {
  if (mnemonic.starts_with("v_"))
    return "v";
  if (mnemonic.ends_with("_alu"))
    return mnemonic;
  return mnemonic.substr(0, mnemonic.find('_', mnemonic.find('_') + 1));
}

void addOperandModifiers(Parts &parts, StringRef operand) {
  static const Regex modified("^(-?)(\\|([^|]+)\\||sext\\((.+)\\)|[vs][[0-9])");
  SmallVector<StringRef> groups;
  if (!modified.match(operand, &groups))
    return;
  if (!groups[1].empty())
    parts[{"AMDGCN", "v neg"}].push_back({groups[1]});
  for (auto [name, inner] : {std::pair("v abs", groups[3]), {"v sext", groups[4]}})
    if (!inner.empty())
      parts[{"AMDGCN", name}].push_back({groups[2], {inner.str()}});
}

void addAmdgcnInstruction(Parts &parts, StringRef line, const Chip &chip) {
  static const Regex encoding("(_e32|_e64|_dpp|_sdwa)+$");
  static const Regex onlyOrders("^s_(wait|nop|barrier)|^v_nop|_(inv|wb)");
  static const Regex modifierAlone("^([a-z0-9_]+(cnt|id[01]|ctr_[a-z_]+)\\(|scope:|sc[01]$)");
  SmallVector<StringRef> words = wordsOf(line);
  StringRef mnemonic = words.front(), group = groupOf(mnemonic);
  parts[{onlyOrders.match(mnemonic) ? familyOf(chip) : "AMDGCN", encoding.sub("", mnemonic)}]
      .push_back({line});
  // Two instructions, or the fields of `s_delay_alu`.
  if (line.contains(" :: ") || line.contains(" | "))
    return;
  for (size_t index = 1; index < words.size(); ++index) {
    StringRef word = words[index];
    if (index == 1 ? !modifierAlone.match(word) : words[index - 1].ends_with(",")) {
      addOperandModifiers(parts, word);
      continue;
    }
    StringRef name = word.substr(0, word.find_first_of(":("));
    bool isWholeWait = words.size() == 2 && word.ends_with(")");
    Occurrence occurrence{isWholeWait ? line : word};
    // That is the default.
    if (word.ends_with("_mask:0xf"))
      occurrence.weaker = {(name + ":0xe").str()};
    bool isSameOnAllChips = group == "v" || name.starts_with("offset");
    parts[{isSameOnAllChips ? "AMDGCN" : familyOf(chip), (group + " " + name).str()}].push_back(
        occurrence);
  }
}

void addAmdgcnLine(Parts &parts, StringRef line, const Chip &chip) {
  StringRef first = wordsOf(line).front();
  if (first.starts_with(".") && !first.ends_with(":"))
    parts[{"AMDGCN", first.str()}].push_back({line, lowered(line)});
  else if (isLower(first[0]) && !first.ends_with(":"))
    addAmdgcnInstruction(parts, line, chip);
}

void addMetadataLine(Parts &parts, StringRef line, StringRef following) {
  // The next key takes over the dash of one that is deleted.
  StringRef gap =
      following.take_while(isSpace).take_front(line.consume_front("- ") ? StringRef::npos : 0);
  auto [key, value] = getToken(line);
  // A key with nothing after it only holds others.
  if (!key.ends_with(":") || value.empty())
    return;
  parts[{"AMDGCN", key.str()}].push_back({span(line, gap), lowered(line, gap)});
}

/// A setting that is off, as it is by default, has nothing to lose.
bool asksForNothing(StringRef line) {
  static const Regex off("^(- )?\\.(amdhsa_[a-z0-9_]+|[a-z_]+:) +(0|false)$");
  return off.match(line) && !line.starts_with(".amdhsa_ieee_mode");
}

} // namespace

Parts partsOf(StringRef assembly, Target target) {
  Parts parts;
  bool isMetadata = false;
  for (StringRef line : split(assembly, '\n')) {
    line = line.split(target.isAmd() ? ";" : "//").first.trim();
    if (line.empty() || (target.isAmd() && asksForNothing(line)))
      continue;
    StringRef following = assembly.substr(line.end() - assembly.begin());
    if (line.ends_with("amdgpu_metadata"))
      isMetadata = !isMetadata;
    else if (isMetadata)
      addMetadataLine(parts, line, following);
    else if (target.isAmd())
      addAmdgcnLine(parts, line, *target.chip);
    else
      addPtxLine(parts, line, following);
  }
  return parts;
}

std::string knockOut(StringRef assembly, ArrayRef<Occurrence> occurrences, Loss loss) {
  std::string edited;
  const char *copied = assembly.begin();
  for (const Occurrence &occurrence : occurrences) {
    edited.append(copied, occurrence.text.begin());
    if (auto form = static_cast<size_t>(loss); form < occurrence.weaker.size())
      edited += occurrence.weaker[form];
    copied = occurrence.text.end();
  }
  return edited.append(copied, assembly.end());
}

} // namespace lanecheck
