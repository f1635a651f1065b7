#include "harness/hardware/Prediction.h"

#include "oracles/machine/Assembly.h"
#include "oracles/simt/Outputs.h"
#include "oracles/terms/Apply.h"
#include "oracles/terms/Evaluator.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace lanecheck::hardware {

Contents exactly(Bytes bytes) {
  Bytes open(bytes.size());
  return {std::move(bytes), std::move(open)};
}

static bool mayBeAddress(const Launch &launch, Bits value) {
  return value >> 32 == sharedWindow >> 32 || value >> 32 == privateWindow >> 32 ||
         any_of(launch.buffers,
                [&](const Buffer &buffer) { return value - buffer.address <= buffer.size; });
}

void allow(Contents &contents, uint64_t offset, unsigned width, Allowed set, const Launch &launch) {
  if (set.format != Format::None) {
    FloatRange &range = contents.floats.emplace_back(FloatRange{offset, set.format, set.mayBeNaN});
    if (!set.isOnlyNaN())
      range.bounds = {static_cast<uint64_t>(floatOfRank(set.format, set.lowest)),
                      static_cast<uint64_t>(floatOfRank(set.format, set.highest))};
  }
  if (set.format != Format::None || (width == 64 && mayBeAddress(launch, set.value)))
    set = Allowed::anything(width);
  writeBits(contents.bytes, offset, divideCeil(width, 8), set.value);
  writeBits(contents.open, offset, divideCeil(width, 8), set.openBits | ~lowBits(width));
}

uint64_t offsetOf(const Input &place) {
  return place.element.value_or(0) * PowerOf2Ceil(place.type.bytes()) + place.skew;
}

namespace {

/// Folding would give a computed NaN one sign and payload, and a device may give it any.
struct WithOpenNaNs final : Executable {
  explicit WithOpenNaNs(const Executable &code) : code(code) {}
  void execute(Run &run) const override {
    run.terms.keepsChoicesOpen = true;
    code.execute(run);
  }
  const Executable &code;
};

/// An argument of up to 8 bytes is a constant, since it may bound a loop. A larger one is a vector
/// of bytes, named by its number.
Signature signatureOf(const BundledCase &subject) {
  Signature signature{.name = subject.kernel, .isKernel = true};
  for (auto [index, argument] : enumerate(subject.arguments)) {
    Parameter &parameter = signature.parameters.emplace_back(Parameter{std::to_string(index)});
    unsigned size = argument.bytes.size();
    if (argument.buffer) {
      const DeviceBuffer &buffer = subject.buffers[*argument.buffer];
      parameter = {.name = buffer.name,
                   .element = ScalarType::integer(64),
                   .addressSpace = 0,
                   .knownBytes = buffer.initial.size()};
    } else if (size <= 8 && isPowerOf2_32(size)) {
      parameter.element = ScalarType::integer(8 * size);
      parameter.fixedValue = readBits(argument.bytes, 0, size);
    } else {
      parameter.element = ScalarType::integer(8);
      parameter.length = size;
      parameter.isVector = true;
    }
  }
  return signature;
}

/// The contents are initializers, not inputs on a concrete launch, because only a symbolic launch
/// tells which results of atomics are used.
void fillBuffers(Launch &launch, const BundledCase &subject) {
  for (auto [index, argument] : enumerate(subject.arguments))
    if (argument.buffer) {
      launch.argument(index, /*thread=*/0);
      launch.buffers.back().initializer = subject.buffers[*argument.buffer].initial;
    }
  for (const DeviceBuffer &buffer : subject.buffers)
    if (buffer.isVariable)
      launch.declare(
          {.name = buffer.name, .size = buffer.initial.size(), .initializer = buffer.initial});
}

/// The model takes atomics in the order of the threads, and a device in any.
void requireNoOrderOfAtomics(const Run &run, ArrayRef<Term> outputs) {
  DenseMap<uint64_t, unsigned> firstThread;
  bool sharesAFloatSum = any_of(run.memory.atomicUpdates(), [&](const AtomicUpdate &update) {
    return update.step == Op::FAdd &&
           firstThread.try_emplace(update.address, update.thread).first->second != update.thread;
  });
  if (sharesAFloatSum || run.memory.dependsOnAtomicOrder(outputs))
    undecided("the outputs depend on the order of atomics");
}

/// A stored value, or one of the values packed into it, so that a NaN among them stays a NaN.
struct Pieces {
  std::vector<Term> terms;
  std::vector<std::pair<Contents *, uint64_t>> places;

  void add(Term term, Contents &contents, uint64_t offset) {
    if (term.op() != Op::Concat ||
        any_of(term.operands(), [](Term part) { return part.width() % 8 != 0; })) {
      terms.push_back(term);
      places.emplace_back(&contents, offset);
      return;
    }
    for (Term part : term.operands()) {
      add(part, contents, offset);
      offset += part.width() / 8;
    }
  }
};

void runModel(BundledCase &subject, const Executable &code, Target target, BlockSize block) {
  TermBuilder terms;
  Signature signature = signatureOf(subject);
  Launch launch(terms, signature, target, block);
  fillBuffers(launch, subject);
  std::unique_ptr<Run> run = runToEnd(WithOpenNaNs(code), launch, Memory::Side::Emitted);

  StringMap<Contents *> byName;
  for (DeviceBuffer &buffer : subject.buffers)
    byName[buffer.name] = &buffer.model.emplace(exactly(buffer.initial));
  if (byName.size() != subject.buffers.size())
    undecided("two buffers have one name");
  Pieces pieces;
  for (const Output &output : pairOutputs(*run, *run).values) {
    Contents &contents = *byName.at(output.place.owner);
    if (offsetOf(output.place) + output.type().bytes() > contents.bytes.size())
      undecided("an atomic reaches past the end of " + output.place.owner);
    pieces.add(output.actual(), contents, offsetOf(output.place));
  }
  requireNoOrderOfAtomics(*run, pieces.terms);

  DenseMap<Term, uint8_t> argumentBytes;
  for (const Input &input : launch.inputs())
    if (unsigned index = 0; !input.owner.getAsInteger(10, index))
      argumentBytes[input.term] = subject.arguments.at(index).bytes.at(input.element.value_or(0));
  Evaluator evaluator(pieces.terms, [](Term term) { return term.op() == Op::Elementary; });
  evaluator.runOnSets([&](Term variable) {
    auto known = argumentBytes.find(variable);
    return known == argumentBytes.end() ? Allowed::anything(variable.width())
                                        : Allowed::exactly(known->second);
  });
  for (auto [index, term, place] : enumerate(pieces.terms, pieces.places))
    allow(*place.first, place.second, term.width(), evaluator.setOfRoot(index), launch);
}

} // namespace

Error predict(BundledCase &subject) {
  subject.modelFault.clear();
  for (DeviceBuffer &buffer : subject.buffers)
    buffer.model.reset();
  auto [x, y, z] = subject.block;
  Expected<BlockSize> block = BlockSize::parse(BlockSize{x, y, z}.name());
  if (!block)
    return block.takeError();
  Expected<Target> target = Target::parse(subject.target);
  if (!target)
    return target.takeError();
  Expected<std::unique_ptr<Assembly>> assembly = parsePtx({subject.ptx, "PTX"}, *target);
  if (!assembly)
    return assembly.takeError();
  const Executable *code = (*assembly)->find(subject.kernel);
  if (!code)
    return createStringError("the PTX does not define the kernel");
  try {
    runModel(subject, *code, *target, *block);
  } catch (const Stop &stop) {
    if (stop.kind != Stop::Kind::Fault)
      return createStringError(stop.what());
    subject.modelFault = stop.what();
  } catch (const std::exception &error) {
    return createStringError(error.what());
  }
  return Error::success();
}

Expected<Score> replayRecording(const std::string &path, raw_ostream &out) try {
  BundleReader reader(path);
  if (!reader.device)
    return createStringError(path + " holds no results; `lanecheck-run --record` adds them");
  out << harmless(path + ": " + reader.device->describe()) << "\n";
  Score score;
  while (std::optional<BundledCase> subject = reader.next()) {
    std::string problem = toString(predict(*subject));
    Assessment cannotRun{Agreement::Disagrees, {"the model cannot run it: " + problem}};
    out << score.add(subject->name, problem.empty() ? assess(*subject) : cannotRun);
  }
  out << score.summary();
  return score;
} catch (const std::runtime_error &error) {
  return createStringError(error.what());
}

} // namespace lanecheck::hardware
