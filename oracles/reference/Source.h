// The source program, executed by what its ops' documentation says. It never passes through a
// conversion under test. Where the language leaves a choice, the terms hold all of the choices.
#pragma once

#include "oracles/config/Configuration.h"
#include "oracles/simt/LatitudeNotes.h"
#include "oracles/simt/Run.h"

#include "llvm/Support/MemoryBufferRef.h"

namespace lanecheck {

class SourceFunction : public Executable {
public:
  /// Always has the name. If a type is not modelled, `execute` says so.
  Signature signature;
  Constructs constructs;
  /// The reduction ops in it, as `gpu.all_reduce add i32`, without repeats.
  std::vector<std::string> reductions;

  /// What the function itself says about its launch.
  std::optional<Target> target;
  std::optional<Vendor> vendor;
  std::optional<BlockSize> exactBlock;
  /// It is written for a whole workgroup, whose number of waves its compiler is told.
  bool isTriton = false;
  unsigned minThreads = 1;
  unsigned maxThreads = BlockSize::maxThreads;

  /// Says which limit on size it passes, if any. Lowering it could then take any time and memory.
  virtual std::optional<std::string> limitPassed() const = 0;

  bool allows(BlockSize block) const override;
  std::optional<BlockSize> requiredBlock() const override { return exactBlock; }
  std::optional<std::vector<uint64_t>> argumentBytes() const override;
  const Signature *signatureOfIr() const override { return &signature; }
};

class Source {
public:
  virtual ~Source() = default;
  /// Each function with a body that is visible outside the module, in the order of the text.
  virtual llvm::ArrayRef<std::unique_ptr<SourceFunction>> functions() const = 0;
  /// The module to give to the toolchain, in which the functions have their `signature`. It is the
  /// text that was read, unless that is MLIR with parts that no back end takes: see Normalise.h.
  virtual llvm::StringRef textToLower() const = 0;
};

/// Keeps what is costly to set up for each module. Use one for each thread, and keep it alive as
/// long as its sources.
class SourceReader {
public:
  SourceReader();
  ~SourceReader();

  /// LLVM IR may be text or bitcode. Failure gives `name:line:column: error: ...`.
  llvm::Expected<std::unique_ptr<Source>> read(llvm::MemoryBufferRef text, Language language);

private:
  struct Contexts;
  std::unique_ptr<Contexts> contexts;
};

} // namespace lanecheck
