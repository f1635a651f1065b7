// A thread that reads a cell twice may find that someone outside the run has changed it. A proof
// with one value for both reads does not show that the code uses each where the source does.
#pragma once

#include "oracles/simt/Run.h"

#include "llvm/ADT/DenseMap.h"

namespace lanecheck {

/// By the time of a read and its byte: which later value it gives. See `Input::version`.
using Versions = llvm::DenseMap<std::pair<Time, unsigned>, unsigned>;

struct Rereads {
  Versions ofSource, ofCode;
  /// One of the source's, for messages.
  std::string example;
};

/// The reads that may give a new value: atomic and volatile ones, and those behind a new acquire.
/// Where the code has merged them into one, there are none.
Rereads findRereads(const Run &source, const Run &emitted);

/// The same code, in a run where those reads give further inputs.
class WithVersions : public Executable {
public:
  WithVersions(const Executable &code, const Versions &versions) : code(code), versions(versions) {}

  void execute(Run &run) const override;
  bool keeps(const Global &variable) const override { return code.keeps(variable); }

private:
  const Executable &code;
  const Versions &versions;
};

} // namespace lanecheck
