// AMD's buffer intrinsics name the caches that an access gets past. The code must get past them
// too.
#include "oracles/simt/Log.h"

namespace lanecheck {

void checkCacheScopes(const Log &source, const Log &emitted, Omissions &omissions) {
  for (const Record *record : source.records) {
    Scope wanted = record->access.cacheScope;
    if (wanted <= Scope::Wave)
      continue;
    Records found =
        emitted.accessesTo(source.cellOf(*record), record->event, Scope::Thread, record->writes());
    llvm::erase_if(found, [](const Record *access) { return isOfCaller(*access); });
    if (!found.empty() &&
        llvm::none_of(found, [&](const Record *access) { return access->access.scope >= wanted; }))
      omissions.add(Lapse::Volatile, record->access.guard.isTrue(), "cache policy",
                    "the cache policy of " + describe(*record) + " is lost: it does not reach " +
                        observerAt(wanted));
  }
}

} // namespace lanecheck
