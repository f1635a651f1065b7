#include "harness/toolchain/WorkerBuild.h"

#include "harness/process/ChildProcess.h"
#include "harness/support/Files.h"
#include "harness/support/Text.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Threading.h"
#include "llvm/Support/raw_ostream.h"
#include "llvm/Support/xxhash.h"

#include <fcntl.h>
#include <set>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace llvm;

namespace lanecheck {

static constexpr unsigned linesOfBuildLog = 30;

/// A line of the manifest. The change time is in it because no tool can set that back: package
/// managers and `cp -p` do keep old modification times, which is why Ninja alone is not enough.
static std::string stampOf(const std::string &path) {
  struct stat status = {};
  stat(path.c_str(), &status);
  return join_items(':', itostr(status.st_size), itostr(status.st_ctim.tv_sec),
                    itostr(status.st_ctim.tv_nsec)) +
         " " + path;
}

/// The files of the manifest that are no longer as they were.
static std::vector<StringRef> changedFiles(StringRef manifest) {
  std::vector<StringRef> changed;
  for (StringRef line : split(manifest.rtrim(), '\n'))
    if (StringRef path = line.split(' ').second; line != stampOf(path.str()))
      changed.push_back(path);
  return changed;
}

static Expected<std::string> runStep(ArrayRef<std::string> command) {
  Expected<Exit> exit = runProgram(command);
  if (!exit)
    return exit.takeError();
  if (exit->succeeded())
    return std::move(exit->output);
  std::string log = exit->errors.empty() ? exit->output : exit->errors;
  SmallVector<StringRef> lines;
  for (StringRef line : split(StringRef(log).trim(), '\n'))
    if (lines.size() < linesOfBuildLog && !line.starts_with("["))
      lines.push_back(line.take_front(400));
  return createStringError(shellCommand(command) + "\n" + join(lines, "\n"));
}

/// Builds, and gives the stamps of every file that went into the program.
static Expected<std::string> build(StringRef prefix, const std::string &folder) {
  std::string jobs = "-j" + utostr(hardware_concurrency().compute_thread_count());
  const std::vector<std::string> steps[] = {
      {"cmake", "-GNinja", "-S", installedPath("share/lanecheck/toolchain/worker"), "-B", folder,
       ("-DTOOLCHAIN_PREFIX=" + prefix).str(),
       std::string("-DCMAKE_C_COMPILER=") + LANECHECK_C_COMPILER,
       std::string("-DCMAKE_CXX_COMPILER=") + LANECHECK_CXX_COMPILER},
      {"ninja", "-C", folder, jobs},
      {"ninja", "-C", folder, "-t", "deps"},
      {"ninja", "-C", folder, "-t", "query", "lanecheck-worker", "build.ninja"},
  };
  std::set<std::string> files;
  for (const std::vector<std::string> &step : steps) {
    Expected<std::string> output = runStep(step);
    if (!output)
      return output.takeError();
    // Ninja's tools list each input on an indented line.
    for (StringRef line : split(*output, '\n'))
      if (line.starts_with("    ") && line.ltrim(" |").starts_with("/"))
        files.insert(line.ltrim(" |").str());
  }
  files.insert(folder + "/lanecheck-worker");
  return join(map_range(files, stampOf), "\n") + "\n";
}

/// Whether lanecheck's own worker was built against this prefix, which has not changed since.
static bool isBuiltIn(StringRef prefix) {
  auto changeTime = [](const Twine &path) -> time_t {
    struct stat status = {};
    stat(path.str().c_str(), &status);
    return status.st_ctime;
  };
  time_t built = changeTime(cantFail(workerFor("")));
  return sys::fs::equivalent(prefix, LANECHECK_LLVM_PREFIX) &&
         all_of(ArrayRef<StringRef>{"libLLVM.so", "libMLIR.so"}, [&](StringRef library) {
           time_t changed = changeTime(prefix + "/lib/" + library);
           return changed && changed <= built;
         });
}

std::string toolsFolderOf(StringRef prefix) {
  return (prefix.empty() ? LANECHECK_LLVM_PREFIX : absolutePath(prefix)) + "/bin";
}

Expected<std::string> workerFor(StringRef prefix) {
  if (prefix.empty())
    return installedPath("bin/lanecheck-worker");
  SmallString<128> realPrefix, cache;
  if (std::error_code code = sys::fs::real_path(prefix, realPrefix))
    return createFileError(prefix, code);
  if (isBuiltIn(realPrefix))
    return workerFor("");
  if (!sys::path::cache_directory(cache))
    return createStringError("there is no cache folder for the worker; set XDG_CACHE_HOME");
  uint64_t key = xxh3_64bits(join_items('\n', realPrefix, installedPath("")));
  std::string folder = (cache + "/lanecheck/worker-" + utohexstr(key, /*LowerCase=*/true)).str();
  std::string program = folder + "/lanecheck-worker", manifestPath = folder + "/manifest";

  if (std::error_code code = sys::fs::create_directories(folder))
    return createFileError(folder, code);
  int lock = open(folder.c_str(), O_RDONLY | O_CLOEXEC);
  scope_exit unlock([&] { close(lock); });
  if (lock < 0 || flock(lock, LOCK_EX) != 0)
    return createFileError(folder, errnoAsErrorCode());

  bool mustRecompile = true;
  if (ErrorOr<std::unique_ptr<MemoryBuffer>> manifest = MemoryBuffer::getFile(manifestPath)) {
    std::vector<StringRef> changed = changedFiles((*manifest)->getBuffer());
    if (changed.empty())
      return program;
    // After the usual patch only libraries have changed, and linking again is enough.
    mustRecompile = any_of(changed, [](StringRef path) {
      return !path.ends_with(".a") && !sys::path::filename(path).contains(".so");
    });
  }
  errs() << "lanecheck: building the worker for " << realPrefix << " in " << folder << "\n";
  for (std::error_code code :
       {sys::fs::remove(manifestPath), sys::fs::remove(program),
        mustRecompile ? sys::fs::remove(folder + "/CMakeCache.txt") : std::error_code(),
        mustRecompile ? sys::fs::remove_directories(folder + "/CMakeFiles") : std::error_code()})
    if (code)
      return createFileError(folder, code);
  Expected<std::string> manifest = build(realPrefix, folder);
  if (!manifest)
    return createStringError("cannot build the worker against '" + prefix +
                             "', which must hold LLVM and MLIR 21 or later with their headers and "
                             "CMake files:\n" +
                             toString(manifest.takeError()));
  if (Error error = writeFile(manifestPath, *manifest))
    return error;
  return program;
}

} // namespace lanecheck
