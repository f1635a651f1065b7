// What one thread of each workgroup does with its workgroup's result. Other workgroups reach the
// same arrays, so none is `noalias`.

#include "generators/Atomics.h"
#include "generators/Ops.h"

namespace lanecheck::gen {

/// An argument could hold anything at the start, and then the workgroups would race.
static Array zeroedWord(Writer &writer, llvm::StringRef name) {
  return {writer.defineGlobal(name, "internal addrspace(1) global i32 0, align 4"), Type::index(),
          1, AddressSpace::Global};
}

static Value isLast(Writer &writer, const Value &number) {
  Value last = writer.combine(Kind::Sub, writer.workgroupCount(), writer.index(1));
  return writer.compare(Predicate::Equal, number, last);
}

void Context::gatherByFlag(const Value &result) {
  Type stored = inMemory(result.type);
  Value zero = writer.index(0);
  Array partial = writer.array("partial", stored, 1, usualSpace());
  AtomicCell flag(*this, zeroedWord(writer, "ready"), zero);
  onlyIf(writer.compare(Predicate::Equal, writer.workgroupId(), zero), [&] {
    writer.store(storable(result), partial, zero);
    flag.store(writer.index(1));
  });
  // It does not wait for the flag, as nothing promises that the first workgroup runs meanwhile.
  onlyIf(isLast(writer, writer.workgroupId()), [&] {
    onlyIf(writer.compare(Predicate::NotEqual, flag.load(), zero), [&] {
      Value first = writer.convert(writer.load(partial, zero), result.type);
      Value both = storable(writer.combine(reduction.kind, first, result));
      writer.store(both, writer.array("total", stored, 1, usualSpace()), zero);
    });
  });
}

void Context::gatherByTicket(const Value &result) {
  Type stored = inMemory(result.type);
  Value zero = writer.index(0);
  Array partials = arrayOverGrid("partial", stored, 1, usualSpace(), {});
  Array tickets = zeroedWord(writer, "tickets");
  writer.store(storable(result), partials, writer.workgroupId());
  Value ticket = AtomicCell(*this, tickets, zero).modify("add", writer.index(1));
  onlyIf(isLast(writer, ticket), [&] {
    Value total = writer.loop(writer.workgroupCount(), identity(result.type),
                              [&](const Value &number, const Value &carried) {
                                return writer.combine(
                                    reduction.kind, carried,
                                    writer.convert(writer.load(partials, number), result.type));
                              });
    writer.store(storable(total), writer.array("total", stored, 1, usualSpace()), zero);
    // For the next launch.
    writer.store(zero, tickets, zero);
  });
}

void Context::gather(const Value &result) {
  if (reduction.gather == Gather::Flag)
    return gatherByFlag(result);
  if (reduction.gather == Gather::Ticket)
    return gatherByTicket(result);
  if (reduction.gather == Gather::Partials) {
    Array partials = arrayOverGrid("partial", inMemory(result.type), 1, usualSpace(), {});
    return writer.store(storable(result), partials, writer.workgroupId());
  }
  Array total = writer.array("total", result.type, 1, cellSpace());
  if (writer.recipe.language() == Language::Mlir)
    memRefAtomicStep(*this, result, total, writer.index(0));
  else
    AtomicCell(*this, total, writer.index(0)).step(result);
}

} // namespace lanecheck::gen
