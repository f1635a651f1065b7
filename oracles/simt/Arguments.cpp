#include "oracles/simt/Arguments.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace lanecheck {

SmallVector<Argument> argumentsOf(const Signature &signature) {
  SmallVector<Argument> arguments;
  for (auto [index, parameter] : enumerate(signature.parameters)) {
    if (!parameter.member || parameter.member->isFirst)
      arguments.push_back({static_cast<unsigned>(index)});
    Argument &last = arguments.back();
    last.parameters = ArrayRef(signature.parameters).slice(last.first, index + 1 - last.first);
  }
  return arguments;
}

std::optional<Signature> withDescriptors(const Signature &source, const Executable &code) {
  if (all_of(source.parameters, [](const Parameter &own) { return own.descriptor.empty(); }))
    return std::nullopt;
  std::optional<std::vector<uint64_t>> bytes = code.argumentBytes();
  Signature expanded = source;
  std::vector<Parameter> &parameters = expanded.parameters;
  parameters.clear();
  for (const Parameter &own : source.parameters) {
    // It is only for freeing the memory, so it points to none.
    if (!own.descriptor.empty())
      parameters.push_back({.name = own.name + ".allocated",
                            .element = own.element,
                            .addressSpace = own.addressSpace,
                            .alignment = own.alignment,
                            .isNoAlias = true,
                            .mayBeNull = false,
                            .isAdded = true});
    parameters.push_back(own);
    for (uint64_t number : own.descriptor) {
      bool isNarrow =
          bytes && parameters.size() < bytes->size() && (*bytes)[parameters.size()] == 4;
      parameters.push_back({.name = own.name + ".descriptor",
                            .element = ScalarType::integer(isNarrow ? 32 : 64),
                            .fixedValue = number,
                            .isAdded = true});
    }
  }
  if (bytes && bytes->size() < parameters.size())
    return std::nullopt;
  return expanded;
}

std::optional<BlockSize> blockOfSizes(ArrayRef<uint64_t> sizes) {
  return expectedToOptional(
      BlockSize::parse(join(map_range(sizes, [](uint64_t size) { return utostr(size); }), ",")));
}

Term trailingArgument(TermBuilder &terms, unsigned width) {
  return terms.variable(VariableKind::Unknown, width, "an argument that the source does not have");
}

} // namespace lanecheck
