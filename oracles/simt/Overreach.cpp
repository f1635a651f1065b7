#include "oracles/simt/Overreach.h"

#include "oracles/simt/MemoryState.h"
#include "oracles/simt/WriteBacks.h"
#include "oracles/terms/Walk.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace lanecheck {

/// The conditions that the guard plainly holds.
static std::vector<Term> partsOf(Term guard) {
  return postOrder(guard, [](Term term) { return term.op() != Op::And; });
}

/// For each guard, the furthest access under it that needs more than `size`.
static MapVector<Term, Reach> reachesPast(const Region &region, uint64_t size) {
  MapVector<Term, Reach> furthest;
  for (const Reach &reach : concat<const Reach>(region.guardedReaches, ArrayRef(region.sureReach)))
    if (reach.size > std::max(size, furthest.lookup(reach.guard).size))
      furthest[reach.guard] = reach;
  return furthest;
}

/// The size that the buffer has on every input.
static uint64_t sureSizeOf(const Region &source, const Signature &signature) {
  const Buffer &buffer = *source.buffer;
  return std::max(source.sureReach.size,
                  buffer.isArgument ? signature.parameters[buffer.parameter].knownBytes : 0);
}

static std::array<Term, 3> coversOf(TermBuilder &terms, const Region &source, const Reach &reach) {
  // What one vector access spans.
  constexpr uint64_t nearby = 16;
  std::array<Term, 3> covers;
  covers.fill(Term::boolean(false));
  for (const Reach &own : source.guardedReaches) {
    if (own.size < reach.size)
      continue;
    bool isNear = AbsoluteDifference(own.offset, reach.offset) < nearby;
    for (Term &cover : drop_begin(covers, !isNear ? 2 : own.thread != reach.thread ? 1 : 0))
      cover = terms.bitOr(cover, own.guard);
  }
  return covers;
}

static void addReaches(const Run &run, const Region &source, const Region &emitted,
                       std::vector<Overreach> &found) {
  if (source.guardedReaches.empty())
    return;
  uint64_t sureSize = sureSizeOf(source, run.launch.signature);
  MapVector<Term, Reach> allowed = reachesPast(source, sureSize);
  for (const auto &[guard, reach] : reachesPast(emitted, sureSize))
    if (none_of(partsOf(guard), [&](Term part) { return allowed.lookup(part).size >= reach.size; }))
      found.push_back({"go further into " + source.buffer->name + " than the source does", guard,
                       coversOf(run.terms, source, reach)});
}

static void addAlignments(const Run &run, const Region &source, const Region &emitted,
                          std::vector<Overreach> &found) {
  for (auto [needed, guard] : emitted.alignments) {
    std::vector<Term> parts = partsOf(guard);
    if (needed <= source.buffer->sureAlignment ||
        any_of(parts, [&](Term part) { return source.alignments.contains({needed, part}); }))
      continue;
    Term promised = Term::boolean(false);
    for (auto [alignment, own] : source.alignments)
      if (alignment >= needed)
        promised = run.terms.bitOr(promised, own);
    found.push_back({"need more alignment of " + source.buffer->name + " than the source promises",
                     guard,
                     {Term::boolean(false), Term::boolean(false), promised}});
  }
}

std::optional<Overreach> findOverreach(const Run &source, const Run &emitted,
                                       function_ref<bool(const Overreach &)> isCovered) {
  std::vector<Overreach> found;
  for (auto [wanted, got] :
       zip(source.memory.state().launchRegions, emitted.memory.state().launchRegions)) {
    addReaches(source, *wanted, *got, found);
    addAlignments(source, *wanted, *got, found);
  }
  forEachWriteBack(source, emitted, [&](const Record &store, Term allowedIf) {
    found.push_back({"store to " + store.region->buffer->name + " where the source does not",
                     store.access.guard,
                     {Term::boolean(false), Term::boolean(false), allowedIf}});
  });
  auto uncovered = find_if_not(found, isCovered);
  return uncovered == found.end() ? std::nullopt : std::optional(*uncovered);
}

} // namespace lanecheck
