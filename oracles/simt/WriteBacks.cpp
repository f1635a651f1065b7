#include "oracles/simt/WriteBacks.h"

#include "oracles/terms/Implication.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace lanecheck {

void forEachWriteBack(const Run &source, const Run &emitted,
                      function_ref<void(const Record &, Term)> visit) {
  const Memory::State &memory = emitted.memory.state();
  source.memory.state().adoptNewBuffers();
  for (auto [wanted, got] : zip(source.memory.state().launchRegions, memory.launchRegions)) {
    const Buffer &buffer = *got->buffer;
    // It cannot write back what no one has loaded.
    if (got->contents[0].bytes.empty() || buffer.initial.empty() || !memory.isPaired(buffer))
      continue;
    for (const Record &record : memory.log) {
      if (record.region != got || record.kind != Record::Kind::Store)
        continue;
      for (uint64_t byte : seq(record.offset, record.offset + record.access.type.bytes())) {
        Term allowedIf = Term::boolean(!buffer.initial.at(byte).input);
        for (const Store *store = wanted->contents[0].at(byte).newest; store && !allowedIf.isTrue();
             store = store->below(byte))
          allowedIf = source.terms.bitOr(allowedIf, store->access.guard);
        if (!implies(source.terms, record.access.guard, allowedIf)) {
          visit(record, allowedIf);
          break;
        }
      }
    }
  }
}

} // namespace lanecheck
