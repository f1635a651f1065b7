// The registers of one wave on one path, and the loads that are still on their way to them.
//
// A load writes its registers at once. Until a wait covers it, a read is a race between the new and
// the old value, and a write is a race with the load.
#pragma once

#include "oracles/machine/amdgcn/Conditions.h"
#include "oracles/machine/amdgcn/Instruction.h"
#include "oracles/machine/amdgcn/MemoryOrder.h"
#include "oracles/simt/Memory.h"
#include "oracles/simt/Paths.h"

#include <bitset>
#include <memory>

namespace lanecheck::amdgcn {

/// Scalar and vector registers in one numbering.
enum class Register : uint16_t {};
constexpr Register vectorRegister(unsigned index) { return Register(index); }
constexpr Register scalarRegister(unsigned index) { return Register(vectorRegisterCount + index); }

class Registers {
public:
  struct Load {
    Register destination;
    Field field;
    Counter counter;
    /// If so, it is done once no more operations are outstanding than were issued after it.
    bool isInOrder = true;
    /// 0 for a load of the caller.
    unsigned line = 0;
    /// It writes its register after the earlier loads of its counter have written theirs.
    bool writesInOrder = true;
    /// A load of one half, which may put back what the other half held when it began.
    bool restoresOtherHalf = false;
    /// Of a scalar load: the bytes that it reads.
    uint64_t address = 0;
    uint8_t bytes = 0;
  };

  Registers(TermBuilder &terms, unsigned waveSize);

  /// It shares the counters, and forks and merges with the registers.
  MemoryOrder order;

  /// Scalar registers have lane 0 only. One that was never written holds an arbitrary value.
  Term read(Register id, unsigned lane = 0) {
    Term value = settled(id, lane);
    return isAwaited[static_cast<unsigned>(id)] ? raceWithLoads(id, lane, value) : value;
  }
  /// The value once all loads have arrived.
  Term settled(Register id, unsigned lane = 0) {
    Term value = cells.at(id, lane);
    return value ? value : initialValue(id, lane);
  }
  /// Null if the register still holds, or holds again, what it started with.
  Term changeTo(Register id, unsigned lane = 0) {
    Term value = cells.at(id, lane);
    return value == initialValues->at(id, lane) ? Term() : value;
  }
  bool isTouched(Register id) const { return cells.starts[static_cast<unsigned>(id)]; }
  /// `field` is the part of `value` that is new.
  void write(Register id, unsigned lane, Term value, Field field = {}) {
    cells.at(id, lane) =
        isAwaited[static_cast<unsigned>(id)] ? overwrite(id, lane, value, field) : value;
  }

  /// Call once for each operation that completes in order on this counter, before `beginLoad`.
  void issue(Counter counter);
  /// Call for each register that an instruction loads, and then `deliver` for each lane.
  void beginLoad(const Load &load);
  void deliver(unsigned lane, Term value);
  /// A scalar load that is still outstanding may see this store.
  void overtakeScalarLoads(const Access &store, Term value);
  bool awaitsScalarLoad() const;
  /// The caller may still be loading this vector register, by any kind of load.
  void awaitArgument(Register id);
  void wait(Counter counter, unsigned outstanding);
  /// Lets every load arrive, and gives all lanes of all registers, each at an index that it keeps.
  llvm::MutableArrayRef<Term> settleAll() {
    outstanding.clear();
    isAwaited.reset();
    return cells.values;
  }

  /// Becomes these registers where `condition` holds, and the others where `otherwise` does.
  void merge(Conditions &conditions, Term condition, Registers &others, Term otherwise);

private:
  static constexpr unsigned registerCount = vectorRegisterCount + ScalarRegisterCount;

  /// Gives a register room when it is first touched.
  struct Cells {
    Term &at(Register id, unsigned lane) {
      uint32_t start = starts[static_cast<unsigned>(id)];
      return values[(start ? start : add(id)) + lane];
    }
    uint32_t add(Register id);
    unsigned lanesOf(Register id) const { return id < scalarRegister(0) ? waveSize : 1; }

    unsigned waveSize;
    std::array<uint16_t, registerCount> starts = {};
    std::vector<Term> values = {Term()};
  };
  struct Outstanding : Load {
    unsigned issuedSince = 0;
    /// By lane, what was there before (null if never written) and what the load brings (null if the
    /// lane takes no part). Paths share them.
    std::shared_ptr<std::vector<std::pair<Term, Term>>> lanes;
  };

  Term initialValue(Register id, unsigned lane);
  Term raceWithLoads(Register id, unsigned lane, Term value);
  Term overwrite(Register id, unsigned lane, Term value, Field field);
  Term raceWithOtherHalf(const Outstanding &load, unsigned lane, Term value);
  Term race(const Outstanding &load, Term value, Term other);
  Term mergeScalar(Conditions &conditions, Register id, Term condition, Formula otherwise,
                   Term other);

  TermBuilder *terms;
  Cells cells;
  /// Paths share them.
  std::shared_ptr<Cells> initialValues;
  std::vector<Outstanding> outstanding;
  std::bitset<registerCount> isAwaited;
};

} // namespace lanecheck::amdgcn
