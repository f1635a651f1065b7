#include "harness/toolchain/Ptxas.h"

#include "harness/process/ChildProcess.h"
#include "harness/toolchain/Diagnosis.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

#include <mutex>

using namespace llvm;

namespace lanecheck {

static constexpr double secondsForPtxas = 60;

StringRef ptxasArchitectureFor(const Chip &chip) {
  static const std::string help =
      expectedToOptional(runProgram({"ptxas", "--help"})).value_or(Exit()).output;
  auto isKnown = [](const Chip &candidate) {
    return StringRef(help).contains(("'" + candidate.name + "'").str());
  };
  if (isKnown(chip))
    return chip.name;
  // The features of a chip whose name ends in a letter need not be in a later one.
  if (!isDigit(chip.name.back()))
    return "";
  const Chip *next = nullptr;
  for (const Chip &candidate : allChips())
    if (candidate.version > chip.version && (!next || candidate.version < next->version) &&
        isKnown(candidate))
      next = &candidate;
  return next ? StringRef(next->name) : "";
}

bool hasPtxasFor(const Chip &chip) { return !ptxasArchitectureFor(chip).empty(); }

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

static void forEachForm(StringRef function, function_ref<void(const std::string &)> action) {
  std::string form;
  for (StringRef line : split(function, '\n')) {
    line = line.ltrim();
    if (line.starts_with(".") || line.starts_with("//"))
      continue;
    line = line.take_until([](char letter) { return letter == '/'; }).rtrim();
    if (!line.ends_with(";"))
      continue;
    form.clear();
    appendForm(line, form);
    action(form);
  }
}

namespace {

/// What `ptxas` has accepted in this process.
class AcceptedForms {
public:
  /// The functions with a new form. With `isOneEnough`, only the first to have each.
  StringSet<> functionsToCheck(ArrayRef<Definition> functions, const Chip &chip, bool isOneEnough) {
    std::scoped_lock lock(mutex);
    StringSet<> wanted, covered;
    for (const Definition &function : functions)
      forEachForm(function.text, [&](const std::string &form) {
        auto entry = chipsByForm.find(form);
        bool isKnown = entry != chipsByForm.end() && any_of(entry->second, [&](const Chip *other) {
                         return takesAllThat(chip, *other);
                       });
        if (!isKnown && (covered.insert(form).second || !isOneEnough))
          wanted.insert(function.name);
      });
    return wanted;
  }

  void add(StringRef function, const Chip &chip) {
    std::scoped_lock lock(mutex);
    forEachForm(function, [&](const std::string &form) { chipsByForm[form].insert(&chip); });
  }

private:
  /// PTX is forward compatible, but for the features of a chip whose name ends in a letter, and
  /// the warp instructions with no `.sync`, which end at sm_70.
  static bool takesAllThat(const Chip &chip, const Chip &other) {
    return &chip == &other || (other.version <= chip.version && isDigit(other.name.back()) &&
                               (other.version < 70) == (chip.version < 70));
  }

  std::mutex mutex;
  StringMap<SmallPtrSet<const Chip *, 4>> chipsByForm;
};

} // namespace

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
  return protocol::Rejection{number, (ptxasPrefix + rest.split(": ").second).str()};
}

namespace {
struct Outcome {
  bool isAccepted = false;
  std::vector<protocol::Rejection> rejections;
};
} // namespace

/// `ptxas` judges each instruction as it reads it. So where only the forms matter, a stray brace
/// at the end spares the far greater work of making code.
static Outcome runPtxas(std::string text, const std::string &architecture, bool onlyReads) {
  size_t strayLine = StringRef(text).count('\n') + 2;
  if (onlyReads)
    text += "\n}\n";
  std::optional<Exit> exit = expectedToOptional(runProgram(
      {"ptxas", "-arch=" + architecture, "-O0", "-c", "-o", "/proc/self/fd/1", "/proc/self/fd/0"},
      text, secondsForPtxas));
  Outcome outcome;
  if (!exit)
    return outcome;
  outcome.isAccepted = exit->succeeded();
  for (StringRef line : split(exit->errors, '\n')) {
    std::optional<protocol::Rejection> rejection = rejectionIn(line);
    if (rejection && rejection->line == strayLine)
      outcome.isAccepted = outcome.rejections.empty();
    else if (rejection)
      outcome.rejections.push_back(std::move(*rejection));
  }
  return outcome;
}

std::vector<protocol::Rejection> rejectionsOfPtxas(StringRef ptx, const Chip &chip,
                                                   bool onlyNewForms) {
  static AcceptedForms acceptedForms;
  std::string architecture = ptxasArchitectureFor(chip).str();
  if (architecture.empty())
    return {};

  std::vector<Definition> definitions = definitionsIn(ptx);
  StringSet<> wanted;
  if (onlyNewForms)
    wanted = acceptedForms.functionsToCheck(definitions, chip, /*isOneEnough=*/true);
  else
    wanted.insert_range(map_range(definitions, std::mem_fn(&Definition::name)));

  // It stops at the first syntax error, so it runs again on the functions that are left.
  std::vector<protocol::Rejection> rejections;
  for (bool isSample = onlyNewForms; !wanted.empty();) {
    Outcome outcome = runPtxas(withBodiesOf(wanted, ptx, definitions), architecture, onlyNewForms);
    if (outcome.isAccepted)
      break;
    // The functions that were left to another may have its fault too.
    if (std::exchange(isSample, false)) {
      wanted = acceptedForms.functionsToCheck(definitions, chip, /*isOneEnough=*/false);
      continue;
    }
    size_t countBefore = wanted.size();
    for (protocol::Rejection &rejection : outcome.rejections)
      if (wanted.erase(functionAtLine(definitions, rejection.line)))
        rejections.push_back(std::move(rejection));
    if (wanted.size() == countBefore)
      return rejections;
  }

  for (const Definition &function : definitions)
    if (onlyNewForms && wanted.contains(function.name))
      acceptedForms.add(function.text, chip);
  return rejections;
}

} // namespace lanecheck
