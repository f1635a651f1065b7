// The hazards that take three instructions or more, and so do not fit a `WaitRule`.
#pragma once

#include "oracles/machine/amdgcn/HazardRules.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"

#include <bitset>
#include <optional>

namespace lanecheck::amdgcn {

struct BrokenRule {
  /// The two instructions and what is missing between them, and what then goes wrong.
  std::string breach;
  llvm::StringRef effect;
  /// What tells this fault from others: see `Stop::rule`.
  llvm::StringRef rule = effect;
  /// `breach` names one instruction, and `effect` goes on with what it needs.
  bool isOfOperands = false;
};
using Hazard = std::optional<BrokenRule>;
/// Is told what a pass takes for granted, where the code meets a disputed rule.
using Assume = llvm::function_ref<void(const char *)>;

/// The instructions that `s_clause` announces must be of one kind.
class HardClause {
public:
  Hazard issue(const Issued &issued, const HazardRules &rules, Assume assume);
  bool operator==(const HardClause &) const = default;

private:
  Issued opening;
  unsigned remaining = 0;
  /// 0 before the first instruction.
  Roles kind = 0;
};

/// gfx11 in wave64 forwards wrongly to an instruction with two fresh sources, if the scalar ALU has
/// written EXEC between their writes.
class PartialForwarding {
public:
  Hazard issue(const Issued &issued);
  bool operator==(const PartialForwarding &) const = default;

private:
  struct Write {
    Issued issued;
    bool isBeforeExecWrite = false;
    bool operator==(const Write &) const = default;
  };
  Hazard check(const Issued &issued) const;

  /// The last vector ALU instructions, the newest first.
  llvm::SmallVector<Write, 0> recent;
};

/// Writes of scalar registers that a read must wait for with `s_wait_alu`.
class ScalarWrites {
public:
  Hazard issue(const Issued &issued, ScalarExposure exposure);
  /// Unknown code has run, and may have read any register.
  void exposeAll() { isExposed.set(); }
  /// The first write that unknown code would not wait for before it reads a register from `first`.
  Hazard findUnawaited(unsigned first) const;
  void merge(const ScalarWrites &other);

private:
  struct Write {
    Issued issued;
    uint16_t number;
    AluCounter counter;
    bool operator==(const Write &) const = default;
  };
  Hazard read(const Issued &issued, RegisterRange source);
  void write(const Issued &issued, RegisterRange result, ScalarExposure exposure);
  void complete(AluCounter counter);

  std::bitset<VccHigh + 1> isExposed;
  llvm::SmallVector<Write, 0> unawaited;
};

} // namespace lanecheck::amdgcn
