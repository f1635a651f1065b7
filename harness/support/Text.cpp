#include "harness/support/Text.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace lanecheck {

std::string printable(StringRef text) {
  std::string result;
  for (char character : text) {
    if (isPrint(character) || !isASCII(character) || character == '\n' || character == '\t')
      result += character;
    else
      result += "\\x" + utohexstr(character, /*LowerCase=*/true, /*Width=*/2);
  }
  return json::isUTF8(result) ? result : json::fixUTF8(result);
}

std::string shellWord(StringRef text) {
  auto isPlain = [](char character) {
    return isAlnum(character) || StringRef("_-+=.,:/@%").contains(character);
  };
  if (!text.empty() && all_of(text, isPlain))
    return text.str();
  SmallVector<StringRef> pieces;
  text.split(pieces, '\'');
  return "'" + join(pieces, "'\\''") + "'";
}

std::string oneLine(StringRef text) { return filledIn(printable(text), {{"\n", "\\x0a"}}); }

std::string filledIn(StringRef text, ArrayRef<std::pair<StringRef, StringRef>> replacements) {
  std::string filled;
  while (!text.empty()) {
    const auto *found =
        find_if(replacements, [&](const auto &pair) { return text.consume_front(pair.first); });
    filled += found == replacements.end() ? text.take_front() : found->second;
    text = text.drop_front(found == replacements.end());
  }
  return filled;
}

std::string xmlText(StringRef text) {
  std::string escaped;
  raw_string_ostream out(escaped);
  printHTMLEscaped(printable(text), out);
  return escaped;
}

std::string markdownText(StringRef text) {
  std::string escaped;
  for (char character : printable(text)) {
    if (StringRef("\\`*_[]<>|&~#$@!").contains(character))
      escaped += '\\';
    escaped += character == '\n' ? ' ' : character;
  }
  return escaped;
}

std::string markdownBlock(StringRef text, StringRef language) {
  size_t run = 0, longestRun = 2;
  for (char character : text) {
    run = character == '`' ? run + 1 : 0;
    longestRun = std::max(longestRun, run);
  }
  return formatv("{0}{1}\n{2}\n{0}\n", std::string(longestRun + 1, '`'), language,
                 printable(text.rtrim()));
}

std::string shellCommand(ArrayRef<std::string> words) {
  return join(map_range(words, shellWord), " ");
}

std::string counted(uint64_t count, StringRef noun) {
  return formatv("{0:N} {1}{2}", count, noun, count == 1 ? "" : "s");
}

} // namespace lanecheck
