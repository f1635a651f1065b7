#include "oracles/explain/Trace.h"

#include "oracles/judge/Replay.h"
#include "oracles/simt/Arguments.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"

#include <map>

using namespace llvm;

namespace lanecheck {

/// Gives `launch` the buffers and the typed inputs that a run of the source left in `scout`.
static void copyInputs(Launch &scout, Launch &launch) {
  for (auto [index, parameter] : enumerate(launch.signature.parameters))
    for (unsigned thread = 0; thread < (launch.signature.isKernel ? 1 : launch.threadCount());
         ++thread)
      for (unsigned element = 0; element < parameter.length; ++element)
        launch.argument(index, thread, element);

  auto keyOf = [](const Buffer &buffer) {
    return std::tuple(buffer.isArgument, buffer.name, buffer.lane);
  };
  for (const Buffer &buffer : scout.buffers)
    if (!buffer.isArgument)
      launch.declare(buffer);
  std::map<decltype(keyOf(Buffer())), Buffer *> copies;
  for (Buffer &buffer : launch.buffers)
    copies[keyOf(buffer)] = &buffer;

  DenseMap<Term, ScalarType> types;
  for (const Input &input : scout.inputs())
    types[scout.terms.zext(input.term, 8 * input.type.bytes())] = input.type;
  for (const Buffer &buffer : scout.buffers) {
    Buffer &copy = *copies.at(keyOf(buffer));
    copy.size = buffer.size;
    copy.isOpenEnded = buffer.isOpenEnded;
    copy.uses = buffer.uses;
    copy.alignment = buffer.alignment;
    copy.sureAlignment = buffer.sureAlignment;
    for (auto [first, count] : buffer.initial.ranges())
      for (uint64_t offset = first; offset != first + count; ++offset)
        if (auto [input, index] = buffer.initial.at(offset);
            input && index == 0 && types.contains(input))
          launch.initialContents(copy, offset, types.at(input));
  }
  launch.usesOfShared = scout.usesOfShared;
  if (scout.isLeastAligned())
    launch.leastAlign();
}

Trace::Trace(const Trial &trial, const Executable &code)
    : signature(withDescriptors(*trial.signature, code).value_or(*trial.signature)),
      launch(terms, signature, trial.target, trial.block, {}, trial.environment) {
  // The source decides the buffers, so it must run first. But a term that it shares with the code
  // would then be older than the instruction that computes it. So that run has terms of its own.
  {
    TermBuilder scoutTerms;
    Launch scout(scoutTerms, signature, trial.target, trial.block, {}, trial.environment);
    runSource(trial, scout);
    copyInputs(scout, launch);
  }
  auto onStep = [&](unsigned line) {
    lines.push_back(line);
    termsBefore.push_back(terms.size());
  };
  std::unique_ptr<Run> emitted = runToEnd(code, launch, Memory::Side::Emitted, {.onStep = onStep});
  termsBefore.push_back(terms.size());
  outputs = pairOutputs(*runSource(trial, launch), *emitted).values;
}

unsigned Trace::momentOf(Term term) const {
  auto next = upper_bound(termsBefore, term.id());
  return next == termsBefore.end() ? 0 : next - termsBefore.begin();
}

} // namespace lanecheck
