// How the lanes of a warp wait for each other, and for the other warps.
#include "oracles/machine/ptx/Semantics.h"
#include "oracles/machine/ptx/Warp.h"

#include "llvm/ADT/StringExtras.h"

namespace lanecheck::ptx {

/// The guard of every lane that may be active, if they all have the same one. Else true.
template <typename Guards>
static Term commonGuard(const Guards &guards) {
  Term common;
  for (Term guard : guards) {
    if (guard.isFalse())
      continue;
    if (common && common != guard)
      return Term::boolean(true);
    common = guard;
  }
  return common;
}

/// Before sm_70 a warp has one program counter, so lanes can meet only at one instruction.
static bool hasIndependentLanes(const Run &run) { return run.launch.target.chip->version >= 70; }

Term Warp::activeMask(const Lanes &guards) {
  // The mask is only seen where the common guard holds.
  Lanes bits = guards;
  llvm::replace(bits, commonGuard(guards), Term::boolean(true));
  return terms.concat(bits);
}

void Warp::reportActiveLanes(const Step &step, const Lanes &guards) {
  Run &run = block.run;
  run.noteUseOf(Circumstance::CallingLanes);
  if (hasIndependentLanes(run))
    run.noteUseOf(Circumstance::Convergence);
  constexpr uint32_t oneGroup = 0x4c3a'96e5;
  Term mask = activeMask(guards);
  forEachLane(step, guards, [&](Lane &lane) {
    uint32_t group = !run.launch.environment.splitsWarps ? ~0U
                     : oneGroup >> lane.id & 1           ? oneGroup
                                                         : ~oneGroup;
    lane.write(0, terms.bitAnd(mask, terms.constant(32, group)));
  });
}

Warp::Arrivals Warp::takeAll(Paths &waiting) {
  Arrivals arrivals;
  arrivals.reserve(warpSize);
  while (!waiting.empty()) {
    Path path = waiting.takeEarliest();
    forEachLane(steps[path.position], path.guards, [&](Lane &lane) { arrivals.push_back(lane); });
  }
  return arrivals;
}

void Warp::sendTo(Paths &destination, llvm::ArrayRef<const Lane *> lanes, bool isPast) {
  while (!lanes.empty()) {
    const Step &step = lanes.front()->step;
    Path path{static_cast<unsigned>(&step - steps.data()), Lanes(warpSize, Term::boolean(false))};
    for (; !lanes.empty() && &lanes.front()->step == &step; lanes = lanes.drop_front())
      path.guards[lanes.front()->id] = lanes.front()->guard;
    if (isPast)
      jump(path.position, step.next, path.guards);
    else
      destination.add(path);
  }
}

bool Warp::isComplete(Group &group, Term mask) {
  group.takesPart.fill(Term::boolean(false));
  for (const Lane *member : group.members)
    group.takesPart[member->id] = member->guard;
  Term context = commonGuard(group.takesPart);

  bool complete = true;
  for (auto [id, takesPart] : llvm::enumerate(group.takesPart)) {
    Term isNamed = mask.isConstant() ? Term::boolean(mask.value() >> id & 1) : terms.bit(mask, id);
    if (takesPart.isTrue() && isNamed.isFalse())
      (*llvm::find_if(group.members, [&](const Lane *member) { return member->id == id; }))
          ->misbehave("is not in its own member mask 0x" +
                      (mask.isConstant() ? llvm::utohexstr(mask.value(), true) : "?"));
    if (takesPart == context) {
      complete &= implies(terms, context, isNamed);
      takesPart = Term::boolean(true);
    } else if (!(takesPart.isFalse() && isNamed.isFalse())) {
      complete &=
          implies(terms, takesPart, isNamed) &&
          implies(terms, terms.bitAnd(context, isNamed), terms.bitOr(takesPart, exited[id]));
    }
  }
  return complete;
}

bool Warp::releaseGroups() {
  Arrivals arrivals = takeAll(atCollective);
  bool joinsInstructions = hasIndependentLanes(block.run) &&
                           llvm::all_of(arrivals, [](Lane &lane) { return lane.guard.isTrue(); });

  // The forms without `.sync` have no member mask: whoever is here takes part.
  auto maskOf = [&](const Lane &lane) {
    if (size_t index = lane.form.operandLetters.find('m'); index != std::string::npos)
      return lane.read(index);
    if (lane.form.has(Modifier::Aligned))
      return terms.allOnes(warpSize);
    if (hasIndependentLanes(block.run) && lane.form.name != "ldu")
      lane.refuse("from sm_70 on, the lack of `.sync`");
    Lanes guards(warpSize, Term::boolean(false));
    for (const Lane &other : arrivals)
      if (&other.step == &lane.step)
        guards[other.id] = other.guard;
    return activeMask(guards);
  };
  llvm::SmallVector<Term, warpSize> masks(llvm::map_range(arrivals, maskOf));

  bool hasReleased = false;
  for (auto [leader, ungrouped] : llvm::zip_equal(arrivals, masks)) {
    Term mask = ungrouped;
    if (!mask)
      continue;
    // The lanes that did not call have not exited, so a mask that names them would wait for ever.
    block.run.noteUseOf(Circumstance::CallingLanes);
    if (uint32_t absent = ~block.run.launch.environment.callingLanes;
        mask.isConstant() && mask.value() & absent)
      leader.misbehave("waits for lanes that have not called the function");
    Group group{block.run, terms, leader.form, state.index};
    for (auto [lane, ownMask] : llvm::zip_equal(arrivals, masks))
      if (ownMask == mask &&
          (&lane.step == &leader.step || (joinsInstructions && &lane.form == &leader.form &&
                                          !lane.form.has(Modifier::Aligned)))) {
        group.members.push_back(&lane);
        ownMask = {};
      }
    if (&group.members.back()->step != &leader.step)
      llvm::sort(group.members, [](const Lane *a, const Lane *b) { return a->id < b->id; });

    bool complete = isComplete(group, mask);
    if (complete)
      std::get<Collective>(group.form.opcode->handler)(group);
    sendTo(atCollective, group.members, /*isPast=*/complete);
    hasReleased |= complete;
  }
  return hasReleased;
}

void Warp::reportDeadlock() {
  Arrivals stuck = takeAll(atCollective);
  Arrivals others = takeAll(atBarrier);
  const Lane &first = stuck.front();
  for (const Lane &lane : llvm::concat<Lane>(stuck, others)) {
    size_t mask = lane.form.operandLetters.find('m');
    if (!lane.guard.isTrue() || (mask != std::string::npos && !lane.read(mask).isConstant()))
      needConcreteInputs("which lanes take part in " + first.place() + " depends on data",
                         lane.guard);
  }
  first.misbehave("waits for lanes of its member mask that never arrive");
}

/// What one thread gives to a `bar.red`.
static Term contribution(const Lane &lane) {
  Term vote = lane.read(lane.instruction.operands.back(), {Type::Kind::Predicate, 1});
  return lane.terms.zext(vote, lane.form.type.width());
}

static bool reduces(const Form &barrier) { return barrier.type.width() > 0; }

static bool isAligned(const Run &run, const Form &barrier) {
  return barrier.name == "bar" || barrier.has(Modifier::Aligned) || !hasIndependentLanes(run);
}

static void checkPlace(const Lane &lane, BarrierUse use, const Meeting &meeting) {
  const Run &run = lane.run;
  if (run.launch.isConcrete())
    return;
  if ((use.number != 0 || use.threads) && !run.launch.signature.isKernel)
    needConcreteInputs("other functions may wait for " + lane.place() +
                       ", and its number is not compared with the source's");
  // Chips tend to count whole warps wherever they are, which is enough for a test. The manual's own
  // examples have warps meet from different places at a barrier with a count.
  if (&lane.instruction != meeting.instruction && hasIndependentLanes(run) && !use.threads &&
      (isAligned(run, lane.form) || isAligned(run, *meeting.instruction->form)))
    needConcreteInputs("warps meet at different aligned barriers, one being " + lane.place());
}

static BarrierUse useOfBarrier(const Lane &lane) {
  bool isReduction = reduces(lane.form);
  llvm::ArrayRef<Operand> operands =
      lane.instruction.operands.drop_front(isReduction).drop_back(isReduction);
  auto numberAt = [&](unsigned index) {
    return concrete(lane.read(operands[index], {Type::Kind::Unsigned, 32}), "a barrier's operand");
  };
  return {numberAt(0), operands.size() > 1 ? std::optional(numberAt(1)) : std::nullopt,
          !lane.form.has(Modifier::Arrive)};
}

void Warp::enterBarrier() {
  Arrivals arrivals = takeAll(atBarrier);
  llvm::SmallVector<const Lane *, warpSize> lanes;
  for (const Lane &lane : arrivals) {
    concrete(lane.guard, "who reaches a barrier");
    lanes.push_back(&lane);
    block.storersBeforeBarrier[state.index] &= ~(1U << lane.id);
  }
  const Lane &first = arrivals.front();
  barrier = useOfBarrier(first);
  std::shared_ptr<Meeting> &open = block.meetings[barrier.number];
  if (!open)
    open = std::make_shared<Meeting>();
  meeting = open;
  bool isForAll =
      barrier.waits && (!barrier.threads || *barrier.threads >= block.run.launch.threadCount());
  meeting->warps |= isForAll ? ~0U : 1U << state.index;

  for (const Lane &lane : arrivals) {
    if (&lane.step != &first.step &&
        (isAligned(block.run, lane.form) || isAligned(block.run, first.form)))
      lane.misbehave("is at another aligned barrier than thread " + llvm::Twine(first.thread()));
    if (BarrierUse own = useOfBarrier(lane); own != barrier) {
      if (!own.threads && !barrier.threads)
        lane.misbehave("waits at another barrier than the rest of its block");
      lane.refuse("another barrier than that of the rest of its warp");
    }
    bool isFirst = !meeting->instruction;
    if (isFirst)
      meeting->instruction = &lane.instruction;
    checkPlace(lane, barrier, *meeting);

    Term given = reduces(lane.form) ? contribution(lane) : Term();
    auto widthOrZero = [](Term term) { return term ? term.width() : 0; };
    if (!isFirst && widthOrZero(given) != widthOrZero(meeting->reduction))
      lane.misbehave("mixes different kinds of barrier");
    if (given)
      meeting->reduction =
          isFirst ? given : terms.binary(combiningOp(lane.form), meeting->reduction, given);
  }
  sendTo(atBarrier, lanes, /*isPast=*/false);
}

void Warp::leaveBarrier() {
  Term reduction = meeting->reduction;
  // Like memory, it comes from other warps, whose loops the probe does not see.
  if (reduction && loopProbe.hasStarted())
    reduction = terms.variable(VariableKind::Unknown, reduction.width());
  while (!atBarrier.empty()) {
    Path path = atBarrier.takeEarliest();
    const Step &step = steps[path.position];
    if (reduction)
      forEachLane(step, path.guards, [&](Lane &lane) { lane.write(0, reduction); });
    jump(path.position, step.next, path.guards);
  }
}

} // namespace lanecheck::ptx
