#include "Watch.h"

#include "../../process/Frame.h"
#include "Events.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/PrettyStackTrace.h"
#include "llvm/Support/raw_ostream.h"

#include <csetjmp>
#include <csignal>
#include <cstring>
#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;
using namespace lanecheck::protocol;

namespace lanecheck::worker {
namespace {

/// A string that can live in shared memory.
struct Note {
  char text[1024];
  size_t size;

  void set(StringRef value) {
    size = std::min(value.size(), sizeof text);
    std::copy_n(value.begin(), size, text);
  }
  std::string get() const { return {text, size}; }
};

struct Notes {
  bool owesReply;
  StageKind stage;
  Note pass, function, stockPasses;
  unsigned snapshots;
  int signal, depth;
  void *frames[64];
};

/// A file in memory, shared by the supervisor and the server.
struct Journal {
  int file = memfd_create("journal", 0);

  Journal() { fcntl(file, F_SETFL, O_APPEND); }
  /// A journal with a gap would move the blame, so any failure ends the job as a full one does.
  void append(StringRef text) const {
    raw_fd_ostream stream(file, /*shouldClose=*/false, /*unbuffered=*/true);
    stream << text;
    if (stream.has_error())
      raise(SIGXFSZ);
  }
  /// Also empties it.
  std::string take() const {
    std::string text(lseek(file, 0, SEEK_END), '\0');
    if (!text.empty() && (pread(file, text.data(), text.size(), 0) < 0 || ftruncate(file, 0) < 0))
      text.clear();
    return text;
  }
};

} // namespace

/// Leaks and ever-growing tables are shed by replacing the server once it has grown this much since
/// its first job.
static constexpr long kilobytesOfGrowth = 128 << 10;
static constexpr unsigned fatalErrorsPerServer = 40;
static constexpr rlim_t memoryLimit = rlim_t(8) << 30;
static constexpr unsigned framesInMessage = 3;

static Notes *notes;
static ToolArguments toolArguments;
static const Journal errorLog, snapshotLog;
static sigjmp_buf afterFatalError;

void noteFunction(StringRef function) {
  notes->function.set(function);
  countEdgesFor(function);
}

void notePass(StringRef pass, StringRef function) {
  notes->pass.set(pass);
  noteFunction(function);
}

void noteStockPasses(StringRef passes) {
  // Half a pipeline is none.
  notes->stockPasses.set(passes.size() <= sizeof(Note::text) ? passes : "");
}

void noteStage(StageKind stage) {
  notes->stage = stage;
  notePass("");
  noteStockPasses("");
}

Failure failureHere(Fault fault, std::string message) {
  return {fault,      notes->function.get(), std::move(message), notes->stage, notes->pass.get(),
          /*log=*/"", notes->snapshots};
}

void keepSnapshot(std::string text, bool isMlir) {
  ++notes->snapshots;
  snapshotLog.append(encode(Snapshot{notes->stage, notes->pass.get(), std::move(text), isMlir,
                                     notes->stockPasses.get()}));
}

static bool sendReply(Reply &reply) {
  std::string log = errorLog.take(), snapshots = snapshotLog.take();
  if (reply.failure)
    reply.failure->log = std::move(log);
  for (Decoder decoder{snapshots}; !decoder.rest.empty();)
    decoder.get(reply.snapshots.emplace_back());
  reply.lastStep = {notes->stage, notes->pass.get(), "", false, notes->stockPasses.get()};
  reply.toolArguments = toolArguments;
  notes->owesReply = false;
  return writeFrame(parentSocket, encode(reply));
}

/// The back end's pass manager has no hooks, but it keeps "Running pass 'P' on function '@f'" on
/// LLVM's own stack of remarks, at no cost to us.
static void logRunningPass() {
  for (auto *entry = static_cast<const PrettyStackTraceEntry *>(SavePrettyStackState()); entry;
       entry = entry->getNextEntry())
    entry->print(errs());
}

static void limitProcessorTime(unsigned milliseconds) {
  itimerval timer = {{0, 0}, {milliseconds / 1000, milliseconds % 1000 * 1000}};
  setitimer(ITIMER_PROF, &timer, nullptr);
}

// NOLINTBEGIN(bugprone-signal-handler): the process is lost anyway, and the alarm bounds this.
static void onSignal(int signal) {
  if (!notes->signal) {
    notes->signal = signal;
    alarm(5);
    notes->depth = backtrace(notes->frames, std::size(notes->frames));
    logRunningPass();
  }
  _exit(1);
}
// NOLINTEND(bugprone-signal-handler)

static void onFatalError(void *reply, const char *reason, bool) {
  static_cast<Reply *>(reply)->failure = failureHere(Fault::Crash, reason);
  logRunningPass();
  siglongjmp(afterFatalError, 1);
}

static void catchSignals() {
  // A stack of its own, so that a stack overflow can be reported too.
  static char stack[1 << 18];
  stack_t alternate = {stack, 0, sizeof stack};
  sigaltstack(&alternate, nullptr);
  struct sigaction action = {};
  action.sa_handler = onSignal;
  action.sa_flags = SA_ONSTACK;
  for (int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGPROF})
    sigaction(signal, &action, nullptr);
}

static bool hasGrownTooMuch() {
  rusage usage = {};
  getrusage(RUSAGE_SELF, &usage);
  static const long first = usage.ru_maxrss;
  return usage.ru_maxrss - first > kilobytesOfGrowth;
}

/// The server's life. Most crashes are the back end's fatal errors, and a new process for each
/// would cost more than the compilation. Those are left by a jump, and the job's objects are
/// abandoned.
static void serve(function_ref<void(const Job &, Reply &)> runJob) {
  static Reply reply;
  static unsigned fatalErrors;
  dup2(errorLog.file, STDERR_FILENO);
  dup2(errorLog.file, STDOUT_FILENO);
  rlimit memory = {memoryLimit, memoryLimit}, noCore = {0, 0};
  // ASan's shadow memory alone is past any limit.
  if (!LLVM_ADDRESS_SANITIZER_BUILD)
    setrlimit(RLIMIT_DATA, &memory);
  setrlimit(RLIMIT_CORE, &noCore);
  catchSignals();
  install_fatal_error_handler(onFatalError, &reply);

  do {
    std::optional<std::string> frame = readFrame(parentSocket);
    if (!frame)
      _exit(1);
    notes->owesReply = true;
    notes->snapshots = 0;
    const Job job = decode<Job>(*frame);
    reply = {};
    startEvents(job);
    noteStage(StageKind::Source);
    limitProcessorTime(job.milliseconds);
    if (sigsetjmp(afterFatalError, 0) == 0) {
      runJob(job, reply);
      reply.events = takeEvents();
    } else {
      RestorePrettyStackState(nullptr);
      // Only the back end's state is all the job's own.
      fatalErrors += job.task == Task::Compile ? 1 : fatalErrorsPerServer;
    }
    limitProcessorTime(0);
    if (!sendReply(reply))
      _exit(1);
  } while (fatalErrors < fatalErrorsPerServer && !hasGrownTooMuch());
}

/// The innermost functions of LLVM or MLIR that have a symbol. The server was forked from this
/// process, so its addresses mean the same here.
static std::string describeStack() {
  std::vector<std::string> names;
  for (void *frame : ArrayRef(notes->frames, notes->depth)) {
    Dl_info symbol;
    ItaniumPartialDemangler demangler;
    if (!dladdr(frame, &symbol) || !symbol.dli_sname || demangler.partialDemangle(symbol.dli_sname))
      continue;
    std::unique_ptr<char, void (*)(void *)> text(demangler.getFunctionName(nullptr, nullptr), free);
    StringRef name = StringRef(text.get()).split('<').first;
    // From here outwards every crash looks the same.
    if (name.ends_with("FunctionPass::runOnFunction") || name.contains("PassManager"))
      break;
    if ((name.consume_front("llvm::") || name.starts_with("mlir::")) && !is_contained(names, name))
      names.push_back(name.str());
    if (names.size() == framesInMessage)
      break;
  }
  return names.empty() ? "" : " in " + join(names, " < ");
}

static Failure describeDeath(int status) {
  int signal = notes->signal ? notes->signal : WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  if (signal == SIGPROF)
    return failureHere(Fault::Hang, "");
  if (is_contained({SIGKILL, SIGTERM, SIGINT, SIGHUP}, signal))
    return failureHere(Fault::Killed, "");
  if (signal == SIGXFSZ)
    return failureHere(Fault::Unusable,
                       "the worker cannot write its journal; is there a limit on file sizes?");
  if (signal)
    return failureHere(Fault::Crash, strsignal(signal) + describeStack());
  return failureHere(Fault::Crash, "exited with status " + itostr(WEXITSTATUS(status)));
}

void serveJobs(const ToolArguments &arguments, function_ref<void(const Job &, Reply &)> runJob) {
  toolArguments = arguments;
  notes = static_cast<Notes *>(
      mmap(nullptr, sizeof(Notes), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  // The first call loads the unwinder, which a signal handler must not do.
  backtrace(notes->frames, 1);
  for (;;) {
    notes->signal = notes->depth = 0;
    pid_t server = fork();
    if (server == 0) {
      serve(runJob);
      _exit(0);
    }
    int status = 0;
    if (server < 0 || waitpid(server, &status, 0) < 0)
      return;
    if (notes->owesReply) {
      Reply reply;
      reply.failure = describeDeath(status);
      sendReply(reply);
    } else if (WIFEXITED(status) && status != 0) {
      return;
    }
  }
}

} // namespace lanecheck::worker
