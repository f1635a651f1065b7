#include "harness/process/ChildProcess.h"
#include "harness/solver/Z3Process.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

#include <csignal>
#include <gmock/gmock.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

using namespace lanecheck;
using namespace llvm;
using testing::HasSubstr;
using testing::Optional;

TEST(Process, GivesStatusOutputAndErrors) {
  Exit exit = cantFail(runProgram({"sh", "-c", "cat; echo oh >&2; exit 3"}, "input"));
  EXPECT_EQ(exit.status, 3);
  EXPECT_EQ(exit.output, "input");
  EXPECT_EQ(exit.errors, "oh\n");
}

TEST(Process, AMissingProgramIsAnErrorThatNamesIt) {
  EXPECT_THAT(toString(runProgram({"/no/such/program"}).takeError()), HasSubstr("/no/such"));
}

TEST(Process, LimitsProcessorTimeAndNotWallTime) {
  EXPECT_TRUE(cantFail(runProgram({"sh", "-c", "while :; do :; done"}, "", 0.05)).ranOutOfTime);
  EXPECT_TRUE(cantFail(runProgram({"sleep", "0.3"}, "", 0.1)).succeeded());
}

TEST(Process, FramesSurviveAnyBytesAndTheThreadThatStartedTheChild) {
  std::unique_ptr<ChildProcess> echo;
  std::thread([&] { echo = cantFail(ChildProcess::start({"sh", "-c", "cat <&3 >&3"})); }).join();
  std::string message("a\0\n\xff", 4);
  EXPECT_THAT(echo->ask(message), Optional(message));
  EXPECT_THAT(echo->ask(""), Optional(std::string()));
}

TEST(Process, ChildrenAndGrandchildrenDieWithAKilledParent) {
  // Every descendant inherits the pipe, so it reads as closed only when all are dead.
  int ends[2];
  ASSERT_EQ(pipe(ends), 0);
  pid_t parent = fork();
  if (parent == 0) {
    dup2(ends[1], 9);
    auto child = cantFail(
        ChildProcess::start({"sh", "-c", "(printf 0000000000 >&3; sleep 20; echo >&9) & wait"}));
    child->ask("");
    raise(SIGKILL);
  }
  close(ends[1]);
  waitpid(parent, nullptr, 0);
  char byte;
  EXPECT_EQ(read(ends[0], &byte, 1), 0);
  close(ends[0]);
}

TEST(Z3Process, EachScriptStartsFresh) {
  Z3Process z3;
  EXPECT_EQ(cantFail(z3.run("(declare-const x Int)(assert (< x x))(check-sat)")), "unsat\n");
  EXPECT_EQ(cantFail(z3.run("(declare-const x Bool)(assert x)(check-sat)(get-value (x))")),
            "sat\n((x true))\n");
  EXPECT_THAT(cantFail(z3.run("(assert x)")), HasSubstr("unknown constant"));
}

static const char *const factoring =
    "(declare-const x (_ BitVec 64))(declare-const y (_ BitVec 64))"
    "(assert (= (bvmul ((_ zero_extend 64) x) ((_ zero_extend 64) y))"
    "           #x7fffffffffffffffffffffffffffffff))(check-sat)";

TEST(Z3Process, AResourceLimitHoldsForItsScriptOnly) {
  Z3Process z3;
  EXPECT_EQ(cantFail(z3.run(std::string("(set-option :rlimit 10)") + factoring)), "unknown\n");
  EXPECT_EQ(
      cantFail(z3.run("(declare-const x (_ BitVec 8))(assert (= (bvmul x x) #x31))(check-sat)")),
      "sat\n");
}

TEST(Z3Process, AStuckSolverIsKilledAndReplaced) {
  Z3Process z3({.stuckSeconds = 0.3});
  EXPECT_EQ(cantFail(z3.run(factoring)), "unknown\n");
  EXPECT_EQ(cantFail(z3.run("(check-sat)")), "sat\n");
}

TEST(Z3Process, DumpsEachScript) {
  SmallString<64> folder;
  ASSERT_FALSE(sys::fs::createUniqueDirectory("lanecheck-smt", folder));
  cantFail(Z3Process({.dumpFolder = (folder + "/queries").str()}).run("(check-sat)"));
  std::error_code code;
  sys::fs::directory_iterator file(folder + "/queries", code);
  ASSERT_FALSE(code);
  EXPECT_EQ((*MemoryBuffer::getFile(file->path()))->getBuffer(), "(check-sat)");
  EXPECT_FALSE(sys::fs::remove_directories(folder));
}
