#include "oracles/simt/Launch.h"

#include "oracles/simt/Stop.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace lanecheck {

std::string Input::name() const {
  std::string text = owner.str();
  if (element)
    text += "[" + std::to_string(*element) + "]";
  if (skew)
    text += "+" + std::to_string(skew);
  if (lane)
    text += "@" + std::to_string(*lane);
  return text;
}

Launch::Launch(TermBuilder &terms, const Signature &signature, Target target, BlockSize block,
               InputValues values, const Environment &environment)
    : terms(terms), signature(signature), target(target), block(block), environment(environment),
      values(std::move(values)), arguments(signature.parameters.size()) {}

Term Launch::addInput(Input input) {
  input.term = values ? terms.constant(input.type.width, values(input, inputTable.size()))
                      : terms.variable(VariableKind::Input, input.type.width);
  return inputTable.emplace_back(input).term;
}

Buffer &Launch::addBuffer(Global global) {
  // In a window, the first 256 MiB are left to the memory that a run allocates for itself.
  constexpr uint64_t firstInWindow = uint64_t(1) << 28, windowEnd = uint64_t(1) << 31;
  uint64_t index = buffersInSpace[static_cast<unsigned>(global.space)]++;
  uint64_t offset = firstInWindow + index * maxBufferBytes;
  if (global.space == Space::Global)
    offset = (0x100 + 2 * index) << 32;
  else if (offset >= windowEnd || global.size > maxBufferBytes)
    undecided("too much shared or private memory, at '" + global.name + "'");
  Buffer &buffer = buffers.emplace_back(std::move(global));
  buffer.address = windowOf(buffer.space) + offset;
  buffer.isOpenEnded = buffer.size == 0;
  return buffer;
}

Term Launch::argument(unsigned parameter, unsigned thread, unsigned element) {
  if (parameter >= arguments.size() || element >= signature.parameters[parameter].length ||
      thread >= threadCount())
    undecided("the code reads an argument that the source does not have");
  const Parameter &declared = signature.parameters[parameter];
  bool isShared = signature.isKernel || declared.isUniform;
  std::vector<Term> &known = arguments[parameter];
  known.resize((isShared ? 1 : threadCount()) * declared.length);
  Term &term = known[(isShared ? 0 : thread) * declared.length + element];
  if (term)
    return term;

  std::optional<unsigned> lane = isShared ? std::nullopt : std::optional(thread);
  if (declared.fixedValue)
    return term = terms.constant(declared.element.width, *declared.fixedValue);
  if (!declared.addressSpace)
    return term = addInput({.owner = declared.name,
                            .lane = lane,
                            .element = declared.isVector ? std::optional(element) : std::nullopt,
                            .type = declared.element});

  unsigned number = *declared.addressSpace;
  Space space = number == 3 ? Space::Shared : number == 5 ? Space::Private : Space::Global;
  std::string name = declared.name + (declared.length > 1 ? "." + std::to_string(element) : "");
  Buffer &buffer = addBuffer({.name = name, .space = space});
  if (space == Space::Global && signature.crossesFourGiB)
    buffer.address -= signature.alignment;
  buffer.size = declared.knownBytes;
  buffer.lane = lane;
  buffer.isArgument = true;
  return term = terms.constant(64, buffer.address - windowOf(space));
}

uint64_t Launch::declare(const Global &global) {
  if (std::optional<uint64_t> known = addressOf(global.name))
    return *known;
  // Both back ends put all of these at one address.
  if (global.space == Space::Shared && global.size == 0)
    for (const Buffer &other : buffers)
      if (other.space == Space::Shared && other.isOpenEnded && !other.isArgument)
        undecided("'" + other.name + "' and '" + global.name +
                  "' are both the dynamic shared memory, and their overlap is not modelled");
  return addBuffer(global).address;
}

std::optional<uint64_t> Launch::addressOf(StringRef name) const {
  for (const Buffer &buffer : buffers)
    if (!buffer.isArgument && buffer.name == name)
      return buffer.address;
  return std::nullopt;
}

Term Launch::initialContents(Buffer &buffer, uint64_t offset, ScalarType type) {
  unsigned size = type.bytes();
  if (buffer.initial.size() < offset + size)
    buffer.initial.resize(offset + size);
  auto bytes = MutableArrayRef(buffer.initial).slice(offset, size);
  auto define = [&](unsigned from, ScalarType inputType) {
    unsigned stride = PowerOf2Ceil(inputType.bytes());
    Term input = addInput({.owner = buffer.name,
                           .lane = buffer.lane,
                           .element = (offset + from) / stride,
                           .skew = static_cast<unsigned>((offset + from) % stride),
                           .type = inputType});
    for (unsigned index = 0; index < inputType.bytes(); ++index)
      bytes[from + index] = {terms.zext(input, 8 * inputType.bytes()), static_cast<uint8_t>(index)};
  };
  if (none_of(bytes, [](Buffer::InitialByte byte) { return static_cast<bool>(byte.input); }))
    define(0, type);

  SmallVector<Term, 4> pieces;
  for (unsigned from = 0; from < size;) {
    if (!bytes[from].input)
      define(from, ScalarType::integer(8));
    auto [input, index] = bytes[from];
    unsigned count = std::min(size - from, input.width() / 8 - index);
    pieces.push_back(terms.extract(input, 8 * index, 8 * count));
    from += count;
  }
  return terms.concat(pieces);
}

} // namespace lanecheck
