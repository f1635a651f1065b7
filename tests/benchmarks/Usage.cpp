#include "tests/benchmarks/Usage.h"

#include "harness/support/Files.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"

#include <sys/resource.h>
#include <unistd.h>

using namespace llvm;

namespace lanecheck {

/// Empty if the process has just ended.
static std::string contentsOf(const Twine &path) {
  auto buffer = MemoryBuffer::getFileAsStream(path);
  return buffer ? (*buffer)->getBuffer().str() : "";
}

static double numberAt(StringRef text) {
  uint64_t number = 0;
  text.ltrim().take_while(isDigit).getAsInteger(10, number);
  return static_cast<double>(number);
}

namespace {
struct Process {
  std::string id, name, parent;
  /// With those of its children that have ended.
  double seconds = 0;
};
} // namespace

/// This process, then its descendants.
static std::vector<Process> processTree() {
  // Counted from the field after the name.
  constexpr size_t parentField = 1, firstTimeField = 11, timeFields = 4;
  std::vector<Process> all, tree = {{itostr(getpid())}};
  for (const std::string &folder : cantFail(listFolder("/proc"))) {
    std::string text = isDigit(folder.back()) ? contentsOf(folder + "/stat") : "";
    auto [head, rest] = StringRef(text).rsplit(')');
    auto [id, name] = head.split(" (");
    SmallVector<StringRef, 64> fields;
    SplitString(rest, fields);
    if (fields.empty())
      continue;
    Process &process = all.emplace_back(id.str(), name.str(), fields[parentField].str());
    for (StringRef ticks : ArrayRef(fields).slice(firstTimeField, timeFields))
      process.seconds += numberAt(ticks) / static_cast<double>(sysconf(_SC_CLK_TCK));
  }
  for (size_t next = 0; next < tree.size(); ++next)
    for (const Process &process : all)
      if (process.parent == tree[next].id)
        tree.push_back(process);
  return tree;
}

static bool isSolver(const Process &process) { return process.name == "lanecheck-z3"; }

static double secondsUsedBy(int who) {
  rusage usage = {};
  getrusage(who, &usage);
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1e-6;
}

ProcessorTime ProcessorTime::soFar() {
  ProcessorTime time{.own = secondsUsedBy(RUSAGE_SELF), .programs = secondsUsedBy(RUSAGE_CHILDREN)};
  std::vector<Process> tree = processTree();
  for (const Process &process : drop_begin(tree))
    (isSolver(process) ? time.solver : time.toolchain) += process.seconds;
  return time;
}

void ProcessorTime::measure(function_ref<void()> action) {
  ProcessorTime before = soFar();
  // Reading the process table takes time too.
  before.own = secondsUsedBy(RUSAGE_SELF);
  action();
  ProcessorTime after = soFar();
  for (auto part : {&ProcessorTime::own, &ProcessorTime::toolchain, &ProcessorTime::solver,
                    &ProcessorTime::programs})
    this->*part += after.*part - before.*part;
}

double peakMegabytes() {
  double ownKilobytes = 0, llvmKilobytes = 0;
  for (const Process &process : processTree()) {
    std::string status = contentsOf("/proc/" + process.id + "/status");
    auto field = [&](StringRef name) { return numberAt(StringRef(status).split(name).second); };
    double shared = isSolver(process) ? 0 : field("RssFile:");
    ownKilobytes += field("VmHWM:") - shared;
    llvmKilobytes = std::max(llvmKilobytes, shared);
  }
  return (ownKilobytes + llvmKilobytes) * 1024 / 1e6;
}

} // namespace lanecheck
