#include "oracles/machine/amdgcn/Wavefront.h"

#include "oracles/machine/amdgcn/Opcode.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace lanecheck::amdgcn {

constexpr unsigned maxForks = 2048;
constexpr unsigned maxCallDepth = 1024;

Wavefront::Wavefront(Run &run, Workgroup &workgroup, unsigned index, unsigned entry)
    : run(run), terms(run.terms), workgroup(workgroup), index(index), size(run.launch.waveSize()),
      generation(run.launch.target.chip->generation()), conditions(terms),
      module(workgroup.linker.module),
      path{entry, Registers(terms, size), Hazards(workgroup.hazardRules)},
      current(&module.code[entry]) {
  writeScalar(scalarOperand(ExecLow, 2), terms.constant(64, run.launch.activeLanes(index)));
  if (isCalledFromOutside())
    path.hazards.enterFromUnknownCaller();
}

bool Wavefront::isCalledFromOutside() const {
  const Signature &signature = run.launch.signature;
  return !signature.isKernel && (signature.isVisible || module.exported.contains(signature.name));
}

static void checkModelled(const Instruction &instruction) {
  if (instruction.opcode)
    return;
  std::string part;
  if (!instruction.unmodelled.empty())
    part = ("`" + instruction.unmodelled + "` of ").str();
  undecided(part + "`" + instruction.mnemonic + "` at line " + Twine(instruction.line) +
            " is not modelled");
}

const Instruction &Wavefront::takeNextInstruction() {
  current = &module.code[path.position++];
  checkModelled(*current);
  if (current->seesOtherLanes)
    run.noteUseOf(Circumstance::CallingLanes);
  checkHazards({current, indexingOf(*current)});
  return *current;
}

void Wavefront::checkHazards(const Issued &issued) {
  auto assume = [&](const char *text) { run.assumptions.insert(text); };
  if (const OperandRule *rule = findBrokenRule(module, issued); rule && rule->isDisputed)
    assume(rule->text);
  else if (rule)
    report(BrokenRule{.breach = issued.name(), .effect = rule->text, .isOfOperands = true});
  report(path.hazards.issue(issued, assume));
}

void Wavefront::report(const Hazard &hazard) const {
  if (!hazard)
    return;
  // After paths have met, the producer too may be on one that no input takes.
  if (forks)
    needConcreteInputs("whether line " + Twine(current->line) + " meets a hazard depends on data");
  lapse(Lapse::WaitState, hazard->breach + (hazard->isOfOperands ? " " : ": ") + hazard->effect,
        hazard->rule);
}

Indexing Wavefront::indexingOf(const Instruction &instruction) {
  Roles roles = instruction.roles;
  bool isRelative = roles & (role::RelativeSource | role::RelativeResult);
  if (!isRelative && !(path.isIndexing && (roles & role::VectorAlu)))
    return {};
  Term m0 = read(scalarOperand(M0));
  if (isRelative)
    return {roles & role::RelativeSource ? 1U : 8U,
            static_cast<uint16_t>(
                std::min<uint64_t>(concrete(m0, "a register number"), vectorRegisterCount))};
  if (!instruction.opcode->compute && !(roles & role::VectorNop))
    undecided("indexed registers at line " + Twine(instruction.line) + " are not modelled");
  return {static_cast<unsigned>(concrete(terms.extract(m0, 12, 4), "a register number")),
          static_cast<uint16_t>(concrete(terms.trunc(m0, 8), "a register number"))};
}

Wave::Pause Wavefront::resume() {
  isAtBarrier = false;
  while (!isAtBarrier) {
    if (!waiting.empty())
      runEarliestPath();
    if (!path.sharedLoads.empty()) {
      // A wave ends only when its loads have arrived.
      if (path.position == finished && run.launch.signature.isKernel)
        registers().wait(Counter::Vector, 0);
      path.sharedLoads.deliver(*this);
    }
    if (path.position == finished)
      return Pause::Finished;
    if (std::exchange(hasJumpedBack, false) && run.memory.shouldYield())
      return Pause::Polling;
    const Instruction &instruction = takeNextInstruction();
    run.step(instruction.line);
    instruction.opcode->execute(*this, instruction);
    if (const Operand &loaded = instruction.operands[Loaded];
        (instruction.roles & role::ScalarMemory) && loaded.kind == Operand::Scalar)
      std::fill_n(&path.watched[loaded.index], loaded.type.words(), 0);
  }
  return Pause::AtBarrier;
}

Term Wavefront::effectGuard(unsigned lane) {
  if (path.guard.isTrue())
    return exec[lane];
  Formula active = conditions.both(conditions.formulaOf(exec[lane]), conditions.factsAbout(lane));
  Formula reached = conditions.formulaOf(path.guard);
  if (conditions.both(active, reached) == Formula::False)
    return Term::boolean(false);
  return conditions.implies(active, reached) ? exec[lane] : terms.bitAnd(exec[lane], path.guard);
}

static uint8_t bitOf(Circumstance circumstance) {
  return 1U << static_cast<unsigned>(circumstance);
}

void Wavefront::watchScalar(unsigned first, unsigned count, Circumstance circumstance) {
  for (unsigned number = first; number < first + count; ++number)
    path.watched[number] |= bitOf(circumstance);
}

void Wavefront::noteRead(const Operand &operand, uint8_t ignored) {
  if (operand.kind != Operand::Scalar)
    return;
  for (unsigned word = 0; word < operand.type.words(); ++word)
    for (unsigned bits = path.watched[operand.index + word] & ~ignored; bits; bits &= bits - 1)
      run.noteUseOf(static_cast<Circumstance>(countr_zero(bits)));
}

Term Wavefront::readWhole(const Operand &operand, unsigned lane, Term guard) {
  noteRead(operand);
  return readRegisters(operand, lane, guard);
}

Term Wavefront::readRegisters(const Operand &operand, unsigned lane, Term guard) {
  unsigned words = operand.type.words();
  if (operand.kind == Operand::Symbol)
    return terms.constant(32, workgroup.linker.literal(*current, operand.value));
  if (operand.kind == Operand::Constant || operand.kind == Operand::None)
    return terms.constant(32 * words, operand.value);
  if (operand.kind == Operand::Scalar && operand.index == Scc)
    return terms.zext(scc(), 32);

  std::array<Term, 4> parts;
  for (unsigned word = 0; word < words; ++word) {
    parts[word] = operand.kind == Operand::Vector
                      ? registers().read(vectorRegister(operand.index + word), lane)
                      : registers().read(scalarRegister(operand.index + word));
    if (!guard.isTrue() || !path.guard.isTrue())
      parts[word] = conditions.assume(parts[word], context(guard));
  }
  return words == 1 ? parts[0] : terms.concat(ArrayRef(parts).take_front(words));
}

Term Wavefront::applyModifiers(const Operand &operand, Term whole) {
  if (Field field = operand.field; field.width)
    whole = terms.extend(terms.extract(whole, field.lowest, field.width), operand.type.width,
                         field.fill == Field::Fill::Sign);
  if (operand.absolute)
    whole = terms.fabs(whole);
  return operand.negate ? terms.fneg(whole) : whole;
}

Lanes Wavefront::readMask(const Operand &operand) {
  // Each lane looks at its own bit only.
  noteRead(operand, bitOf(Circumstance::CallingLanes));
  Lanes lanes;
  Operand word = operand;
  word.type = u32;
  for (unsigned first = 0; first < size; first += 32, ++word.index, word.value >>= 32) {
    Term mask = readRegisters(word, 0, Term::boolean(true));
    for (unsigned lane = 0; lane < 32; ++lane) {
      Term bit =
          mask.isConstant() ? Term::boolean(mask.value() >> lane & 1) : terms.bit(mask, lane);
      lanes.push_back(bit.op() == Op::Extract ? conditions.simplify(bit) : bit);
    }
  }
  return lanes;
}

void Wavefront::refreshExec() {
  exec.resize(size);
  for (unsigned first = 0; first < size; first += 32) {
    Register id = scalarRegister(ExecLow + first / 32);
    Term mask = registers().read(id);
    MutableArrayRef<Term> lanes = MutableArrayRef(exec).slice(first, 32);
    for (unsigned lane = 0; lane < 32; ++lane)
      lanes[lane] = mask.isConstant() ? Term::boolean(mask.value() >> lane & 1)
                                      : conditions.simplify(terms.bit(mask, lane));
    if (!mask.isConstant())
      registers().write(id, 0, terms.concat(lanes));
  }
}

void Wavefront::writeScalar(const Operand &operand, Term value) {
  if (operand.kind == Operand::None)
    return;
  if (operand.index == Scc)
    return setScc(terms.bit(value, 0));
  unsigned words = operand.type.words();
  value = terms.zext(value, 32 * words);
  std::fill_n(&path.watched[operand.index], words, 0);
  for (unsigned word = 0; word < words; ++word)
    registers().write(scalarRegister(operand.index + word), 0, terms.extract(value, 32 * word, 32));
  if (operand.index == ExecLow || operand.index == ExecHigh)
    refreshExec();
}

Term Wavefront::updated(Register id, unsigned lane, Field field, Term value, Term guard) {
  bool isPartial = field.width && field.fill == Field::Fill::Preserve;
  if (field.width)
    value = terms.zext(value, field.width);
  if (field.width && !isPartial) {
    value = terms.extend(value, 32 - field.lowest, field.fill == Field::Fill::Sign);
    if (field.lowest)
      value = terms.concat({terms.zero(field.lowest), value});
  }
  if (!isPartial && guard.isTrue())
    return value;

  Term old = registers().settled(id, lane);
  unsigned lowest = isPartial ? field.lowest : 0;
  if (!guard.isTrue()) {
    Term kept = conditions.assume(old, conditions.negation(conditions.formulaOf(guard)));
    value = terms.select(guard, value, terms.extract(kept, lowest, value.width()));
  }
  return isPartial ? terms.insert(old, lowest, value) : value;
}

void Wavefront::writeVector(const Operand &operand, unsigned lane, Term value, Term guard) {
  if (guard.isFalse())
    return;
  unsigned words = operand.type.words();
  Field written = operand.field.fill == Field::Fill::Preserve ? operand.field : Field();
  for (unsigned word = 0; word < words; ++word) {
    Register id = vectorRegister(operand.index + word);
    Term part = words == 1 ? value : terms.extract(value, 32 * word, 32);
    registers().write(id, lane, updated(id, lane, operand.field, part, guard), written);
  }
}

void Wavefront::branchIf(Term condition, unsigned target) {
  if (!condition.isConstant())
    condition = conditions.simplify(conditions.assume(condition, conditions.formulaOf(path.guard)));
  if (!condition.isConstant())
    return fork(condition, target);
  if (condition.isFalse())
    return;
  hasJumpedBack = target < path.position;
  if (hasJumpedBack && path.guard.isTrue() && loopProbe.isDue(target))
    probeLoop();
  path.position = target;
}

void Wavefront::probeLoop() {
  SmallVector<uint64_t> state = {path.mode.bits, path.isIndexing, path.hasSignalled};
  append_range(state, path.returnAddresses);
  Lanes control = exec;
  for (uint64_t number : state)
    control.push_back(terms.constant(64, number));
  if (all_of(exec, [](Term lane) { return lane.isConstant(); }))
    loopProbe.visit(current->line, control, registers().settleAll());
}

void Wavefront::fork(Term condition, unsigned target) {
  // A loop can go on while only old conditions decide which lanes are in it.
  if (std::min(module.code[target].rank, module.code[path.position].rank) <= current->rank) {
    unsigned atoms = conditions.dataAtomCount();
    if (atomsAtLastRound.try_emplace(current, atoms).first->second != atoms)
      needConcreteInputs("the loop at line " + Twine(current->line) + " depends on data");
  }
  if (++forks > maxForks)
    needConcreteInputs("too many branches depend on data");
  Path &taken = waiting.emplace_back(path);
  taken.position = target;
  taken.guard = conditions.simplify(terms.bitAnd(path.guard, condition));
  path.guard = conditions.simplify(terms.bitAnd(path.guard, terms.bitNot(condition)));
}

void Wavefront::runEarliestPath() {
  auto progress = [&](const Path &candidate) {
    bool isFinished = candidate.position == finished;
    return std::tuple(isFinished, -static_cast<int>(candidate.returnAddresses.size()),
                      isFinished ? 0 : module.code[candidate.position].rank);
  };
  bool hasChanged = false;
  for (Path &other : waiting) {
    if (progress(other) < progress(path)) {
      std::swap(other, path);
      hasChanged = true;
    }
  }
  for (size_t i = waiting.size(); i-- > 0;) {
    if (waiting[i].position == path.position &&
        waiting[i].returnAddresses == path.returnAddresses) {
      merge(waiting[i]);
      waiting.erase(waiting.begin() + i);
      hasChanged = true;
    }
  }
  if (hasChanged)
    refreshExec();
  if (waiting.empty()) {
    conditions.forgetFacts();
    atomsAtLastRound.clear();
  }
}

void Wavefront::merge(Path &other) {
  if (other.mode != path.mode || other.isIndexing != path.isIndexing ||
      other.hasSignalled != path.hasSignalled)
    needConcreteInputs("the wave's mode depends on data");
  for (auto [own, others] : zip(path.watched, other.watched))
    own |= others;
  path.hazards.merge(other.hazards);
  path.sharedLoads.merge(other.sharedLoads);
  path.registers.merge(conditions, path.guard, other.registers, other.guard);
  path.guard = conditions.simplify(terms.bitOr(path.guard, other.guard));
}

void Wavefront::jump(uint64_t address) {
  if (!path.returnAddresses.empty() && path.returnAddresses.back() == address) {
    path.returnAddresses.pop_back();
    path.hazards.changeFunction();
  }
  if (address == Linker::callerAddress && isCalledFromOutside())
    report(path.hazards.returnToUnknownCaller());
  path.position = address == Linker::callerAddress
                      ? finished
                      : workgroup.linker.instructionAt(address, current->line);
}

void Wavefront::call(uint64_t address) {
  if (path.returnAddresses.size() == maxCallDepth)
    undecided("calls nest more than " + Twine(maxCallDepth) + " deep at line " +
              Twine(current->line));
  path.returnAddresses.push_back(nextAddress());
  path.hazards.changeFunction();
  path.position = workgroup.linker.instructionAt(address, current->line);
}

void Wavefront::pauseAtBarrier() {
  if (!path.guard.isTrue())
    needConcreteInputs("reaching the barrier at line " + Twine(current->line) + " depends on data");
  isAtBarrier = true;
}

void Wavefront::trap(const Twine &what) const {
  if (!path.guard.isTrue())
    needConcreteInputs("reaching line " + Twine(current->line) + " depends on data");
  fault(what + " at line " + Twine(current->line));
}

} // namespace lanecheck::amdgcn
