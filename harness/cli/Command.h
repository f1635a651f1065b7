// A command of `lanecheck`. To add one, write a class in a file of its own, and list it in
// Main.cpp.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <functional>
#include <memory>

namespace CLI {
class App;
} // namespace CLI

namespace lanecheck {

enum class ExitStatus {
  Clean = 0,
  Finding = 1,
  /// Also for input that cannot be read, and output that cannot be written.
  BadUsage = 2,
  /// No finding, but something that was to be checked was not.
  NotChecked = 3,
  /// No finding before Ctrl-C, as a shell would report it.
  Interrupted = 130,
};

/// Declares what a command takes. It keeps CLI11, which is slow to compile, in one file.
class Syntax {
public:
  /// Takes one value. An error is bad usage.
  using Parser = std::function<llvm::Error(llvm::StringRef)>;
  enum class Times { AtMostOnce, Once, Any, AtLeastOnce };

  explicit Syntax(CLI::App &app) : app(app) {}

  /// `name` is `--target`, or `-o,--output`, or a word without dashes for an operand. With no help,
  /// it is not listed.
  void option(llvm::StringRef name, llvm::StringRef valueName, llvm::StringRef help, Parser parser,
              Times times = Times::AtMostOnce);
  void flag(llvm::StringRef name, llvm::StringRef help, std::function<void()> whenGiven);
  void flag(llvm::StringRef name, llvm::StringRef help, bool &isGiven);
  /// Lines for the end of `--help`.
  void examples(llvm::StringRef lines);

private:
  CLI::App &app;
};

/// These refuse an empty value.
Syntax::Parser textInto(std::string &text);
Syntax::Parser textsInto(std::vector<std::string> &texts);

template <typename Number>
Syntax::Parser numberInto(Number &number, uint64_t least, uint64_t most = INT64_MAX) {
  return [&number, least, most](llvm::StringRef text) -> llvm::Error {
    uint64_t value = 0;
    if (text.getAsInteger(10, value) || value < least || value > most)
      return llvm::createStringError("'" + text + "' is not a whole number from " +
                                     llvm::Twine(least) +
                                     (most >= INT64_MAX ? " up" : " to " + llvm::Twine(most)));
    number = value;
    return llvm::Error::success();
  };
}

class Command {
public:
  Command(llvm::StringRef name, llvm::StringRef summary) : name(name), summary(summary) {}
  virtual ~Command() = default;

  virtual void declare(Syntax &syntax) = 0;
  /// An error is printed, and gives `BadUsage`.
  virtual llvm::Expected<ExitStatus> run() = 0;

  const llvm::StringRef name, summary;
};

/// Parses the arguments, and runs the command that they name.
ExitStatus runCommandLine(int argc, char **argv, llvm::ArrayRef<std::unique_ptr<Command>> commands);

/// To standard error. A `file:line:column: error:` diagnostic is printed as it is.
void printError(llvm::Error error);

} // namespace lanecheck
