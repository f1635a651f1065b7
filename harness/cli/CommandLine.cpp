#include "harness/cli/Command.h"

#include "harness/support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/WithColor.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

using namespace llvm;

namespace lanecheck {

void Syntax::option(StringRef name, StringRef valueName, StringRef help, Parser parser,
                    Times times) {
  auto parseAll = [name = name.str(), parser = std::move(parser)](const CLI::results_t &values) {
    for (const std::string &value : values)
      if (Error error = parser(value))
        throw CLI::ValidationError(name, toString(std::move(error)));
    return true;
  };
  CLI::Option *option = app.add_option(name.str(), CLI::callback_t(parseAll), help.str());
  option->option_text(valueName.empty() ? " " : valueName.str());
  if (help.empty())
    option->group("");
  option->required(times == Times::Once || times == Times::AtLeastOnce);
  if (times == Times::Any || times == Times::AtLeastOnce) {
    option->take_all();
    if (option->get_positional())
      option->expected(1, -1)->allow_extra_args();
  }
}

void Syntax::flag(StringRef name, StringRef help, std::function<void()> whenGiven) {
  app.add_flag_callback(name.str(), std::move(whenGiven), help.str());
}

void Syntax::flag(StringRef name, StringRef help, bool &isGiven) {
  flag(name, help, [&isGiven] { isGiven = true; });
}

void Syntax::examples(StringRef lines) { app.footer("Examples:\n" + lines.str()); }

Syntax::Parser textInto(std::string &text) {
  return [&text](StringRef value) {
    text = value;
    return value.empty() ? createStringError("the value is empty") : Error::success();
  };
}

Syntax::Parser textsInto(std::vector<std::string> &texts) {
  return [&texts](StringRef value) { return textInto(texts.emplace_back())(value); };
}

void printError(Error error) {
  outs().flush();
  std::string message = printable(StringRef(toString(std::move(error))).rtrim());
  if (!StringRef(message).split('\n').first.contains(": error: "))
    WithColor::error(errs(), "lanecheck");
  errs() << message << "\n";
}

ExitStatus runCommandLine(int argc, char **argv, ArrayRef<std::unique_ptr<Command>> commands) {
  CLI::App app("Checks how LLVM and MLIR lower reductions for GPUs, without a GPU.", "lanecheck");
  app.set_version_flag("--version", "lanecheck " LANECHECK_VERSION ", LLVM " LLVM_VERSION_STRING);
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(26);
  app.footer("Examples:\n"
             "  lanecheck check kernel.mlir    judge your own file\n"
             "  lanecheck fuzz --time 60       look for miscompiles\n"
             "  lanecheck fuzz --help          a command's options\n\n"
             "Exit status: 0 no finding, 1 a finding, 2 bad usage or input,\n"
             "             3 no finding, but something could not be checked");
  SmallVector<StringRef> names;
  for (const std::unique_ptr<Command> &command : commands) {
    Syntax syntax(*app.add_subcommand(command->name.str(), command->summary.str()));
    command->declare(syntax);
    names.push_back(command->name);
  }

  std::string problem = "name a command";
  try {
    app.parse(argc, argv);
    for (const std::unique_ptr<Command> &command : commands) {
      if (!app.got_subcommand(command->name.str()))
        continue;
      Expected<ExitStatus> status = command->run();
      if (status)
        return *status;
      printError(status.takeError());
      return ExitStatus::BadUsage;
    }
  } catch (const CLI::Success &request) {
    app.exit(request);
    return ExitStatus::Clean;
  } catch (const CLI::ParseError &error) {
    problem = error.what();
  }
  if (app.get_subcommands().empty())
    problem += "; choose from " + join(names, ", ");
  printError(createStringError(problem + "\nRun with --help for the options and examples."));
  return ExitStatus::BadUsage;
}

} // namespace lanecheck
