#include "oracles/machine/amdgcn/ScalarCache.h"

#include "oracles/machine/amdgcn/Wavefront.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace lanecheck::amdgcn {

static unsigned bytesOf(const Access &access) {
  return lowBits(access.type.bytes()) << access.address % 4;
}

void VectorStores::add(const Access &store, unsigned wave, Time start) {
  unsigned bytes = bytesOf(store);
  for (uint64_t index = store.address / 4; bytes; ++index, bytes >>= 4) {
    Word &word = words[index];
    word.latest[store.queue == Queue::Load] = start;
    word.waves |= 1U << wave;
    word.lastWave = wave;
    word.bytes |= bytes & 0xf;
  }
}

bool VectorStores::mayBeMissed(Wavefront &wave, const Access &load, const Word &word) {
  const MemoryOrder &order = wave.registers().order;
  bool missesCache = load.scope > Scope::Wave;
  if (!missesCache && !order.hasInvalidatedScalarCache())
    return true;
  // The load's horizon speaks for the stores of other waves, if those had to be done by then.
  if (word.lastWave != wave.index && cachesOf(wave).keepsVectorOrder(Scope::Workgroup))
    undecided("whether another wave's store is done before the scalar load at line " +
              Twine(load.line) + " is not modelled");
  auto isTooLate = [&](Queue queue) {
    std::optional<Time> start = word.latest[queue == Queue::Load];
    return start && *start >= order.scalarHorizon(queue, missesCache);
  };
  return (word.waves >> wave.index & 1) && (isTooLate(Queue::Store) || isTooLate(Queue::Load));
}

/// A caller may have stored to anything that is not constant, and only the source's loads say what
/// is.
static void checkCallersStores(Run &run, const Access &load) {
  auto buffer = find_if(run.launch.buffers, [&](const Buffer &candidate) {
    return load.address - candidate.address < candidate.size;
  });
  if (buffer == run.launch.buffers.end())
    return;
  auto isConstant = [](const Parameter &pointer) { return pointer.addressSpace == constantSpace; };
  if (buffer->isArgument && none_of(run.launch.signature.parameters, isConstant))
    undecided("whether the scalar load at line " + Twine(load.line) +
              " misses a store of the caller is not modelled");
  run.assumptions.insert("the caller has not stored to what scalar loads read");
}

Term VectorStores::throughScalarCache(Wavefront &wave, const Access &load, Term value) const {
  if (!wave.run.launch.signature.isKernel && load.scope <= Scope::Wave)
    checkCallersStores(wave.run, load);
  Word word = words.lookup(load.address / 4);
  unsigned stored = (word.bytes & bytesOf(load)) >> load.address % 4;
  if (!stored || !mayBeMissed(wave, load, word))
    return value;
  TermBuilder &terms = wave.terms;
  for (unsigned byte = 0; byte < load.type.bytes(); ++byte) {
    if (!(stored >> byte & 1))
      continue;
    Term either = terms.race(
        terms.extract(value, 8 * byte, 8), terms.undefined(8, "a stale byte in the scalar cache"),
        "the scalar load at line " + Twine(load.line) + " may miss a vector store");
    value = terms.insert(value, 8 * byte, either);
  }
  return value;
}

} // namespace lanecheck::amdgcn
