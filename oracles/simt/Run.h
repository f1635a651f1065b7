// One execution of a launch, by the source's interpreter or by a machine.
//
// Both run one workgroup after another. They run wave 0 until it ends or meets a barrier, then wave
// 1, and so on, and take the lanes of one instruction in rising order. So atomics usually come in
// the same order on both sides.
#pragma once

#include "oracles/simt/Memory.h"
#include "oracles/simt/Stop.h"

#include <set>

namespace lanecheck {

/// Wave instructions in one run.
constexpr uint64_t stepsOfLongRun = 2'000'000, stepsOfShortRun = 20'000;

class Run {
public:
  Run(Launch &launch, Memory::Side side)
      : launch(launch), terms(launch.terms), memory(launch, side), returned(launch.threadCount()) {}

  Launch &launch;
  TermBuilder &terms;
  Memory memory;

  /// The workgroup that is running. An `Executable` runs once for each.
  std::array<unsigned, 3> workgroupId = {};

  /// Call when the code looks at it. Further launches are run for what either side looks at.
  void noteUseOf(Circumstance circumstance);
  bool dependsOn(Circumstance circumstance) const;

  /// By thread, and empty for one that is not active: the elements of all results in order. Each
  /// has its element's width, or 32 bits for a narrower scalar with `zeroext` or `signext`.
  std::vector<std::vector<Value>> returned;

  /// The inputs on which it has undefined behaviour. Those of the source are not judged.
  Term undefinedIf = Term::boolean(false);
  /// Set if the code is IR: what it says of its own parameters.
  const Signature *signatureOfIr = nullptr;
  /// Lowered IR, on constants: the lines that have made poison out of values that were none.
  std::set<unsigned> poisonLines;
  /// Source: each contested reading that this run allowed, as a sentence for the result.
  std::set<std::string> notes;
  /// What a pass takes for granted beyond what is always trusted, each as a clause.
  std::set<std::string> assumptions;
  /// Emitted code: the alignments that it declares for the source's variables, if below their size.
  std::map<std::string, uint64_t> variableAlignments;

  /// Source: whether its metadata rules out that accesses of these two classes meet in one byte.
  std::function<bool(unsigned, unsigned)> areDisjoint = [](unsigned, unsigned) { return false; };

  /// Call before each instruction of a wave. It ends an endless loop.
  void step(unsigned line) {
    if (++steps > maxSteps)
      noEnd(Stop::Kind::Undecided,
            "no end after " + llvm::Twine(maxSteps) + " steps, at line " + llvm::Twine(line),
            /*mayComeOfLargeCount=*/true);
    memory.startInstruction();
    if (onStep)
      onStep(line);
  }
  uint64_t stepCount() const { return steps; }
  /// Lets `explain` see which line made which terms.
  std::function<void(unsigned line)> onStep;
  uint64_t maxSteps = stepsOfLongRun;

private:
  uint64_t steps = 0;
};

/// A function of the source or of the assembly. It throws `Stop` if it cannot finish.
class Executable {
public:
  virtual ~Executable() = default;
  /// Runs one workgroup.
  virtual void execute(Run &run) const = 0;
  /// Whether its module defines the source's internal variable, by its name and with its size.
  virtual bool keeps(const Global & /*variable*/) const { return true; }
  /// Whether its own directives let it be launched with this block.
  virtual bool allows(BlockSize /*block*/) const { return true; }
  /// The only block that they allow, if they name one.
  virtual std::optional<BlockSize> requiredBlock() const { return std::nullopt; }
  /// The size of each argument that it takes, if it declares them.
  virtual std::optional<std::vector<uint64_t>> argumentBytes() const { return std::nullopt; }
  /// Null for assembly. IR has poison, undefined behaviour and choices of its own.
  virtual const Signature *signatureOfIr() const { return nullptr; }
};

struct RunOptions {
  /// See `AtomicUpdate`.
  bool leavesAtomicOrderOpen = false;
  std::function<void(unsigned line)> onStep;
  /// Whether a store may depend on another lane's load through an exchange, and so come after it.
  bool exchangesOrderLoads = true;
  uint64_t maxSteps = stepsOfLongRun;
};

/// Runs the code to its end. If a load turns out to race with a later store, it runs once more, and
/// that load then sees both values.
std::unique_ptr<Run> runToEnd(const Executable &code, Launch &launch, Memory::Side side,
                              const RunOptions &options = {});

struct BarrierUse {
  uint64_t number = 0;
  /// Unset if it is for all threads of the workgroup.
  std::optional<uint64_t> threads;
  /// If not, the wave only arrives, and goes on.
  bool waits = true;

  bool operator==(const BarrierUse &) const = default;
};

/// A wave that can be suspended at a workgroup barrier.
class Wave {
public:
  enum class Pause {
    AtBarrier,
    /// It keeps reading a flag in a loop, which another wave may have to set.
    Polling,
    Finished,
  };
  virtual ~Wave() = default;
  virtual Pause resume() = 0;

  /// Where it has paused last.
  BarrierUse barrier;
};

/// Runs the waves to their ends. `meet` is called with a barrier's number once all have arrived at
/// it, and says which memory it fences.
void runWaves(Run &run, llvm::ArrayRef<std::unique_ptr<Wave>> waves,
              llvm::function_ref<Fenced(unsigned)> meet = {});

} // namespace lanecheck
