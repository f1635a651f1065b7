#include "oracles/simt/Launch.h"

#include "oracles/simt/Stop.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace lanecheck {

std::string Input::name() const {
  std::string text = owner.str();
  if (element)
    text += "[" + std::to_string(*element) + "]";
  if (skew)
    text += "+" + std::to_string(skew);
  if (version)
    text += "#" + std::to_string(version);
  if (lane)
    text += "@" + std::to_string(*lane);
  return text;
}

Launch::Launch(TermBuilder &terms, const Signature &signature, Target target, BlockSize block,
               InputValues values, const Environment &environment)
    : terms(terms), signature(signature), target(target), block(block), environment(environment),
      values(std::move(values)), arguments(signature.parameters.size()) {
  terms.runsOnConstants = isConcrete();
}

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
    offset =
        (uint64_t(1) << 40) + 2 * index * (environment.runsLastOnly ? maxFarBytes : 1ULL << 32);
  else if (offset >= windowEnd || global.size > maxBufferBytes)
    undecidedForCount("too much shared or private memory, at '" + global.name + "'");
  if (global.persistence != Global::Persistence::None && environment.followsOtherLaunches)
    global.initializer.reset();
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
  bool isShared = signature.isKernel || declared.isUniform ||
                  (declared.addressSpace && environment.sharesPointers);
  std::vector<Term> &known = arguments[parameter];
  known.resize((isShared ? 1 : threadCount()) * declared.length);
  Term &term = known[(isShared ? 0 : thread) * declared.length + element];
  if (term)
    return terms.inThisCase(term);

  std::optional<unsigned> lane = isShared ? std::nullopt : std::optional(thread);
  if (declared.fixedValue)
    return term = terms.constant(declared.element.width, *declared.fixedValue);
  if (auto pinned = environment.arguments.find(declared.name);
      pinned != environment.arguments.end())
    return term = terms.constant(declared.element.width, pinned->second);
  if (!declared.addressSpace)
    return term = addInput({.owner = declared.name,
                            .lane = lane,
                            .element = declared.isVector ? std::optional(element) : std::nullopt,
                            .type = declared.element});
  return term = pointer(parameter, lane, element);
}

Term Launch::poisonFlagOf(Input input) {
  input.owner = ownersOfFlags.insert(("poison(" + input.owner + ")").str()).first->getKey();
  input.type = ScalarType::integer(1);
  Term &flag = poisonFlags[input.name()];
  if (!flag)
    flag = addInput(input);
  return flag;
}

Term Launch::argumentPoison(unsigned parameter, unsigned thread, unsigned element) {
  const Parameter &declared = signature.parameters[parameter];
  if (!environment.hasPoisonInputs || !declared.mayHoldPoison || declared.addressSpace ||
      declared.fixedValue || environment.arguments.contains(declared.name))
    return Term::boolean(false);
  bool isShared = signature.isKernel || declared.isUniform;
  return poisonFlagOf({.owner = declared.name,
                       .lane = isShared ? std::nullopt : std::optional(thread),
                       .element = declared.isVector ? std::optional(element) : std::nullopt});
}

Term Launch::initialPoison(const Buffer &buffer, uint64_t offset, unsigned bytes) {
  Term poison = Term::boolean(false);
  if (!environment.hasPoisonInputs || !buffer.isArgument ||
      !signature.parameters[buffer.parameter].mayHoldPoison)
    return poison;
  for (uint64_t byte = offset; byte < offset + bytes;) {
    auto [input, index] = buffer.initial.at(byte);
    uint64_t start = byte - index, stride = PowerOf2Ceil(input.width() / 8);
    poison = terms.bitOr(poison, poisonFlagOf({.owner = buffer.name,
                                               .lane = buffer.lane,
                                               .element = start / stride,
                                               .skew = static_cast<unsigned>(start % stride)}));
    byte = start + input.width() / 8;
  }
  return poison;
}

Space Launch::spaceOf(const Parameter &pointer) const {
  unsigned number = *pointer.addressSpace;
  if (const auto &overlap = environment.overlap; number == 0 && overlap && !overlap->variable &&
                                                 &signature.parameters[overlap->first] == &pointer)
    number = *signature.parameters[overlap->second].addressSpace;
  std::optional<unsigned> chosen = environment.genericParameter;
  if (number == 0 && !signature.isKernel && (!chosen || &signature.parameters[*chosen] == &pointer))
    return environment.genericSpace;
  return number == 3 ? Space::Shared : number == 5 ? Space::Private : Space::Global;
}

Term Launch::pointerTo(const Parameter &parameter, uint64_t address) {
  return terms.constant(64, address -
                                (parameter.addressSpace == 0U ? 0 : windowOf(spaceOf(parameter))));
}

Term Launch::pointer(unsigned parameter, std::optional<unsigned> lane, unsigned element) {
  const Parameter &declared = signature.parameters[parameter];
  if (const auto &overlap = environment.overlap; overlap && overlap->second == parameter) {
    if (overlap->variable)
      return pointerTo(declared, declare(*overlap->variable) + overlap->distance);
    argument(overlap->first, lane.value_or(0));
    Buffer &buffer = *find_if(buffers, [&](const Buffer &other) {
      return other.isArgument && other.parameter == overlap->first &&
             (!other.lane || *other.lane == lane.value_or(0));
    });
    if (declared.knownBytes)
      buffer.size = std::max(buffer.size, overlap->distance + declared.knownBytes);
    buffer.isOpenEnded = true;
    return pointerTo(declared, buffer.address + overlap->distance);
  }
  if (environment.nullParameter == parameter)
    return terms.zero(64);

  std::string name = declared.name + (declared.length > 1 ? "." + std::to_string(element) : "");
  Buffer &buffer = addBuffer({.name = name, .space = spaceOf(declared)});
  buffer.size = declared.knownBytes;
  buffer.lane = lane;
  buffer.isArgument = true;
  buffer.parameter = parameter;
  buffer.element = element;
  buffer.sureAlignment = buffer.alignment = declared.alignment;
  if (const auto &overlap = environment.overlap;
      overlap && !overlap->variable && overlap->first == parameter)
    buffer.address += overlap->start;
  if (!environment.alignments.empty())
    buffer.address -= environment.alignments[parameter];
  return pointerTo(declared, buffer.address);
}

void Launch::leastAlign() {
  if (std::exchange(hasMovedBuffers, true))
    return;
  for (Buffer &buffer : buffers) {
    if (!buffer.isArgument || buffer.alignment >= maxBufferBytes)
      continue;
    const Parameter &parameter = signature.parameters[buffer.parameter];
    buffer.address -= buffer.alignment;
    arguments[buffer.parameter][buffer.lane.value_or(0) * parameter.length + buffer.element] =
        pointerTo(parameter, buffer.address);
  }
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
  Buffer &buffer = addBuffer(global);
  if (global.space == Space::Shared && global.size == 0)
    buffer.size = environment.sharedBytes.value_or(0);
  if (auto least = environment.variableAlignments.find(global.name);
      least != environment.variableAlignments.end())
    buffer.address -= least->second;
  return buffer.address;
}

std::optional<uint64_t> Launch::addressOf(StringRef name) const {
  for (const Buffer &buffer : buffers)
    if (!buffer.isArgument && buffer.name == name)
      return buffer.address;
  return std::nullopt;
}

Term Launch::initialContents(Buffer &buffer, uint64_t offset, ScalarType type, unsigned version) {
  if (buffer.later.size() < version)
    buffer.later.resize(version);
  SparseArray<Buffer::InitialByte> &bytes = version ? buffer.later[version - 1] : buffer.initial;
  uint64_t end = offset + type.bytes();
  auto define = [&](uint64_t start, ScalarType inputType) {
    unsigned stride = PowerOf2Ceil(inputType.bytes());
    Term input = addInput({.owner = buffer.name,
                           .lane = buffer.lane,
                           .element = start / stride,
                           .skew = static_cast<unsigned>(start % stride),
                           .type = inputType,
                           .version = version ? version + 1 : 0});
    input = terms.zext(input, 8 * inputType.bytes());
    for (unsigned index = inputType.bytes(); index-- > 0;)
      bytes[start + index] = {input, static_cast<uint8_t>(index)};
  };
  if (none_of(seq(offset, end), [&](uint64_t byte) { return bool(bytes.at(byte).input); }))
    define(offset, type);

  SmallVector<Term, 4> pieces;
  for (uint64_t from = offset; from < end;) {
    if (!bytes.at(from).input)
      define(from, ScalarType::integer(8));
    auto [input, index] = bytes.at(from);
    unsigned count = std::min<unsigned>(end - from, input.width() / 8 - index);
    pieces.push_back(terms.extract(input, 8 * index, 8 * count));
    from += count;
  }
  return terms.concat(pieces);
}

} // namespace lanecheck
