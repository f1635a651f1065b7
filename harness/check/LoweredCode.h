// Makes what a toolchain has written ready to run. Each text is parsed once, however many functions
// were lowered into it.
#pragma once

#include "harness/check/Case.h"
#include "harness/toolchain/Lowering.h"
#include "oracles/reference/Source.h"

#include <map>

namespace lanecheck {

class LoweredCode {
public:
  explicit LoweredCode(SourceReader &reader);
  ~LoweredCode();

  /// An error says why the case cannot be judged.
  llvm::Expected<const Executable *> inAssembly(const std::shared_ptr<const std::string> &text,
                                                const Case &subject);
  llvm::Expected<const Executable *> inIr(const SharedIr &ir, const Case &subject);

  /// Forgets the texts that nothing else holds any more.
  void prune();

private:
  struct Entry;
  Entry &entryFor(const std::shared_ptr<const std::string> &text, Target target);

  SourceReader &reader;
  std::map<std::pair<const std::string *, std::string>, std::unique_ptr<Entry>> entries;
};

} // namespace lanecheck
