#include "oracles/reference/program/Exchange.h"

#include "oracles/reference/Source.h"
#include "oracles/simt/FewValues.h"
#include "oracles/simt/Paths.h"
#include "oracles/terms/Apply.h"
#include "oracles/terms/Implication.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/bit.h"

using llvm::Twine;

namespace lanecheck::reference {
namespace {

/// What a DPP control can give instead of a lane.
constexpr int outOfRange = -1, disputedLane = -2, unknownControl = -3;

int dppSourceLane(unsigned control, int lane, int waveSize) {
  int row = lane & ~15, column = lane & 15, amount = control & 15;
  if (control <= 0xff) // quad_perm
    return (lane & ~3) | (control >> 2 * (lane & 3) & 3);
  switch (control >> 4) {
  case 0x10: // row_shl
    return amount == 0 ? unknownControl : column + amount < 16 ? lane + amount : outOfRange;
  case 0x11: // row_shr
    return amount == 0 ? unknownControl : column >= amount ? lane - amount : outOfRange;
  case 0x12: // row_ror
    return amount == 0 ? unknownControl : row | ((column - amount) & 15);
  case 0x15: // row_share, row_newbcast
    return row | amount;
  case 0x16: // row_xmask
    return lane ^ amount;
  default:
    break;
  }
  switch (control) {
  case 0x130: // wave_shl
    return lane + 1 < waveSize ? lane + 1 : outOfRange;
  case 0x134: // wave_rol
    return (lane + 1) % waveSize;
  case 0x138: // wave_shr
    return lane > 0 ? lane - 1 : outOfRange;
  case 0x13c: // wave_ror
    return (lane + waveSize - 1) % waveSize;
  case 0x140: // row_mirror
    return lane ^ 15;
  case 0x141: // row_half_mirror
    return lane ^ 7;
  case 0x142: // row_bcast:15
    return row > 0 ? row - 1 : disputedLane;
  case 0x143: // row_bcast:31
    return lane > 31 ? 31 : disputedLane;
  default:
    return unknownControl;
  }
}

class Exchange final {
public:
  Exchange(const Instruction &instruction, uint64_t active, Registers &registers,
           Arithmetic &arithmetic, Run &run)
      : instruction(instruction), active(active), registers(registers), arithmetic(arithmetic),
        run(run), terms(run.terms), waveSize(run.launch.waveSize()) {}

  /// By lane, if data decides it: whether an active lane takes part, given that any does.
  llvm::ArrayRef<Term> guards;
  Term anyTakesPart = Term::boolean(true);

  /// Lanes with one group get one result, which is built once.
  void execute() {
    if (instruction.has(ExpectsFullWave) && active != lowBits(waveSize))
      run.notes.insert(partialSubgroupNote);
    for (uint64_t left = active; left;) {
      unsigned lane = llvm::countr_zero(left);
      uint64_t group = groupOf(lane) & left;
      Register result = evaluate(lane, group);
      // No later op may reach into a reduction across lanes, or into a float sent as an integer.
      bool isSentAsInteger =
          result.origin && result.origin->step != Op::Constant && !instruction.type.isFloat();
      // Nor can a lane fuse a product whose factors only another lane has.
      bool isForeignProduct = result.origin && result.origin->step == Op::FMul &&
                              llvm::none_of(instruction.operands, [&](Slot slot) {
                                return registers.at(slot, lane).bits == result.bits;
                              });
      if (instruction.opcode <= Opcode::ReduceMembers || isSentAsInteger || isForeignProduct)
        result.origin = nullptr;
      for (unsigned member : lanesIn(group))
        registers.at(instruction.result, member) = result;
      left &= ~group;
    }
  }

private:
  const Register &operand(unsigned index, unsigned lane) {
    return registers.at(instruction.operands[index], lane);
  }
  Term guardOf(unsigned lane) const { return guards.empty() ? Term::boolean(true) : guards[lane]; }
  /// A lane's operand, or `otherwise` if it turns out to take no part.
  Register ifTakingPart(unsigned index, unsigned lane, llvm::function_ref<Register()> otherwise) {
    return guardOf(lane).isTrue()
               ? operand(index, lane)
               : arithmetic.select(guardOf(lane), operand(index, lane), otherwise());
  }
  Term controlBits(unsigned index, unsigned lane) {
    const Register &value = operand(index, lane);
    Term isUndefined = terms.bitAnd(terms.bitAnd(anyTakesPart, guardOf(lane)), value.poison);
    if (isUndefined.isTrue())
      undefined("a lane number or mask that is poison");
    run.undefinedIf = arithmetic.either(run.undefinedIf, isUndefined);
    return value.bits;
  }
  uint32_t control(unsigned index, unsigned lane) {
    return concrete(controlBits(index, lane), "a lane number or mask");
  }
  /// For a lane number that may depend on data.
  Register byValueOf(Term number, llvm::function_ref<Register(uint64_t)> resultOf) {
    if (number.isConstant())
      return resultOf(number.value());
    auto [bits, isPoison] = selectByValue(terms, number, "a lane number", [&](uint64_t value) {
      Register result = resultOf(value);
      return Outcome{result.bits, result.poison};
    });
    return {{bits, isPoison}};
  }
  /// The operand of a lane, which is poison if the lane is not active or not there.
  Register readLane(Term number) {
    Term inWave = terms.trunc(number, llvm::Log2_32(waveSize));
    Register result = byValueOf(
        inWave, [&](uint64_t source) { return isActive(source) ? operand(0, source) : poison(); });
    result.poison = arithmetic.either(
        result.poison, terms.bitNot(terms.eq(terms.zext(inWave, number.width()), number)));
    return result;
  }
  uint32_t uniformControl(unsigned index, unsigned lane) {
    if (control(index, lane) != control(index, llvm::countr_zero(active)))
      undefined("an operand that must be uniform and is not");
    return control(index, lane);
  }
  bool isActive(int64_t lane) const { return lane >= 0 && lane < 64 && (active >> lane & 1); }
  [[noreturn]] void undefined(const Twine &what) const {
    fault(what + ", at line " + Twine(instruction.line));
  }

  Register zero() { return {{terms.zero(instruction.type.width)}}; }
  Register poison() { return {{terms.zero(instruction.type.width), Term::boolean(true)}}; }
  Register unspecified() {
    return {{terms.variable(VariableKind::Unspecified, instruction.type.width,
                            "the value of a lane that takes no part")}};
  }

  /// The lanes named by an NVVM member mask.
  uint64_t members(unsigned index, unsigned lane) {
    if (!guards.empty()) {
      controlBits(index, lane);
      return active;
    }
    uint32_t mask = control(index, lane);
    if (!(uint64_t(mask) >> lane & 1))
      undefined("a lane that is not in its own member mask");
    uint64_t named = mask & registers.allLanes();
    if (named & ~run.launch.environment.callingLanes)
      undefined("a member mask names lanes that have not called the function");
    if (named & ~active)
      undecided("a member mask that names lanes on another path is not modelled, at line " +
                Twine(instruction.line));
    for (unsigned other : lanesIn(named))
      if (operand(index, other).bits != operand(index, lane).bits)
        undefined("lanes that meet with different member masks");
    return named;
  }

  uint64_t cluster(unsigned lane) {
    if (instruction.has(Uniform) && active != registers.allLanes())
      undefined("a uniform reduction that only some lanes reach");
    if (instruction.number == wholeWave)
      return active;
    if (instruction.number >= waveSize)
      undecided("a cluster that reaches past the subgroup, at line " + Twine(instruction.line));
    uint64_t mask = 0;
    for (unsigned other = 0; other < waveSize; ++other)
      mask |= uint64_t(((other ^ lane) & ~instruction.number) == 0) << other;
    return mask;
  }

  uint64_t groupOf(unsigned lane) {
    switch (instruction.opcode) {
    case Opcode::ReduceCluster:
      return cluster(lane);
    case Opcode::ReduceMembers:
      return members(1, lane);
    case Opcode::Ballot:
      return instruction.operands.size() > 1 ? members(1, lane) : active;
    case Opcode::ReadFirstLane:
      return active;
    default:
      return uint64_t(1) << lane;
    }
  }

  Register reduce(uint64_t group) {
    llvm::SmallVector<Register, 64> elements;
    for (unsigned lane : lanesIn(group))
      elements.push_back({Value(ifTakingPart(0, lane, [&] {
        return Register{{terms.constant(instruction.type.width,
                                        identityOf(instruction.step, instruction.type))}};
      }))});
    return arithmetic.combine(instruction.with(Unordered), instruction.type, elements);
  }

  Register ballot(uint64_t group) {
    if (instruction.type.width < 64 && group >> instruction.type.width)
      undecided("a ballot narrower than the wave, at line " + Twine(instruction.line));
    llvm::SmallVector<Term, 64> bits(instruction.type.width, Term::boolean(false));
    Term anyPoison = Term::boolean(false);
    for (unsigned lane : lanesIn(group)) {
      Register vote = ifTakingPart(0, lane, [] { return Register{{Term::boolean(false)}}; });
      bits[lane] = vote.bits;
      anyPoison = arithmetic.either(anyPoison, vote.poison);
    }
    return {{terms.concat(bits), anyPoison}};
  }

  Register match(unsigned lane) {
    llvm::SmallVector<Term, 32> bits(wordType.width, Term::boolean(false));
    Term allAgree = Term::boolean(true), anyPoison = Term::boolean(false);
    for (unsigned other : lanesIn(members(1, lane))) {
      bits[other] = terms.eq(operand(0, lane).bits, operand(0, other).bits);
      if (instruction.has(Validity))
        allAgree = terms.bitAnd(allAgree, bits[other]);
      anyPoison = arithmetic.either(anyPoison, operand(0, other).poison);
    }
    return {{instruction.has(Validity) ? allAgree : terms.concat(bits), anyPoison}};
  }

  /// `gpu.shuffle`.
  Register shuffle(unsigned lane) {
    Term offset = controlBits(1, lane);
    if (offset.isConstant())
      return shuffle(lane, static_cast<int32_t>(offset.value()));
    // All offsets past the wave do the same, and so do the negative ones but in `up` and `down`.
    auto mode = static_cast<ShuffleMode>(instruction.number);
    bool isRelative = mode == ShuffleMode::Up || mode == ShuffleMode::Down;
    Term inWave = terms.trunc(offset, llvm::Log2_32(waveSize));
    if (isRelative && !terms.bit(offset, offset.width() - 1).isFalse())
      control(1, lane);
    return arithmetic.select(terms.eq(terms.zext(inWave, offset.width()), offset),
                             byValueOf(inWave, [&](uint64_t near) { return shuffle(lane, near); }),
                             shuffle(lane, 2 * waveSize));
  }

  Register shuffle(unsigned lane, int64_t offset) {
    uint32_t width = uniformControl(2, lane);
    if (width > waveSize || (lowBits(width) & ~Bits(active)))
      undefined("a shuffle whose first `width` lanes are not all active");
    bool wantsValidity = instruction.has(Validity);
    if (lane >= width)
      return wantsValidity ? zero() : unspecified();

    auto mode = static_cast<ShuffleMode>(instruction.number);
    int64_t source = mode == ShuffleMode::Xor    ? lane ^ offset
                     : mode == ShuffleMode::Up   ? lane - offset
                     : mode == ShuffleMode::Down ? lane + offset
                                                 : offset;
    if (source >= 0 && source < width)
      return wantsValidity ? Register{{Term::boolean(true)}} : operand(0, source);
    bool isDocumented = offset >= 0 && (mode == ShuffleMode::Up || mode == ShuffleMode::Down);
    // What the documentation leaves out is not held against lowered IR.
    if (run.memory.side() == Memory::Side::Emitted)
      return wantsValidity ? zero() : isDocumented ? poison() : unspecified();
    if (!isDocumented)
      run.notes.insert("gpu.shuffle does not say what a lane past the width gives to an xor or "
                       "idx shuffle: any result is allowed");
    return wantsValidity && isDocumented ? zero() : poison();
  }

  /// `shfl.sync`.
  Register shuffleMembers(unsigned lane) {
    // Checking once for each run of lanes with one mask keeps this linear.
    if (!(lastMembers >> lane & 1))
      lastMembers = members(0, lane);
    Term bounds = controlBits(3, lane);
    Term fields = terms.concat({terms.trunc(controlBits(2, lane), 5), terms.trunc(bounds, 5),
                                terms.extract(bounds, 8, 5)});
    return byValueOf(fields, [&](uint64_t value) {
      return shuffleMembers(lane, value & 31, value >> 5 & 31, value >> 10);
    });
  }

  Register shuffleMembers(unsigned lane, int offset, int clamp, int segmentBits) {
    int own = lane;
    int first = own & segmentBits, bound = first | (clamp & ~segmentBits);

    auto mode = static_cast<ShuffleMode>(instruction.number);
    int source = mode == ShuffleMode::Xor    ? own ^ offset
                 : mode == ShuffleMode::Up   ? own - offset
                 : mode == ShuffleMode::Down ? own + offset
                                             : first | (offset & ~segmentBits);
    bool isValid = mode == ShuffleMode::Up ? source >= bound : source <= bound;
    if (instruction.has(Validity))
      return {{Term::boolean(isValid)}};
    if (!isValid)
      return operand(1, lane);
    if (!(lastMembers >> source & 1))
      return unspecified();
    return source == own ? operand(1, lane)
                         : ifTakingPart(1, source, [&] { return unspecified(); });
  }

  Register moveDpp(unsigned lane) {
    if (!(control(3, lane) >> lane / 16 & 1) || !(control(4, lane) >> lane / 4 % 4 & 1))
      return operand(0, lane);
    int source = dppSourceLane(control(2, lane), lane, waveSize);
    if (source == unknownControl)
      undecided("DPP control " + Twine(control(2, lane)) + " is not modelled, at line " +
                Twine(instruction.line));
    if (source == disputedLane)
      return {{terms.variable(VariableKind::Unknown, instruction.type.width,
                              "a row broadcast into the first rows")}};
    if (isActive(source))
      return operand(1, source);
    return control(5, lane) ? zero() : operand(0, lane);
  }

  Register backwardPermute(unsigned lane) {
    // These generations permute each half of a wave64 by itself.
    unsigned generation = run.launch.target.chip->generation();
    unsigned span = generation == 10 || generation == 11 ? 32 : waveSize;
    return byValueOf(terms.extract(controlBits(0, lane), 2, llvm::Log2_32(span)),
                     [&](uint64_t place) {
                       unsigned source = lane - lane % span + place;
                       return isActive(source) ? operand(1, source) : zero();
                     });
  }

  Register swizzle(unsigned lane) {
    unsigned pattern = control(1, lane);
    if (pattern >= 0xc000)
      undecided("a rotating or FFT swizzle is not modelled, at line " + Twine(instruction.line));
    unsigned source =
        pattern & 0x8000 ? dppSourceLane(pattern & 0xff, lane, waveSize)
                         : (lane & 32) | ((((lane & pattern) | pattern >> 5) ^ pattern >> 10) & 31);
    return isActive(source) ? operand(0, source) : zero();
  }

  Register permuteRow(unsigned lane) {
    unsigned selectors = uniformControl(lane & 8 ? 3 : 2, lane);
    unsigned source = ((lane & ~15U) ^ instruction.number) | (selectors >> 4 * (lane & 7) & 15);
    if (isActive(source))
      return operand(1, source);
    if (control(4, lane))
      return unspecified();
    return control(5, lane) ? zero() : operand(0, lane);
  }

  Register swapGroups(unsigned lane) {
    unsigned distance = instruction.number & ~1U;
    bool isTakenByEven = instruction.number & 1;
    if (bool isEven = !(lane & distance); isEven != isTakenByEven)
      return operand(0, lane);
    if (isActive(lane ^ distance))
      return operand(1, lane ^ distance);
    return {{terms.variable(VariableKind::Unknown, instruction.type.width,
                            "a swap with an inactive lane")}};
  }

  Register evaluate(unsigned lane, uint64_t group) {
    switch (instruction.opcode) {
    case Opcode::ReduceCluster:
    case Opcode::ReduceMembers:
      return reduce(group);
    case Opcode::ScanWave:
      if (active != registers.allLanes())
        undefined("a scan that only some lanes reach");
      return reduce(lowBits(std::max<unsigned>(lane + 1 - instruction.number, 1)));
    case Opcode::Shuffle:
      return shuffle(lane);
    case Opcode::ShuffleMembers:
      return shuffleMembers(lane);
    case Opcode::Ballot:
      return ballot(group);
    case Opcode::Match:
      return match(lane);
    case Opcode::ReadLane: {
      Term number = controlBits(1, lane);
      return readLane(number == controlBits(1, llvm::countr_zero(active))
                          ? number
                          : terms.constant(32, uniformControl(1, lane)));
    }
    case Opcode::ReadAnyLane:
      return readLane(terms.trunc(controlBits(1, lane), llvm::Log2_32(waveSize)));
    case Opcode::ReadFirstLane:
      return operand(0, lane);
    case Opcode::MoveDpp:
      return moveDpp(lane);
    case Opcode::BackwardPermute:
      return backwardPermute(lane);
    case Opcode::Swizzle:
      return swizzle(lane);
    case Opcode::PermuteRow:
      return permuteRow(lane);
    case Opcode::PermuteEight: {
      unsigned source = (lane & ~7U) | (control(1, lane) >> 3 * (lane & 7) & 7);
      return isActive(source) ? operand(0, source) : unspecified();
    }
    case Opcode::SwapGroups:
      return swapGroups(lane);
    case Opcode::SwapHalves: {
      unsigned source = (lane ^ 32) % waveSize;
      return isActive(source) ? operand(0, source) : poison();
    }
    default:
      llvm_unreachable("not an exchange");
    }
  }

  const Instruction &instruction;
  const uint64_t active;
  Registers &registers;
  Arithmetic &arithmetic;
  Run &run;
  TermBuilder &terms;
  const unsigned waveSize;
  uint64_t lastMembers = 0;
};

} // namespace

llvm::SmallVector<unsigned, 64> lanesIn(uint64_t mask) {
  llvm::SmallVector<unsigned, 64> lanes;
  for (; mask; mask &= mask - 1)
    lanes.push_back(llvm::countr_zero(mask));
  return lanes;
}

void exchange(const Instruction &instruction, uint64_t activeLanes, Registers &registers,
              Arithmetic &arithmetic, Run &run) {
  Exchange(instruction, activeLanes, registers, arithmetic, run).execute();
}

static std::optional<unsigned> memberMaskOf(const Instruction &instruction) {
  if (instruction.opcode == Opcode::ShuffleMembers)
    return 0;
  bool hasMask = instruction.opcode == Opcode::ReduceMembers ||
                 (instruction.opcode == Opcode::Ballot && instruction.operands.size() > 1);
  return hasMask ? std::optional(1U) : std::nullopt;
}

uint64_t exchangeUnder(const Instruction &instruction, llvm::ArrayRef<Term> guards,
                       Registers &registers, Arithmetic &arithmetic, Run &run) {
  TermBuilder &terms = run.terms;
  std::optional<unsigned> operand = memberMaskOf(instruction);
  if (operand && !llvm::all_of(guards, std::mem_fn(&Term::isConstant))) {
    uint64_t possible = 0;
    Term any = Term::boolean(false);
    for (auto [lane, guard] : llvm::enumerate(guards)) {
      possible |= uint64_t{!guard.isFalse()} << lane;
      any = terms.bitOr(any, guard);
    }
    auto maskOf = [&](unsigned lane) {
      return registers.at(instruction.operands[*operand], lane).bits;
    };
    Term mask = maskOf(llvm::countr_zero(possible));
    auto isNamedIfThere = [&](unsigned lane) {
      Term isNamed = terms.bit(mask, lane);
      return (guards[lane].isFalse() || maskOf(lane) == mask) &&
             implies(terms, guards[lane], isNamed) &&
             implies(terms, terms.bitAnd(any, isNamed), guards[lane]);
    };
    if (guards.size() <= mask.width() &&
        llvm::all_of(llvm::seq<unsigned>(guards.size()), isNamedIfThere)) {
      llvm::SmallVector<Term, 32> givenAny(guards);
      llvm::replace(givenAny, any, Term::boolean(true));
      Exchange guarded(instruction, possible, registers, arithmetic, run);
      guarded.guards = givenAny;
      guarded.anyTakesPart = any;
      guarded.execute();
      return possible;
    }
  }
  uint64_t active = concreteMask(guards, "the set of lanes that meet");
  exchange(instruction, active, registers, arithmetic, run);
  return active;
}

} // namespace lanecheck::reference
