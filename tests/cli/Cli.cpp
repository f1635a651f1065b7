#include "tests/cli/Cli.h"

#include "harness/support/Files.h"
#include "harness/support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace lanecheck {

std::vector<json::Object> Invocation::objects() const {
  std::vector<json::Object> parsed;
  SmallVector<StringRef> lines;
  SplitString(output, lines, "\n");
  for (StringRef line : lines) {
    std::optional<json::Value> value = expectedToOptional(json::parse(line));
    if (value && value->getAsObject())
      parsed.push_back(*value->getAsObject());
    else
      ADD_FAILURE() << "not a JSON object: " << line.str();
  }
  return parsed;
}

std::vector<std::string> Invocation::all(StringRef key) const {
  std::vector<std::string> values;
  for (const json::Object &object : objects())
    if (std::optional<StringRef> value = object.getString(key))
      values.push_back(value->str());
  return values;
}

json::Value Invocation::counts() const {
  std::vector<json::Object> lines = objects();
  json::Object *summary = lines.empty() ? nullptr : lines.back().getObject("summary");
  if (!summary || !summary->erase("seconds")) {
    ADD_FAILURE() << "no summary in: " << output << errors;
    return json::Object{{"cases", -1}};
  }
  return std::move(*summary);
}

int64_t Invocation::cases() const { return *counts().getAsObject()->getInteger("cases"); }

Cli::Cli() {
  EXPECT_FALSE(sys::fs::createUniqueDirectory("lanecheck-test", folder));
  EXPECT_FALSE(sys::fs::create_link(LANECHECK_SOURCE_DIR "/tests/cli/cases", folder + "/cases"));
}

Cli::~Cli() { EXPECT_TRUE(cantFail(runProgram({"rm", "-rf", folder.str().str()})).succeeded()); }

Invocation Cli::run(const Twine &script) const {
  std::string path = shellWord(installedPath("bin") + ":" LLVM_TOOLS_DIR) + ":$PATH";
  return {cantFail(runProgram({"bash", "-c",
                               ("cd " + shellWord(folder) +
                                "; export XDG_CACHE_HOME=$PWD/.cache PATH=" + path + "\n" + script)
                                   .str()}))};
}

void Cli::write(StringRef name, StringRef contents) const {
  cantFail(writeFile(folder + "/" + name, contents));
}

std::string Cli::read(const Twine &name) const {
  std::optional<std::string> contents = expectedToOptional(readFile(folder + "/" + name));
  EXPECT_TRUE(contents) << "cannot read " << name.str();
  return contents.value_or("");
}

} // namespace lanecheck
