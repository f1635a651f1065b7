#include "oracles/machine/amdgcn/HazardErrata.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace lanecheck::amdgcn {

using namespace role;

static Roles clauseKind(const Issued &issued) {
  Roles distinctions = issued.is(VectorMemory) ? Flat | Store | Atomic : 0;
  return issued.instruction->roles & (AnyUnit | distinctions);
}

Hazard HardClause::issue(const Issued &issued, const HazardRules &rules, Assume assume) {
  if (!remaining) {
    if (issued.is(Clause)) {
      opening = issued;
      remaining = (issued.instruction->immediate & 63) + 1;
    }
    return std::nullopt;
  }
  bool isInternal =
      kind && (issued.is(Nop | Wait | Sleep) || (issued.is(Delay) && kind != VectorAlu));
  if (!kind)
    kind = clauseKind(issued);
  if (isInternal && !issued.is(rules.fillsClause))
    assume("a wait or a delay may stand in a clause");
  if (!isInternal && (issued.is(ScalarAlu | ControlsScalarCache) || kind != clauseKind(issued)))
    return BrokenRule{issued.name() + " may not be in the clause of " + opening.name(),
                      "what the wave then does is undefined", "a clause of several kinds"};
  if (--remaining == 0)
    *this = {};
  return std::nullopt;
}

/// The most vector ALU instructions between the two writes, and between the second and the read.
constexpr unsigned maxBetweenWrites = 2, maxBeforeRead = 4;

Hazard PartialForwarding::check(const Issued &issued) const {
  unsigned writtenSlots = 0;
  std::optional<size_t> newest;
  bool isBeforeExecWrite = false;
  for (auto [age, write] : enumerate(recent)) {
    if (age > (newest ? *newest + 1 + maxBetweenWrites : maxBeforeRead))
      break;
    isBeforeExecWrite |= newest && write.isBeforeExecWrite;
    unsigned slots = 0;
    for (unsigned slot : seq(issued.firstSource(), Issued::slotCount))
      if (write.issued.writesSource(issued, slot))
        slots |= 1U << slot;
    if (!(slots & ~writtenSlots))
      continue;
    if (newest && isBeforeExecWrite)
      return BrokenRule{issued.name() + " needs a wait for va_vdst(0) after " +
                            write.issued.name() + " and " + recent[*newest].issued.name() +
                            ", as EXEC is written between them",
                        "it may read the old value of a VGPR", "partial forwarding"};
    writtenSlots |= slots;
    newest = newest.value_or(age);
  }
  return std::nullopt;
}

Hazard PartialForwarding::issue(const Issued &issued) {
  if (issued.is(VectorMemory | SharedMemory) || issued.waitsFor(VectorWrites))
    recent.clear();
  if (issued.is(ScalarAlu) && issued.is(ChangesExec) && !recent.empty())
    recent.front().isBeforeExecWrite = true;
  if (!issued.is(VectorAlu))
    return std::nullopt;
  Hazard hazard = check(issued);
  if (recent.size() == maxBeforeRead + maxBetweenWrites + 2)
    recent.pop_back();
  recent.insert(recent.begin(), {issued});
  return hazard;
}

/// EXEC, M0 and SCC are not affected.
static auto affectedIn(RegisterRange range) {
  bool isAffected = range.file == Operand::Scalar && range.first <= VccHigh;
  return seq<uint16_t>(range.first, range.first + (isAffected ? range.count : 0));
}

static std::string waitFor(AluCounter counter) {
  const char *name = counter == ScalarWritesOfScalarAlu ? "sa_sdst"
                     : counter == VccWritesOfVectorAlu  ? "va_vcc"
                                                        : "va_sdst";
  return std::string("a wait for ") + name + "(0)";
}

static AluCounter counterOfVectorAlu(unsigned number) {
  return number >= VccLow ? VccWritesOfVectorAlu : ScalarWritesOfVectorAlu;
}

void ScalarWrites::complete(AluCounter counter) {
  erase_if(unawaited, [&](const Write &write) { return write.counter == counter; });
}

Hazard ScalarWrites::read(const Issued &issued, RegisterRange source) {
  for (uint16_t number : affectedIn(source)) {
    // The scalar ALU waits for the vector ALU by itself.
    if (issued.is(ScalarAlu))
      complete(counterOfVectorAlu(number));
    for (const Write &write : unawaited)
      if (write.number == number)
        return BrokenRule{
            issued.name() + " needs " + waitFor(write.counter) + " after " + write.issued.name() +
                ", as the vector ALU has read that register before",
            "it may read the old value", "a write to an SGPR that the vector ALU has read"};
  }
  return std::nullopt;
}

void ScalarWrites::write(const Issued &issued, RegisterRange result, ScalarExposure exposure) {
  for (uint16_t number : affectedIn(result)) {
    erase_if(unawaited, [&](const Write &write) { return write.number == number; });
    // No callee of LLVM's waits for its return address.
    if (isExposed[number] && !issued.is(ScalarMemory | Call))
      unawaited.push_back(
          {issued, number,
           issued.is(ScalarAlu) ? ScalarWritesOfScalarAlu : counterOfVectorAlu(number)});
    if (exposure == ScalarExposure::AfterMaskRead)
      isExposed.reset(number);
  }
}

Hazard ScalarWrites::issue(const Issued &issued, ScalarExposure exposure) {
  for (AluCounter counter :
       {ScalarWritesOfScalarAlu, ScalarWritesOfVectorAlu, VccWritesOfVectorAlu})
    if (issued.is(ScalarMemory | Buffer) || issued.waitsFor(counter))
      complete(counter);
  if (issued.is(VectorMemory | SharedMemory))
    return std::nullopt;

  for (unsigned slot = issued.firstSource(); slot < Issued::slotCount; ++slot) {
    if (Hazard hazard = unawaited.empty() ? Hazard() : read(issued, issued.at(slot)))
      return hazard;
    if (exposure == ScalarExposure::AfterAnyRead && issued.is(VectorAlu))
      for (uint16_t number : affectedIn(issued.at(slot)))
        isExposed.set(number).set(number ^ 1);
  }
  write(issued, issued.at(Result), exposure);
  write(issued, issued.secondResult(), exposure);
  if (issued.is(VectorAlu))
    for (uint16_t number : affectedIn(issued.at(CarryIn)))
      isExposed.set(number);
  return std::nullopt;
}

Hazard ScalarWrites::findUnawaited(unsigned first) const {
  for (const Write &write : unawaited)
    if (write.number >= first && write.number < VccLow)
      return BrokenRule{"the return needs " + waitFor(write.counter) + " after " +
                            write.issued.name(),
                        "the caller may read the old value"};
  return std::nullopt;
}

void ScalarWrites::merge(const ScalarWrites &other) {
  isExposed |= other.isExposed;
  for (const Write &write : other.unawaited)
    if (!is_contained(unawaited, write))
      unawaited.push_back(write);
}

} // namespace lanecheck::amdgcn
