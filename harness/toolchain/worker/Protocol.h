// What lanecheck and the worker say to each other: one frame with a `Job`, one with a `Reply`.
// Only strings and numbers cross, so the two sides can be built against different LLVMs.
#pragma once

#include "StageKind.h"

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace lanecheck::protocol {

struct Function {
  std::string name;
  /// The launch size, if it is a kernel.
  unsigned x = 1, y = 1, z = 1;

  auto fields() { return std::tie(name, x, y, z); }
};

struct Step {
  StageKind kind = StageKind::Source;
  /// Passes as `mlir-opt` or `opt` takes them. For patterns and strategies, a `Rewrite`'s name.
  std::string pass;
  /// For the rewrite.
  std::string argument;

  auto fields() { return std::tie(kind, pass, argument); }
};

/// A configuration in the words of the stock tools. The worker knows no chips and no strategies.
struct Pipeline {
  std::string triple, cpu;
  /// The same for MLIR, which knows no generic chips.
  std::string chipset;
  std::string features;
  unsigned waveSize = 0;
  /// What leads from the source to the back end, in order.
  std::vector<Step> steps;
  unsigned optLevel = 2;
  /// Back-end options as `name=value`, for this job only.
  std::vector<std::string> flags;
  /// Optional passes of the middle end or the back end that do not run.
  std::vector<std::string> skippedPasses;

  auto fields() {
    return std::tie(triple, cpu, chipset, features, waveSize, steps, optLevel, flags,
                    skippedPasses);
  }
};

/// The back end is a job of its own, so that when it dies the work before it is not lost.
enum class Task {
  /// MLIR or LLVM IR through the pipeline's steps, to the bitcode that the back end starts from.
  PrepareMlir,
  PrepareIr,
  /// That bitcode to assembly.
  Compile,
  /// That bitcode to text that `llc` of `Job::release` parses.
  Export,
  /// AMDGCN from elsewhere to `Reply::rejections`.
  Assemble,
  /// MLIR from elsewhere to the assembly in its `gpu.binary`, if it has one.
  Unpack,
};

enum class Keep { Nothing, Stages, Passes };

struct Job {
  Task task = Task::PrepareIr;
  std::string input;
  /// These and what they refer to are kept; the rest of the input is dropped.
  std::vector<Function> functions;
  Pipeline pipeline;
  Keep keep = Keep::Nothing;
  /// The limit on processor time.
  unsigned milliseconds = 0;
  unsigned release = 0;
  bool wantsEvents = false;
  /// A job that prepares goes on to the assembly, with no verifier and no assembler.
  bool onlyCompiles = false;
  /// A job that prepares gives the wanted functions as text in their own language.
  bool onlyExtracts = false;
  /// Of the optional passes after instruction selection, only the first so many run.
  std::optional<unsigned> machinePassLimit;

  auto fields() {
    return std::tie(task, input, functions, pipeline, keep, milliseconds, release, wantsEvents,
                    onlyCompiles, onlyExtracts, machinePassLimit);
  }
};

enum class Fault {
  Declined,
  Invalid,
  Crash,
  Hang,
  /// Not the function's doing: the toolchain cannot run this job at all.
  Unusable,
  /// Nor this: someone else has ended the process.
  Killed,
};

/// What an unsupported-feature diagnostic amounts to. AMDGPU also uses one to report that it has
/// selected a copy that no instruction can make.
inline Fault faultOfDiagnostic(std::string_view message) {
  return message.find("illegal VGPR to SGPR copy") != message.npos ? Fault::Invalid
                                                                   : Fault::Declined;
}

struct Failure {
  Fault fault = Fault::Crash;
  std::string function, message;
  StageKind stage = StageKind::Source;
  std::string pass;
  /// What `llc` would have left on standard error.
  std::string log;
  /// How many of the reply's snapshots were taken before it.
  unsigned snapshots = 0;

  auto fields() { return std::tie(fault, function, message, stage, pass, log, snapshots); }
};

struct Snapshot {
  StageKind stage = StageKind::Source;
  std::string pass, text;
  bool isMlir = false;
  /// The passes with which `mlir-opt` or `opt` makes it from the snapshot before. Empty if none do.
  std::string stockPasses;

  auto fields() { return std::tie(stage, pass, text, isMlir, stockPasses); }
};

/// The worker's plugins and options, sorted by the stock tools that take them.
struct ToolArguments {
  std::vector<std::string> mlirOpt, opt, llc;

  auto fields() { return std::tie(mlirOpt, opt, llc); }
};

/// An assembler's error.
struct Rejection {
  unsigned line = 0;
  std::string message;

  auto fields() { return std::tie(line, message); }
};

/// See Events.h.
struct Events {
  std::string function;
  std::vector<uint32_t> hashes;

  auto fields() { return std::tie(function, hashes); }
};

/// What a job has made. All but the first end the lowering.
enum class Product { InputOfNextJob, Assembly, Mlir, LlvmIr };

struct Reply {
  std::string output;
  Product product = Product::InputOfNextJob;
  /// Bitcode of what the middle end or the user's MLIR pipeline made, if either ran.
  std::string optimised;
  /// The dynamic shared memory that the compiler says a launch needs.
  std::optional<uint64_t> sharedBytes;
  /// Something that a user should know about how the job went.
  std::string remark;
  /// Where the output was made, and with a job that keeps stages, what repeats that step.
  Snapshot lastStep;
  ToolArguments toolArguments;
  /// Failures that are certainly one function's own. The job went on with the others.
  std::vector<Failure> refusals;
  /// Functions of another MLIR module than the first one's, which need another job.
  std::vector<std::string> deferred;
  /// What ended the job. Its function, if any, is only a suspect.
  std::optional<Failure> failure;
  std::vector<Rejection> rejections;
  std::vector<Snapshot> snapshots;
  std::vector<Events> events;
  /// The passes that `Job::machinePassLimit` let run.
  std::vector<std::string> machinePasses;

  auto fields() {
    return std::tie(output, product, optimised, sharedBytes, remark, lastStep, toolArguments,
                    refusals, deferred, failure, rejections, snapshots, events, machinePasses);
  }
};

/// Writes each number in decimal with a colon after it; a string or list starts with its length.
struct Encoder {
  std::string text;

  template <typename T>
  void put(const T &value) {
    if constexpr (std::is_scalar_v<T>) {
      text += std::to_string(static_cast<size_t>(value)) + ':';
    } else if constexpr (std::is_same_v<T, std::string>) {
      put(value.size());
      text += value;
    } else if constexpr (requires { value.size(); }) {
      put(value.size());
      for (const auto &element : value)
        put(element);
    } else if constexpr (requires { value.has_value(); }) {
      put(value.has_value());
      if (value)
        put(*value);
    } else {
      std::apply([&](auto &...field) { (put(field), ...); }, const_cast<T &>(value).fields());
    }
  }
};

struct Decoder {
  std::string_view rest;

  size_t number() {
    size_t value = 0;
    const char *colon = std::from_chars(rest.data(), rest.data() + rest.size(), value).ptr;
    take(colon - rest.data() + 1);
    return value;
  }

  std::string_view take(size_t size) {
    std::string_view bytes = rest.substr(0, size);
    rest.remove_prefix(bytes.size());
    return bytes;
  }

  template <typename T>
  void get(T &value) {
    if constexpr (std::is_scalar_v<T>) {
      value = static_cast<T>(number());
    } else if constexpr (std::is_same_v<T, std::string>) {
      value = take(number());
    } else if constexpr (requires { value.size(); }) {
      for (size_t count = number(); count && !rest.empty(); --count)
        get(value.emplace_back());
    } else if constexpr (requires { value.has_value(); }) {
      if (number())
        get(value.emplace());
    } else {
      std::apply([&](auto &...field) { (get(field), ...); }, value.fields());
    }
  }
};

template <typename T>
std::string encode(const T &value) {
  Encoder encoder;
  encoder.put(value);
  return std::move(encoder.text);
}

template <typename T>
T decode(std::string_view text) {
  T value;
  Decoder{text}.get(value);
  return value;
}

} // namespace lanecheck::protocol
