#include "oracles/simt/LoopProbe.h"

#include "oracles/simt/MemoryState.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace lanecheck {

/// In backward jumps. Loops over the lanes of a wave end well before the patience does.
constexpr unsigned window = 256, patience = 4 * window;
constexpr unsigned maxVisits = 16;

[[noreturn]] static void giveUp() { undecided("the loop may end"); }

bool LoopProbe::isDue(unsigned target) {
  if (!run.memory.state().mayProbeLoops)
    return false;
  ++jumps;
  if (hasStarted()) {
    if (jumps > maxVisits * window)
      giveUp();
    return target == head;
  }
  earliest = std::min(earliest, target);
  if (jumps % window == 0)
    head = std::exchange(earliest, ~0U);
  return jumps >= patience && target == head;
}

Term LoopProbe::widen(Key key, Term value) {
  Cell &cell = cells[key];
  if (!hasStarted())
    cell.first = value;
  if (!cell.varies && value != cell.first) {
    cell.varies = true;
    isStable = false;
  }
  if (cell.varies && !value)
    giveUp();
  return cell.varies ? run.terms.variable(VariableKind::Unknown, value.width()) : value;
}

void LoopProbe::widenPrivateMemory() {
  Memory::State &memory = run.memory.state();
  ScalarType byte = ScalarType::integer(8);
  unsigned size = run.launch.waveSize();
  for (Region &region : make_second_range(memory.regions)) {
    for (unsigned lane = 0; region.isPerThread && lane < size; ++lane) {
      unsigned thread = wave * size + lane;
      Contents &contents = region.contents[thread];
      for (uint64_t offset = 0; offset < contents.bytes.size(); ++offset) {
        if (!contents.bytes[offset].newest)
          continue;
        Place place{&region, &contents, offset};
        Term value = memory.read(place, byte).bits;
        if (Term widened = widen({&contents, offset}, value); widened != value)
          memory.write(place, {thread, region.buffer->address + offset, byte}, {widened},
                       /*isUpdate=*/false);
      }
    }
  }
}

void LoopProbe::visit(unsigned line, ArrayRef<Term> control, MutableArrayRef<Term> registers) {
  if (!hasStarted()) {
    if (!all_of(control, [](Term term) { return term.isConstant(); }))
      return;
    firstControl = control;
    jumps = 0;
    run.memory.state().isProbingLoop = true;
  } else if (control != ArrayRef(firstControl) || visits == maxVisits) {
    giveUp();
  }
  isStable = hasStarted();
  for (auto [index, value] : enumerate(registers))
    value = widen({nullptr, index}, value);
  widenPrivateMemory();
  ++visits;
  if (!isStable)
    return;
  run.memory.state().isProbingLoop = false;
  noEnd(Stop::Kind::Fault, "wave " + Twine(wave) + " never leaves the loop at line " + Twine(line));
}

} // namespace lanecheck
