// What the sources of both languages are built on: functions that run as lane programs.
#pragma once

#include "oracles/reference/Source.h"
#include "oracles/reference/program/ProgramBuilder.h"

namespace lanecheck::reference {

/// Decodes its body when it first runs, so that what it cannot decode stops no other function.
class DecodedFunction : public SourceFunction {
public:
  void execute(Run &run) const final;
  std::optional<std::string> limitPassed() const final;

protected:
  /// Returns the results. A `Stop` from here gets the builder's line added to its message.
  virtual Slots decode(ProgramBuilder &builder) const = 0;
  /// Runs what fills in the signature, and keeps its refusal for `execute`.
  void describe(unsigned line, llvm::function_ref<void()> fill);
  void addReduction(const llvm::Twine &description);

private:
  void decodeOnce() const;
  void refuse(const Stop &stop, unsigned line) const;

  mutable std::optional<Program> program;
  mutable std::string refusal;
  mutable bool isPastLimit = false;
};

class FunctionList : public Source {
public:
  llvm::ArrayRef<std::unique_ptr<SourceFunction>> functions() const final { return list; }

protected:
  std::vector<std::unique_ptr<SourceFunction>> list;
};

} // namespace lanecheck::reference
