// Writes a small PTX kernel together with its launch. Each input and output is a buffer with one
// place for each thread. The inputs are edge values: the first two meet in all pairs.
#pragma once

#include "harness/hardware/bundle/Bundle.h"
#include "oracles/machine/ptx/Form.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace lanecheck::hardware {

std::string moduleHeader(llvm::StringRef target);

class KernelWriter {
public:
  static constexpr unsigned edgeCount = 28;
  /// Whole warps for each edge value, or each pair of them, and some other values after those.
  static constexpr unsigned threadsForSingles = 96, threadsForPairs = 864;

  /// Without `hasData` the buffers stay empty, for a kernel that is only to be assembled.
  KernelWriter(std::string name, bool hasData) : name(std::move(name)), hasData(hasData) {}

  const std::string name;
  /// Set it before the first input.
  unsigned threads = threadsForSingles;
  /// Functions and variables before the kernel.
  std::string preamble;

  /// Adds a line, formatted by `formatv`.
  template <typename... Values>
  void line(const char *format, Values &&...values) {
    body += "  " + llvm::formatv(format, std::forward<Values>(values)...).str() + "\n";
  }

  /// A new register. One for 8 bits has 16.
  std::string newRegister(ptx::Type type);
  /// A register that holds the thread's value.
  std::string input(ptx::Type type);
  std::string input(ptx::Type type, llvm::function_ref<Bits(unsigned thread)> valueOf);
  void output(const std::string &value, ptx::Type type);
  /// A register with the address of the thread's own `length` values, which are an input and an
  /// output. With `isUniform`, all threads get the first thread's.
  std::string cell(ptx::Type type, unsigned length, bool isUniform = false);
  /// The name of a kernel parameter that holds these bytes.
  std::string argument(const Bytes &bytes);

  /// The edge value of this number. The halves of a packed one differ.
  static Bits edgeValue(ptx::Type type, unsigned number);

  /// Its PTX has no header yet.
  BundledCase finish();

private:
  Bits valueOf(ptx::Type type, unsigned ordinal, unsigned thread) const;
  /// Returns a register with the address of the thread's place.
  std::string addBuffer(const std::string &bufferName, unsigned elementBytes, unsigned length,
                        unsigned stride, llvm::function_ref<Bits(unsigned, unsigned)> valueOf);

  bool hasData;
  BundledCase bundled;
  std::vector<std::string> parameters;
  std::string body;
  unsigned registers = 0, inputs = 0, outputs = 0;
};

} // namespace lanecheck::hardware
