#include "harness/process/ProcessTree.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

#include <csignal>
#include <unistd.h>

using namespace llvm;

namespace lanecheck {

static void forEachInSession(int leader, function_ref<void(int)> action) {
  std::error_code code;
  for (sys::fs::directory_iterator entry("/proc", code), end; !code && entry != end;
       entry.increment(code))
    if (int pid = 0; to_integer(sys::path::filename(entry->path()), pid) && getsid(pid) == leader)
      action(pid);
}

double processorSecondsOfSession(int leader) {
  // After the program's name: its own user and system time, and those of its ended children.
  constexpr size_t firstTime = 11, times = 4;
  uint64_t ticks = 0;
  forEachInSession(leader, [&](int pid) {
    SmallVector<StringRef, 64> fields;
    auto status = MemoryBuffer::getFileAsStream("/proc/" + Twine(pid) + "/stat");
    if (status)
      SplitString((*status)->getBuffer().rsplit(')').second, fields);
    if (fields.size() >= firstTime + times)
      for (StringRef field : ArrayRef(fields).slice(firstTime, times))
        if (uint64_t count = 0; to_integer(field, count))
          ticks += count;
  });
  return static_cast<double>(ticks) / sysconf(_SC_CLK_TCK);
}

void killSession(int leader) {
  kill(-leader, SIGKILL);
  // A program such as `timeout` leaves its parent's group.
  forEachInSession(leader, [](int pid) { kill(pid, SIGKILL); });
}

} // namespace lanecheck
