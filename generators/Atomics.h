// Writes the atomics and fences of LLVM IR, with the scope and ordering of a reduction.
#pragma once

#include "generators/Context.h"

namespace lanecheck::gen {

/// The atomics on one element of an array. Those that read give the value that it had.
class AtomicCell {
public:
  /// Without an `ordering` they have that of the reduction.
  AtomicCell(Context &context, const Array &array, const Value &index,
             std::optional<Ordering> ordering = {});

  /// Of the ordering, a load keeps what acquires and a store what releases.
  Value load();
  void store(const Value &value);
  /// `operation` is that of an `atomicrmw`.
  Value modify(llvm::StringRef operation, const Value &value);
  /// One step of the reduction's kind.
  Value step(const Value &value);
  Value compareExchange(const Value &expected, const Value &value);

private:
  /// `access` takes the ordering to write, which is relaxed if fences do its work.
  Value ordered(Ordering ordering, llvm::function_ref<Value(Ordering)> access);
  std::string suffix(Ordering ordering) const;

  Context &context;
  Writer &writer;
  Array array;
  Ordering ownOrdering;
  /// With its type.
  std::string pointer;
};

} // namespace lanecheck::gen
