#include "oracles/machine/amdgcn/SharedLoads.h"

#include "oracles/machine/amdgcn/Wavefront.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace lanecheck::amdgcn {

static Term unsettled(TermBuilder &terms, Term value, unsigned line) {
  return terms.race(value, terms.undefined(32, "LDS before a load has arrived"),
                    "the load to LDS at line " + Twine(line) + " is not waited for");
}

static void storeToShared(Wavefront &wave, Access store, Term value) {
  store.horizon = keepHorizon(wave, {Queue::Shared, Action::Store});
  wave.run.memory.store(store, {value});
}

void SharedLoads::begin(Wavefront &wave, const Access &store, Term value, Time start) {
  noteStore(wave.terms, store, value);
  storeToShared(wave, store, unsettled(wave.terms, value, store.line));
  pending.push_back({store, value, start});
}

void SharedLoads::noteStore(TermBuilder &terms, const Access &store, Term value) {
  for (Word &word : pending)
    if (store.address < word.store.address + 4 &&
        word.store.address < store.address + store.type.bytes() && value != word.value)
      word.value =
          terms.select(store.guard, unsettled(terms, word.value, word.store.line), word.value);
}

void SharedLoads::deliver(Wavefront &wave) {
  auto hasArrived = [&](const Word &word) {
    return wave.registers().order.isDone(Queue::Load, word.start);
  };
  auto end = find_if_not(pending, hasArrived);
  if (end == pending.begin())
    return;
  if (!wave.isReached().isTrue())
    needConcreteInputs("whether a load to LDS is waited for depends on data");
  for (const Word &word : make_range(pending.begin(), end))
    storeToShared(wave, word.store, word.value);
  pending.erase(pending.begin(), end);
  wave.run.memory.waveBarrier(wave.index, lowBits(wave.size));
}

void SharedLoads::merge(const SharedLoads &other) {
  for (const Word &word : other.pending) {
    auto same = find_if(pending, [&](const Word &own) {
      return own.start == word.start && own.store.address == word.store.address;
    });
    if (same == pending.end())
      pending.push_back(word);
    else if (same->value != word.value)
      needConcreteInputs("whether a store meets a load to LDS depends on data");
  }
  sort(pending, [](const Word &a, const Word &b) {
    return std::pair(a.start, a.store.address) < std::pair(b.start, b.store.address);
  });
}

} // namespace lanecheck::amdgcn
