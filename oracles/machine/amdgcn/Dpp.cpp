#include "oracles/machine/amdgcn/Dpp.h"

#include "oracles/machine/amdgcn/Statement.h"

#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace lanecheck::amdgcn {

using enum Dpp::Pattern;

namespace {
struct Control {
  StringLiteral name;
  Dpp::Pattern pattern;
  /// A bit for each argument that is allowed.
  uint32_t arguments;
  unsigned firstGeneration = 9, lastGeneration = 12;
};
} // namespace

static constexpr Control controls[] = {
    {"row_shl", RowShiftLeft, 0xfffe},
    {"row_shr", RowShiftRight, 0xfffe},
    {"row_ror", RowRotateRight, 0xfffe},
    {"wave_shl", WaveShiftLeft, 0x2, 9, 9},
    {"wave_shr", WaveShiftRight, 0x2, 9, 9},
    {"wave_rol", WaveRotateLeft, 0x2, 9, 9},
    {"wave_ror", WaveRotateRight, 0x2, 9, 9},
    {"row_bcast", RowBroadcast, 1U << 15 | 1U << 31, 9, 9},
    {"row_newbcast", RowShare, 0xffff, 9, 9},
    {"row_share", RowShare, 0xffff, 10},
    {"row_xmask", RowXor, 0xffff, 10},
};

static Dpp takePattern(Statement &statement) {
  if (std::optional<uint32_t> selectors = statement.list("quad_perm", 2))
    return {.pattern = Quad, .argument = *selectors};
  if (std::optional<uint32_t> selectors = statement.list("dpp8", 3))
    return {.pattern = Octet, .zeroIfInvalid = true, .argument = *selectors};
  if (statement.modifier("row_mirror"))
    return {.pattern = RowMirror};
  if (statement.modifier("row_half_mirror"))
    return {.pattern = HalfRowMirror};
  unsigned generation = statement.generation();
  for (const Control &control : controls) {
    if (generation < control.firstGeneration || generation > control.lastGeneration)
      continue;
    if (std::optional<int64_t> argument = statement.number(control.name)) {
      if (!isUInt<5>(*argument) || !(control.arguments >> *argument & 1))
        throw SyntaxError(*statement.modifier(control.name), "bad value for " + control.name);
      return {.pattern = control.pattern, .argument = static_cast<uint32_t>(*argument)};
    }
  }
  return {};
}

Dpp takeDpp(Statement &statement) {
  Dpp dpp = takePattern(statement);
  if (dpp.pattern == None)
    return dpp;
  dpp.fetchesInactive = statement.number("fi").value_or(0);
  if (dpp.pattern == Octet)
    return dpp;
  dpp.rowMask = statement.number("row_mask").value_or(0xf);
  dpp.bankMask = statement.number("bank_mask").value_or(0xf);
  // Before gfx11, the assembler sets the bit for `bound_ctrl:0` too.
  if (std::optional<int64_t> bound = statement.number("bound_ctrl"))
    dpp.zeroIfInvalid = *bound || statement.generation() < 11;
  return dpp;
}

DppSource sourceOf(const Dpp &dpp, unsigned lane, unsigned waveSize) {
  using Kind = DppSource::Kind;
  unsigned column = lane % 16, row = lane - column, amount = dpp.argument;
  if (!(dpp.rowMask >> (lane / 16) & 1) || !(dpp.bankMask >> (column / 4) & 1))
    return {Kind::Masked};
  auto from = [](unsigned source, bool exists = true) {
    return DppSource{exists ? Kind::Lane : Kind::OutOfRange, source};
  };
  switch (dpp.pattern) {
  case None:
    return from(lane);
  case Quad:
    return from(lane - lane % 4 + (amount >> 2 * (lane % 4) & 3));
  case Octet:
    return from(lane - lane % 8 + (amount >> 3 * (lane % 8) & 7));
  case RowShiftLeft:
    return from(lane + amount, column + amount < 16);
  case RowShiftRight:
    return from(lane - amount, column >= amount);
  case RowRotateRight:
    return from(row + (column - amount) % 16);
  case WaveShiftLeft:
    return from(lane + 1, lane + 1 < waveSize);
  case WaveShiftRight:
    return from(lane - 1, lane > 0);
  case WaveRotateLeft:
    return from((lane + 1) % waveSize);
  case WaveRotateRight:
    return from((lane - 1) % waveSize);
  case RowMirror:
    return from(lane ^ 15);
  case HalfRowMirror:
    return from(lane ^ 7);
  case RowBroadcast:
    return lane <= amount ? DppSource{Kind::Disputed} : from(amount == 15 ? row - 1 : 31);
  case RowShare:
    return from(row + amount);
  case RowXor:
    return from(lane ^ amount);
  }
  llvm_unreachable("all patterns are handled");
}

} // namespace lanecheck::amdgcn
