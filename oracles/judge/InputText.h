// Values and inputs as text. An input is one line, `in[0..23]=1 v[2]@5=-0 m@0..31=-1`; what it
// leaves out is 0. A name with no index or no lane stands for all of them.
#pragma once

#include "oracles/judge/Counterexample.h"

namespace lanecheck {

/// Reads back to the same bits. Floats are short decimals, and unusual NaNs are hex.
std::string formatValue(ScalarType type, Bits value);
std::string formatAllowed(ScalarType type, const Allowed &allowed);

struct ParsedValue {
  Bits bits = 0;
  /// False if bits were cut off, or a float became infinite or zero.
  bool fits = true;
};
std::optional<ParsedValue> parseValue(ScalarType type, llvm::StringRef text);

/// `0-3, 8, 10-11`, for numbers in rising order.
std::string formatRanges(llvm::ArrayRef<unsigned> numbers);

std::string formatInput(llvm::ArrayRef<InputValue> values);

/// Spaces and equals signs separate the entries, and a quoted LLVM name may hold them.
std::string withPlainCharacters(std::string name);

/// `v[0..3]@0..31:i8`, in its parts.
struct InputName {
  struct Range {
    uint64_t first = 0, last = 0;
    std::string text() const;
  };
  std::string owner;
  std::optional<Range> elements, lanes;
  uint64_t skew = 0, version = 0;
  /// Empty for any.
  std::string type;
};

struct InputEntry {
  InputName name;
  std::string value;
  /// As it was written.
  std::string text;
};

class InputEntries {
public:
  static llvm::Expected<InputEntries> parse(llvm::StringRef text);

  llvm::ArrayRef<InputEntry> all() const { return entries; }
  /// The last one counts: it says the most, or was written last.
  llvm::SmallVector<const InputEntry *, 2> naming(const Input &input, bool inAnyLane = false);

private:
  std::vector<InputEntry> entries;
  /// An entry with an index and no type is for the width that is read there first.
  llvm::StringMap<unsigned> firstWidths;
};

/// For a saved input, whose source may have changed since: what names nothing is passed over, and
/// integers are cut to their type.
llvm::Expected<Launch::InputValues> parseInput(llvm::StringRef text);

/// The same input, for the names that the parameters have at a later stage of lowering.
std::string renameInput(llvm::StringRef input, const Signature &from, const Signature &to);

} // namespace lanecheck
