// Loads, stores, atomics and conversions between address spaces.
#include "oracles/machine/ptx/Lane.h"
#include "oracles/machine/ptx/ParameterLayout.h"
#include "oracles/machine/ptx/Semantics.h"
#include "oracles/simt/ReadOnlyCache.h"

#include "llvm/ADT/StringExtras.h"

namespace lanecheck::ptx {
namespace {

using Kind = Operand::Kind;

/// Unset for a generic address.
std::optional<Space> namedSpace(const Form &form) {
  if (form.has(Modifier::Shared))
    return Space::Shared;
  // A computed address in parameter space is that of the parameter's copy in local memory.
  if (form.has(Modifier::Local) || form.has(Modifier::Param))
    return Space::Private;
  bool isGlobal = form.has(Modifier::Global) || form.has(Modifier::Constant);
  return isGlobal ? std::optional(Space::Global) : std::nullopt;
}

uint64_t originOfNamedSpace(const Lane &lane) {
  return originOf(lane.run.launch, *namedSpace(lane.form),
                  lane.form.has(Modifier::Param) && lane.frame.function->isKernel);
}

unsigned elementBytes(const Form &form) { return form.type.width() / 8; }

void checkAlignment(const Lane &lane, uint64_t address) {
  unsigned bytes = elementBytes(lane.form) * lane.form.vectorLength;
  if (address & (bytes - 1))
    lane.misbehave("accesses " + llvm::Twine(bytes) + " bytes at the misaligned address 0x" +
                   llvm::utohexstr(address, /*LowerCase=*/true));
}

/// Any alignment beyond what a variable declares is luck.
void requireAlignment(const Lane &lane, llvm::StringRef variable, uint64_t declared) {
  unsigned bytes = elementBytes(lane.form) * lane.form.vectorLength;
  if (declared < bytes)
    undecided(lane.place() + " needs an alignment of " + llvm::Twine(bytes) + ", and '" + variable +
              "' declares only " + llvm::Twine(declared));
}

/// The launch may give such a pointer as a generic address, and then the two spaces cannot be told
/// apart.
bool takesConstantPointer(const Signature &signature) {
  return llvm::any_of(signature.parameters, [](const Parameter &parameter) {
    return parameter.addressSpace == constantSpace;
  });
}

uint64_t genericAddress(const Lane &lane, const Operand &operand) {
  std::optional<Space> space = namedSpace(lane.form);
  uint64_t address = operand.value;
  bool namesConstant = lane.form.has(Modifier::Constant);
  if (operand.kind == Kind::Variable) {
    address += lane.warp.block.addressOf(operand.index);
    bool isConstant = lane.warp.block.program.module.variables[operand.index].isConstant;
    if (space && (*space != spaceOfAddress(address) || namesConstant != isConstant))
      lane.misbehave("accesses '" + operand.text + "' in another state space than its own");
    return address;
  }
  if (operand.kind == Kind::Register)
    address += concrete(lane.read(operand, {Type::Kind::Unsigned, operand.width}), "an address");
  else if (operand.kind != Kind::Integer)
    lane.refuse("the address '" + operand.text + "'");
  if (namesConstant) {
    if (!(address & constantSpaceBit) && !takesConstantPointer(lane.run.launch.signature))
      lane.misbehave("uses an address that is not one within constant space");
    return address & ~constantSpaceBit;
  }
  if (!space)
    return address;
  if (spaceOfAddress(address) != Space::Global)
    lane.misbehave("uses a generic address as one within a state space");
  return *space == Space::Global
             ? address
             : windowOf(*space) + static_cast<uint32_t>(address - originOfNamedSpace(lane));
}

/// The access to the first element.
Access accessAt(const Lane &lane, unsigned operand) {
  uint64_t address = genericAddress(lane, lane.instruction.operands[operand]);
  if (const ModuleVariable *variable = lane.warp.block.variableAt(address))
    requireAlignment(lane, variable->name, variable->alignment);
  checkAlignment(lane, address);
  return {.thread = lane.thread(),
          .address = address,
          .type = ScalarType::integer(lane.form.type.width()),
          .guard = lane.guard,
          .line = lane.instruction.line,
          .isAtomic = lane.form.has(Modifier::Strong),
          .isVolatile = lane.form.has(Modifier::Strong),
          .mayBeMerged = lane.form.has(Modifier::Strong) && !lane.form.has(Modifier::Volatile) &&
                         !lane.form.order.acquires && !lane.form.order.releases,
          // A volatile access is a relaxed one for the whole system.
          .scope = lane.form.scope.value_or(lane.form.has(Modifier::Volatile) ? Scope::System
                                                                              : Scope::Device),
          .order = lane.form.order,
          .alignment = elementBytes(lane.form) * lane.form.vectorLength};
}

/// To the next element. The first has spoken for the alignment of all.
void advance(Access &access, unsigned bytes) {
  access.address += bytes;
  access.alignment = 1;
}

/// An operand for each element that the instruction moves.
llvm::ArrayRef<Operand> elementsOf(const Lane &lane, unsigned index) {
  const Operand &operand = lane.instruction.operands[index];
  if (lane.form.vectorLength == 1)
    return operand;
  if (operand.elements.size() != lane.form.vectorLength)
    lane.refuse("the vector operand '" + operand.text + "'");
  return operand.elements;
}

void loadElements(const Lane &lane, Access access, bool isReadOnly) {
  Memory &memory = lane.run.memory;
  for (const Operand &element : elementsOf(lane, 0)) {
    if (element.kind != Kind::Sink)
      lane.write(element,
                 isReadOnly ? loadThroughReadOnlyCache(memory, access) : memory.load(access).bits,
                 lane.form.type.isSigned());
    advance(access, elementBytes(lane.form));
  }
}

void load(Lane &lane) {
  loadElements(lane, accessAt(lane, 1), lane.form.has(Modifier::NonCoherent));
}

/// `ldu` reads one read-only address for the whole warp.
void loadUniform(Group &group) {
  const Lane &first = *group.members.front();
  uint64_t address = accessAt(first, 1).address;
  for (const Lane *member : group.members) {
    Access access = accessAt(*member, 1);
    if (access.address != address) {
      concrete(first.guard, "who reaches a uniform load");
      member->misbehave("has another address than thread " + llvm::Twine(first.thread()));
    }
    loadElements(*member, access, /*isReadOnly=*/true);
  }
}

void noteStore(const Lane &lane, const Access &access) {
  const ModuleVariable *variable = lane.warp.block.variableAt(access.address);
  if (variable && variable->isConstant)
    lane.misbehave("stores to '" + variable->name + "', which is in constant memory");
  if (spaceOfAddress(access.address) != Space::Private)
    lane.warp.block.storersBeforeBarrier[lane.warp.index] |= 1U << lane.id;
}

void store(Lane &lane) {
  Access access = accessAt(lane, 0);
  noteStore(lane, access);
  for (const Operand &element : elementsOf(lane, 1)) {
    if (element.kind != Kind::Sink)
      lane.run.memory.store(access, {lane.read(element, lane.form.type)});
    advance(access, elementBytes(lane.form));
  }
}

/// `ldmatrix` and `stmatrix`. Lanes 8m to 8m + 7 give the rows of matrix m, of eight 16-bit
/// elements each. Four lanes in turn hold a row, or with `.trans` a column.
void moveMatrices(Group &group) {
  constexpr unsigned rowBytes = 16;
  const Lane &first = *group.members.front();
  bool loads = group.form.name == "ldmatrix";
  for (const Lane *member : group.members)
    concrete(member->guard, "who reaches a matrix load or store");
  if (group.members.size() < warpSize)
    first.misbehave("is without some lanes of its warp");

  llvm::SmallVector<uint64_t, warpSize> rows;
  for (const Lane *giver : llvm::ArrayRef(group.members).take_front(8 * group.form.vectorLength)) {
    rows.push_back(genericAddress(*giver, giver->instruction.operands[loads]));
    if (rows.back() % rowBytes != 0 || spaceOfAddress(rows.back()) != Space::Shared)
      giver->misbehave("gives a row that is not 16 aligned bytes of shared memory");
    const ModuleVariable *variable = first.warp.block.variableAt(rows.back());
    if (variable && variable->alignment < rowBytes)
      undecided(first.place() + " needs an alignment of 16, and '" + variable->name +
                "' declares only " + llvm::Twine(variable->alignment));
  }
  for (const Lane *member : group.members) {
    const Operand &fragments = member->instruction.operands[!loads];
    if (fragments.elements.size() != group.form.vectorLength)
      member->refuse("the vector operand '" + fragments.text + "'");
    for (auto [matrix, fragment] : llvm::enumerate(fragments.elements)) {
      Term bits = loads ? Term() : member->read(fragment, {Type::Kind::Untyped, 32});
      std::array<Term, 2> halves;
      for (unsigned half : {0, 1}) {
        unsigned row = member->id / 4, column = member->id % 4 * 2 + half;
        if (group.form.has(Modifier::Transposed))
          std::swap(row, column);
        Access access{.thread = member->thread(),
                      .address = rows[8 * matrix + row] + 2 * column,
                      .type = ScalarType::integer(16),
                      .guard = member->guard,
                      .line = member->instruction.line,
                      .alignment = column == 0 ? rowBytes : 1};
        if (loads) {
          halves[half] = group.run.memory.load(access).bits;
        } else {
          noteStore(*member, access);
          group.run.memory.store(access, {group.terms.extract(bits, 16 * half, 16)});
        }
      }
      if (loads)
        member->write(fragment, group.terms.concat(halves));
    }
  }
}

/// LLVM declares a vector of i1 with a bit for each element, and passes a byte for each.
bool mayBeWidened(const Lane &lane, unsigned slot) {
  const Program &program = lane.warp.block.program;
  if (std::optional<unsigned> argument = program.argumentIn(slot))
    return lane.warp.block.convention.isWidened(*argument);
  // The types of what is passed to callees are not known.
  return slot >= program.entry.resultCount ||
         llvm::any_of(lane.run.launch.signature.results, hasWidenedElements);
}

void checkExtent(const Lane &lane, const Operand &parameter, unsigned slot) {
  const Program &program = lane.warp.block.program;
  uint64_t size = program.slotSizes[slot];
  auto fitsIn = [&](uint64_t room) {
    return parameter.value <= room &&
           parameter.value + elementBytes(lane.form) * lane.form.vectorLength <= room;
  };
  if (fitsIn(size))
    return;
  bool isWidened = mayBeWidened(lane, slot) && fitsIn(8 * size);
  bool isOfLaunch = program.entry.isKernel && program.argumentIn(slot);
  if (!isWidened || isOfLaunch || lane.run.launch.environment.cutsParameters)
    lane.misbehave("accesses '" + parameter.text + "' past its " + llvm::Twine(size) + " bytes",
                   isWidened ? "a parameter is smaller than its elements" : "");
  lane.run.noteUseOf(Circumstance::ParameterExcess);
}

/// The offset of an access to a `.param` variable.
unsigned parameterOffset(const Lane &lane, const Operand &parameter) {
  const Program &program = lane.warp.block.program;
  unsigned slot = lane.frame.slots[parameter.index];
  checkExtent(lane, parameter, slot);
  checkAlignment(lane, parameter.value);
  uint64_t alignment = lane.frame.function->parameterAttributes[parameter.index].alignment;
  if (lane.frame.function->isKernel && program.argumentIn(slot))
    requireAlignment(lane, parameter.text, alignment);
  return parameter.value;
}

void loadParameter(Lane &lane) {
  const Operand &parameter = lane.instruction.operands[1];
  if (parameter.kind != Kind::Parameter)
    return load(lane);
  unsigned offset = parameterOffset(lane, parameter), bytes = elementBytes(lane.form);
  for (const Operand &element : elementsOf(lane, 0)) {
    lane.write(element, lane.loadParameter(parameter, offset, bytes), lane.form.type.isSigned());
    offset += bytes;
  }
}

void storeParameter(Lane &lane) {
  const Operand &parameter = lane.instruction.operands[0];
  if (parameter.kind != Kind::Parameter ||
      lane.warp.block.program.argumentIn(lane.frame.slots[parameter.index]))
    lane.refuse("a store to '" + parameter.text + "'");
  ParameterBytes &variable = lane.warp.parameterAt(lane.frame.slots[parameter.index], lane.id);
  unsigned offset = parameterOffset(lane, parameter);
  for (const Operand &element : elementsOf(lane, 1)) {
    variable.store(lane.terms, lane.guard, offset, lane.read(element, lane.form.type));
    offset += elementBytes(lane.form);
  }
}

/// `atom` and `red`. `update` gets the old value as a, and the operands as b and c.
void atomic(Lane &lane, Op step, llvm::function_ref<Term(const Sources &, Space)> update) {
  // `red` is `atom` without the destination.
  unsigned first = lane.instruction.operands[0].isAddress ? 0 : 1;
  Access access = accessAt(lane, first);
  // The manual allows none, and LLVM keeps one if it cannot tell where the source's address points.
  if (spaceOfAddress(access.address) == Space::Private)
    lane.refuse("an atomic on local memory");
  access.isAtomic = access.isVolatile = true;
  access.mayBeMerged = false;
  access.hasDefaultScope = !lane.form.scope;
  access.discardsResult = first == 0;
  noteStore(lane, access);
  Term third = lane.hasOperand(first + 2) ? lane.read(first + 2) : Term();
  llvm::SmallVector<Term, 8> operands;
  for (const Operand &element : elementsOf(lane, first + 1))
    operands.push_back(lane.read(element, lane.form.type));

  // Each half of a packed value is an atomic of its own.
  unsigned width = lane.form.type.elementWidth;
  access.type = ScalarType::integer(width);
  for (auto [index, operand] : llvm::enumerate(operands)) {
    llvm::SmallVector<Term, 2> old;
    for (unsigned lowest = 0; lowest < operand.width(); lowest += width) {
      Term part = lane.terms.extract(operand, lowest, width);
      auto apply = [&](Value cell) {
        return Value{update({lane.terms, lane.form, cell.bits, part, third},
                            spaceOfAddress(access.address))};
      };
      old.push_back(lane.run.memory.atomic(access, step, apply).bits);
      if (third && lane.terms.eq(old.back(), part).isFalse())
        lane.run.memory.noteFailedExchange();
      advance(access, width / 8);
    }
    if (first == 1)
      lane.write(elementsOf(lane, 0)[index], lane.terms.concat(old));
  }
}

void atomicCombine(Lane &lane) {
  Op op = combiningOp(lane.form);
  atomic(lane, op, [op](const Sources &in, Space space) {
    // An f32 sum in global memory flushes denormals, and one in shared memory does not.
    bool flushes = in.form.type.format == Format::F32 && space == Space::Global;
    auto flush = [&](Term value) {
      return flushes ? in.terms.flushDenormal(Format::F32, value) : value;
    };
    return flush(combine(in.terms, in.form, op, flush(in.a), flush(in.b)));
  });
}

template <Pure Update>
void atomicUpdate(Lane &lane) {
  atomic(lane, Op::Select, [](const Sources &in, Space) { return Update(in); });
}

Term exchange(const Sources &in) { return in.b; }

Term increment(const Sources &in) {
  TermBuilder &terms = in.terms;
  return terms.select(terms.compare(IntPredicate::UGe, in.a, in.b), terms.zero(32),
                      terms.add(in.a, terms.constant(32, 1)));
}

Term decrement(const Sources &in) {
  TermBuilder &terms = in.terms;
  Term wraps =
      terms.bitOr(terms.eq(in.a, terms.zero(32)), terms.compare(IntPredicate::UGt, in.a, in.b));
  return terms.select(wraps, in.b, terms.sub(in.a, terms.constant(32, 1)));
}

Term compareAndSwap(const Sources &in) {
  Term matches = in.terms.eq(in.a, in.b);
  // A retry loop has no end while this depends on the inputs.
  if (matches.contains(VariableKind::Input))
    needConcreteInputs("whether a compare-and-swap succeeds depends on data");
  return in.terms.select(matches, in.c, in.a);
}

Term converted(const Lane &lane, Term address) {
  TermBuilder &terms = lane.terms;
  if (lane.form.has(Modifier::Constant)) {
    Term bit = terms.constant(64, constantSpaceBit);
    return lane.form.has(Modifier::To) ? terms.bitOr(address, bit)
                                       : terms.bitAnd(address, terms.bitNot(bit));
  }
  Space space = *namedSpace(lane.form);
  if (space == Space::Global)
    return address;
  Term window = terms.constant(64, windowOf(space));
  Term origin = terms.constant(64, originOfNamedSpace(lane));
  if (lane.form.has(Modifier::To))
    return terms.add(terms.sub(address, window), origin);
  return terms.add(terms.zext(terms.trunc(terms.sub(address, origin), 32), 64), window);
}

void convertAddress(Lane &lane) { lane.write(0, converted(lane, lane.read(1))); }

void testSpace(Lane &lane) {
  Term address = lane.read(lane.instruction.operands[1], {Type::Kind::Unsigned, 64});
  lane.write(
      0, Term::boolean(spaceOfAddress(concrete(address, "an address")) == *namedSpace(lane.form)));
}

void fence(Lane &lane) { lane.run.memory.fence(lane.thread(), fenceOf(lane.form), lane.guard); }

void nothing(Lane &) {}

void controlDependentGrid(Lane &lane) { lane.run.assumptions.emplace(loneGridAssumption); }

constexpr Opcode opcodes[] = {
    {"ld $param $vector? $data", "ta", loadParameter},
    {"st $param $vector? $data", "at", storeParameter},
    {"ld $space? $order? $scope? $cache? $prefetch? nc? $vector? $data|b128", "ta", load},
    {"ld global? $order? $scope? $cache? $prefetch? nc? v8 $data32", "ta", load},
    {"ld mmio relaxed sys global $data|b128", "ta", load},
    {"st mmio relaxed sys global $data|b128", "at", store},
    {"ldu global? $vector? $data|b128", "ta", loadUniform},
    {"st $space? $order? $scope? $cache? $vector? $data|b128", "at", store},
    {"st global? $order? $scope? $cache? v8 $data32", "at", store},
    {"ldmatrix sync aligned m8n8 x1|x2|x4 trans? shared|shared::cta? b16", "xa", moveMatrices},
    {"stmatrix sync aligned m8n8 x1|x2|x4 trans? shared|shared::cta? b16", "ax", moveMatrices},

    {"atom $space? $order? $scope? $logic b32|b64", "tat", atomicCombine},
    {"atom $space? $order? $scope? add|min|max $word", "tat", atomicCombine},
    {"atom $space? $order? $scope? add $vector? f32|f64", "tat", atomicCombine},
    {"atom $space? $order? $scope? add|min|max noftz $vector|v8? $half", "tat", atomicCombine},
    {"atom $space? $order? $scope? inc u32", "tat", atomicUpdate<increment>},
    {"atom $space? $order? $scope? dec u32", "tat", atomicUpdate<decrement>},
    {"atom $space? $order? $scope? exch b32|b64|b128", "tat", atomicUpdate<exchange>},
    {"atom $space? $order? $scope? cas $bits|b128", "tatt", atomicUpdate<compareAndSwap>},
    {"red $space? $order? $scope? $logic b32|b64", "at", atomicCombine},
    {"red $space? $order? $scope? add|min|max $word", "at", atomicCombine},
    {"red $space? $order? $scope? add $vector? f32|f64", "at", atomicCombine},
    {"red $space? $order? $scope? add|min|max noftz $vector|v8? $half", "at", atomicCombine},
    {"red $space? $order? $scope? inc u32", "at", atomicUpdate<increment>},
    {"red $space? $order? $scope? dec u32", "at", atomicUpdate<decrement>},

    {"cvta to? $space|$param u64", "tt", convertAddress},
    {"isspacep global|local|shared|shared::cta", "px", testSpace},

    {"membar cta|gl|sys", "", fence},
    {"fence sc|acq_rel|acquire|release? $scope", "", fence},
    {"prefetch|prefetchu global|local? L1|L2", "a", nothing},
    {"griddepcontrol wait|launch_dependents", "", controlDependentGrid},
    {"nanosleep u32", "t", nothing},
};

} // namespace

llvm::ArrayRef<Opcode> memoryOpcodes() { return opcodes; }

} // namespace lanecheck::ptx
