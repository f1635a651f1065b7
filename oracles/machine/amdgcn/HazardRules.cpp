#include "oracles/machine/amdgcn/HazardRules.h"

#include "oracles/machine/amdgcn/Module.h"
#include "oracles/machine/amdgcn/Opcode.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace lanecheck::amdgcn {

using namespace role;

constexpr Chips gfx9 = {0x900, 0x950}, beforeGfx942 = {0x900, 0x90a}, gfx908 = {0x908, 0x908},
                gfx90a = {0x90a, 0x90a}, fromGfx90a = {0x90a, 0x950}, fromGfx942 = {0x942, 0x950},
                gfx950 = {0x950, 0x950}, gfx10 = {0x1030, 0x1030}, gfx1100 = {0x1100, 0x1100},
                gfx11 = {0x1100, 0x1150}, fromGfx11 = {0x1100, 0x1201}, gfx12 = {0x1201, 0x1201},
                fromGfx10 = {0x1030, 0x1201};

static bool always(const Issued &, const Issued &) { return true; }

template <Operand::Kind file>
static bool readsResult(const Issued &first, const Issued &second) {
  return any_of(std::array{first.at(Result), first.secondResult()},
                [&](RegisterRange result) { return result.file == file && second.reads(result); });
}
constexpr auto readsVgpr = readsResult<Operand::Vector>, readsSgpr = readsResult<Operand::Scalar>;

static bool readsSameHalf(const Issued &first, const Issued &second) {
  bool isHalf = first.instruction->operands[Result].field.width;
  return isHalf ? any_of(seq(second.firstSource(), Issued::slotCount),
                         [&](unsigned slot) { return first.writesSource(second, slot); })
                : readsVgpr(first, second);
}

static bool selectsLane(const Issued &first, const Issued &second) {
  return first.writes(second.at(Source1));
}

static bool readsAsMask(const Issued &first, const Issued &second) {
  return first.writes(second.at(CarryIn));
}

/// A carry is forwarded.
static bool readsAsConstant(const Issued &first, const Issued &second) {
  return any_of(std::array{Source0, Source1, Source2}, [&](AluSlot slot) {
    RegisterRange source = second.at(slot);
    return source.file == Operand::Scalar &&
           (first.writes(source) ||
            (first.is(ChangesExec) && source.overlaps({Operand::Scalar, ExecLow, 2})));
  });
}

static bool writesM0(const Issued &first, const Issued &second) {
  return second.is(ScalarAlu | LoadsToShared) && first.writes({Operand::Scalar, M0, 1});
}

static bool overwritesData(const Issued &first, const Issued &second) {
  return second.writes(first.at(Data)) || second.writes(first.at(SecondData));
}

/// Keeping the rest of a register reads it.
static bool readsOrKeeps(const Issued &first, const Issued &second) {
  Field field = second.instruction->operands[Result].field;
  return readsVgpr(first, second) ||
         (field.width && field.fill == Field::Fill::Preserve && second.writes(first.at(Result)));
}

static bool readsInOtherUnit(const Issued &first, const Issued &second) {
  return !second.is(Transcendental) && readsVgpr(first, second);
}

/// The only forwarding is to the accumulator of the same instruction.
static bool usesDotProduct(const Issued &first, const Issued &second) {
  if (first.instruction->opcode == second.instruction->opcode)
    return first.writes(second.at(Source0)) || first.writes(second.at(Source1));
  return readsVgpr(first, second) || second.writes(first.at(Result));
}

static bool spoilsReplay(const Issued &first, const Issued &second) {
  return any_of(std::array{first.at(Loaded), second.at(Loaded)},
                [&](RegisterRange loaded) { return first.reads(loaded) || second.reads(loaded); });
}

static bool storesWhereItLoaded(const Issued &first, const Issued &second) {
  return second.is(VectorMemory) && first.instruction->immediate == second.instruction->immediate &&
         all_of(std::array{Address, Base, ScalarOffset},
                [&](MemorySlot slot) { return first.at(slot) == second.at(slot); });
}

static bool branchesOnVcc(const Issued &, const Issued &second) {
  return second.instruction->opcode->has(Branches) && second.reads({Operand::Scalar, VccLow, 2});
}

static bool isNoNop(const Issued &first, const Issued &) { return !first.is(Nop); }

constexpr Roles vectorUnits = VectorAlu | VectorMemory | SharedMemory;
constexpr Roles vectorAccess = VectorMemory | SharedMemory;
constexpr const char *staleVgpr = "it may read the old value of a VGPR",
                     *staleSgpr = "it may read the old value of an SGPR",
                     *staleExec = "it may run with the old EXEC",
                     *sharedGroup = "an invalidation must be in a group by itself",
                     *spoiltStore = "memory may get the new value of the store's data register";

// clang-format off
static constexpr WaitRule waitRules[] = {
    // "Manually Inserted Wait States" in the Vega and CDNA manuals.
    {gfx9, SetRegister, SetRegister | GetRegister, always, 2, "it may find the old MODE"},
    {gfx9, VectorAlu | WritesSgpr, ReadLane | WriteLane, selectsLane, 4, "it may take the old lane number"},
    {gfx9, VectorAlu | WritesSgpr, VectorMemory, readsSgpr, 5, "it may use the old address"},
    {gfx9, VectorAlu | WritesVgpr, MovesByDpp, readsVgpr, 2, staleVgpr},
    {gfx9, VectorAlu | ChangesExec, MovesByDpp, always, 5, staleExec},
    {gfx9, ScalarAlu | WritesSgpr, RelativeSource | RelativeResult | LoadsToShared, writesM0, 1, "it may use the old M0"},
    {gfx9, VectorAlu | WritesVcc, ScalesByVcc, always, 4, "it may scale by the old VCC"},
    {beforeGfx942, WideData, VectorAlu, overwritesData, 1, spoiltStore},
    {fromGfx942, WideData, VectorAlu, overwritesData, 2, spoiltStore},
    {fromGfx942, VectorAlu | WritesSgpr, VectorAlu, readsAsConstant, 2, staleSgpr},
    {.chips = fromGfx942, .producer = VectorAlu | WritesSgpr, .consumer = SelectsByMask,
     .dependsOn = readsAsMask, .waitStates = 2,
     .effect = "the mask of `v_cndmask` is forwarded like a carry", .isDisputed = true},
    {fromGfx942, VectorAlu | ChangesExec, VectorAlu, readsAsConstant, 2, staleSgpr},
    {fromGfx942, VectorAlu | ChangesExec, ReadLane | WriteLane, always, 4, staleExec},
    {fromGfx942, VectorAlu | WritesVgpr, ReadLane, readsVgpr, 1, staleVgpr},
    {fromGfx942, PlacesResult, VectorAlu, readsOrKeeps, 1, "it may get the result before that is in its place"},
    {fromGfx942, Transcendental, VectorAlu, readsInOtherUnit, 1, staleVgpr},
    {gfx950, VectorAlu | ChangesExec, Permlane, always, 4, staleExec},
    {gfx950, VectorAlu | WritesVgpr, Permlane, readsVgpr, 2, staleVgpr},

    // "Dependency Resolution" in their chapters on matrix arithmetic.
    {gfx908, VectorAlu | WritesVgpr, AccumulatorWrite, readsVgpr, 2, staleVgpr},
    {gfx908, VectorAlu | ChangesExec, AccumulatorWrite, always, 4, staleExec},
    {gfx908, AccumulatorWrite, AccumulatorRead, readsVgpr, 3, staleVgpr},
    {fromGfx90a, DotProduct, vectorUnits, usesDotProduct, 3, "the product may arrive after it"},

    // "Scalar Memory Clauses and Groups" in the RDNA manuals.
    {fromGfx10, ControlsScalarCache, ScalarMemory, always, 1, sharedGroup},
    {fromGfx10, ScalarMemory, ControlsScalarCache, always, 1, sharedGroup},

    // "PERMLANE Specific Rules" in the RDNA manuals. LLVM takes gfx1030 to be free of this, so only
    // the letter of the rule is checked there.
    {gfx10, VectorAlu | ChangesExec, Permlane, always, 1, staleExec},
    {fromGfx11, VectorAlu | ChangesExec, Permlane, always, 1, staleExec, VectorAlu, "VALU instruction"},

    // Known from LLVM alone.
    {gfx9, WritesHalfOfVcc, ScalarAlu, branchesOnVcc, 1, "it may branch on the old VCC", WritesVcc,
     "write of all of VCC"},
    {.chips = gfx10, .producer = FloatAtomic, .consumer = SetsDenormalMode, .dependsOn = always,
     .waitStates = 3, .effect = "the atomic may run in the new mode", .drainedBy = VectorAlu | Wait},
    {gfx908, AccumulatorRead, vectorAccess, readsVgpr, 2, staleVgpr},
    {.chips = gfx908, .producer = VectorAlu | WritesVgpr, .consumer = vectorAccess,
     .dependsOn = readsVgpr, .waitStates = 2, .effect = staleVgpr,
     .onlyAfter = AccumulatorRead | AccumulatorWrite},
    {.chips = gfx1100, .producer = Transcendental, .consumer = VectorAlu, .dependsOn = readsSameHalf,
     .waitStates = 6, .effect = "without those or a wait for va_vdst(0) it may read the old value of a VGPR",
     .counted = VectorAlu, .unit = "VALU instruction", .drainedBy = vectorAccess,
     .drainedByTwo = Transcendental},
    {fromGfx11, 0, Message, isNoNop, 1, "the VGPRs may be freed while they are in use", AnyUnit, "`s_nop`"},
};

/// "Dependency Checking" for scalar memory in the Vega and CDNA manuals; LLVM has the same for vector
/// memory. Memory instructions of one kind in a row are repeated together.
constexpr const char *spoiltReplay =
    "an XNACK replay reads an address that is overwritten";
static constexpr WaitRule replayRules[] = {
    {gfx9, ScalarMemory, ScalarMemory, spoilsReplay, 1, spoiltReplay, AnyUnit & ~ScalarMemory},
    {gfx9, VectorMemory | WritesVgpr, VectorMemory, spoilsReplay, 1, spoiltReplay, AnyUnit & ~VectorMemory},
    {gfx9, VectorMemory | WritesVgpr, Store | Atomic, storesWhereItLoaded, 1,
     "a replay of the load after a page fault (XNACK) may read what is stored", AnyUnit & ~VectorMemory},
};
// clang-format on

HazardRules::HazardRules(Target target, bool mayReplay) {
  for (const WaitRule &rule : waitRules)
    if (rule.chips.contains(target))
      waits.push_back(&rule);
  for (const WaitRule &rule : replayRules)
    if (mayReplay && rule.chips.contains(target))
      waits.push_back(&rule);
  hasPartialForwarding = gfx11.contains(target) && target.waveSize == 64;
  if (hasPartialForwarding)
    scalarExposure = ScalarExposure::AfterMaskRead;
  if (gfx11.contains(target))
    fillsClause |= Sleep;
  if (gfx12.contains(target)) {
    scalarExposure = ScalarExposure::AfterAnyRead;
    fillsClause |= Wait;
  }
}

static RegisterRange firstOf(RegisterRange range) {
  return {range.file, range.first, std::min<uint16_t>(range.count, 1)};
}

static bool overwritesLowSource(const Module &, const Issued &issued) {
  return any_of(std::array{Source0, Source1, Source2},
                [&](AluSlot slot) { return issued.at(Result).overlaps(firstOf(issued.at(slot))); });
}

bool mayOverwriteAddend(Target target, const Issued &issued) {
  return issued.is(WideMultiplyAdd) && gfx1100.contains(target) &&
         issued.at(Result).overlaps(issued.at(Source2));
}

/// Registers are allocated in eights, and the shift looks at the one after its amount.
static bool shiftsByLastRegister(const Module &module, const Issued &issued) {
  RegisterRange amount = issued.at(Source0);
  if (amount.file != Operand::Vector || amount.first % 8 != 7)
    return false;
  auto isHigher = [&](const Operand &operand) {
    return operand.kind == Operand::Vector &&
           operand.index + operand.type.words() > amount.first + 1U;
  };
  size_t position = issued.instruction - module.code.data();
  for (const Function &function : module.functions.values())
    if (function.entry <= position && position < function.end)
      return none_of(module.codeOf(function),
                     [&](const Instruction &other) { return any_of(other.operands, isHigher); });
  return false;
}

static bool overwritesScalarOfSecondHalf(const Module &module, const Issued &issued) {
  RegisterRange firstHalf = firstOf(issued.at(CarryOut));
  return module.target.waveSize == 64 &&
         any_of(std::array{Source0, Source1, Source2},
                [&](AluSlot slot) { return issued.at(slot).overlaps(firstHalf); });
}

/// The second instruction of a dual issue follows the first in the module.
static bool overwritesSourceOfPartner(const Module &, const Issued &issued) {
  return issued.instruction->isDualIssued &&
         Issued{std::next(issued.instruction)}.reads(issued.at(Result));
}

/// Two reads of one register through one port take two cycles.
static bool overwritesSourceOfLatePartner(const Module &module, const Issued &issued) {
  if (!overwritesSourceOfPartner(module, issued))
    return false;
  Issued partner{std::next(issued.instruction)};
  bool areMoves = issued.instruction->opcode == partner.instruction->opcode &&
                  issued.instruction->opcode->sourceCount() == 1;
  return !areMoves && any_of(std::array{Source0, Source1}, [&](AluSlot slot) {
    return issued.at(slot).file == Operand::Vector && issued.at(slot) == partner.at(slot);
  });
}

static bool announcesOver32(const Module &, const Issued &issued) {
  return issued.instruction->immediate + 1 > 32;
}

static constexpr OperandRule operandRules[] = {
    {fromGfx11, Clause, announcesOver32,
     "needs a length of at most 32 instructions: this chip may hang in a longer clause"},
    {gfx1100, WideMultiplyAdd, overwritesLowSource,
     "needs a result that overlaps no source: this chip may read the source after it has written "
     "half of the result"},
    {gfx90a, WideShift, shiftsByLastRegister,
     "needs its amount in another register than the last that is allocated: this chip may shift by "
     "another amount"},
    {gfx12, VectorAlu, overwritesSourceOfLatePartner,
     "needs a result that the other half of its dual issue does not read: that may get the new "
     "value"},
    {fromGfx11, VectorAlu, overwritesSourceOfPartner,
     "the second half of a dual issue reads its sources before the first writes",
     /*isDisputed=*/true},
    {fromGfx10, VectorAlu | WritesSgpr, overwritesScalarOfSecondHalf,
     "all 64 lanes read an instruction's scalar sources before it writes its mask",
     /*isDisputed=*/true},
};

const OperandRule *findBrokenRule(const Module &module, const Issued &issued) {
  for (const OperandRule &rule : operandRules)
    if ((issued.instruction->roles & rule.roles) == rule.roles &&
        rule.chips.contains(module.target) && rule.isBroken(module, issued))
      return &rule;
  return nullptr;
}

} // namespace lanecheck::amdgcn
