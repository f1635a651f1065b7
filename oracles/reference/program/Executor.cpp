#include "oracles/reference/program/Executor.h"

#include "oracles/reference/program/Buffers.h"
#include "oracles/reference/program/Exchange.h"
#include "oracles/simt/Arguments.h"
#include "oracles/simt/FewValues.h"
#include "oracles/simt/LatitudeNotes.h"
#include "oracles/simt/LoweredIr.h"
#include "oracles/simt/Paths.h"
#include "oracles/terms/MemoryBudget.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/SaveAndRestore.h"

using llvm::ArrayRef;
using llvm::Twine;

namespace lanecheck::reference {
namespace {

void requireAgreement(ArrayRef<Register> stores, unsigned line) {
  llvm::DenseMap<Term, Term> values;
  for (; !stores.empty(); stores = stores.drop_front(3))
    if (Term value = stores[1].bits;
        !stores[2].bits.isFalse() &&
        values.try_emplace(stores[0].bits, value).first->second != value)
      undecided("the source races: one store gives an address several values, at line " +
                Twine(line));
}

/// The part of an HSA dispatch packet or of the hidden kernel arguments that gives the launch size.
Global launchRecord(Id id, const Launch &launch) {
  using namespace llvm::support::endian;
  bool isPacket = id == Id::DispatchPacket;
  std::vector<uint8_t> bytes(isPacket ? 24 : 64);
  for (auto [axis, size, count] :
       llvm::enumerate(launch.block.sizes(), launch.environment.grid.sizes())) {
    write16le(&bytes[(isPacket ? 4 : 12) + 2 * axis], size);
    // The packet counts the grid in threads, the hidden arguments in workgroups.
    write32le(&bytes[(isPacket ? 12 : 0) + 4 * axis], isPacket ? size * count : count);
  }
  return {isPacket ? "the dispatch packet" : "the hidden arguments", Space::Global, bytes.size(),
          bytes, /*isOutput=*/false};
}

/// The origin of a number that is made of the address of a variable. The emitted code may put the
/// variable elsewhere, so such a number must reach no output.
const Origin placement{Op::Constant, /*flags=*/0};

bool holdsPlacement(const Register &value) { return value.origin == &placement; }

/// A comparison of addresses, or their distance, is the same wherever their variable lies.
bool passesPlacementOn(const Instruction &instruction, ArrayRef<Register> operands) {
  auto count = llvm::count_if(operands, holdsPlacement);
  return count > 0 && instruction.opcode != Opcode::CompareInt &&
         (instruction.step != Op::Sub || count == 1);
}

unsigned threadsOf(const Program &program, const Launch &launch) {
  return program.hasOneThread ? 1 : launch.threadCount();
}

/// What the waves of one run share.
struct Workgroup {
  Workgroup(const Program &program, Run &run)
      : program(program), run(run), arithmetic(program, run), addresses(program.globals.size()) {}

  /// One execution of a workgroup reduction.
  struct Gathering {
    const Instruction *instruction;
    std::vector<Register> elements;
    std::optional<Register> result;
  };

  const Program &program;
  Run &run;
  Arithmetic arithmetic;
  std::vector<std::optional<uint64_t>> addresses;
  std::map<Id, uint64_t> launchRecords;
  /// Those that are under way, by the barrier's number.
  std::map<uint64_t, std::shared_ptr<Gathering>> gatherings;
  unsigned storeCount = 0;
  /// Memory holds no origins, yet a compiler sees through a store and a load. By address and owner.
  llvm::DenseMap<std::pair<uint64_t, unsigned>, Register> storedOrigins;
  bool hasUndef = false, computesWithUndef = false;
  /// What the barrier that the waves are arriving at is a fence for.
  Fenced fenced;
};

class SourceWave final : public Wave {
public:
  SourceWave(Workgroup &group, unsigned index)
      : group(group), program(group.program), run(group.run), terms(run.terms),
        arithmetic(group.arithmetic), index(index), firstThread(index * run.launch.waveSize()),
        registers(program.slotCount, threadsOfWave(),
                  program.usesWholeWave ? run.launch.waveSize() : threadsOfWave()),
        paths(terms), waiting(program.blocks.size()) {
    for (const Program::Constant &constant : program.constants)
      std::fill_n(&registers.at(constant.slot, 0), registers.width,
                  Register{{terms.constant(constant.type.width, constant.value),
                            Term::boolean(constant.isPoison)}});
    Path start;
    for (unsigned lane = 0; lane < registers.lanes; ++lane)
      start.guards.push_back(Term::boolean(run.launch.isActive(firstThread + lane)));
    enter(std::move(start));
    takeArguments();
  }

  Pause resume() override {
    if (gathered)
      finishWorkgroupReduction();
    while (true) {
      const Block &block = program.blocks[path.position];
      while (next < block.instructions.size()) {
        const Instruction &instruction = block.instructions[next++];
        line = instruction.line;
        arithmetic.denormals.mode = instruction.floatMode;
        run.step(line);
        if (arithmetic.needsWholeOperands(instruction))
          for (Slot slot : instruction.operands)
            for (unsigned lane = 0; lane < registers.width; ++lane)
              registers.at(slot, lane) = arithmetic.whole(registers.at(slot, lane));
        if (instruction.opcode >= Opcode::Barrier) {
          arrive(instruction);
          return Pause::AtBarrier;
        }
        execute(instruction);
      }
      leave(block);
      if (paths.empty())
        break;
      enter(paths.takeEarliest());
      if (program.blocks[path.position].isLoopHeader && run.memory.shouldYield())
        return Pause::Polling;
    }
    returnResults();
    return Pause::Finished;
  }

private:
  unsigned threadsOfWave() const {
    return std::min(run.launch.waveSize(), threadsOf(program, run.launch) - firstThread);
  }

  bool isLowered() const { return run.memory.side() == Memory::Side::Emitted; }

  void takeArguments() {
    Launch &launch = run.launch;
    ArrayRef<Parameter> all = launch.signature.parameters;
    bool lacksAdded = run.signatureOfIr && run.signatureOfIr->parameters.size() < all.size();
    llvm::SmallVector<unsigned> places;
    for (auto [place, parameter] : llvm::enumerate(all))
      if (!parameter.isAdded || !lacksAdded)
        places.push_back(place);
    for (unsigned lane : lanes)
      for (auto [slot, parameter, element] : program.arguments) {
        Value &value = registers.at(slot, lane);
        if (parameter < places.size())
          value = {launch.argument(places[parameter], firstThread + lane, element),
                   launch.argumentPoison(places[parameter], firstThread + lane, element)};
        else
          value = {trailingArgument(terms, run.signatureOfIr->parameters[parameter].element.width)};
      }
  }

  void enter(Path entered) {
    path = std::move(entered);
    next = 0;
    waiting[path.position] = 0;
    lanes.clear();
    for (auto [lane, guard] : llvm::enumerate(path.guards))
      if (!guard.isFalse())
        lanes.push_back(lane);
    if (program.blocks[path.position].isLoopHeader)
      loopGuards[path.position] = path.guards;
  }

  void leave(const Block &block) {
    line = block.line;
    if (block.edges.empty())
      return;
    if (!block.canEnd)
      noEnd(Stop::Kind::Undecided, "no end to a loop that has no exit, at line " + Twine(line));
    run.step(line);
    if (block.edges.size() == 1) {
      follow({{&block.edges[0], path.guards}});
      return;
    }
    Lanes taken = path.guards, notTaken = path.guards;
    for (unsigned lane : lanes) {
      const Register &condition = registers.at(block.condition, lane);
      undefinedIf(condition.poison, lane, "a branch on poison");
      group.computesWithUndef |= group.hasUndef && isOpen(condition);
      taken[lane] = terms.bitAnd(path.guards[lane], condition.bits);
      notTaken[lane] = terms.bitAnd(path.guards[lane], terms.bitNot(condition.bits));
    }
    follow({{&block.edges[0], taken}, {&block.edges[1], notTaken}});
  }

  void follow(ArrayRef<std::pair<const Edge *, ArrayRef<Term>>> exits) {
    for (auto [edge, guards] : exits) {
      for (unsigned lane : lanes)
        if (!guards[lane].isFalse())
          pass(*edge, lane, guards[lane]);
      paths.add({edge->target, Lanes(guards)});
    }
  }

  /// Gives a block its arguments.
  void pass(const Edge &edge, unsigned lane, Term guard) {
    // Another turn overwrites registers, so the lane must not also be waiting past the loop.
    if (edge.target <= path.position && !guard.isTrue() &&
        (!loopGuards.contains(edge.target) || guard != loopGuards[edge.target][lane]))
      needConcreteInputs("the loop at line " + Twine(line) + " depends on data", guard);

    gather(edge.arguments, lane);
    bool hasArrivedBefore = waiting[edge.target] >> lane & 1;
    waiting[edge.target] |= uint64_t(1) << lane;
    for (auto [parameter, value] : llvm::zip(program.blocks[edge.target].parameters, operands)) {
      Register &target = registers.at(parameter, lane);
      bool heldPlacement = hasArrivedBefore && holdsPlacement(target);
      target = hasArrivedBefore ? arithmetic.select(guard, value, target) : value;
      if (heldPlacement || holdsPlacement(value))
        target.origin = &placement;
    }
  }

  void returnResults() {
    for (unsigned lane = 0; lane < registers.lanes; ++lane)
      for (Slot result : program.results) {
        if (!run.launch.isActive(firstThread + lane))
          break;
        if (!registers.at(result, lane).bits)
          fault("a lane never returns");
        if (holdsPlacement(registers.at(result, lane)))
          refusePlacement();
        run.returned[firstThread + lane].push_back(arithmetic.whole(registers.at(result, lane)));
      }
  }

  [[noreturn]] void refusePlacement() const {
    undecided("the address of a variable is not modelled as an output, at line " + Twine(line));
  }

  /// For a store or an atomic. An address with no placement is that of an output.
  void requireNoPlacementInOutput() const {
    if (llvm::any_of(llvm::drop_begin(operands), holdsPlacement) && !holdsPlacement(operands[0]))
      refusePlacement();
  }

  void gather(ArrayRef<Slot> slots, unsigned lane) {
    operands.clear();
    for (Slot slot : slots)
      operands.push_back(registers.at(slot, lane));
  }

  void undefinedIf(Term condition, unsigned lane, llvm::StringRef what) {
    if (condition.isFalse())
      return;
    condition = terms.bitAnd(path.guards[lane], condition);
    if (condition.isTrue() && (isLowered() || !run.launch.isConcrete()))
      fault(what + ", at line " + Twine(line));
    run.undefinedIf = arithmetic.either(run.undefinedIf, condition);
  }

  uint64_t activeLanes() const { return concreteMask(path.guards, "the set of lanes that meet"); }

  void execute(const Instruction &instruction) {
    if (instruction.opcode == Opcode::SetInactive) {
      setInactive(instruction);
    } else if (instruction.isWholeWave) {
      executeInWholeWave(instruction);
    } else if (isExchange(instruction.opcode)) {
      run.noteUseOf(Circumstance::CallingLanes);
      if (instruction.has(OfConvergedLanes))
        run.noteUseOf(Circumstance::Convergence);
      run.memory.noteExchange(index,
                              exchangeUnder(instruction, path.guards, registers, arithmetic, run));
    } else if (instruction.opcode == Opcode::WaveBarrier) {
      synchronise(instruction);
    } else {
      for (unsigned lane : lanes) {
        gather(instruction.operands, lane);
        registers.at(instruction.result, lane) =
            isArithmetic(instruction.opcode) ? evaluate(instruction)
            : instruction.has(Guarded)       ? executeIfGuardHolds(instruction, lane)
                                             : executeInLane(instruction, lane);
      }
    }
  }

  Register executeIfGuardHolds(const Instruction &instruction, unsigned lane) {
    Register condition = operands.pop_back_val(), zero{{terms.zero(instruction.type.width)}};
    undefinedIf(condition.poison, lane, "an address that is poison");
    llvm::SaveAndRestore guarded(path.guards[lane],
                                 terms.bitAnd(path.guards[lane], condition.bits));
    if (path.guards[lane].isFalse())
      return zero;
    Register result = executeInLane(instruction, lane);
    return result.bits ? arithmetic.select(condition.bits, result, zero) : result;
  }

  Register loadFromEach(const Instruction &load, unsigned lane) {
    Register address = operands[0], result;
    for (auto [condition, value] : casesOfAddress(terms, address.bits)) {
      operands = {{{terms.constant(64, value), address.poison}}};
      llvm::SaveAndRestore guarded(path.guards[lane], terms.bitAnd(path.guards[lane], condition));
      try {
        Register loaded = executeInLane(load, lane);
        result = result.bits ? arithmetic.select(condition, loaded, result) : loaded;
      } catch (const Stop &) {
        // No input may choose this address.
        concrete(address.bits, "an address");
      }
    }
    return result;
  }

  void executeInWholeWave(const Instruction &instruction) {
    if (isExchange(instruction.opcode)) {
      exchange(instruction, lowBits(registers.width), registers, arithmetic, run);
      return run.memory.noteExchange(index);
    }
    for (unsigned lane = 0; lane < registers.width; ++lane) {
      gather(instruction.operands, lane);
      registers.at(instruction.result, lane) = isArithmetic(instruction.opcode)
                                                   ? evaluate(instruction)
                                                   : executeInLane(instruction, lane);
    }
  }

  void setInactive(const Instruction &instruction) {
    run.noteUseOf(Circumstance::CallingLanes);
    auto operand = [&](unsigned position, unsigned lane) {
      return registers.at(instruction.operands[position], lane);
    };
    auto ifInactive = [&](unsigned lane) -> Register {
      if (instruction.operands.size() > 1 || instruction.number)
        return instruction.number ? operand(0, lanes.front()) : operand(1, lane);
      return {{terms.variable(VariableKind::Unknown, instruction.type.width,
                              "an inactive lane in whole-wave mode, at line " + Twine(line))}};
    };
    for (unsigned lane = 0; lane < registers.width; ++lane) {
      Term isActive = lane < registers.lanes ? path.guards[lane] : Term::boolean(false);
      if (isActive.isTrue() || (!instruction.isWholeWave && !isActive.isFalse()))
        registers.at(instruction.result, lane) = operand(0, lane);
      else if (instruction.isWholeWave)
        registers.at(instruction.result, lane) =
            isActive.isFalse() ? ifInactive(lane)
                               : arithmetic.select(isActive, operand(0, lane), ifInactive(lane));
    }
  }

  static bool isOpen(const Register &value) {
    return value.bits.contains(VariableKind::Unspecified);
  }

  /// A term gives `undef` one value for all its uses, which is fewer than LLVM may.
  void noteUseOfUndef(Opcode opcode) {
    using enum Opcode;
    group.hasUndef |= opcode == Unspecified;
    if (group.hasUndef && llvm::any_of(operands, isOpen) &&
        !llvm::is_contained({Resize, Extract, Concat, Select, Copy, PoisonUnless, Freeze}, opcode))
      group.computesWithUndef = true;
  }

  Register evaluate(const Instruction &instruction) {
    noteUseOfUndef(instruction.opcode);
    Register result = arithmetic.evaluate(instruction, operands);
    // An index that has overflowed in a far workgroup must not land in another buffer.
    if (instruction.opcode == Opcode::Offset && run.launch.environment.runsLastOnly &&
        result.bits.isConstant() && operands[0].bits.isConstant() && !operands[0].bits.isZero() &&
        spaceOfAddress(operands[0].bits.value()) == Space::Global &&
        spaceOfAddress(result.bits.value()) == Space::Global &&
        llvm::AbsoluteDifference(concrete(result.bits, ""), concrete(operands[0].bits, "")) >
            Launch::maxFarBytes)
      undecidedForCount("an address far from its buffer, at line " + Twine(line));
    if (passesPlacementOn(instruction, operands))
      result.origin = &placement;
    if (instruction.opcode == Opcode::Offset && run.launch.environment.judgesIr)
      result.poison = arithmetic.either(result.poison, breaksPromise(instruction, result));
    if (isLowered() && result.poison.isTrue() &&
        llvm::none_of(operands, [](const Register &operand) { return operand.poison.isTrue(); }))
      run.poisonLines.insert(line);
    return result;
  }

  /// Assembly cannot rely on these promises of an address, so only a trial of IR looks at them.
  Term breaksPromise(const Instruction &offset, const Register &result) {
    Term step = operands[1].bits;
    if (offset.has(InBounds) && result.poison.isFalse()) {
      if (result.bits.isConstant() && operands[0].bits.isConstant()) {
        if (!run.memory.staysInObject(operands[0].bits.value(), result.bits.value()))
          return Term::boolean(true);
      } else if (isLowered() && program.looksAtAddresses) {
        concrete(result.bits, "whether an address is in bounds");
      }
    }
    return offset.has(NoUnsignedWrap) ? terms.bit(step, step.width() - 1) : Term::boolean(false);
  }

  Register executeInLane(const Instruction &instruction, unsigned lane) {
    switch (instruction.opcode) {
    case Opcode::Id:
      return {{terms.constant(instruction.type.width,
                              idOf(static_cast<Id>(instruction.number), lane))}};
    case Opcode::GlobalAddress:
    case Opcode::Allocate: {
      std::optional<uint64_t> &address = group.addresses[instruction.number];
      const Global &global = program.globals[instruction.number];
      if (!address && instruction.opcode == Opcode::Allocate)
        address = isLowered() ? allocateForIr(run, global) : run.memory.allocate(global);
      else if (!address)
        address = isLowered() ? placeVariableOfIr(run, global) : run.launch.declare(global);
      bool liesAlike = global.isOutput && global.space == Space::Global &&
                       global.persistence == Global::Persistence::None;
      return {{terms.constant(64, *address)}, liesAlike ? nullptr : &placement};
    }
    case Opcode::BufferAddress:
    case Opcode::BufferRange:
      return evaluateBufferPart(run, instruction, operands);
    case Opcode::Assume:
      undefinedIf(arithmetic.either(terms.bitNot(operands[0].bits), operands[0].poison), lane,
                  program.faults[instruction.number]);
      return {};
    case Opcode::Unmodelled:
      undecided(program.faults[instruction.number] + " is not modelled, at line " + Twine(line));
    case Opcode::StoresAgree:
      requireAgreement(operands, line);
      return {};
    case Opcode::Aligned:
      if (operands[0].bits.isConstant() && operands[0].poison.isFalse())
        run.memory.promiseAlignment(accessOf(instruction, lane, instruction.number));
      return {};
    case Opcode::Fence:
      run.memory.fence(firstThread + lane, instruction.effect, path.guards[lane]);
      return {};
    case Opcode::Load: {
      if (!operands[0].bits.isConstant())
        return loadFromEach(instruction, lane);
      Access access = accessOf(instruction, lane, instruction.number);
      Register loaded = withOrigin(access, run.memory.load(access));
      group.hasUndef |= isOpen(loaded);
      return loaded;
    }
    case Opcode::Store: {
      countStore();
      requireNoPlacementInOutput();
      Access access = accessOf(instruction, lane, instruction.number);
      run.memory.store(access, operands[1]);
      keepOrigin(access, operands[1]);
      return {};
    }
    case Opcode::Atomic:
      return atomic(instruction, lane);
    default:
      llvm_unreachable("not an instruction of one lane");
    }
  }

  uint64_t idOf(Id id, unsigned lane) {
    const Launch &launch = run.launch;
    auto axisFrom = [&](Id first) {
      return static_cast<unsigned>(id) - static_cast<unsigned>(first);
    };
    if (id != Id::Lane && id != Id::WaveSize && id < Id::BlockX)
      run.noteUseOf(id < Id::Lane && axisFrom(Id::ThreadX) % 3 != 0 ? Circumstance::BlockShape
                                                                    : Circumstance::CallingWave);
    switch (id) {
    case Id::ThreadX:
    case Id::ThreadY:
    case Id::ThreadZ:
      return launch.threadId(firstThread + lane)[axisFrom(Id::ThreadX)];
    case Id::BlockSizeX:
    case Id::BlockSizeY:
    case Id::BlockSizeZ:
      return launch.block.sizes()[axisFrom(Id::BlockSizeX)];
    case Id::BlockX:
    case Id::BlockY:
    case Id::BlockZ:
      run.noteUseOf(Circumstance::Grid);
      return run.workgroupId[axisFrom(Id::BlockX)];
    case Id::GridSizeX:
    case Id::GridSizeY:
    case Id::GridSizeZ:
      run.noteUseOf(Circumstance::Grid);
      return launch.environment.grid.sizes()[axisFrom(Id::GridSizeX)];
    case Id::Lane:
      return lane;
    case Id::Wave:
      return index;
    case Id::WaveSize:
      return launch.waveSize();
    case Id::WaveCount:
      return launch.waveCount();
    case Id::DispatchPacket:
    case Id::ImplicitArguments: {
      auto [record, isNew] = group.launchRecords.try_emplace(id);
      if (isNew) {
        uint64_t address = record->second = run.memory.allocate(launchRecord(id, launch));
        bool isPacket = id == Id::DispatchPacket;
        run.memory.watch(address + (isPacket ? 12 : 0), 12, Circumstance::Grid);
        run.memory.watch(address + (isPacket ? 6 : 14), 4, Circumstance::BlockShape);
      }
      return record->second;
    }
    }
    llvm_unreachable("every id is handled");
  }

  Access accessOf(const Instruction &instruction, unsigned lane, uint64_t alignment) {
    undefinedIf(operands[0].poison, lane, "an address that is poison");
    uint64_t address = concrete(operands[0].bits, "an address");
    undefinedIf(Term::boolean(address & (alignment - 1)), lane, "a misaligned access");
    const Effect &effect = instruction.effect;
    // PTX has no atomics on local memory, and CUDA leaves them undefined.
    Space space = spaceOfAddress(address);
    bool lacksAtomics = instruction.opcode == Opcode::Atomic && !run.launch.target.isAmd() &&
                        space == Space::Private && run.launch.environment.genericSpace == space;
    undefinedIf(
        Term::boolean(lacksAtomics || effect.excludedSpaces >> static_cast<unsigned>(space) & 1),
        lane, "an access to an address space that is ruled out for it");
    bool isSource = run.memory.side() == Memory::Side::Source;
    Scope scope = effect.cachePolicy ? scopeOfCachePolicy(*run.launch.target.chip,
                                                          instruction.opcode, *effect.cachePolicy)
                                     : effect.scope;
    return {.thread = firstThread + lane,
            .address = address,
            .type = instruction.type,
            .guard = path.guards[lane],
            .line = line,
            .isAtomic = effect.isAtomic,
            .isVolatile = effect.isVolatile && !(isSource && effect.isInvariant),
            .scope = scope,
            .cacheScope = isSource && effect.cachePolicy.value_or(0) ? scope : Scope::Thread,
            .order = effect.order,
            .alignment = static_cast<uint32_t>(std::min<uint64_t>(alignment, 1U << 31)),
            .discardsResult =
                isSource && effect.discardsResult && instruction.opcode != Opcode::Store,
            .isReadOnly = isSource && effect.isInvariant,
            .aliasClass = effect.aliasClass,
            .operation = effect.operation,
            .operationBytes = effect.operationBytes};
  }

  static std::pair<uint64_t, unsigned> cellOf(const Access &access) {
    return {access.address, access.address >> 32 == privateWindow >> 32 ? access.thread : 0};
  }
  void keepOrigin(const Access &access, const Register &value) {
    if (value.origin || group.storedOrigins.contains(cellOf(access)))
      group.storedOrigins[cellOf(access)] = value;
  }
  Register withOrigin(const Access &access, Value value) const {
    Register stored = group.storedOrigins.lookup(cellOf(access));
    bool isSame = stored.origin && stored.bits == value.bits;
    return {value, isSame && stored.origin->survivesAs(access.type) ? stored.origin : nullptr};
  }

  /// Memory keeps every store, so an endless loop would take gigabytes before the limit on steps.
  void countStore() {
    constexpr unsigned maxStores = 1'000'000;
    if (++group.storeCount > maxStores)
      noEnd(Stop::Kind::Undecided,
            "no end after " + Twine(maxStores) + " stores, at line " + Twine(line),
            /*mayComeOfLargeCount=*/true);
  }

  Register atomic(const Instruction &instruction, unsigned lane) {
    countStore();
    requireNoPlacementInOutput();
    Access access = accessOf(instruction, lane, instruction.type.bytes());
    access.isAtomic = true;
    auto kind = static_cast<AtomicKind>(instruction.number);
    access.isExchange = kind == AtomicKind::Exchange;
    access.isComparing = kind == AtomicKind::CompareExchange;
    // Guarded steps would hide the earlier elements of a float sum from the later ones.
    if (instruction.step == Op::FAdd && !access.guard.isTrue()) {
      Term neutral =
          terms.floatConstant(access.type.format, kind == AtomicKind::Combine ? -0. : 0.);
      operands[1] = arithmetic.select(access.guard, operands[1], {{neutral}});
      access.guard = Term::boolean(true);
    }
    Value found = run.memory.atomic(access, instruction.step, [&](Value old) -> Value {
      // Any update may be the last, so the cell holds the whole chain each time.
      Register updated = arithmetic.whole(
          arithmetic.update(instruction, withOrigin(access, old), ArrayRef(operands).drop_front()));
      keepOrigin(access, updated);
      return updated;
    });
    if (kind == AtomicKind::CompareExchange && terms.eq(found.bits, operands[1].bits).isFalse())
      run.memory.noteFailedExchange();
    return {found};
  }

  void synchronise(const Instruction &instruction) {
    run.noteUseOf(Circumstance::OtherThreads);
    uint64_t active = activeLanes();
    for (uint64_t left = active; left;) {
      unsigned lane = llvm::countr_zero(left);
      uint64_t members = active;
      if (!instruction.operands.empty())
        members = registers.allLanes() &
                  concrete(registers.at(instruction.operands[0], lane).bits, "a member mask");
      if (members & ~run.launch.activeLanes(index))
        fault("a member mask names lanes that have not called the function, at line " +
              Twine(line));
      if (!(members >> lane & 1) || (members & ~active))
        undecided("a member mask that is not the lanes which meet, at line " + Twine(line));
      run.memory.waveBarrier(index, members);
      left &= ~members;
    }
  }

  BarrierUse barrierUse(ArrayRef<Slot> identity) {
    llvm::SmallVector<uint64_t, 2> numbers;
    for (Slot slot : identity) {
      numbers.push_back(concrete(registers.at(slot, 0).bits, "a barrier's operand"));
      for (unsigned lane : lanes) {
        undefinedIf(registers.at(slot, lane).poison, lane, "a barrier's operand that is poison");
        if (registers.at(slot, lane).bits != registers.at(slot, 0).bits)
          undecided("lanes of one wave at different barriers are not modelled, at line " +
                    Twine(line));
      }
    }
    return {numbers.empty() ? 0 : numbers[0],
            numbers.size() > 1 ? std::optional(numbers[1]) : std::nullopt};
  }

  /// At a barrier, or at a workgroup reduction.
  void arrive(const Instruction &instruction) {
    if (activeLanes() != registers.allLanes())
      fault("only some threads reach the barrier or workgroup reduction at line " + Twine(line));
    group.fenced = instruction.effect.memory;
    if (group.fenced != Fenced())
      run.memory.arriveAtBarrier(index, /*horizon=*/nullptr);
    bool reduces = instruction.opcode == Opcode::ReduceWorkgroup ||
                   instruction.opcode == Opcode::ScanWorkgroup;
    barrier = barrierUse(ArrayRef(instruction.operands).drop_front(reduces));
    barrier.waits = !instruction.has(OnlyArrives);
    if (!reduces)
      return;
    std::shared_ptr<Workgroup::Gathering> &open = group.gatherings[barrier.number];
    if (!open)
      open = std::make_shared<Workgroup::Gathering>(&instruction);
    gathered = open;
    Workgroup::Gathering &gathering = *open;
    if (gathering.instruction != &instruction)
      fault("threads wait at different workgroup reductions, one at line " + Twine(line));
    if (instruction.opcode == Opcode::ScanWorkgroup && gathering.elements.size() != firstThread)
      undecided("waves that reach a scan out of their order are not modelled, at line " +
                Twine(line));
    for (unsigned lane : lanes)
      gathering.elements.push_back({registers.at(instruction.operands[0], lane)});
    for (Register &element : llvm::MutableArrayRef(gathering.elements).take_back(lanes.size()))
      element.origin = nullptr;
  }

  void finishWorkgroupReduction() {
    std::shared_ptr<Workgroup::Gathering> own = std::move(gathered);
    Workgroup::Gathering &gathering = *own;
    const Instruction &instruction = *gathering.instruction;
    if (!gathering.result &&
        gathering.elements.size() != barrier.threads.value_or(run.launch.threadCount()))
      fault("only some threads reach the workgroup reduction at line " + Twine(line));
    if (instruction.opcode == Opcode::ScanWorkgroup) {
      for (unsigned lane : lanes) {
        size_t count = std::max<size_t>(firstThread + lane + 1 - instruction.number, 1);
        Register prefix = arithmetic.combine(instruction.with(Unordered), instruction.type,
                                             ArrayRef(gathering.elements).take_front(count));
        registers.at(instruction.result, lane) = {{prefix.bits, prefix.poison}};
      }
      return;
    }
    if (!gathering.result) {
      gathering.result =
          arithmetic.combine(instruction.with(Unordered), instruction.type, gathering.elements);
      gathering.result->origin = nullptr;
      gathering.elements = {};
    }
    for (unsigned lane : lanes)
      registers.at(instruction.result, lane) = *gathering.result;
  }

  Workgroup &group;
  const Program &program;
  Run &run;
  TermBuilder &terms;
  Arithmetic &arithmetic;
  const unsigned index, firstThread;
  Registers registers;

  Paths paths;
  /// By block: the lanes that wait there.
  std::vector<uint64_t> waiting;
  /// By loop header: the guards with which it was last entered.
  llvm::DenseMap<unsigned, Lanes> loopGuards;

  Path path;
  /// The lanes of `path` whose guards may hold.
  llvm::SmallVector<unsigned, 64> lanes;
  size_t next = 0;
  unsigned line = 0;
  llvm::SmallVector<Register, 8> operands;

  /// The workgroup reduction at which it waits.
  std::shared_ptr<Workgroup::Gathering> gathered;
};

} // namespace

void execute(const Program &program, Run &run) {
  constexpr uint64_t maxRegisters = 24'000'000;
  uint64_t registers = uint64_t(program.slotCount) * threadsOf(program, run.launch);
  if (registers > maxRegisters)
    undecided("more than " + Twine(maxRegisters) + " scalar values in one workgroup");
  MemoryBudget::check(registers * sizeof(Register));
  if (!program.unchecked.empty() && !run.launch.isConcrete())
    needConcreteInputs("it is not checked that the code keeps " + program.unchecked);
  for (llvm::StringRef note : program.notes)
    run.notes.emplace(note);
  for (llvm::StringRef clause : program.assumptions)
    run.assumptions.emplace(clause);
  if (program.looksAtAddresses)
    run.noteUseOf(Circumstance::Addresses);
  run.areDisjoint = [&program](unsigned a, unsigned b) {
    return program.disjointClasses.contains(std::minmax(a, b));
  };
  Workgroup group(program, run);
  llvm::SmallVector<std::unique_ptr<Wave>> waves;
  for (unsigned index = 0; index * run.launch.waveSize() < threadsOf(program, run.launch); ++index)
    waves.push_back(std::make_unique<SourceWave>(group, index));
  runWaves(run, waves, [&](unsigned number) {
    group.gatherings.erase(number);
    return group.fenced;
  });
  if (group.arithmetic.invitesAlgebra)
    run.notes.emplace(algebraNote);
  if (group.computesWithUndef)
    run.notes.emplace(undefNote);
  if (run.memory.hasReadInitialPoison())
    run.notes.emplace(initialPoisonNote);
}

} // namespace lanecheck::reference
