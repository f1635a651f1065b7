#include "oracles/explain/Trace.h"

#include "oracles/judge/Replay.h"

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
    for (auto [offset, byte] : enumerate(buffer.initial))
      if (auto type = types.find(byte.input); type != types.end() && byte.index == 0)
        launch.initialContents(copy, offset, type->second);
  }
}

Trace::Trace(const Trial &trial, const Executable &code)
    : launch(terms, *trial.signature, trial.target, trial.block) {
  // The source decides the buffers, so it must run first. But a term that it shares with the code
  // would then be older than the instruction that computes it. So that run has terms of its own.
  {
    TermBuilder scoutTerms;
    Launch scout(scoutTerms, *trial.signature, trial.target, trial.block);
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
