// How both machines' parsers give up on malformed text.
#pragma once

#include "llvm/ADT/Twine.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"

#include <stdexcept>

namespace lanecheck {

class SyntaxError : public std::runtime_error {
public:
  /// `where` is a part of the text.
  SyntaxError(llvm::StringRef where, const llvm::Twine &message)
      : std::runtime_error(message.str()), place(where.data()) {}

  /// `name:line:column: error: ...`.
  llvm::Error locatedIn(llvm::MemoryBufferRef text) const {
    llvm::StringRef before = text.getBuffer().take_front(place - text.getBufferStart());
    size_t column = before.size() - (before.rfind('\n') + 1) + 1;
    return llvm::createStringError(text.getBufferIdentifier() + ":" +
                                   llvm::Twine(before.count('\n') + 1) + ":" + llvm::Twine(column) +
                                   ": error: " + what());
  }

private:
  const char *place;
};

} // namespace lanecheck
