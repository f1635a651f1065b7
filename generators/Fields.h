// The one list of a reduction's fields, and of the names of their values. The text form and the
// mutator work from it. Campaigns store these names, so a name keeps its meaning for good.
#pragma once

#include "generators/Recipe.h"

namespace lanecheck::gen {

/// Calls `visit(name, pointerToMember)` for each field.
template <typename Visitor>
void forEachField(Visitor &&visit) {
  visit("op", &Reduction::op);
  visit("kind", &Reduction::kind);
  visit("type", &Reduction::type);
  visit("shape", &Reduction::shape);
  visit("reduced_dims", &Reduction::reducedDims);
  visit("cluster_size", &Reduction::clusterSize);
  visit("cluster_stride", &Reduction::clusterStride);
  visit("fast_math", &Reduction::fastMath);
  visit("uniform", &Reduction::isUniform);
  visit("region", &Reduction::hasRegion);
  visit("select", &Reduction::usesSelect);
  visit("shared_cell", &Reduction::isSharedCell);
  visit("old_value", &Reduction::usesOldValue);
  visit("flushes_denormals", &Reduction::flushesDenormals);
  visit("operand", &Reduction::operand);
  visit("space", &Reduction::space);
  visit("feed", &Reduction::feed);
  visit("shuffle", &Reduction::shuffle);
  visit("start", &Reduction::start);
  visit("mask", &Reduction::mask);
  visit("order", &Reduction::order);
  visit("flaw", &Reduction::flaw);
  visit("no_wrap", &Reduction::noWrap);
  visit("hint", &Reduction::hint);
  visit("use", &Reduction::use);
  visit("control", &Reduction::control);
  visit("ieee_mode_off", &Reduction::leavesIeeeMode);
  visit("takes_pointers", &Reduction::takesPointers);
  visit("noalias", &Reduction::isNoAlias);
  visit("volatile", &Reduction::isVolatile);
  visit("fences", &Reduction::usesFences);
  visit("one_address_space", &Reduction::ordersOneSpace);
  visit("grid", &Reduction::grid);
  visit("gather", &Reduction::gather);
  visit("sync", &Reduction::sync);
  visit("scope", &Reduction::scope);
  visit("ordering", &Reduction::ordering);
  visit("call", &Reduction::call);
  visit("alignment", &Reduction::alignment);
  visit("combiner", &Reduction::combiner);
  visit("scan", &Reduction::scan);
  visit("layout", &Reduction::layout);
  visit("per_thread", &Reduction::perThread);
  visit("lanes", &Reduction::lanes);
  visit("warps", &Reduction::warps);
  visit("axis_order", &Reduction::axisOrder);
  visit("steps_before", &Reduction::stepsBefore);
  visit("steps_after", &Reduction::stepsAfter);
  visit("salt", &Reduction::salt);
}

/// `names` has one for each value of the enumeration, in its order.
template <typename Enum, size_t Count>
llvm::StringRef nameIn(const char *const (&names)[Count], Enum value) {
  static_assert(Count == static_cast<size_t>(Enum::Last) + 1);
  return names[static_cast<size_t>(value)];
}

inline llvm::StringRef nameOf(Operand value) {
  return nameIn(
      {"loaded", "constant", "partly-constant", "splat", "uniform", "thread-id", "previous"},
      value);
}
inline llvm::StringRef nameOf(AddressSpace value) {
  return nameIn({"generic", "global", "constant", "shared", "private"}, value);
}
inline llvm::StringRef nameOf(Feed value) {
  return nameIn({"none", "zext", "sext", "truncate", "compare", "select", "multiply", "negate",
                 "absolute", "difference", "adjust", "clamp"},
                value);
}
inline llvm::StringRef nameOf(Shuffle value) {
  return nameIn({"none", "reverse", "permute", "repeat", "splice", "blend"}, value);
}
inline llvm::StringRef nameOf(NoWrap value) {
  return nameIn({"none", "signed", "unsigned", "both"}, value);
}
inline llvm::StringRef nameOf(Hint value) {
  return nameIn({"none", "keep", "unroll", "interleave", "vectorize", "predicate"}, value);
}
inline llvm::StringRef nameOf(Start value) { return nameIn({"none", "loaded", "constant"}, value); }
inline llvm::StringRef nameOf(Mask value) {
  return nameIn({"none", "loaded", "constant", "prefix"}, value);
}
inline llvm::StringRef nameOf(Order value) {
  return nameIn({"split", "tree", "sequential", "rotate"}, value);
}
inline llvm::StringRef nameOf(Flaw value) {
  return nameIn({"none", "omits", "repeats", "mixes-kinds", "leaks-step"}, value);
}
inline llvm::StringRef nameOf(Combiner value) {
  return nameIn({"plain", "arg", "affine", "segmented", "pair"}, value);
}
inline llvm::StringRef nameOf(Scan value) {
  return nameIn({"none", "inclusive", "exclusive", "reverse"}, value);
}
inline llvm::StringRef nameOf(Use value) {
  return nameIn(
      {"plain", "extend", "truncate", "combine", "compare", "one-lane", "pair", "broadcast"},
      value);
}
inline llvm::StringRef nameOf(Control value) {
  return nameIn(
      {"straight", "loop", "lane-branch", "lane-loop", "data-branch", "data-loop", "both-arms"},
      value);
}
inline llvm::StringRef nameOf(Grid value) { return nameIn({"none", "x-first", "y-first"}, value); }
inline llvm::StringRef nameOf(Gather value) {
  return nameIn({"none", "partials", "atomic", "flag", "ticket"}, value);
}
inline llvm::StringRef nameOf(Sync value) {
  return nameIn({"none", "fence", "load", "store", "exchange", "compare-exchange"}, value);
}
inline llvm::StringRef nameOf(SyncScope value) {
  return nameIn({"device", "workgroup", "system", "cluster", "wave", "thread"}, value);
}
/// As LLVM IR spells them.
inline llvm::StringRef nameOf(Ordering value) {
  return nameIn({"monotonic", "acquire", "release", "acq_rel", "seq_cst"}, value);
}
inline llvm::StringRef nameOf(Call value) {
  return nameIn({"none", "internal", "exported"}, value);
}
inline llvm::StringRef nameOf(Alignment value) {
  return nameIn({"access", "element", "pointer", "both"}, value);
}
inline llvm::StringRef nameOf(Layout value) {
  return nameIn({"none", "blocked", "sliced", "linear", "matrix"}, value);
}

} // namespace lanecheck::gen
