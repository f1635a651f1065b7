#include "oracles/judge/PinnedArguments.h"

#include "oracles/judge/InputText.h"

#include "llvm/ADT/StringExtras.h"

#include <set>

using namespace llvm;

namespace lanecheck {

static bool isScalar(const Parameter &parameter) {
  return !parameter.addressSpace && !parameter.isVector;
}

std::map<std::string, Bits> pinnedArguments(const ArgumentTexts &given,
                                            const Signature &signature) {
  std::map<std::string, Bits> pinned;
  for (const auto &[name, text] : given)
    for (const Parameter &parameter : make_filter_range(signature.parameters, isScalar))
      if (withPlainCharacters(parameter.name) == name)
        if (std::optional<ParsedValue> value = parseValue(parameter.element, text);
            value && value->fits)
          pinned[parameter.name] = value->bits;
  return pinned;
}

Error checkPinnedArguments(const ArgumentTexts &given, ArrayRef<const Signature *> signatures) {
  std::set<std::string> names;
  for (const Signature *signature : signatures) {
    std::map<std::string, Bits> pinned = pinnedArguments(given, *signature);
    for (const Parameter &parameter : make_filter_range(signature->parameters, isScalar)) {
      auto entry = given.find(*names.insert(withPlainCharacters(parameter.name)).first);
      if (entry != given.end() && !pinned.contains(parameter.name))
        return createStringError("--arg " + entry->first + "=" + entry->second + " does not fit " +
                                 parameter.element.name() + ", its type in @" + signature->name);
    }
  }
  for (const std::string &name : make_first_range(given))
    if (!signatures.empty() && !names.contains(name))
      return createStringError("--arg: no scalar argument is called '" + name + "'" +
                               (names.empty() ? "" : "; choose from " + join(names, ", ")));
  return Error::success();
}

} // namespace lanecheck
