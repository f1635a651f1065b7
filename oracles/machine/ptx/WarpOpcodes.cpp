// Exchanges between lanes, barriers and control flow.
#include "oracles/machine/ptx/Lane.h"
#include "oracles/machine/ptx/Semantics.h"
#include "oracles/simt/FewValues.h"
#include "oracles/terms/Apply.h"

namespace lanecheck::ptx {
namespace {

using LaneValues = std::array<Term, warpSize>;

/// Each member's source, all read before any result is written. Null for the other lanes.
LaneValues exchange(Group &group) {
  LaneValues values;
  uint64_t lanes = 0;
  for (const Lane *member : group.members) {
    values[member->id] = member->read(1);
    lanes |= uint64_t(1) << member->id;
  }
  group.run.memory.noteExchange(group.warp, lanes);
  return values;
}

void broadcast(Group &group, Term result) {
  for (const Lane *member : group.members)
    member->write(0, result);
}

/// Joins the members' values in rising order. A lane that turns out absent counts as `identity`.
Term chain(Group &group, const LaneValues &values, Term identity,
           llvm::function_ref<Term(Term, Term)> join) {
  Term result;
  for (const Lane *member : group.members) {
    Term value = group.terms.select(group.takesPart[member->id], values[member->id], identity);
    result = result ? join(result, value) : value;
  }
  return result;
}

/// A bit for each lane that takes part and for which `holds` is true.
Term maskWhere(Group &group, llvm::function_ref<Term(unsigned)> holds) {
  LaneValues bits = group.takesPart;
  for (const Lane *member : group.members)
    bits[member->id] = group.terms.bitAnd(bits[member->id], holds(member->id));
  return group.terms.concat(bits);
}

enum class Shuffle { Up, Down, Butterfly, Index };

/// Unset if the lane is out of range.
std::optional<unsigned> sourceLane(Shuffle mode, int own, uint64_t control) {
  auto operand = static_cast<int>(control & 31), clamp = static_cast<int>(control >> 5 & 31);
  auto segmentMask = static_cast<int>(control >> 10);
  int segmentStart = own & segmentMask;
  int limit = segmentStart | (clamp & ~segmentMask);
  int source = mode == Shuffle::Up          ? own - operand
               : mode == Shuffle::Down      ? own + operand
               : mode == Shuffle::Butterfly ? own ^ operand
                                            : segmentStart | (operand & ~segmentMask);
  bool isInRange = mode == Shuffle::Up ? source >= limit : source <= limit;
  return isInRange ? std::optional<unsigned>(source) : std::nullopt;
}

template <Shuffle Mode>
void shuffle(Group &group) {
  TermBuilder &terms = group.terms;
  LaneValues values = exchange(group);
  for (const Lane *member : group.members) {
    auto fetch = [&](uint64_t control) -> Outcome {
      std::optional<unsigned> inRange = sourceLane(Mode, member->id, control);
      unsigned source = inRange.value_or(member->id);
      Term value = values[source];
      if (source != member->id && !group.takesPart[source].isTrue()) {
        Term arbitrary = terms.undefined(32, "lane " + llvm::Twine(source) +
                                                 ", which takes no part in the shuffle at line " +
                                                 llvm::Twine(member->instruction.line));
        value = value ? terms.select(group.takesPart[source], value, arbitrary) : arbitrary;
      }
      return {value, Term::boolean(inRange.has_value())};
    };
    Term bounds = member->read(3);
    Term control = terms.concat(
        {terms.trunc(member->read(2), 5), terms.trunc(bounds, 5), terms.extract(bounds, 8, 5)});
    auto [value, isInRange] = selectByValue(terms, control, "a lane number", fetch);
    member->write(0, value);
    member->writeSecond(isInRange);
  }
}

void reduce(Group &group) {
  TermBuilder &terms = group.terms;
  const Form &form = group.form;
  Op op = combiningOp(form);
  LaneValues values = exchange(group);
  if (form.has(Modifier::Abs))
    for (const Lane *member : group.members)
      values[member->id] = terms.fabs(values[member->id]);
  Term result = chain(group, values, terms.constant(32, identityOf(op, {32, form.type.format})),
                      [&](Term a, Term b) { return combine(terms, form, op, a, b); });
  broadcast(group, form.type.isFloat() ? terms.quiet(Format::F32, result) : result);
}

Term all(Group &group, const LaneValues &votes) {
  return chain(group, votes, Term::boolean(true),
               [&](Term a, Term b) { return group.terms.bitAnd(a, b); });
}

Term any(Group &group, const LaneValues &votes) {
  return chain(group, votes, Term::boolean(false),
               [&](Term a, Term b) { return group.terms.bitOr(a, b); });
}

Term uniform(Group &group, const LaneValues &votes) {
  return group.terms.bitOr(all(group, votes), group.terms.bitNot(any(group, votes)));
}

Term ballot(Group &group, const LaneValues &votes) {
  return maskWhere(group, [&](unsigned lane) { return votes[lane]; });
}

template <Term (*Count)(Group &, const LaneValues &)>
void vote(Group &group) {
  broadcast(group, Count(group, exchange(group)));
}

void matchAny(Group &group) {
  LaneValues values = exchange(group);
  for (const Lane *member : group.members)
    member->write(0, maskWhere(group, [&](unsigned other) {
                    return group.terms.eq(values[member->id], values[other]);
                  }));
}

void matchAll(Group &group) {
  TermBuilder &terms = group.terms;
  LaneValues values = exchange(group);
  for (const Lane *member : group.members) {
    LaneValues agrees;
    for (const Lane *other : group.members)
      agrees[other->id] = terms.eq(values[member->id], values[other->id]);
    Term isUnanimous = all(group, agrees);
    member->write(0, terms.select(isUnanimous, terms.concat(group.takesPart), terms.zero(32)));
    member->writeSecond(isUnanimous);
  }
}

void warpBarrier(Group &group) {
  uint64_t lanes = 0;
  for (const Lane *member : group.members)
    lanes |= concrete(member->guard, "who reaches a warp barrier") << member->id;
  group.run.memory.waveBarrier(group.warp, lanes);
}

void trap(Lane &lane) { lane.misbehave("traps"); }

constexpr Opcode opcodes[] = {
    {"shfl sync up b32", "ttuum", shuffle<Shuffle::Up>},
    {"shfl sync down b32", "ttuum", shuffle<Shuffle::Down>},
    {"shfl sync bfly b32", "ttuum", shuffle<Shuffle::Butterfly>},
    {"shfl sync idx b32", "ttuum", shuffle<Shuffle::Index>},
    {"shfl up b32", "ttuu", shuffle<Shuffle::Up>},
    {"shfl down b32", "ttuu", shuffle<Shuffle::Down>},
    {"shfl bfly b32", "ttuu", shuffle<Shuffle::Butterfly>},
    {"shfl idx b32", "ttuu", shuffle<Shuffle::Index>},

    {"redux sync add|min|max u32|s32", "ttm", reduce},
    {"redux sync $logic b32", "ttm", reduce},
    {"redux sync min|max abs? NaN? f32", "ttm", reduce},

    {"vote sync all pred", "ppm", vote<all>},
    {"vote sync any pred", "ppm", vote<any>},
    {"vote sync uni pred", "ppm", vote<uniform>},
    {"vote sync ballot b32", "tpm", vote<ballot>},
    {"vote all pred", "pp", vote<all>},
    {"vote any pred", "pp", vote<any>},
    {"vote uni pred", "pp", vote<uniform>},
    {"vote ballot b32", "tp", vote<ballot>},
    {"match any sync b32|b64", "utm", matchAny},
    {"match all sync b32|b64", "utm", matchAll},
    {"activemask b32", "t", Control::ActiveMask},

    {"bar warp sync", "m", warpBarrier},
    {"bar|barrier cta? sync aligned?", "u?u", Control::Barrier},
    {"bar|barrier cta? arrive aligned?", "uu", Control::Barrier},
    {"bar|barrier cta? red popc aligned? u32", "tux?x", Control::Barrier},
    {"bar|barrier cta? red and|or aligned? pred", "tux?x", Control::Barrier},

    {"bra uni?", "x", Control::Branch},
    {"brx idx uni?", "ux", Control::IndexedBranch},
    {"call uni?", "x?xxx", Control::Call},
    {"ret uni?", "", Control::Return},
    {"exit", "", Control::Exit},
    {"trap", "", trap},
};

} // namespace

llvm::ArrayRef<Opcode> warpOpcodes() { return opcodes; }

} // namespace lanecheck::ptx
