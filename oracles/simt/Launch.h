// What the source's run and the emitted code's runs share: the shape of the workgroup, the
// arguments, and the buffers with their initial contents. The source runs first, and so decides
// how large each buffer is and what types its contents have.
#pragma once

#include "oracles/simt/Environment.h"
#include "oracles/simt/SparseArray.h"
#include "oracles/terms/TermBuilder.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"

#include <array>
#include <deque>
#include <functional>

namespace lanecheck {

/// One scalar that the program reads: an element of an argument or of a buffer.
struct Input {
  /// The name of the parameter or global.
  llvm::StringRef owner;
  /// Set where each lane has its own.
  std::optional<unsigned> lane;
  /// Set for an element of a vector or of a buffer, where it counts in units of `type`.
  std::optional<uint64_t> element;
  /// Bytes past `element`, for a value that is not aligned to its size.
  unsigned skew = 0;
  ScalarType type;
  Term term;
  /// Counts from 1 where one cell has several values: those of a thread's volatile accesses.
  unsigned version = 0;

  /// `in[3]`, `v[2]@5` for lane 5, `flag[0]#2` for the second version.
  std::string name() const;
};

/// How the source accesses a byte.
enum Use : uint8_t {
  AtomicLoad = 1,
  AtomicStore = 2,
  AtomicUpdated = 4,
  VolatileLoad = 8,
  /// It is changed by an update that others may contest.
  Contested = 16,
  /// It is updated, and also read in a way that a load can stand for.
  Loaded = 32,
};

/// The memory behind a pointer argument or a global.
struct Buffer : Global {
  uint64_t address = 0;
  std::optional<unsigned> lane;
  bool isArgument = false;
  /// Of an argument.
  unsigned parameter = 0, element = 0;
  /// Grows to hold what the source touches: an argument, or a global of no stated size.
  bool isOpenEnded = false;
  /// Whether the source has read any of what it held at the start, and whether it has stored.
  bool wasReadFirst = false, isWritten = false;
  /// Of an argument: what the source promises on every input, and the most that it does on any.
  uint64_t sureAlignment = 1, alignment = 1;
  /// The offsets that the source's `inbounds` addresses promise to be in the object.
  int64_t lowestPromised = 0, highestPromised = 0;

  /// For each byte, the input that holds it and its place there.
  struct InitialByte {
    /// Zero-extended to whole bytes.
    Term input;
    uint8_t index = 0;
  };
  SparseArray<InitialByte> initial;
  /// The same for each further version: see `Input::version`.
  std::vector<SparseArray<InitialByte>> later;
  /// `Use` bits.
  SparseArray<uint8_t> uses;
};

class Launch {
public:
  /// Gives a concrete run its values. It receives the input and how many came before it.
  using InputValues = std::function<Bits(const Input &, unsigned)>;

  /// Inputs are variables, or constants if there are `values`.
  Launch(TermBuilder &terms, const Signature &signature, Target target, BlockSize block,
         InputValues values = {}, const Environment &environment = {});

  TermBuilder &terms;
  const Signature &signature;
  const Target target;
  const BlockSize block;
  const Environment environment;

  /// Threads are numbered with x fastest. Thread t is lane t % waveSize of wave t / waveSize.
  unsigned threadCount() const { return block.threads(); }
  unsigned waveSize() const { return target.waveSize; }
  unsigned waveCount() const { return (threadCount() + waveSize() - 1) / waveSize(); }
  std::array<unsigned, 3> threadId(unsigned thread) const {
    return {thread % block.x, thread / block.x % block.y, thread / (block.x * block.y)};
  }
  /// The lanes of a wave that start: those that are threads, and that call a plain function.
  uint64_t activeLanes(unsigned wave) const {
    return lowBits(std::min(waveSize(), threadCount() - wave * waveSize())) &
           environment.callingLanes;
  }
  bool isActive(unsigned thread) const {
    return thread < threadCount() && environment.callingLanes >> thread % waveSize() & 1;
  }
  /// The workgroups that run, one after another, are numbered from 0.
  unsigned workgroupCount() const {
    return environment.runsFirstOnly || environment.runsLastOnly ? 1
                                                                 : environment.grid.workgroups();
  }
  std::array<unsigned, 3> workgroupId(unsigned number) const {
    auto [x, y, z] = environment.grid;
    if (environment.runsLastOnly)
      return {x - 1, y - 1, z - 1};
    return {number % x, number / x % y, number / (x * y)};
  }

  /// One element of an argument. A kernel's are the same in all threads, and each lane of a plain
  /// function has its own. A pointer is a 64-bit constant: generic for address space 0, else the
  /// address within its space.
  Term argument(unsigned parameter, unsigned thread, unsigned element = 0);
  /// Whether it is poison: see `Environment::hasPoisonInputs`.
  Term argumentPoison(unsigned parameter, unsigned thread, unsigned element);

  /// For the source's run. Returns the generic address, the same each time for one name.
  uint64_t declare(const Global &global);
  /// The generic address of a global that the source's run declared.
  std::optional<uint64_t> addressOf(llvm::StringRef name) const;

  llvm::ArrayRef<Input> inputs() const { return inputTable; }
  bool isConcrete() const { return static_cast<bool>(values); }

  /// The space that a pointer parameter points into.
  Space spaceOf(const Parameter &pointer) const;
  /// Moves each argument's buffer to where it has the alignment that the source promised, and no
  /// more. The source must have run, and not have looked at any address.
  void leastAlign();
  bool isLeastAligned() const { return hasMovedBuffers; }

  // For `Memory`.

  /// The most that an open-ended buffer can grow to, and the same for a far workgroup.
  static constexpr uint64_t maxBufferBytes = 4 << 20, maxFarBytes = uint64_t(1) << 35;
  std::deque<Buffer> buffers;
  /// The `Use` bits of all shared memory, for code that does not say where its variables lie.
  uint8_t usesOfShared = 0;
  /// The whole bytes that the buffer holds at the start. Unread ones become a new input.
  Term initialContents(Buffer &buffer, uint64_t offset, ScalarType type, unsigned version = 0);
  /// Whether any of those bytes is poison. Call `initialContents` first.
  Term initialPoison(const Buffer &buffer, uint64_t offset, unsigned bytes);

private:
  Term addInput(Input input);
  /// The input `poison(v)[2]`, which says whether `v[2]` is poison.
  Term poisonFlagOf(Input input);
  Buffer &addBuffer(Global global);
  Term pointer(unsigned parameter, std::optional<unsigned> lane, unsigned element);
  Term pointerTo(const Parameter &parameter, uint64_t address);

  InputValues values;
  std::vector<Input> inputTable;
  std::array<unsigned, 3> buffersInSpace = {};
  bool hasMovedBuffers = false;
  /// By parameter, then by thread and element.
  std::vector<std::vector<Term>> arguments;
  llvm::StringSet<> ownersOfFlags;
  llvm::StringMap<Term> poisonFlags;
};

} // namespace lanecheck
