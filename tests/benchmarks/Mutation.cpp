#include "tests/benchmarks/Mutation.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace lanecheck {
namespace {

struct Edit {
  StringLiteral kind, pattern, replacement;
};

constexpr Edit edits[] = {
    {"drop an instruction", ".+", ""},
    {"repeat an instruction", ".+", "\\0\n\\0"},
    {"drop a wait or barrier", ".*(s_wait|s_barrier|bar\\.).*", ""},
    {"swap the sources", ", ([^, ]+), ([^,; ]+)", ", \\2, \\1"},
    {"use one source twice", ", ([^, ]+), ([^,; ]+)", ", \\1, \\1"},
    {"min for max", "max", "min"},
    {"max for min", "min", "max"},
    {"subtract for add", "add", "sub"},
    {"or for xor", "xor", "or"},
    {"or for and", "and([._])", "or\\1"},
    {"unsigned for signed", "([._])[si](16|32|64)", "\\1u\\2"},
    {"signed for unsigned", "_u(16|32|64)", "_i\\1"},
    {"logical for arithmetic shift", "ashr(rev)?_i", "lshr\\1_b"},
    {"another comparison", "([._])(lt|gt|eq)([._])", "\\1le\\3"},
    {"round toward zero", "\\.rn\\.", ".rz."},
    {"flush denormals", "(add|mul|min|max)(\\.rn)?\\.f32", "\\1\\2.ftz.f32"},
    {"ignore NaN", "\\.NaN", ""},
    {"shuffle down", "\\.bfly", ".down"},
    {"drop a bound control", " bound_ctrl:[01]", ""},
    {"mask off a row", "row_mask:0xf", "row_mask:0x7"},
    {"take the other half", "WORD_1", "WORD_0"},
    // These two change a number, which no replacement text can.
    {"change a constant", "[ +:,[]([0-9]+)", ""},
    {"another register", "[ ,{](%[a-z]+|[vs])([0-9]+)", ""},
};

std::optional<std::string> applyTo(StringRef line, const Edit &edit, std::mt19937_64 &random) {
  Regex regex(edit.pattern);
  SmallVector<StringRef> numbers, groups;
  if (&edit < std::end(edits) - 2)
    return regex.match(line) ? std::optional(regex.sub(edit.replacement, line)) : std::nullopt;
  for (StringRef rest = line; regex.match(rest, &groups);
       rest = rest.drop_front(groups[0].end() - rest.begin()))
    numbers.push_back(groups.back());
  if (numbers.empty())
    return std::nullopt;
  StringRef digits = numbers[random() % numbers.size()];
  uint64_t number = 0;
  digits.getAsInteger(10, number);
  return std::string(line.begin(), digits.begin()) + utostr(number ^ uint64_t(1) << random() % 3) +
         std::string(digits.end(), line.end());
}

} // namespace

std::optional<Mutation> drawMutation(StringRef function, std::mt19937_64 &random) {
  SmallVector<StringRef> lines;
  function.split(lines, '\n');
  erase_if(lines, [](StringRef line) {
    return !line.starts_with("\t") || line.ltrim().empty() ||
           !(isAlpha(line.ltrim()[0]) || line.ltrim()[0] == '@');
  });
  // The edits of numbers fit most lines and have most variety, so they get a third of the draws.
  size_t kinds = std::size(edits);
  const Edit &edit = edits[random() % 3 ? random() % kinds : kinds - 1 - random() % 2];
  for (unsigned attempt = 0; attempt < 32 && !lines.empty(); ++attempt) {
    StringRef line = lines[random() % lines.size()];
    if (std::optional<std::string> changed = applyTo(line, edit, random);
        changed && *changed != line)
      return Mutation{edit.kind, line, *changed};
  }
  return std::nullopt;
}

} // namespace lanecheck
