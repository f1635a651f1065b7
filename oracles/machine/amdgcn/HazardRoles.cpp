#include "oracles/machine/amdgcn/HazardRoles.h"

#include "oracles/machine/amdgcn/Opcode.h"

using namespace llvm;

namespace lanecheck::amdgcn {

namespace {
struct Stem {
  StringLiteral text;
  Roles roles;
};
} // namespace

/// The first row that starts the mnemonic applies.
static constexpr Stem prefixes[] = {
    {"v_rcp", role::VectorAlu | role::Transcendental},
    {"v_rsq", role::VectorAlu | role::Transcendental},
    {"v_sqrt", role::VectorAlu | role::Transcendental},
    {"v_exp", role::VectorAlu | role::Transcendental},
    {"v_log", role::VectorAlu | role::Transcendental},
    {"v_s_", role::VectorAlu | role::Transcendental},
    {"v_dot", role::VectorAlu | role::DotProduct},
    {"v_readlane", role::VectorAlu | role::ReadLane},
    {"v_readfirstlane", role::VectorAlu | role::ReadLane},
    {"v_writelane", role::VectorAlu | role::WriteLane},
    {"v_permlane", role::VectorAlu | role::Permlane},
    {"v_accvgpr_read", role::VectorAlu | role::AccumulatorRead},
    {"v_accvgpr_write", role::VectorAlu | role::AccumulatorWrite},
    {"v_mad_u64", role::VectorAlu | role::WideMultiplyAdd},
    {"v_mad_i64", role::VectorAlu | role::WideMultiplyAdd},
    {"v_lshlrev_b64", role::VectorAlu | role::WideShift},
    {"v_lshrrev_b64", role::VectorAlu | role::WideShift},
    {"v_ashrrev_i64", role::VectorAlu | role::WideShift},
    {"v_cndmask", role::VectorAlu | role::SelectsByMask},
    {"v_nop", role::VectorAlu | role::VectorNop},
    {"v_", role::VectorAlu},
    {"ds_", role::SharedMemory},
    {"flat_", role::VectorMemory | role::Flat},
    {"buffer_", role::VectorMemory | role::Buffer},
    {"global_", role::VectorMemory},
    {"scratch_", role::VectorMemory},
    {"s_load", role::ScalarMemory},
    {"s_buffer_load", role::ScalarMemory},
    {"s_dcache", role::ScalarMemory | role::ControlsScalarCache},
    {"s_denorm_mode", role::ScalarAlu | role::SetsDenormalMode},
    {"s_setreg", role::ScalarAlu | role::SetRegister},
    {"s_getreg", role::ScalarAlu | role::GetRegister},
    {"s_nop", role::ScalarAlu | role::Nop},
    {"s_wait_alu", role::ScalarAlu | role::AluWait},
    {"s_wait_idle", role::ScalarAlu | role::AluWait},
    {"s_waitcnt_depctr", role::ScalarAlu | role::AluWait},
    {"s_wait", role::ScalarAlu | role::Wait},
    {"s_sleep", role::ScalarAlu | role::Sleep},
    {"s_delay_alu", role::ScalarAlu | role::Delay},
    {"s_clause", role::ScalarAlu | role::Clause},
    {"s_sendmsg", role::ScalarAlu | role::Message},
    {"s_swappc", role::ScalarAlu | role::Call},
    {"", role::ScalarAlu},
};

/// Each row that is part of the mnemonic applies.
static constexpr Stem parts[] = {
    {"_store_", role::Store},
    {"_load_lds_", role::LoadsToShared},
    {"_div_fmas_", role::ScalesByVcc},
    {"_atomic_", role::Atomic},
    {"_atomic_f", role::FloatAtomic},
    {"_swap_b", role::Swap},
    {"_movrels_", role::RelativeSource},
    {"_movreld_", role::RelativeResult},
    {"_saveexec_", role::SavesExec},
};

Roles rolesOfMnemonic(StringRef mnemonic) {
  Roles roles = find_if(prefixes, [&](const Stem &prefix) {
                  return mnemonic.starts_with(prefix.text);
                })->roles;
  for (const Stem &part : parts)
    if (mnemonic.contains(part.text))
      roles |= part.roles;
  return roles & role::VectorAlu ? roles : roles & ~role::Swap;
}

Roles rolesOfOperands(const Instruction &instruction) {
  Issued issued{&instruction};
  Roles roles = 0;
  for (RegisterRange result : {issued.at(Result), issued.secondResult()}) {
    if (result.file == Operand::Vector)
      roles |= role::WritesVgpr;
    if (result.file == Operand::Scalar)
      roles |= role::WritesSgpr;
    if (result.overlaps({Operand::Scalar, ExecLow, 2}))
      roles |= role::ChangesExec;
    if (result.overlaps({Operand::Scalar, VccLow, 2}))
      roles |= role::WritesVcc | (result.count == 1 ? Roles{role::WritesHalfOfVcc} : 0);
  }
  if (instruction.opcode->has(WritesExec) || issued.is(role::SavesExec))
    roles |= role::ChangesExec;
  if (instruction.dpp.pattern != Dpp::Pattern::None)
    roles |= role::MovesByDpp;
  bool hasOffsetRegister = issued.is(role::Buffer) && issued.at(ScalarOffset).count;
  unsigned dataWords = issued.at(Data).count + issued.at(SecondData).count;
  if (issued.is(role::VectorMemory) && dataWords > 2 && !hasOffsetRegister)
    roles |= role::WideData;
  return roles;
}

RegisterRange Issued::at(unsigned slot) const {
  const Operand &operand = instruction->operands[slot];
  if (operand.kind != Operand::Scalar && operand.kind != Operand::Vector)
    return {};
  constexpr unsigned indexingBits[slotCount] = {8, 0, 1, 2, 4, 0};
  bool isMoved = (indexing.operands & indexingBits[slot]) &&
                 (operand.kind == Operand::Vector || is(role::ScalarAlu));
  return {operand.kind, static_cast<uint16_t>(operand.index + (isMoved ? indexing.offset : 0)),
          static_cast<uint16_t>(operand.type.words())};
}

unsigned Issued::firstSource() const {
  if (is(role::Swap))
    return Result;
  return is(role::VectorAlu) ? unsigned{Source0} : unsigned{Address};
}

bool Issued::writesSource(const Issued &reader, unsigned slot) const {
  RegisterRange source = reader.at(slot);
  Field written = instruction->operands[Result].field,
        read = reader.instruction->operands[slot].field;
  bool isOtherHalf = written.width && read.width && written.lowest != read.lowest;
  return source.file == Operand::Vector &&
         ((at(Result).overlaps(source) && !isOtherHalf) || secondResult().overlaps(source));
}

RegisterRange Issued::secondResult() const {
  return is(role::VectorAlu) ? at(is(role::Swap) ? Source0 : CarryOut) : RegisterRange();
}

bool Issued::reads(RegisterRange range) const {
  for (unsigned slot = firstSource(); slot < slotCount; ++slot)
    if (at(slot).overlaps(range))
      return true;
  return false;
}

bool Issued::writes(RegisterRange range) const {
  return at(Result).overlaps(range) || secondResult().overlaps(range);
}

std::string Issued::name() const {
  return ("`" + instruction->mnemonic + "` at line " + Twine(instruction->line)).str();
}

} // namespace lanecheck::amdgcn
