#include "generators/Fields.h"
#include "generators/Generator.h"
#include "generators/Ops.h"
#include "generators/Writer.h"

#include "llvm/ADT/bit.h"

#include <set>

namespace lanecheck::gen {

/// In the order of their enumerations. An empty phrase is no feature.
static constexpr const char *operands[] = {
    "",
    "constant operand",
    "partly constant operand",
    "splat operand",
    "uniform operand",
    "operand from the thread id",
    "operand from an earlier reduction",
};
static constexpr const char *spaces[] = {"", "", "from constant memory", "from shared memory",
                                         "from private memory"};
static constexpr const char *feeds[] = {"",
                                        "operand extended",
                                        "operand extended",
                                        "operand truncated",
                                        "operand from a compare",
                                        "operand from a select",
                                        "operand multiplied",
                                        "operand negated",
                                        "absolute operand",
                                        "operand from a difference",
                                        "operand adjusted by a constant",
                                        "operand clamped"};
static constexpr const char *hints[] = {
    "", "not unrolled", "unrolled", "interleaved", "vectorized", "vectorized with a mask"};
static constexpr const char *orders[] = {"", "tree order", "sequential order", "rotating order"};
static constexpr const char *flaws[] = {"", "a step left out", "an element repeated", "mixed kinds",
                                        "a step also stored"};
static constexpr const char *combiners[] = {"", "with an index", "with a factor", "segmented",
                                            "with a second value"};
static constexpr const char *scans[] = {"", "inclusive scan", "exclusive scan", "reverse scan"};
static constexpr const char *uses[] = {"",
                                       "result extended",
                                       "result truncated",
                                       "result combined",
                                       "result compared",
                                       "one thread stores",
                                       "two results combined",
                                       "result broadcast"};
static constexpr const char *controls[] = {"",
                                           "in a loop",
                                           "under a branch",
                                           "in a loop",
                                           "under a branch",
                                           "in a loop",
                                           "in both arms of a branch"};
static constexpr const char *gathers[] = {"", "partial results", "results gathered by an atomic",
                                          "result published by a flag",
                                          "results gathered by a ticket"};
static constexpr const char *syncs[] = {"",
                                        "before a fence",
                                        "before an atomic load",
                                        "before an atomic store",
                                        "before an atomic exchange",
                                        "before a cmpxchg"};
static constexpr const char *scopes[] = {
    "", "workgroup scope", "system scope", "cluster scope", "wave scope", "single-thread scope"};
static constexpr const char *calls[] = {"", "in a callee", "in an exported callee"};
static constexpr const char *alignments[] = {"", "aligned to an element", "aligned pointer",
                                             "aligned pointer"};

std::string classOf(ScalarType type) {
  return llvm::is_contained(commonTypes().drop_back(), type) ? type.name() : "of odd width";
}

std::vector<std::string> featuresOf(const Recipe &recipe) {
  std::set<std::string> features;
  auto addIf = [&](bool holds, llvm::StringRef phrase) {
    if (holds && !phrase.empty())
      features.insert(phrase.str());
  };
  auto add = [&](const auto &phrases, auto value) { addIf(true, nameIn(phrases, value)); };
  for (const Reduction &reduction : recipe.reductions) {
    add(operands, reduction.operand);
    add(spaces, reduction.space);
    add(feeds, reduction.feed);
    add(orders, reduction.order);
    add(flaws, reduction.flaw);
    add(combiners, reduction.combiner);
    add(scans, reduction.scan);
    add(uses, reduction.use);
    add(controls, reduction.control);
    add(hints, reduction.hint);
    add(gathers, reduction.gather);
    add(syncs, reduction.sync);
    add(scopes, reduction.scope);
    add(calls, reduction.call);
    add(alignments, reduction.alignment);
    addIf(reduction.layout != Layout::None, nameOf(reduction.layout).str() + " layout");
    addIf(reduction.ordering != Ordering::Relaxed, nameOf(reduction.ordering));
    addIf(reduction.usesFences, "ordered by fences");
    addIf(reduction.ordersOneSpace, "one address space");
    addIf(reduction.grid != Grid::None, "several workgroups");
    addIf(reduction.takesPointers, "pointer arguments");
    addIf(reduction.isNoAlias, "noalias");
    addIf(reduction.isVolatile, "volatile");
    for (llvm::StringRef flag : noWrapNames(reduction.noWrap))
      addIf(true, flag);
    for (unsigned flag = 1; flag < Fast; flag *= 2)
      if (reduction.fastMath & flag)
        addIf(true, fastMathNames(flag).front());
    addIf(reduction.mask != Mask::None, "masked");
    addIf(reduction.start != Start::None && !infoOf(reduction.op).has(NeedsStart), "start value");
    addIf(reduction.op == Op::SubgroupReduce && reduction.length(), "vector operand");
    addIf(reduction.op == Op::SubgroupReduce && reduction.clusterSize, "clustered");
    addIf(reduction.clusterStride > 1, "strided");
    addIf(reduction.length() && !llvm::has_single_bit(reduction.length()),
          "length not a power of two");
    addIf(reduction.shape.size() > 1, "several dimensions");
    addIf(reduction.shuffle != Shuffle::None, "operand shuffled");
    addIf(reduction.flushesDenormals, "denormals flushed");
    addIf(reduction.leavesIeeeMode, "IEEE mode off");
    addIf(reduction.hasRegion, "region");
    addIf(reduction.usesSelect, "compare and select");
    addIf(reduction.isSharedCell, "shared cell");
    addIf(reduction.usesOldValue, "old value used");
  }
  const BlockSize &block = recipe.block;
  addIf(recipe.hasExpression(), "in an expression");
  addIf(recipe.reductions.size() > 1, "several reductions");
  addIf(!llvm::has_single_bit(block.threads()), "block not a power of two");
  addIf(block.y * block.z > 1, "block of several dimensions");
  return {features.begin(), features.end()};
}

} // namespace lanecheck::gen
