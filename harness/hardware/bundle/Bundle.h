// A bundle: kernel launches as plain bytes, with what the model and the source allow them to leave
// in memory. A recording is a bundle that also holds what a device did. On disk both are gzipped
// JSON Lines, which docs/hardware.md describes.
//
// This folder uses no LLVM, so that the runner needs none. It throws `std::runtime_error`.
#pragma once

#include "oracles/terms/Type.h"

#include <array>
#include <memory>
#include <optional>
#include <vector>

namespace lanecheck::hardware {

constexpr unsigned bundleFormat = 1;

using Bytes = std::vector<uint8_t>;

/// Little-endian, as the GPU has it.
Bits readBits(const Bytes &bytes, size_t offset, unsigned count);
void writeBits(Bytes &bytes, size_t offset, unsigned count, Bits value);

/// A float whose value is known only in part.
struct FloatRange {
  uint64_t offset = 0;
  Format format = Format::F32;
  bool mayBeNaN = false;
  /// The bits of the lowest and the highest number, -0 below +0. Unset if it must be a NaN.
  std::optional<std::array<uint64_t, 2>> bounds;
};

/// What a buffer may hold.
struct Contents {
  Bytes bytes;
  /// A set bit may have either value. All bits of `floats` are set.
  Bytes open;
  std::vector<FloatRange> floats;
};

struct DeviceBuffer {
  std::string name;
  /// Whether it is the module's variable of that name, or memory that the runner allocates.
  bool isVariable = false;
  /// For messages, which count in elements.
  unsigned elementBytes = 1;
  Bytes initial;
  /// Unset if the model faults, or if no source says anything about it.
  std::optional<Contents> model, source;
};

/// The address of a buffer, or else these bytes.
struct Argument {
  std::optional<unsigned> buffer;
  Bytes bytes;
};

/// What came of a case on a device.
struct Observation {
  enum class Ending {
    Finished,
    Faulted,
    Hung,
    /// The device or its driver is too old for it.
    Skipped,
    /// The driver would not compile or start it.
    Refused,
  };

  Ending ending = Ending::Finished;
  std::string message;
  /// If it finished: the contents of each buffer.
  std::vector<Bytes> buffers;

  /// One line, for a pipe.
  std::string encode() const;
  static Observation decode(const std::string &line);
};

/// One launch of one block.
struct BundledCase {
  std::string name;
  /// What `lanecheck check` says of it. Empty if it has no source.
  std::string verdict;
  /// `sm_90`.
  std::string target;
  std::string ptx, kernel;
  std::array<unsigned, 3> block = {1, 1, 1};
  std::vector<Argument> arguments;
  std::vector<DeviceBuffer> buffers;
  /// Set if the model stops because the kernel does what no kernel may.
  std::string modelFault;
  std::optional<Observation> observed;
};

struct DeviceIdentity {
  std::string name;
  /// 90 for sm_90.
  unsigned capability = 0;
  std::string driver;

  /// `NVIDIA H100 (sm_90), driver ...`.
  std::string describe() const;
  std::string encode() const;
  static DeviceIdentity decode(const std::string &line);
};

class BundleReader {
public:
  explicit BundleReader(const std::string &path);
  ~BundleReader();

  /// Nothing at the end. All sizes and indices in a case agree with each other.
  std::optional<BundledCase> next();

  /// Set for a recording, in which every case is `observed`.
  std::optional<DeviceIdentity> device;

private:
  struct File;
  std::unique_ptr<File> file;
};

/// The file takes its name in `finish`, so an older one is not lost to a run that fails.
class BundleWriter {
public:
  explicit BundleWriter(const std::string &path, const std::optional<DeviceIdentity> &device = {});
  ~BundleWriter();

  void add(const BundledCase &subject);
  void finish();

private:
  struct File;
  std::unique_ptr<File> file;
};

} // namespace lanecheck::hardware
