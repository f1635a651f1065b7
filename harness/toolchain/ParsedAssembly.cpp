#include "harness/toolchain/ParsedAssembly.h"

#include "harness/support/FunctionNames.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace lanecheck {

bool isInSymbol(char character) {
  return isAlnum(character) || character == '_' || character == '$';
}

/// The mangled names of the functions that the text defines, by their bare C++ names.
static StringMap<SmallSetVector<StringRef, 1>> mangledFunctions(StringRef text,
                                                                const Assembly &assembly) {
  StringMap<SmallSetVector<StringRef, 1>> byBareName;
  for (size_t start = text.find("_Z"); start != StringRef::npos; start = text.find("_Z")) {
    StringRef symbol = text.substr(start).take_while(isInSymbol);
    text = text.substr(start + symbol.size());
    if (!assembly.find(symbol))
      continue;
    if (std::string name = bareNameOf(symbol); !name.empty())
      byBareName[name].insert(symbol);
  }
  return byBareName;
}

Expected<ParsedAssembly> ParsedAssembly::parse(MemoryBufferRef text, Target target) {
  ParsedAssembly parsed;
  parsed.text = text.getBuffer();
  if (Error error = parseAssembly(text, target).moveInto(parsed.assembly))
    return error;
  return parsed;
}

Expected<std::string> ParsedAssembly::symbolFor(StringRef function) {
  if (assembly->find(function))
    return function.str();
  if (!overloads)
    overloads = mangledFunctions(text, *assembly);
  ArrayRef<StringRef> symbols = (*overloads)[function].getArrayRef();
  if (symbols.size() == 1)
    return symbols.front().str();
  return createStringError(symbols.empty()
                               ? "does not define this function"
                               : "defines it more than once; name it " + join(symbols, " or "));
}

Expected<const Executable *> ParsedAssembly::find(StringRef function) {
  Expected<std::string> symbol = symbolFor(function);
  if (!symbol)
    return symbol.takeError();
  return assembly->find(*symbol);
}

} // namespace lanecheck
