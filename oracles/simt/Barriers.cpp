// Runs the waves of a workgroup from barrier to barrier. NVIDIA has sixteen, each of which may be
// for only some of the waves, and at which a wave may arrive without waiting.
#include "oracles/simt/MemoryState.h"
#include "oracles/simt/Run.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace lanecheck {
namespace {

class Scheduler {
public:
  Scheduler(Run &run, ArrayRef<std::unique_ptr<Wave>> waves, function_ref<Fenced(unsigned)> meet)
      : run(run), ordering(run.memory.state().ordering), waves(waves), meet(meet) {}

  void runToEnd() {
    constexpr unsigned maxPollingRounds = 1024;
    append_range(ready, seq<unsigned>(waves.size()));
    for (unsigned rounds = 0; !ready.empty();) {
      bool polls = false;
      for (unsigned wave : std::exchange(ready, {})) {
        run.memory.state().polls = 0;
        Wave::Pause pause = waves[wave]->resume();
        polls |= pause == Wave::Pause::Polling;
        if (pause == Wave::Pause::Polling)
          ready.push_back(wave);
        else if (pause == Wave::Pause::AtBarrier)
          arrive(wave, waves[wave]->barrier);
      }
      if (polls && ++rounds > maxPollingRounds)
        undecidedForCount("a loop polls memory without end");
      if (ready.empty())
        releaseAll();
      sort(ready);
    }
  }

private:
  struct Barrier {
    /// Of the meeting that is under way.
    unsigned waveCount = 0;
    SmallVector<unsigned, 32> arrived, waiting;
    /// What those who have arrived come after.
    Ordering::WaveClocks released;
    /// The waves that waited for the last meeting, if it was of only some, and when that was.
    SmallVector<unsigned, 32> lastWaiting;
    Time lastTime = 0;
  };

  [[noreturn]] void misuse(unsigned number, const Twine &what) const {
    fault("barrier " + Twine(number) + " " + what);
  }

  void arrive(unsigned wave, BarrierUse use) {
    constexpr unsigned barrierCount = 16;
    unsigned waveSize = run.launch.waveSize();
    uint64_t waveCount = use.threads ? *use.threads / waveSize : waves.size();
    if (use.number >= barrierCount)
      misuse(use.number, "does not exist");
    if (use.threads && (*use.threads % waveSize != 0 || waveCount == 0 || waveCount > waves.size()))
      misuse(use.number,
             "is for " + Twine(*use.threads) + " threads, which are no whole waves of the block");
    Barrier &barrier = barriers[use.number];
    if (!barrier.arrived.empty() && barrier.waveCount != waveCount)
      misuse(use.number, "is given different numbers of threads");
    if (is_contained(barrier.arrived, wave) || !followsLastMeeting(wave, barrier)) {
      // The code may still be right whichever waves meet, but a source has no one meaning then.
      constexpr StringLiteral problem = "is met by different waves as scheduling decides";
      if (run.memory.side() == Memory::Side::Source)
        misuse(use.number, problem);
      undecided("barrier " + Twine(use.number) + " " + problem);
    }

    barrier.waveCount = waveCount;
    barrier.arrived.push_back(wave);
    (use.waits ? barrier.waiting : ready).push_back(wave);
    ordering.releaseInto(barrier.released, wave);
    if (barrier.arrived.size() == waveCount && barrier.waiting.size() < waves.size())
      releaseSome(use.number, barrier);
  }

  /// If not, the wave could have taken another's place in that meeting.
  bool followsLastMeeting(unsigned wave, const Barrier &barrier) const {
    return barrier.lastTime == 0 || any_of(barrier.lastWaiting, [&](unsigned other) {
             return other == wave || ordering.comesAfter(wave, other, barrier.lastTime);
           });
  }

  Fenced startRelease(unsigned number) {
    run.noteUseOf(Circumstance::OtherThreads);
    if (!run.launch.signature.isKernel)
      run.noteUseOf(Circumstance::CallingWave);
    run.memory.state().hasBarrier = true;
    return meet ? meet(number) : Fenced();
  }

  void releaseSome(unsigned number, Barrier &barrier) {
    startRelease(number);
    Time time = ordering.acquireFrom(barrier.released, barrier.waiting);
    append_range(ready, barrier.waiting);
    barrier = {.lastWaiting = barrier.waiting, .lastTime = time};
  }

  /// No wave can go on. A barrier for all of them does not wait for those that have finished.
  void releaseAll() {
    auto isAwaited = [](const auto &entry) { return !entry.second.waiting.empty(); };
    auto awaited = find_if(barriers, isAwaited);
    if (awaited == barriers.end())
      return;
    auto &[number, barrier] = *awaited;
    if (count_if(barriers, isAwaited) > 1)
      misuse(number, "holds some waves, and the rest wait at another barrier");
    if (barrier.waveCount < waves.size() || barrier.arrived.size() > barrier.waiting.size())
      misuse(number, "waits for waves that never arrive");
    run.memory.barrier(startRelease(number));
    append_range(ready, barrier.waiting);
    barrier = {};
    for (Barrier &other : make_second_range(barriers))
      other.lastTime = 0;
  }

  Run &run;
  Ordering &ordering;
  ArrayRef<std::unique_ptr<Wave>> waves;
  function_ref<Fenced(unsigned)> meet;
  SmallVector<unsigned, 32> ready;
  std::map<uint64_t, Barrier> barriers;
};

} // namespace

void runWaves(Run &run, ArrayRef<std::unique_ptr<Wave>> waves,
              function_ref<Fenced(unsigned)> meet) {
  Scheduler(run, waves, meet).runToEnd();
}

} // namespace lanecheck
