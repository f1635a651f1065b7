// Runs `lanecheck` as a user does: from a shell, in an empty folder.
#pragma once

#include "harness/process/ChildProcess.h"

#include "llvm/Support/JSON.h"

#include <gmock/gmock.h>

namespace lanecheck {

struct Invocation : Exit {
  /// Standard output as JSON Lines. Any other line fails the test.
  std::vector<llvm::json::Object> objects() const;
  /// The value of this key in each object that has it.
  std::vector<std::string> all(llvm::StringRef key) const;
  /// The closing summary, without the time.
  llvm::json::Value counts() const;
  int64_t cases() const;
};

class Cli : public testing::Test {
protected:
  Cli();
  ~Cli() override;

  /// The folder has `cases/`, and the PATH has `lanecheck` and LLVM's tools.
  Invocation run(const llvm::Twine &script) const;
  void write(llvm::StringRef name, llvm::StringRef contents) const;
  std::string read(const llvm::Twine &name) const;

private:
  llvm::SmallString<128> folder;
};

} // namespace lanecheck
