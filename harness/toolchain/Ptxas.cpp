#include "harness/toolchain/Ptxas.h"

#include "harness/process/ChildProcess.h"
#include "harness/toolchain/Diagnosis.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

#include <mutex>

using namespace llvm;

namespace lanecheck {

static constexpr double secondsForPtxas = 60;

/// The chip, or else the next that `ptxas` knows. Empty if there is none, or no `ptxas`.
static StringRef nearestKnownChip(const Chip &chip) {
  static const std::string help =
      expectedToOptional(runProgram({"ptxas", "--help"})).value_or(Exit()).output;
  for (const Chip &candidate : allChips())
    if (&candidate >= &chip && StringRef(help).contains(("'" + candidate.name + "'").str()))
      return candidate.name;
  return "";
}

/// `add.s32 %r1, %r2, 5;` becomes `add.s32 %r,%r,0`: registers keep their class, numbers become 0,
/// and names become `_`.
static void appendForm(StringRef instruction, std::string &form) {
  auto isWordPart = [](char letter) { return isAlnum(letter) || letter == '_' || letter == '$'; };
  StringRef opcode = instruction.take_until(isSpace);
  if (opcode.starts_with("@"))
    return appendForm(instruction.drop_front(opcode.size()).ltrim(), form);
  form += opcode;
  for (StringRef rest = instruction.drop_front(opcode.size()); !rest.empty();) {
    StringRef word = rest.take_while(isWordPart);
    if (word.empty())
      form += rest.front();
    else if (form.back() == '%' || form.back() == '.')
      form += word.rtrim("0123456789");
    else
      form += isDigit(word.front()) ? '0' : '_';
    rest = rest.drop_front(std::max<size_t>(1, word.size()));
  }
}

/// Calls `action` with the form of each instruction, until it returns true.
static bool anyForm(StringRef function, const Chip &chip, function_ref<bool(StringRef)> action) {
  std::string form;
  for (StringRef line : split(function, '\n')) {
    line = line.split("//").first.trim();
    if (!line.ends_with(";") || line.starts_with("."))
      continue;
    form = chip.name;
    appendForm(line, form);
    if (action(form))
      return true;
  }
  return false;
}

/// The text with the bodies of all other functions blank, so that lines keep their numbers.
static std::string withBodiesOf(const StringSet<> &wanted, StringRef ptx,
                                ArrayRef<Definition> definitions) {
  std::string text = ptx.str();
  for (const Definition &function : definitions) {
    size_t open = function.text.find("\n{\n"), close = function.text.rfind("\n}");
    if (wanted.contains(function.name) || open == StringRef::npos || close == StringRef::npos)
      continue;
    auto start = text.begin() + (function.text.data() - ptx.data());
    std::replace_if(start + open + 2, start + close, [](char byte) { return byte != '\n'; }, ' ');
  }
  return text;
}

std::optional<protocol::Rejection> rejectionIn(StringRef line) {
  // ptxas FILE, line 12; error   : Arguments mismatch for instruction 'add'
  StringRef rest = line.split(", line ").second;
  unsigned number = 0;
  if (rest.consumeInteger(10, number) || rest.starts_with("; warning"))
    return std::nullopt;
  return protocol::Rejection{number, ("ptxas: " + rest.split(": ").second).str()};
}

std::vector<protocol::Rejection> rejectionsOfPtxas(StringRef ptx, const Chip &chip,
                                                   bool onlyNewForms) {
  static std::mutex mutex;
  static StringSet<> acceptedForms;
  std::string architecture = nearestKnownChip(chip).str();
  if (architecture.empty())
    return {};

  std::vector<Definition> definitions = definitionsIn(ptx);
  StringSet<> wanted;
  for (std::lock_guard lock(mutex); const Definition &function : definitions)
    if (!onlyNewForms ||
        anyForm(function.text, chip, [](StringRef form) { return !acceptedForms.contains(form); }))
      wanted.insert(function.name);

  // It stops at the first syntax error, so it runs again on the functions that are left.
  std::vector<protocol::Rejection> rejections;
  for (bool accepted = false; !accepted;) {
    size_t countBefore = wanted.size();
    if (wanted.empty())
      return rejections;
    std::optional<Exit> exit = expectedToOptional(runProgram(
        {"ptxas", "-arch=" + architecture, "-O0", "-c", "-o", "/proc/self/fd/1", "/proc/self/fd/0"},
        withBodiesOf(wanted, ptx, definitions), secondsForPtxas));
    if (!exit)
      return rejections;
    for (StringRef line : split(exit->errors, '\n'))
      if (std::optional<protocol::Rejection> rejection = rejectionIn(line);
          rejection && wanted.erase(functionAtLine(definitions, rejection->line)))
        rejections.push_back(std::move(*rejection));
    accepted = exit->succeeded();
    if (!accepted && wanted.size() == countBefore)
      return rejections;
  }

  if (onlyNewForms)
    for (std::lock_guard lock(mutex); const Definition &function : definitions)
      if (wanted.contains(function.name))
        anyForm(function.text, chip, [](StringRef form) {
          acceptedForms.insert(form);
          return false;
        });
  return rejections;
}

} // namespace lanecheck
