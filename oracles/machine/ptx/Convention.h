// The calling convention: where the source's arguments and results lie in `.param` variables.
//
// Each argument has a variable of its own, and all results share one, laid out as a struct. The
// elements of a vector lie one after another, each widened to a power of two of bytes.
#pragma once

#include "oracles/machine/ptx/Cell.h"
#include "oracles/machine/ptx/Module.h"
#include "oracles/simt/Run.h"

#include "llvm/ADT/DenseMap.h"

namespace lanecheck::ptx {

class Convention {
public:
  /// Stops as undecided if the function's header does not fit the source's signature.
  Convention(Run &run, const Function &function);

  Term loadArgument(unsigned argument, unsigned thread, unsigned offset, unsigned bytes);
  /// Fills `Run::returned` from a thread's result variable.
  void takeResults(unsigned thread, ParameterBytes &results);

private:
  /// An element with the bits above it, or arbitrary bits if it is past the last element.
  Term paddedElement(unsigned argument, unsigned thread, unsigned element);

  void checkPointee(unsigned argument, Term pointer) const;

  Run &run;
  const Function &function;
  const Signature &signature;
  /// By argument, thread and element.
  llvm::DenseMap<std::tuple<unsigned, unsigned, unsigned>, Term> padding;
};

} // namespace lanecheck::ptx
