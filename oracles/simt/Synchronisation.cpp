#include "oracles/simt/Synchronisation.h"

namespace lanecheck {

llvm::StringRef nameOf(Scope scope) {
  constexpr llvm::StringLiteral names[] = {"thread",  "wave",   "workgroup",
                                           "cluster", "device", "system"};
  return names[static_cast<unsigned>(scope)];
}

} // namespace lanecheck
