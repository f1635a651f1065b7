#include "oracles/simt/LoweredIr.h"

#include "oracles/simt/Aliasing.h"
#include "oracles/simt/MemoryState.h"
#include "oracles/simt/Variables.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace lanecheck {

static bool arePassedAlike(const Parameter &a, const Parameter &b) {
  return a.element == b.element && a.length == b.length && a.addressSpace == b.addressSpace &&
         a.member == b.member;
}

void startLoweredIr(Run &run, const Signature &own) {
  const Signature &wanted = run.launch.signature;
  run.memory.state().isIr = true;
  if (own.isKernel != wanted.isKernel)
    undecided("'" + own.name + "' is a kernel only in the " +
              (own.isKernel ? "lowered IR" : "source"));
  if (own.parameters.size() < wanted.parameters.size())
    undecided("'" + own.name + "' has " + Twine(own.parameters.size()) +
              " parameters in the lowered IR and " + Twine(wanted.parameters.size()) +
              " in the source");
  for (auto [given, taken] : zip(wanted.parameters, own.parameters))
    if (!arePassedAlike(given, taken) ||
        (taken.extension != Parameter::Extension::None && taken.extension != given.extension) ||
        (taken.isUniform && !given.isUniform && !own.isKernel))
      undecided("the parameter " + given.name + " is passed in another way in the lowered IR");
  auto elementsOf = [](const Signature &signature) {
    SmallVector<ScalarType> types;
    for (const Parameter &result : signature.results)
      types.append(result.length, result.element);
    return types;
  };
  if (elementsOf(own) != elementsOf(wanted))
    undecided("the results of '" + own.name + "' differ between lowered IR and source");
  if (wanted.results.size() == 1 && wanted.results[0].extension != Parameter::Extension::None &&
      own.results[0].extension != wanted.results[0].extension)
    undecided("only the source extends the result of '" + own.name + "' in this way");
  if (!run.launch.isConcrete() &&
      !all_of(zip(own.largestGrid.sizes(), wanted.largestGrid.sizes()),
              [](auto sizes) { return std::get<0>(sizes) >= std::get<1>(sizes); }))
    run.assumptions.insert("the grid keeps to the code's bounds, which the source lacks");
}

static void requireAllowedAccesses(const Run &run) {
  ArrayRef<Parameter> wanted = run.launch.signature.parameters, own = run.signatureOfIr->parameters;
  for (const Record &record : run.memory.state().log) {
    const Buffer &buffer = *record.region->buffer;
    if (!buffer.isArgument)
      continue;
    bool Parameter::*mayBe = record.writes() ? &Parameter::mayBeWritten : &Parameter::mayBeRead;
    if (own[buffer.parameter].*mayBe || !(wanted[buffer.parameter].*mayBe))
      continue;
    concrete(record.access.guard, "whether an access happens that an attribute rules out");
    fault("an attribute promises that " + buffer.name + " is not " +
          (record.writes() ? "written" : "read") + ", and it is at line " +
          Twine(record.access.line));
  }
}

static void requireDereferenceable(const Run &run) {
  for (const Buffer &buffer : run.launch.buffers) {
    if (!buffer.isArgument)
      continue;
    uint64_t promised = run.signatureOfIr->parameters[buffer.parameter].knownBytes;
    if (promised > buffer.size)
      fault("an attribute promises that " + buffer.name + " has " + Twine(promised) +
            " bytes, and the source needs only " + Twine(buffer.size));
    // The source may need them only on some inputs.
    if (promised > run.launch.signature.parameters[buffer.parameter].knownBytes)
      run.memory.state().locate(
          {.address = buffer.address + promised - 1, .type = ScalarType::integer(8)},
          /*isStore=*/false);
  }
}

static void requireApart(const Run &run, const Environment::Overlap &overlap) {
  if (breaksAliasPromise(run))
    fault("accesses meet that only the metadata of the lowered IR keeps apart");
  const Launch &launch = run.launch;
  bool isWritten = any_of(launch.buffers, [&](const Buffer &buffer) {
    return buffer.isWritten &&
           (overlap.variable ? buffer.name == overlap.variable->name
                             : buffer.isArgument && buffer.parameter == overlap.first);
  });
  for (unsigned index : {overlap.variable ? overlap.second : overlap.first, overlap.second})
    if (isWritten && run.signatureOfIr->parameters[index].isNoAlias)
      fault(launch.signature.parameters[index].name + " is noalias only in the lowered IR");
}

void finishLoweredIr(Run &run) {
  const Environment &environment = run.launch.environment;
  if (environment.overlap)
    return requireApart(run, *environment.overlap);
  requireAllowedAccesses(run);
  if (!environment.nullParameter)
    requireDereferenceable(run);
}

static uint64_t alignmentOf(const Global &variable) {
  return std::max(variable.declaredAlignment, variable.preferredAlignment);
}

uint64_t allocateForIr(Run &run, const Global &variable) {
  // An alignment of 1 is also that of a variable which states none.
  uint64_t alignment = alignmentOf(variable);
  return alignment == 1 ? run.memory.allocate(variable)
                        : allocateLeastAligned(run, variable, alignment);
}

uint64_t placeVariableOfIr(Run &run, const Global &variable) {
  bool isSeen = variable.isOutput && variable.persistence == Global::Persistence::None;
  if (!run.launch.addressOf(variable.name) && (isSeen || variable.size == 0))
    return run.launch.declare(variable);
  Declaration declaration{variable.linkage, variable.space, variable.size, alignmentOf(variable)};
  if (const auto &bytes = variable.initializer ? *variable.initializer : variable.definition;
      !bytes.empty())
    declaration.bytes = bytes;
  requireAsInSource(run, variable.name, declaration);
  if (isSharedWithSource(run, variable.name))
    return shareWithSource(run, variable.name, variable.size ? variable.size : UINT64_MAX,
                           declaration.bytes);
  // A source may access a variable with more alignment than it declares, as CUB does.
  Global promised = variable;
  for (const Buffer &own : run.launch.buffers)
    if (!own.isArgument && own.name == variable.name && own.alignment > alignmentOf(own) &&
        alignmentOf(variable) >= own.declaredAlignment) {
      promised.declaredAlignment = std::max(own.alignment, variable.declaredAlignment);
      run.assumptions.emplace("a variable has the alignment that the source's accesses state, "
                              "which is more than it declares");
    }
  return allocateForIr(run, promised);
}

} // namespace lanecheck
