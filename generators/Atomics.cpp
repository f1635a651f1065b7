#include "generators/Atomics.h"

#include "generators/Fields.h"
#include "generators/Ops.h"

#include "llvm/Support/MathExtras.h"

using llvm::formatv;
using llvm::StringRef;

namespace lanecheck::gen {

static Ordering acquirePart(Ordering ordering) {
  return ordering == Ordering::Release  ? Ordering::Relaxed
         : ordering == Ordering::AcqRel ? Ordering::Acquire
                                        : ordering;
}

static Ordering releasePart(Ordering ordering) {
  return ordering == Ordering::Acquire  ? Ordering::Relaxed
         : ordering == Ordering::AcqRel ? Ordering::Release
                                        : ordering;
}

/// `syncscope("agent") acquire`.
static std::string scoped(const Context &context, Ordering ordering) {
  static constexpr const char *amd[] = {"agent",   "workgroup", "",
                                        "cluster", "wavefront", "singlethread"};
  static constexpr const char *nvidia[] = {"device", "block", "", "cluster", "block", "block"};
  const Reduction &reduction = context.reduction;
  std::string scope = nameIn(context.writer.target.isAmd() ? amd : nvidia, reduction.scope).str();
  if (reduction.ordersOneSpace)
    scope += scope.empty() ? "one-as" : "-one-as";
  return (scope.empty() ? "" : "syncscope(\"" + scope + "\") ") + nameOf(ordering).str();
}

static void fence(Context &context, Ordering ordering) {
  if (ordering != Ordering::Relaxed)
    context.writer.line("fence " + scoped(context, ordering));
}

//===- One cell -----------------------------------------------------------===//

AtomicCell::AtomicCell(Context &context, const Array &array, const Value &index,
                       std::optional<Ordering> ordering)
    : context(context), writer(context.writer), array(array),
      ownOrdering(ordering.value_or(context.reduction.ordering)),
      pointer(writer.spell(array) + " " + array.name) {
  if (index.name == "0")
    return;
  Value place = writer.define("at", {},
                              formatv("getelementptr {0}, {1}, {2}", writer.spell(array.type),
                                      pointer, writer.typed(index)));
  pointer = writer.spell(array) + " " + place.name;
}

Value AtomicCell::ordered(Ordering ordering, llvm::function_ref<Value(Ordering)> access) {
  if (!context.reduction.usesFences)
    return access(ordering);
  fence(context, releasePart(ordering));
  Value value = access(Ordering::Relaxed);
  fence(context, acquirePart(ordering));
  return value;
}

std::string AtomicCell::suffix(Ordering ordering) const {
  return formatv("{0}, align {1}", scoped(context, ordering), array.type.element.bytes());
}

Value AtomicCell::load() {
  return ordered(acquirePart(ownOrdering), [&](Ordering ordering) {
    return writer.define(
        "old", array.type,
        formatv("load atomic {0}, {1} {2}", writer.spell(array.type), pointer, suffix(ordering)));
  });
}

void AtomicCell::store(const Value &value) {
  ordered(releasePart(ownOrdering), [&](Ordering ordering) {
    writer.line(
        formatv("store atomic {0}, {1} {2}", writer.typed(value), pointer, suffix(ordering)));
    return Value();
  });
}

Value AtomicCell::modify(StringRef operation, const Value &value) {
  // Without these promises AMDGPU turns most atomics on global memory into compare-and-swap loops.
  std::string metadata;
  if (writer.target.isAmd() && array.space != AddressSpace::Shared)
    metadata = ", !amdgpu.no.fine.grained.memory !{}, !amdgpu.no.remote.memory !{}";
  if (writer.target.isAmd() && context.reduction.flushesDenormals)
    metadata += ", !amdgpu.ignore.denormal.mode !{}";
  return ordered(ownOrdering, [&](Ordering ordering) {
    return writer.define("old", value.type,
                         formatv("atomicrmw {0} {1}, {2} {3}{4}", operation, pointer,
                                 writer.typed(value), scoped(context, ordering), metadata));
  });
}

Value AtomicCell::step(const Value &value) {
  Kind kind = context.reduction.kind;
  StringRef name = nameOf(kind);
  name.consume_back("num");
  if (kind != Kind::Sub)
    name.consume_front("s");
  return modify((value.type.element.isFloat() ? "f" : "") + name.str(), value);
}

Value AtomicCell::compareExchange(const Value &expected, const Value &value) {
  return ordered(ownOrdering, [&](Ordering ordering) {
    Ordering onFailure =
        context.detail(Detail::FailureOrdering, 2) ? Ordering::Relaxed : acquirePart(ordering);
    std::string pair = writer.freshName("pair");
    writer.line(formatv("{0} = cmpxchg {1}, {2}, {3} {4} {5}", pair, pointer,
                        writer.typed(expected), writer.typed(value), scoped(context, ordering),
                        nameOf(onFailure)));
    return writer.define(
        "old", value.type,
        formatv("extractvalue {{ {0}, i1 } {1}, 0", writer.spell(value.type), pair));
  });
}

//===- The atomic ops -----------------------------------------------------===//

AddressSpace Context::cellSpace() const {
  if (reduction.takesPointers)
    return usualSpace();
  return detail(Detail::Scope, 8, 1) == 7 ? AddressSpace::Generic : AddressSpace::Global;
}

Value Context::ownSharedCell() {
  return reduction.clusterSize ? writer.threadId() : writer.index(0);
}

/// Other threads reach a cell too, so its pointer is never `noalias`.
void Context::prepareCells() {
  if (!reduction.isSharedCell) {
    atomicCells = arrayOverGrid("cell", {reduction.type}, sharingThreads(), cellSpace(), {});
    return;
  }
  atomicCells = writer.array("cell", {reduction.type}, reduction.clusterSize ? sharingThreads() : 1,
                             AddressSpace::Shared);
  auto initialise = [&] {
    writer.store(input("start", {reduction.type}), atomicCells, ownSharedCell());
  };
  if (reduction.clusterSize)
    initialise();
  else
    inOneThread(0, initialise);
  writer.barrier();
}

Value Context::cellIndex() {
  Value index = writer.index(0);
  if (reduction.clusterSize)
    index =
        writer.shiftRight(writer.threadId(), writer.index(llvm::Log2_32(reduction.clusterSize)));
  // Workgroups share their cells only if the scope holds them all.
  return reduction.isSharedCell || spansGrid(reduction.scope)
             ? index
             : indexOverGrid(index, sharingThreads());
}

Value writeAtomic(Context &context) {
  Value value = context.operand();
  Value old = AtomicCell(context, context.cells(), context.cellIndex()).step(value);
  return context.reduction.usesOldValue ? old : Value();
}

//===- Beside any op ------------------------------------------------------===//

/// The load before it acquires, the store after it releases, and `seq_cst` also keeps a store
/// before it ahead of a load after it.
void Context::fenceBetweenAtomics() {
  auto newCell = [&] {
    Array signals = arrayOverGrid("signal", {i32}, sharingThreads(), cellSpace(), {});
    return AtomicCell(*this, signals, indexOverGrid(ownIndex(), sharingThreads()),
                      Ordering::Relaxed);
  };
  AtomicCell first = newCell(), second = newCell();
  bool isSequential = reduction.ordering == Ordering::SeqCst;
  Value seen = first.load();
  if (isSequential)
    first.store(writer.index(1));
  fence(*this, reduction.ordering);
  if (isSequential)
    seen = writer.combine(Kind::Sub, seen, second.load());
  second.store(seen);
}

void Context::synchronise() {
  if (reduction.sync == Sync::None)
    return;
  // A fence orders nothing without atomics. Those of a plain function may be its caller's.
  if (reduction.sync == Sync::Fence && !writer.recipe.isKernel && detail(Detail::Variant, 2, 9))
    return fence(*this, reduction.ordering);
  if (reduction.sync == Sync::Fence)
    return fenceBetweenAtomics();

  // An exchange of fewer than 32 bits would be a loop.
  bool isExchange = reduction.sync >= Sync::Exchange;
  Type type = inMemory({reduction.type});
  if (isExchange || type.element == i128)
    type = {reduction.type.width > 32 ? i64 : i32};
  Array signals = arrayOverGrid("signal", type, sharingThreads(), cellSpace(), {});
  Value index = indexOverGrid(ownIndex(), sharingThreads());
  AtomicCell cell(*this, signals, index);
  if (reduction.sync == Sync::Load)
    return output("seen", cell.load());
  Value token = inputOrConstant("token", type);
  if (reduction.sync == Sync::Store)
    return cell.store(token);
  Value old;
  if (reduction.sync == Sync::Exchange) {
    old = cell.modify(detail(Detail::Variant, 2, 9) ? "add" : "xchg", token);
  } else {
    // There is no proof if data decides whether it succeeds.
    writer.store(writer.constant(type, Bits(1)), signals, index);
    bool fails = detail(Detail::Variant, 3, 9) == 2;
    old = cell.compareExchange(writer.constant(type, Bits(fails ? 2 : 1)), token);
  }
  if (detail(Detail::OldValue, 2, 1))
    output("seen", old);
}

} // namespace lanecheck::gen
