// One line on standard error that is written over, if that is a terminal.
#pragma once

#include "llvm/ADT/Twine.h"
#include "llvm/Support/raw_ostream.h"

#include <sys/ioctl.h>
#include <unistd.h>
#include <utility>

namespace lanecheck {

class ProgressLine {
public:
  ~ProgressLine() { clear(); }

  void show(const llvm::Twine &text) {
    winsize terminal = {};
    isShown = ioctl(STDERR_FILENO, TIOCGWINSZ, &terminal) == 0;
    // A line that wraps cannot be overwritten.
    if (isShown)
      llvm::errs() << "\r" << text.str().substr(0, terminal.ws_col ? terminal.ws_col - 1 : 79)
                   << "\x1b[K";
  }

  /// Before anything else is printed.
  void clear() {
    if (std::exchange(isShown, false))
      llvm::errs() << "\r\x1b[K";
  }

private:
  bool isShown = false;
};

} // namespace lanecheck
