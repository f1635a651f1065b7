#include "Unreadable.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace lanecheck::worker {

bool Unreadable::setAside(int line, StringRef message) {
  // A function runs from its header to a brace at the same indentation.
  StringRef header;
  int number = 0;
  for (StringRef text : split(rest, '\n')) {
    ++number;
    if (number <= line && is_contained({"define", "func.func", "gpu.func"}, getToken(text).first))
      header = text;
    if (header.empty() || !text.ltrim().starts_with("}") ||
        text.find('}') != header.find_first_not_of(" \t"))
      continue;
    if (number >= line) {
      messages[header.split('@').second.split('(').first.trim('"')] = message;
      rest.erase(header.begin() - rest.data(), text.end() - header.begin());
      return true;
    }
    header = "";
  }
  messages[""] = message;
  return false;
}

void Unreadable::decline(Attempt &attempt) const {
  for (const protocol::Function *function : attempt.liveFunctions())
    if (StringRef name = messages.contains(function->name) ? StringRef(function->name) : "";
        messages.contains(name))
      attempt.refuse(function->name, protocol::Fault::Declined,
                     "this release cannot read the case: " + messages.lookup(name));
}

} // namespace lanecheck::worker
