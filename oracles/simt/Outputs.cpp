#include "oracles/simt/Outputs.h"

#include "oracles/simt/MemoryState.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace lanecheck {

static void pairResults(Run &source, Run &emitted, Outputs &outputs) {
  SmallVector<ScalarType> types;
  for (const Parameter &result : source.launch.signature.results)
    types.append(result.length, result.element);
  for (auto [thread, expected, actual] : enumerate(source.returned, emitted.returned)) {
    if (expected.size() != actual.size())
      undecided("the emitted code returns " + Twine(actual.size()) + " values, and the source " +
                Twine(expected.size()));
    for (auto [index, wanted, got, declared] : zip(seq(expected.size()), expected, actual, types)) {
      // Where only one side extends a narrow result, the bits that both have are compared.
      unsigned width = std::min(wanted.bits.width(), got.bits.width());
      if (width < declared.width)
        undecided("a result of the emitted code is narrower than the source's");
      Input place{.owner = "result",
                  .lane = static_cast<unsigned>(thread),
                  .element = types.size() > 1 ? std::optional(index) : std::nullopt,
                  .type = width == declared.width ? declared : ScalarType::integer(width),
                  .term = source.terms.trunc(got.bits, width)};
      outputs.values.push_back({.place = place,
                                .thread = thread,
                                .expected = {source.terms.trunc(wanted.bits, width), wanted.poison},
                                .actualPoison = got.poison});
    }
  }
}

static void pairBuffer(Memory::State &source, Memory::State &emitted, size_t index,
                       Outputs &outputs) {
  const Buffer &buffer = source.launch.buffers[index];
  auto startOf = [&](Memory::State &state) {
    Region &region = *state.launchRegions[index];
    return Place{&region, &region.contents[0], 0};
  };
  Place wanted = startOf(source), got = startOf(emitted);
  if (!emitted.isPaired(buffer)) {
    if (!wanted.contents->bytes.empty())
      outputs.unobserved.push_back(buffer.name);
    return;
  }
  // The source's stores give the types. Where it stored nothing, the emitted code's do.
  auto writerAt = [&](uint64_t offset) {
    const Store *store = wanted.contents->at(offset).newest;
    return std::pair(store ? store : got.contents->at(offset).newest, store != nullptr);
  };
  auto add = [&](uint64_t offset, uint64_t count, std::pair<const Store *, bool> writer) {
    auto [store, isFromSource] = writer;
    if (!store)
      return;
    ScalarType type = typeOfPiece(store->access.type, count);
    uint64_t stride = PowerOf2Ceil(count);
    Value expected = source.read(wanted.plus(offset), type);
    expected.bits = source.terms.trunc(expected.bits, type.width);
    Value actual = emitted.read(got.plus(offset), type);
    Input place{.owner = buffer.name,
                .lane = buffer.lane,
                .element = offset / stride,
                .skew = static_cast<unsigned>(offset % stride),
                .type = type,
                .term = source.terms.trunc(actual.bits, type.width)};
    outputs.values.push_back({place,
                              isFromSource ? std::optional(store->access.thread) : std::nullopt,
                              expected, store->access.line, actual.poison});
  };
  // Past the end of a shared global nothing is defined, so there is nothing to keep.
  bool hasNeighbours = buffer.isArgument || (buffer.space == Space::Global && !buffer.initializer);
  auto ranges = wanted.contents->bytes.ranges();
  append_range(ranges, got.contents->bytes.ranges());
  sort(ranges);
  uint64_t done = 0;
  for (auto [first, count] : ranges) {
    // The bytes just before a buffer have the highest offsets, and the last may end at zero.
    uint64_t skipped = std::min(count, done - std::min(done, first));
    uint64_t start = first + skipped, size = count - skipped;
    if (!hasNeighbours)
      size = std::min(size, buffer.size - std::min(buffer.size, start));
    forEachRun(
        size, [&](uint64_t byte) { return writerAt(start + byte); },
        [&](uint64_t from, uint64_t length, auto writer) { add(start + from, length, writer); });
    done = std::max(done, first + count);
  }
}

Outputs pairOutputs(Run &source, Run &emitted) {
  Outputs outputs;
  pairResults(source, emitted, outputs);
  source.memory.state().adoptNewBuffers();
  emitted.memory.state().adoptNewBuffers();
  for (auto [index, buffer] : enumerate(source.launch.buffers))
    if (buffer.isOutput)
      pairBuffer(source.memory.state(), emitted.memory.state(), index, outputs);
  return outputs;
}

std::vector<Term> expectedTerms(ArrayRef<Output> outputs) {
  auto terms = map_range(outputs, [](const Output &output) { return output.expected.bits; });
  return {terms.begin(), terms.end()};
}

std::vector<Term> actualTerms(ArrayRef<Output> outputs) {
  auto terms = map_range(outputs, [](const Output &output) { return output.actual(); });
  return {terms.begin(), terms.end()};
}

} // namespace lanecheck
