#include "harness/gate/IrListing.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;

namespace lanecheck {

/// Splits off the first `@name`, `#1` or `!1`, and what is before it.
static std::pair<StringRef, StringRef> takeName(StringRef &text) {
  StringRef before = text.take_front(text.find_first_of("@#!"));
  text = text.drop_front(before.size());
  auto isInName = [](char letter) { return isAlnum(letter) || StringRef("_$.-").contains(letter); };
  StringRef name = text.take_front(1 + text.substr(1).take_while(isInName).size());
  text = text.drop_front(name.size());
  return {before, name};
}

IrListing::IrListing(const SharedIr &ir) {
  LLVMContext context;
  SMDiagnostic error;
  std::unique_ptr<Module> module =
      ir.language == Language::LlvmIr ? parseIR({*ir.text, "ir"}, error, context) : nullptr;
  if (!module)
    return;
  std::string text;
  raw_string_ostream(text) << *module;
  std::string *current = nullptr;
  for (StringRef line : split(text, '\n')) {
    if (line.empty() || line.starts_with(";"))
      continue;
    StringRef rest = line;
    auto [before, name] = takeName(rest);
    if (!name.empty() && (before.empty() || before == "attributes " || line.starts_with("de")))
      current = &definitions[name];
    if (current)
      current->append(line).append("\n");
  }
}

std::string IrListing::essenceOf(StringRef function) const {
  std::string root = "@" + function.str(), essence;
  SmallSetVector<StringRef, 8> reached;
  if (definitions.contains(root))
    reached.insert(root);
  for (size_t done = 0; done < reached.size(); ++done)
    for (StringRef rest = definitions.at(reached[done]); !rest.empty();) {
      auto [before, name] = takeName(rest);
      bool isDefined = definitions.contains(name);
      if (isDefined)
        reached.insert(name);
      essence += before;
      // The numbers depend on the rest of the module.
      essence += isDefined ? "<" + utostr(find(reached, name) - reached.begin()) + ">" : name.str();
    }
  return essence;
}

} // namespace lanecheck
