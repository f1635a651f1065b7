// The calling convention: where the source's arguments and results lie in `.param` variables.
//
// Each argument has a variable of its own, and all results share one, laid out as a struct. The
// elements of a vector lie one after another, each widened to a power of two of bytes. A struct or
// an array lies as it does in memory.
#pragma once

#include "oracles/machine/ptx/Cell.h"
#include "oracles/machine/ptx/Module.h"
#include "oracles/simt/Arguments.h"

#include "llvm/ADT/DenseMap.h"

namespace lanecheck::ptx {

class Convention {
public:
  /// Stops as undecided if the function's header does not fit the source's signature.
  Convention(Run &run, const Function &function);

  Term loadArgument(unsigned argument, unsigned thread, unsigned offset, unsigned bytes);
  bool isWidened(unsigned argument) const;
  /// Fills `Run::returned` from a thread's result variable.
  void takeResults(unsigned thread, ParameterBytes &results);

private:
  Term loadParameter(unsigned index, unsigned thread, unsigned offset, unsigned bytes);
  Term loadMembers(const Argument &whole, unsigned thread, unsigned offset, unsigned bytes);
  /// An element with the bits above it, or arbitrary bits if it is past the last element.
  Term paddedElement(unsigned index, unsigned thread, unsigned element);

  void checkPointee(unsigned argument, unsigned thread) const;

  Run &run;
  const Function &function;
  const Signature &signature;
  llvm::SmallVector<Argument> arguments;
  /// By parameter, thread and element.
  llvm::DenseMap<std::tuple<unsigned, unsigned, unsigned>, Term> padding;
};

} // namespace lanecheck::ptx
