#include "oracles/simt/Overreach.h"

#include "oracles/simt/MemoryState.h"
#include "oracles/terms/Walk.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace lanecheck {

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
  for (const Parameter &parameter : signature.parameters)
    if (source.buffer->isArgument && parameter.name == source.buffer->name)
      return std::max(parameter.knownBytes, source.sureReach.size);
  return source.sureReach.size;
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

std::optional<Overreach> findOverreach(const Run &source, const Run &emitted,
                                       function_ref<bool(const Overreach &)> isCovered) {
  for (const auto &[address, region] : source.memory.state().regions) {
    if (region.guardedReaches.empty())
      continue;
    uint64_t sureSize = sureSizeOf(region, source.launch.signature);
    MapVector<Term, Reach> allowed = reachesPast(region, sureSize);
    for (const auto &[guard, reach] :
         reachesPast(emitted.memory.state().regions.at(address), sureSize)) {
      if (any_of(postOrder(guard, [](Term term) { return term.op() != Op::And; }),
                 [&](Term part) { return allowed.lookup(part).size >= reach.size; }))
        continue;
      Overreach overreach{region.buffer->name, guard, coversOf(source.terms, region, reach)};
      if (!isCovered(overreach))
        return overreach;
    }
  }
  return std::nullopt;
}

} // namespace lanecheck
