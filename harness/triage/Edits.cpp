#include "harness/triage/Edits.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/bit.h"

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

std::vector<std::string> withShorterVectors(StringRef text, Language language) {
  std::set<unsigned, std::greater<>> lengths;
  mapLengths(text, language, [&](unsigned length) { return *lengths.insert(length).first; });
  std::vector<std::string> texts;
  for (unsigned length : lengths)
    for (unsigned shorter : std::set{1U, 2U, 3U, 4U, length / 2, length - 1})
      if (shorter && shorter < length && (has_single_bit(shorter) || !has_single_bit(length)))
        texts.push_back(mapLengths(text, language,
                                   [&](unsigned old) { return old == length ? shorter : old; }));
  return texts;
}

} // namespace lanecheck
