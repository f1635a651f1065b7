#include "oracles/machine/ptx/Warp.h"

#include "oracles/machine/ptx/Semantics.h"

namespace lanecheck::ptx {

static bool isAnyActive(const Lanes &guards) {
  return llvm::any_of(guards, [](Term guard) { return !guard.isFalse(); });
}

/// `previous` is the choice of the lane before, and becomes this one's.
static void checkUniformity(const Lane &lane, const Lanes &guards, Term &previous, Term choice) {
  if (lane.form.has(Modifier::Uniform) && previous && previous != choice) {
    concrete(lane.terms.bitXor(previous, choice), "whether a `.uni` jump diverges");
    if (!llvm::all_of(guards, [](Term guard) { return guard.isConstant(); }))
      needConcreteInputs("which lanes reach " + lane.place() + " depends on data");
    lane.misbehave("diverges at a uniform jump");
  }
  previous = choice;
}

Warp::Warp(Block &block, unsigned index)
    : block(block), terms(block.run.terms), steps(block.program.steps), state(block, index),
      running(terms), atCollective(terms), atBarrier(terms) {}

void Warp::start() {
  state.allocate();
  Path all;
  for (unsigned lane = 0; lane < warpSize; ++lane) {
    bool exists = block.run.launch.isActive(state.index * warpSize + lane);
    all.guards.push_back(Term::boolean(exists));
    exited.push_back(Term::boolean(!exists));
  }
  if (!steps.empty())
    running.add(all);
}

void Warp::finish() {
  unsigned first = state.index * warpSize;
  for (unsigned lane = 0; lane < warpSize && block.program.entry.resultCount > 0; ++lane)
    if (block.run.launch.isActive(first + lane))
      block.convention.takeResults(first + lane, state.parameterAt(/*slot=*/0, lane));
  state.release();
}

Warp::Pause Warp::resume() {
  if (exited.empty())
    start();
  else if (!std::exchange(isPolling, false))
    leaveBarrier();
  do {
    while (!running.empty()) {
      if (isPolling)
        return Pause::Polling;
      advance(running.takeEarliest());
    }
  } while (releaseGroups());
  if (!atCollective.empty())
    reportDeadlock();
  if (atBarrier.empty()) {
    finish();
    return Pause::Finished;
  }
  enterBarrier();
  return Pause::AtBarrier;
}

void Warp::forEachLane(const Step &step, const Lanes &guards,
                       llvm::function_ref<void(Lane &)> visit) {
  for (Lane lane(state, step, 0, guards[0]); lane.id < warpSize; ++lane.id) {
    lane.guard = guards[lane.id];
    if (!lane.guard.isFalse())
      visit(lane);
  }
}

std::pair<Lanes, Lanes> Warp::applyPredicate(const Step &step, const Lanes &guards) {
  std::pair<Lanes, Lanes> split{guards, guards};
  const Form &form = *step.instruction->form;
  bool isJump = form.opcode && std::holds_alternative<Control>(form.opcode->handler);
  Term previous;
  forEachLane(step, guards, [&](Lane &lane) {
    Term holds = lane.read(*step.instruction->predicate, {Type::Kind::Predicate, 1});
    if (isJump)
      checkUniformity(lane, guards, previous, holds);
    split.first[lane.id] = terms.bitAnd(lane.guard, holds);
    split.second[lane.id] = terms.bitAnd(lane.guard, terms.bitNot(holds));
  });
  return split;
}

void Warp::advance(Path path) {
  for (;;) {
    const Step &step = steps[path.position];
    block.run.step(step.instruction->line);
    if (step.instruction->predicate) {
      auto [taken, skipped] = applyPredicate(step, path.guards);
      if (isAnyActive(taken) && !execute(step, {path.position, taken}))
        return jump(path.position, step.next, skipped);
    } else if (!execute(step, path)) {
      return;
    }
    if (step.next == Step::end || step.next <= path.position ||
        (!running.empty() && running.earliest() <= step.next))
      return jump(path.position, step.next, path.guards);
    path.position = step.next;
  }
}

/// The probe sees registers, and so must not meet calls, fused products, or other lanes that move.
void Warp::probeLoop(unsigned line, const Lanes &guards) {
  if (block.program.frames.size() > 1 || block.program.hasFusableProducts)
    return;
  Lanes control = guards;
  for (unsigned lane = 0; lane < warpSize; ++lane)
    control.push_back(Term::boolean(lanesMoved >> lane & 1 && !guards[lane].isTrue()));
  auto cellAt = [&](size_t index) -> Cell & {
    return state.registerAt(index / warpSize, index % warpSize);
  };
  std::vector<Term> values(size_t{block.program.registerCount} * warpSize);
  for (auto [index, value] : llvm::enumerate(values))
    if (Cell &cell = cellAt(index); !cell.empty())
      value = cell.read(terms, Term::boolean(true), cell.width(), "a register");
  loopProbe.visit(line, control, values);
  for (auto [index, value] : llvm::enumerate(values))
    if (value)
      cellAt(index).write(terms, Term::boolean(true), value);
}

void Warp::jump(unsigned from, unsigned to, const Lanes &guards) {
  for (unsigned lane = 0; loopProbe.hasStarted() && lane < warpSize; ++lane)
    lanesMoved |= uint32_t{!guards[lane].isFalse()} << lane;
  if (to == Step::end) {
    for (auto [hasExited, guard] : llvm::zip_equal(exited, guards))
      hasExited = terms.bitOr(hasExited, guard);
    return;
  }
  bool isCertain = to > from || llvm::all_of(guards, [](Term guard) { return guard.isConstant(); });
  if (to <= from && isCertain && isAnyActive(guards) && loopProbe.isDue(to))
    probeLoop(steps[from].instruction->line, guards);
  if (!isCertain) {
    Loop &loop = loops[from];
    if (std::exchange(loop.lastGuards, guards) != guards &&
        ++loop.symbolicIterations > maxSymbolicIterations)
      needConcreteInputs("the loop at line " + llvm::Twine(steps[from].instruction->line) +
                         " depends on data");
  }
  isPolling |= to <= from && block.run.memory.shouldYield() && isAnyActive(guards);
  running.add({to, guards});
}

bool Warp::execute(const Step &step, const Path &path) {
  const Instruction &instruction = *step.instruction;
  const Form &form = *instruction.form;
  if (!form.opcode)
    undecided("the instruction " + Lane(state, step, 0, {}).place() + " is not modelled");
  const auto &handler = form.opcode->handler;
  if (instruction.operands.size() > form.operandLetters.size() ||
      (instruction.secondResult && std::holds_alternative<Pure>(handler)))
    Lane(state, step, 0, {}).refuse("an extra operand");

  if (const Pure *pure = std::get_if<Pure>(&handler)) {
    executePure(step, path.guards, *pure);
  } else if (const PerLane *perLane = std::get_if<PerLane>(&handler)) {
    forEachLane(step, path.guards, *perLane);
  } else if (form.is(Control::ActiveMask)) {
    reportActiveLanes(step, path.guards);
  } else if (const Control *control = std::get_if<Control>(&handler)) {
    executeControl(step, path, *control);
    return false;
  } else {
    atCollective.add(path);
    releaseGroups();
    return false;
  }
  return true;
}

void Warp::executePure(const Step &step, const Lanes &guards, Pure handler) {
  llvm::ArrayRef<Operand> operands = step.instruction->operands;
  std::array<Term, 4> values;
  Term result;
  forEachLane(step, guards, [&](Lane &lane) {
    // Neighbouring lanes often have the same sources, and so the same result.
    bool isRepeat = static_cast<bool>(result);
    for (unsigned index = 1; index < operands.size(); ++index) {
      if (result && operands[index].kind == Operand::Kind::Integer)
        continue;
      Term value = lane.read(index);
      isRepeat &= std::exchange(values[index - 1], value) == value;
    }
    Sources sources{terms, lane.form, values[0], values[1], values[2], values[3]};
    if (!isRepeat)
      result = evaluate(handler, sources);
    bool mayFuse = block.program.hasFusableProducts;
    lane.write(0, mayFuse ? contraction.adjust(lane, sources, result) : result);
  });
}

void Warp::executeControl(const Step &step, const Path &path, Control control) {
  if (control == Control::Barrier)
    return atBarrier.add(path);

  if (control == Control::IndexedBranch) {
    std::vector<Lanes> taken(step.targets.size(), Lanes(warpSize, Term::boolean(false)));
    Term previous;
    forEachLane(step, path.guards, [&](Lane &lane) {
      Term index = lane.read(0);
      checkUniformity(lane, path.guards, previous, index);
      Term isListed = terms.binary(Op::ULt, index, terms.constant(32, taken.size()));
      if (!implies(terms, lane.guard, isListed))
        concrete(index, "the target of a branch");
      if (isListed.isFalse())
        lane.misbehave("branches past the end of the list of targets");
      for (auto [number, guards] : llvm::enumerate(taken))
        guards[lane.id] = terms.bitAnd(lane.guard, terms.eq(index, terms.constant(32, number)));
    });
    for (auto [target, guards] : llvm::zip_equal(step.targets, taken))
      jump(path.position, target, guards);
    return;
  }

  if (control == Control::Exit && !block.program.entry.isKernel)
    forEachLane(step, path.guards,
                [](Lane &lane) { lane.misbehave("exits instead of returning"); });
  if (control == Control::Call) {
    if (step.targets.empty())
      Lane(state, step, 0, {})
          .refuse("the callee '" + CallOperands(*step.instruction).callee +
                  "', which is external, indirect, recursive or of another type,");
    unsigned start = step.targets.front();
    if (start != Step::end && steps[start].frame > step.frame)
      for (auto [lane, guard] : llvm::enumerate(path.guards))
        if (guard.isTrue())
          state.forget(block.program.frames[steps[start].frame], lane);
  }
  jump(path.position, step.targets.front(), path.guards);
}

} // namespace lanecheck::ptx
