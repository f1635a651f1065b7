// How the parameters of a source become the arguments that code takes.
#pragma once

#include "oracles/simt/Run.h"

namespace lanecheck {

/// The parameters of one argument: one, or the members of a struct or an array.
struct Argument {
  unsigned first = 0;
  llvm::ArrayRef<Parameter> parameters;

  const std::optional<Parameter::Member> &member() const { return parameters.front().member; }
};
llvm::SmallVector<Argument> argumentsOf(const Signature &signature);

/// Without the bare-pointer convention, a memref is passed as its allocated pointer, its aligned
/// pointer, its offset, its sizes and its strides. This is the signature of such code, or nothing
/// if the source has no memref or the code too few arguments.
std::optional<Signature> withDescriptors(const Signature &source, const Executable &code);

/// The block that code states, if a launch can have it.
std::optional<BlockSize> blockOfSizes(llvm::ArrayRef<uint64_t> sizes);

/// What code finds in an argument past those of the source. It may have one, and must not use it.
Term trailingArgument(TermBuilder &terms, unsigned width);

} // namespace lanecheck
