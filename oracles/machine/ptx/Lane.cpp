#include "oracles/machine/ptx/Lane.h"

#include "oracles/machine/ptx/Semantics.h"

#include <numeric>

namespace lanecheck::ptx {

using Kind = Operand::Kind;

void WarpState::allocate() {
  rows.resize(block.program.registerCount);
  slots.resize(block.program.slotSizes.size());
}

void WarpState::release() {
  rows.clear();
  rows.shrink_to_fit();
  slots.clear();
  arena = {};
}

void WarpState::forget(const Frame &frame, unsigned lane) {
  for (Row *row : llvm::ArrayRef(rows).slice(frame.firstRegister, frame.function->registerCount))
    if (row)
      (*row)[lane] = {};
}

std::string Lane::place() const {
  return ("'" + form.mnemonic + "' at line " + llvm::Twine(instruction.line)).str();
}

void Lane::refuse(const llvm::Twine &what) const {
  undecided(what + " in " + place() + " is not modelled");
}

void Lane::misbehave(const llvm::Twine &what, llvm::StringRef rule) const {
  std::string message = ("thread " + llvm::Twine(thread()) + " " + what + ": " + place()).str();
  if (!guard.isTrue())
    needConcreteInputs("it depends on data whether " + message);
  fault(message, rule);
}

std::optional<uint64_t> Lane::special(const Operand &operand) const {
  auto special = static_cast<Special>(operand.index);
  if (special <= Special::BlockSize)
    run.noteUseOf(operand.value > 0 ? Circumstance::BlockShape : Circumstance::CallingWave);
  if (special == Special::BlockId || special == Special::GridSize)
    run.noteUseOf(Circumstance::Grid);
  switch (special) {
  case Special::ThreadId:
    return run.launch.threadId(thread())[operand.value];
  case Special::BlockSize:
    return run.launch.block.sizes()[operand.value];
  case Special::BlockId:
    return run.workgroupId[operand.value];
  case Special::GridSize:
    return run.launch.environment.grid.sizes()[operand.value];
  case Special::Zero:
  case Special::One:
    run.assumptions.emplace(noClusterAssumption);
    return special == Special::One;
  case Special::LaneId:
    return id;
  case Special::LaneMask: {
    uint32_t own = 1U << id, below = own - 1, above = ~(own | below);
    return (operand.value & 1 ? below : 0) | (operand.value & 2 ? own : 0) |
           (operand.value & 4 ? above : 0);
  }
  case Special::ReservedShared:
    return warp.block.reservedSharedMemory() - sharedWindow + originOf(run.launch, Space::Shared);
  case Special::Unknown:
    break;
  }
  return std::nullopt;
}

Term Lane::loadParameter(const Operand &parameter, unsigned offset, unsigned bytes) const {
  unsigned slot = frame.slots[parameter.index];
  if (std::optional<unsigned> argument = warp.block.program.argumentIn(slot))
    return warp.block.convention.loadArgument(*argument, thread(), offset, bytes);
  return warp.parameterAt(slot, id).load(terms, guard, offset, bytes, parameter.text);
}

/// Taking a parameter's address moves it to local memory.
uint64_t Lane::addressOfParameter(const Operand &parameter) const {
  unsigned slot = frame.slots[parameter.index];
  if (parameter.index - frame.function->resultCount >= frame.function->argumentCount)
    refuse("the address of '" + parameter.text + "'");
  uint64_t address = warp.block.localCopyOf(slot, parameter.text);
  bool &hasCopy = warp.parameterAt(slot, id).hasLocalCopy;
  unsigned size = warp.block.program.slotSizes[slot];
  unsigned bytes = std::gcd(size, 4);
  for (unsigned offset = 0; offset < size && !hasCopy; offset += bytes)
    run.memory.store(
        {thread(), address + offset, ScalarType::integer(8 * bytes), guard, instruction.line},
        {loadParameter(parameter, offset, bytes)});
  hasCopy |= guard.isTrue();
  return address - privateWindow + parameter.value +
         originOf(run.launch, Space::Private, frame.function->isKernel);
}

unsigned Lane::elementWidth(const Operand &list, unsigned width) const {
  size_t count = list.elements.size();
  if (count == 0 || width % count != 0)
    refuse("a list of " + llvm::Twine(count) + " operands");
  return width / count;
}

Term Lane::readOther(const Operand &operand, Type type) const {
  unsigned width = type.width();
  switch (operand.kind) {
  case Kind::Register:
    if (operand.width >= width) {
      Term value = cell(operand.index).read(terms, guard, operand.width, operand.text);
      return terms.trunc(operand.isNegated ? terms.bitNot(value) : value, width);
    }
    break;
  case Kind::Integer:
  case Kind::Float32:
  case Kind::Float64:
    if (std::optional<Bits> bits = literalBits(operand, type))
      return terms.constant(width, operand.isNegated ? !*bits : *bits);
    break;
  case Kind::Special:
    if (std::optional<uint64_t> value = special(operand))
      return terms.constant(width, *value);
    return terms.variable(VariableKind::Unknown, width, operand.text + " in " + place());
  case Kind::Variable: {
    const ModuleVariable &variable = warp.block.program.module.variables[operand.index];
    uint64_t address = warp.block.addressOf(operand.index) - windowOf(variable.space) +
                       originOf(run.launch, variable.space) + operand.value;
    if (width == 64 || (width == 32 && variable.space != Space::Global))
      return terms.constant(width, variable.isConstant ? address | constantSpaceBit : address);
    break;
  }
  case Kind::Parameter:
    return terms.constant(width, addressOfParameter(operand));
  case Kind::List: {
    Type element{Type::Kind::Untyped, static_cast<uint8_t>(elementWidth(operand, width))};
    llvm::SmallVector<Term, 4> parts;
    for (const Operand &part : operand.elements)
      parts.push_back(read(part, element));
    return terms.concat(parts);
  }
  default:
    break;
  }
  refuse("the operand '" + operand.text + "'");
}

void Lane::writeOther(const Operand &operand, Term value, bool isSigned) const {
  if (operand.kind == Kind::Register && operand.width > value.width()) {
    cell(operand.index).write(terms, guard, terms.extend(value, operand.width, isSigned));
  } else if (operand.kind == Kind::List) {
    unsigned width = elementWidth(operand, value.width());
    for (auto [index, part] : llvm::enumerate(operand.elements))
      write(part, terms.extract(value, index * width, width));
  } else if (operand.kind != Kind::Sink) {
    refuse("the destination '" + operand.text + "'");
  }
}

} // namespace lanecheck::ptx
