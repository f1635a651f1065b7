#include "harness/support/FunctionNames.h"

#include "llvm/Demangle/Demangle.h"

#include <memory>

using namespace llvm;

namespace lanecheck {

using Printer = char *(ItaniumPartialDemangler::*)(char *, size_t *) const;

static std::string demangled(StringRef symbol, Printer part) {
  std::string terminated = symbol.str();
  ItaniumPartialDemangler demangler;
  if (demangler.partialDemangle(terminated.c_str()))
    return "";
  std::unique_ptr<char, decltype(&std::free)> name((demangler.*part)(nullptr, nullptr), std::free);
  return name ? name.get() : "";
}

std::string bareNameOf(StringRef symbol) {
  return demangled(symbol, &ItaniumPartialDemangler::getFunctionBaseName);
}

bool isCalled(StringRef symbol, StringRef name) {
  if (symbol == name)
    return true;
  std::string bare = bareNameOf(symbol);
  if (bare.empty())
    return false;
  std::string scope = demangled(symbol, &ItaniumPartialDemangler::getFunctionDeclContextName);
  std::string whole = demangled(symbol, &ItaniumPartialDemangler::getFunctionName);
  if (!scope.empty()) {
    whole.erase(0, (scope + "::").size());
    name.consume_front(scope + "::");
  }
  std::string compact = name.str();
  std::erase(compact, ' ');
  std::erase(whole, ' ');
  return compact == bare || compact == whole;
}

} // namespace lanecheck
