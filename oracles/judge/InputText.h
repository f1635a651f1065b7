// Values and inputs as text. An input is one line, `in[0..23]=1 v[2]@5=-0`; what it leaves out is
// 0.
#pragma once

#include "oracles/judge/Counterexample.h"

namespace lanecheck {

/// Reads back to the same bits. Floats are short decimals, and unusual NaNs are hex.
std::string formatValue(ScalarType type, Bits value);
std::string formatAllowed(ScalarType type, const Allowed &allowed);

/// `0-3, 8, 10-11`, for numbers in rising order.
std::string formatRanges(llvm::ArrayRef<unsigned> numbers);

std::string formatInput(llvm::ArrayRef<InputValue> values);
llvm::Expected<Launch::InputValues> parseInput(llvm::StringRef text);

/// The same input, for the names that the parameters have at a later stage of lowering.
std::string renameInput(llvm::StringRef input, const Signature &from, const Signature &to);

} // namespace lanecheck
