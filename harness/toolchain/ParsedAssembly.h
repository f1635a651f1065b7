// Assembly, ready to run, in which a source's function can be looked up.
#pragma once

#include "oracles/machine/Assembly.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringMap.h"

namespace lanecheck {

class ParsedAssembly {
public:
  /// The text must outlive the result. Malformed text gives `name:line:column: error: ...`.
  static llvm::Expected<ParsedAssembly> parse(llvm::MemoryBufferRef text, Target target);

  /// Functions pair by name, and a source's `sum` also pairs with a C++ `ns::sum<float>(...)` if
  /// there is only one. An error goes on from the file's name: "does not define this function".
  llvm::Expected<std::string> symbolFor(llvm::StringRef function);
  llvm::Expected<const Executable *> find(llvm::StringRef function);
  std::vector<Effects> effects() const { return assembly->effects(); }

private:
  llvm::StringRef text;
  std::unique_ptr<Assembly> assembly;
  /// The mangled names, by their bare ones. Made when first needed.
  std::optional<llvm::StringMap<llvm::SmallSetVector<llvm::StringRef, 1>>> overloads;
};

bool isInSymbol(char character);

} // namespace lanecheck
