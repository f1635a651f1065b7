#include "tests/benchmarks/Mutation.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace lanecheck {

std::string Mutation::applyTo(StringRef module) const {
  return std::string(module.begin(), line.begin()) + replacement +
         std::string(line.end(), module.end());
}

static std::string onOneLine(StringRef text) {
  SmallVector<StringRef> words;
  SplitString(text, words);
  return words.empty() ? "nothing" : "`" + join(words, " ") + "`";
}

std::string Mutation::describe() const { return onOneLine(line) + " -> " + onOneLine(replacement); }

std::vector<StringRef> instructionsOf(StringRef module, Layer layer) {
  std::vector<StringRef> lines;
  for (StringRef line : split(module.split(".amdgpu_metadata").first, '\n')) {
    line = line.split(layer == Layer::Ptx ? "//" : ";").first.rtrim();
    StringRef code = line.ltrim();
    if (code.size() < line.size() && (isAlpha(code[0]) || code[0] == '@' || code[0] == '%'))
      lines.push_back(code);
  }
  return lines;
}

/// Off by one, or by a factor of two.
static std::string numberNear(StringRef digits, std::mt19937_64 &random) {
  int64_t number = 0;
  if (digits.getAsInteger(0, number))
    return digits.str();
  auto bits = static_cast<uint64_t>(number);
  uint64_t nearby[] = {bits + 1, number ? bits - 1 : 2, number ? bits * 2 : 4,
                       number / 2 ? static_cast<uint64_t>(number / 2) : bits + 2};
  uint64_t chosen = nearby[random() % std::size(nearby)];
  return digits.starts_with("0x") ? "0x" + utohexstr(chosen, /*LowerCase=*/true)
                                  : itostr(static_cast<int64_t>(chosen));
}

static std::string expand(StringRef pattern, ArrayRef<StringRef> groups, std::mt19937_64 &random) {
  std::string text;
  while (!pattern.empty()) {
    if (pattern.consume_front("<")) {
      auto [list, rest] = pattern.split('>');
      SmallVector<StringRef> choices(split(list, ';'));
      text += expand(choices[random() % choices.size()], groups, random);
      pattern = rest;
    } else if (pattern[0] == '\\' || pattern[0] == '#') {
      StringRef group = groups[pattern[1] - '0'];
      text += pattern[0] == '#' ? numberNear(group, random) : group.str();
      pattern = pattern.drop_front(2);
    } else {
      text += pattern.front();
      pattern = pattern.drop_front();
    }
  }
  return text;
}

static const Regex &regexOf(StringRef pattern) {
  static StringMap<Regex> compiled;
  const Regex &regex = compiled.try_emplace(pattern, pattern).first->second;
  if (std::string problem; !regex.isValid(problem))
    reportFatalInternalError(pattern + ": " + problem);
  return regex;
}

/// Moves the first of the instructions, which are in their order.
static std::optional<Mutation> move(const FaultKind &kind, const MutationRule &rule,
                                    ArrayRef<StringRef> instructions) {
  constexpr size_t maxDistance = 12;
  StringRef line = instructions.front();
  if (!regexOf(rule.pattern).match(line))
    return std::nullopt;
  for (StringRef later : instructions.drop_front().take_front(maxDistance)) {
    StringRef passed(line.end(), later.end() - line.end());
    // Only a label, or the edge of a function, is not indented.
    if (regexOf("\n[^[:space:];]").match(passed))
      break;
    if (regexOf(rule.movesPast).match(later))
      return Mutation{
          &kind, {line.begin(), line.size() + passed.size()}, (passed + "\n\t" + line).str()};
  }
  return std::nullopt;
}

/// Edits one of the rule's matches in the line, if there is one.
static std::string edit(StringRef line, const MutationRule &rule, std::mt19937_64 &random) {
  const Regex &regex = regexOf(rule.pattern);
  SmallVector<SmallVector<StringRef>, 4> matches;
  SmallVector<StringRef> groups;
  for (StringRef rest = line; !rest.empty() && regex.match(rest, &groups);
       rest = rule.pattern.starts_with("^") ? "" : rest.substr(groups[0].end() - rest.begin()))
    matches.push_back(groups);
  if (matches.empty())
    return line.str();
  groups = matches[random() % matches.size()];
  return std::string(line.begin(), groups[0].begin()) + expand(rule.replacement, groups, random) +
         std::string(groups[0].end(), line.end());
}

std::optional<Mutation> drawMutation(const FaultKind &kind, Layer layer,
                                     ArrayRef<StringRef> instructions, std::mt19937_64 &random) {
  constexpr size_t maxLines = 150;
  SmallVector<const MutationRule *> rules;
  for (const MutationRule &rule : kind.rules)
    if (rule.layer == layer)
      rules.push_back(&rule);
  auto places = to_vector(seq(instructions.size()));
  llvm::shuffle(places.begin(), places.end(), random);
  llvm::shuffle(rules.begin(), rules.end(), random);
  for (size_t place : ArrayRef(places).take_front(maxLines))
    for (const MutationRule *rule : rules) {
      StringRef line = instructions[place];
      if (!rule->movesPast.empty()) {
        if (std::optional<Mutation> moved = move(kind, *rule, instructions.drop_front(place)))
          return moved;
      } else if (std::string changed = edit(line, *rule, random); changed != line) {
        return Mutation{&kind, line, changed};
      }
    }
  return std::nullopt;
}

} // namespace lanecheck
