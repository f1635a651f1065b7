#include "harness/triage/reduce/Edits.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/Regex.h"

#include <set>

using namespace llvm;

namespace lanecheck {

/// Rewrites the length in each `vector<8x`, or in each `<8 x` and the `.v8` of an intrinsic's name.
static std::string mapLengths(StringRef text, Language language,
                              function_ref<unsigned(unsigned)> map) {
  std::string mapped;
  while (!text.empty()) {
    StringRef digits = text.take_while(isDigit), before = mapped;
    unsigned length = 0;
    if (digits.getAsInteger(10, length)) {
      mapped += text.front();
      text = text.drop_front();
      continue;
    }
    text = text.drop_front(digits.size());
    bool isLength =
        language == Language::Mlir
            ? before.ends_with("vector<")
            : (before.ends_with("<") && text.starts_with(" x ")) || before.ends_with(".v");
    mapped += isLength ? utostr(map(length)) : digits.str();
  }
  return mapped;
}

/// Cuts each constant `<i8 1, i8 2, ...>` of that length down to its first, or its last, elements.
static std::string cutConstants(StringRef text, unsigned length, unsigned shorter,
                                bool keepsFirst) {
  std::string cut;
  while (text.contains('<')) {
    auto [before, rest] = text.split('<');
    cut.append(before).append("<");
    text = rest;
    StringRef list = rest.take_until([](char letter) { return letter == '<' || letter == '>'; });
    SmallVector<StringRef> elements(split(list, ", "));
    if (elements.size() != length)
      continue;
    ArrayRef<StringRef> all = elements;
    cut += join(keepsFirst ? all.take_front(shorter) : all.take_back(shorter), ", ");
    text = rest.drop_front(list.size());
  }
  return cut.append(text);
}

static std::set<unsigned, std::greater<>> lengthsIn(StringRef text, Language language) {
  std::set<unsigned, std::greater<>> lengths;
  mapLengths(text, language, [&](unsigned length) { return *lengths.insert(length).first; });
  return lengths;
}

std::vector<std::string> withLongerVectors(StringRef text) {
  constexpr unsigned longEnough = 32;
  std::vector<std::string> texts;
  for (unsigned length : lengthsIn(text, Language::LlvmIr))
    if (length < longEnough)
      texts.push_back(mapLengths(text, Language::LlvmIr,
                                 [&](unsigned old) { return old == length ? 2 * old : old; }));
  return texts;
}

std::vector<std::string> withShorterVectors(StringRef text, Language language) {
  std::vector<std::string> texts;
  for (unsigned length : lengthsIn(text, language))
    for (unsigned shorter : std::set{1U, 2U, 3U, 4U, length / 2, length - 1})
      if (shorter && shorter < length && (has_single_bit(shorter) || !has_single_bit(length)))
        for (bool keepsFirst : {true, false}) {
          std::string mapped = mapLengths(
              text, language, [&](unsigned old) { return old == length ? shorter : old; });
          if (language == Language::LlvmIr)
            mapped = cutConstants(mapped, length, shorter, keepsFirst);
          if (!is_contained(texts, mapped))
            texts.push_back(std::move(mapped));
        }
  return texts;
}

/// Rewrites each word. A name is one word, with its sign and its dots.
static std::string mapWords(StringRef text, function_ref<std::string(StringRef)> map) {
  auto isOfWord = [](char letter) { return isAlnum(letter) || StringRef("%@._").contains(letter); };
  std::string mapped;
  while (!text.empty()) {
    StringRef word = text.take_while(isOfWord);
    mapped += word.empty() ? text.take_front().str() : map(word);
    text = text.drop_front(std::max<size_t>(word.size(), 1));
  }
  return mapped;
}

/// Any float type takes a constant that is spelled as a double, if it can hold it.
static std::string spelledAsDouble(StringRef word) {
  uint16_t bits = 0;
  if (!(word.starts_with("0xH") || word.starts_with("0xR")) ||
      word.drop_front(3).getAsInteger(16, bits))
    return word.str();
  APFloat value(word[2] == 'H' ? APFloat::IEEEhalf() : APFloat::BFloat(), APInt(16, bits));
  return "0x" + utohexstr(bit_cast<uint64_t>(value.convertToDouble()), /*LowerCase=*/false, 16);
}

static SmallVector<StringRef, 2> plainerTypes(StringRef word, bool hasDenormalMode) {
  // Each of the two follows a denormal mode in its own way, and has its own faults there.
  if (word == "bfloat" && !hasDenormalMode)
    return {"float", "half"};
  if (word == "bfloat" || word == "half" || word == "double")
    return {"float"};
  unsigned width = 0;
  if (!word.consume_front("i") || word.getAsInteger(10, width) || width == 1 || width == 32)
    return {};
  if (width == 64)
    return {"i32"};
  return {"i32", "i64"};
}

/// Only a `bitcast` may go from a type to the same.
static std::string withoutIdleCasts(std::string text) {
  static const Regex idleCast(
      "= ([sz]ext|trunc|fpext|fptrunc)( [a-z]+)* (<[^>]*>|[a-z0-9]+) (%[^ ]+) to \\3\n");
  while (idleCast.match(text))
    text = idleCast.sub("= bitcast \\3 \\4 to \\3\n", text);
  return text;
}

std::vector<std::string> withPlainerTypes(StringRef text) {
  // The parser works out alignments, and the types in an intrinsic's name, by itself.
  static const Regex typeSuffix("(@llvm\\.[a-z0-9_.]*)\\.(v[0-9]+)?(i|f|bf)[0-9]+\\("),
      alignment(", align [0-9]+");
  std::string general = text.str();
  while (typeSuffix.match(general))
    general = typeSuffix.sub("\\1(", general);
  while (alignment.match(general))
    general = alignment.sub("", general);

  std::set<StringRef> words;
  general = mapWords(general, spelledAsDouble);
  mapWords(general, [&](StringRef word) { return words.insert(word).first->str(); });
  std::vector<std::string> texts;
  for (StringRef type : words)
    for (StringRef plainer : plainerTypes(type, text.contains("denormal-fp-math")))
      texts.push_back(withoutIdleCasts(mapWords(
          general, [&](StringRef word) { return (word == type ? plainer : word).str(); })));
  return texts;
}

} // namespace lanecheck
