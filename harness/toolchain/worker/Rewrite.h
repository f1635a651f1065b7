// A strategy's function, under the name by which its row in oracles/config/Strategy.cpp asks for
// it.
#pragma once

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/ErrorHandling.h"

namespace lanecheck::worker {

template <typename Signature>
class Rewrite {
public:
  Rewrite(llvm::StringRef name, Signature *function) { all()[name] = function; }

  static Signature &named(llvm::StringRef name) {
    Signature *function = all().lookup(name);
    if (!function)
      llvm::report_fatal_error("the worker has no rewrite called " + name);
    return *function;
  }

private:
  static llvm::StringMap<Signature *> &all() {
    static llvm::StringMap<Signature *> functions;
    return functions;
  }
};

} // namespace lanecheck::worker
