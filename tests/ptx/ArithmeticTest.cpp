#include "tests/ptx/Snippet.h"

namespace lanecheck::test {
namespace {

using PtxInteger = Snippet;
using PtxBits = Snippet;
using PtxFloat = Snippet;
using PtxCompare = Snippet;

constexpr uint32_t one = 0x3f800000, minusZero = 0x80000000;

TEST_F(PtxInteger, SaturatingSumsStopAtTheSignedLimits) {
  EXPECT_EQ(valueOf("add.sat.s32 %out, 0x7fffffff, 5;"), 0x7fffffffU);
  EXPECT_EQ(valueOf("sub.sat.s32 %out, -2147483647, 5;"), 0x80000000U);
  EXPECT_EQ(valueOf("add.s32 %out, 0x7fffffff, 5;"), 0x80000004U);
}

TEST_F(PtxInteger, PackedHalvesDoNotCarryIntoEachOther) {
  EXPECT_EQ(valueOf("add.s16x2 %out, 0x0001ffff, 0x00010001;"), 0x00020000U);
  EXPECT_EQ(valueOf("max.s16x2 %out, 0x8000ffff, 0x00018000;"), 0x0001ffffU);
  EXPECT_EQ(valueOf("min.relu.s16x2 %out, 0x0005ffff, 0x00030001;"), 0x00030000U);
}

TEST_F(PtxInteger, HighAndWideProductsFollowTheSignOfTheType) {
  EXPECT_EQ(valueOf("mul.hi.s32 %out, -2, 3;"), ~0U);
  EXPECT_EQ(valueOf("mul.hi.u32 %out, -2, 3;"), 2U);
  EXPECT_EQ(valueOf("mad.wide.s16 %out, -2, 3, 10;"), 4U);
  EXPECT_EQ(valueOf("mul.wide.u16 %out, -2, 3;"), 0x2fffaU);
  EXPECT_EQ(valueOf("mul24.hi.u32 %out, 0xff800000, 0x10;"), 0x800U);
}

TEST_F(PtxInteger, DivisionByZeroIsUndefined) {
  EXPECT_EQ(valueOf("rem.s32 %out, -7, 2;"), ~0U);
  run("div.u32 %out, 7, 0;");
  EXPECT_TRUE(out().contains(VariableKind::Undefined));
}

TEST_F(PtxInteger, MinimumIsOneTerm) {
  run("min.s32 %out, %x, 7;");
  EXPECT_EQ(out(), terms.binary(Op::SMin, x(), number(7)));
}

TEST_F(PtxInteger, CarriesAndBorrowsPassAlongAChain) {
  EXPECT_EQ(valueOf("add.cc.u64 %d0, -1, 1; addc.cc.u32 %r0, -1, 0; addc.u32 %out, 5, 0;"), 6U);
  EXPECT_EQ(valueOf("sub.cc.u64 %d0, 0, 1; subc.cc.u32 %r0, 1, 0; subc.u32 %out, 5, 0;"), 5U);
  EXPECT_EQ(valueOf("mad.lo.cc.u32 %r0, -1, 2, 2; madc.hi.u32 %out, -1, 2, 0;"), 2U);
}

TEST_F(PtxInteger, ABorrowReadAsACarryIsUnknown) {
  run("sub.cc.u32 %r0, 0, 1; addc.u32 %out, 0, 0;");
  EXPECT_TRUE(out().contains(VariableKind::Unknown));
}

TEST_F(PtxInteger, DotProductsExtendEachSideByItsOwnType) {
  EXPECT_EQ(valueOf("dp4a.s32.u32 %out, 0x000002ff, 0x000003ff, 1000;"), 751U);
  EXPECT_EQ(valueOf("dp2a.hi.u32.s32 %out, 0x00020003, 0xff040000, 0;"), 10U);
}

TEST_F(PtxInteger, ConversionsChopThenExtendToTheRegister) {
  EXPECT_EQ(valueOf("cvt.s8.s32 %out, 0x180;"), 0xffffff80U);
  EXPECT_EQ(valueOf("mov.b32 %r0, 0x1280; cvt.u32.u8 %out, %r0;"), 0x80U);
  EXPECT_EQ(valueOf("cvt.sat.u8.s32 %out, -4;"), 0U);
  EXPECT_EQ(valueOf("cvt.sat.s8.u32 %out, -4;"), 127U);
}

TEST_F(PtxBits, ShiftAmountsClampInsteadOfWrapping) {
  EXPECT_EQ(valueOf("shl.b32 %out, 1, 33;"), 0U);
  EXPECT_EQ(valueOf("shr.s32 %out, -8, 200;"), ~0U);
  EXPECT_EQ(valueOf("shl.b16 %h0, 1, 0x10001; cvt.u32.u16 %out, %h0;"), 0U);
}

TEST_F(PtxBits, FunnelShiftsClampOrWrap) {
  EXPECT_EQ(valueOf("shf.l.wrap.b32 %out, 0xa0000000, 1, 36;"), 0x1aU);
  EXPECT_EQ(valueOf("shf.l.clamp.b32 %out, 0xa0000000, 1, 36;"), 0xa0000000U);
  EXPECT_EQ(valueOf("shf.r.wrap.b32 %out, 0x10, 0xb, 4;"), 0xb0000001U);
}

TEST_F(PtxBits, FieldsPastTheTopAreFilledWithTheSign) {
  EXPECT_EQ(valueOf("bfe.s32 %out, 0x00000f00, 8, 4;"), ~0U);
  EXPECT_EQ(valueOf("bfe.s32 %out, 0x80000000, 28, 16;"), 0xfffffff8U);
  EXPECT_EQ(valueOf("bfe.s32 %out, -1, 4, 0;"), 0U);
  EXPECT_EQ(valueOf("bfe.u32 %out, 0x80000000, 28, 16;"), 8U);
  EXPECT_EQ(valueOf("bfi.b32 %out, 0xabc, -1, 4, 8;"), 0xfffffbcfU);
  EXPECT_EQ(valueOf("szext.wrap.s32 %out, 0x8, 36;"), 0xfffffff8U);
  EXPECT_EQ(valueOf("bmsk.clamp.b32 %out, 28, 8;"), 0xf0000000U);
}

TEST_F(PtxBits, AFieldOfAnInputIsAPlainExtract) {
  run("bfe.s32 %out, %x, 8, 8;");
  EXPECT_EQ(out(), terms.sext(terms.extract(x(), 8, 8), 32));
}

TEST_F(PtxBits, SearchesGiveAllOnesWhenNothingIsFound) {
  EXPECT_EQ(valueOf("bfind.s32 %out, -1;"), ~0U);
  EXPECT_EQ(valueOf("bfind.u64 %out, 0x100000000;"), 32U);
  EXPECT_EQ(valueOf("bfind.shiftamt.u32 %out, 2;"), 30U);
  EXPECT_EQ(valueOf("fns.b32 %out, 0xaa, 2, 2;"), 5U);
  EXPECT_EQ(valueOf("fns.b32 %out, 0xaa, 2, -2;"), ~0U);
  EXPECT_EQ(valueOf("clz.b64 %out, 0;"), 64U);
}

TEST_F(PtxBits, EveryLop3TableIsItsOwnResultOnTheCanonicalInputs) {
  for (unsigned table = 0; table < 256; ++table)
    EXPECT_EQ(valueOf("lop3.b32 %out, 0xf0, 0xcc, 0xaa, " + std::to_string(table) + ";") & 0xff,
              table);
}

TEST_F(PtxBits, PermutePicksBytesOrTheirSigns) {
  EXPECT_EQ(valueOf("prmt.b32 %out, 0x33221180, 0x77665544, 0x9807U;"), 0x00ff8077U);
  EXPECT_EQ(valueOf("prmt.b32.f4e %out, 0x33221100, 0x77665544, 1;"), 0x44332211U);
  EXPECT_EQ(valueOf("prmt.b32.b4e %out, 0x33221100, 0x77665544, 2;"), 0x77001122U);
}

TEST_F(PtxBits, MovePacksTheFirstElementLowest) {
  EXPECT_EQ(valueOf("mov.b32 {%h0, %h1}, 0x11112222; mov.b32 %out, {%h1, %h0};"), 0x22221111U);
  run("mov.b64 %d0, {%t, %x}; mov.b64 {_, %out}, %d0;");
  EXPECT_EQ(out(3), x(3));
}

TEST_F(PtxFloat, RoundingModifiersPickTheDirection) {
  EXPECT_EQ(valueOf("add.rn.f32 %out, 0f3F800000, 0f33000000;"), one);
  EXPECT_EQ(valueOf("add.rp.f32 %out, 0f3F800000, 0f33000000;"), one + 1);
  EXPECT_EQ(valueOf("sub.rz.f32 %out, 0f3F800000, 0f32000000;"), one - 1);
  EXPECT_EQ(valueOf("sub.rm.f32 %out, 1.0, 1.0;"), minusZero);
}

TEST_F(PtxFloat, FtzFlushesSourcesAndResultsAndKeepsTheSign) {
  EXPECT_EQ(valueOf("add.rn.f32 %out, 0f00000001, 0f00000001;"), 2U);
  EXPECT_EQ(valueOf("add.rn.ftz.f32 %out, 0f00400000, 0f00400000;"), 0U);
  EXPECT_EQ(valueOf("mul.rn.ftz.f32 %out, 0f80800000, 0.5;"), minusZero);
}

TEST_F(PtxFloat, SatClampsToTheUnitIntervalAndTurnsNaNIntoZero) {
  EXPECT_EQ(valueOf("add.sat.f32 %out, 1.0, 1.0;"), one);
  EXPECT_EQ(valueOf("add.sat.f32 %out, 1.0, -2.0;"), 0U);
  EXPECT_EQ(valueOf("add.sat.f32 %out, 1.0, 0f7FC00000;"), 0U);
}

TEST_F(PtxFloat, MinimumIgnoresEvenASignallingNaNUnlessAskedNotTo) {
  EXPECT_EQ(valueOf("min.f32 %out, 0f7F800001, 1.0;"), one);
  EXPECT_TRUE(isNaN(Format::F32, valueOf("min.NaN.f32 %out, 0f7FC00000, 1.0;")));
  EXPECT_EQ(valueOf("min.f32 %out, 0.0, -0.0;"), minusZero);
  EXPECT_EQ(valueOf("max.f32 %out, -0.0, 0.0;"), 0U);
}

TEST_F(PtxFloat, MaximumTakesAThirdSourceOrMagnitudes) {
  EXPECT_EQ(valueOf("max.f32 %out, -3.0, 0.5, 1.0;"), one);
  EXPECT_EQ(valueOf("max.abs.f32 %out, 0.0, 0.5, -1.0;"), one);
  EXPECT_EQ(valueOf("max.xorsign.abs.f32 %out, 1.0, -0.5;"), one | minusZero);
}

TEST_F(PtxFloat, PackedFormsWorkOnEachElement) {
  EXPECT_EQ(valueOf("mov.b32 %r0, 0x3c004000; add.rn.f16x2 %out, %r0, %r0;"), 0x40004400U);
  EXPECT_EQ(valueOf("mov.b32 %r0, 0x3f804000; fma.rn.bf16x2 %out, %r0, %r0, %r0;"), 0x400040c0U);
  run("mov.b64 %d0, {%t, %x}; mul.rn.f32x2 %d1, %d0, %d0; mov.b64 {_, %out}, %d1;");
  EXPECT_EQ(out(), terms.floatBinary(Op::FMul, Format::F32, x(), x()));
}

TEST_F(PtxFloat, MixedPrecisionWidensTheFirstSource) {
  EXPECT_EQ(valueOf("mov.b16 %h0, 0x4000; sub.rn.f32.f16 %out, %h0, 1.0;"), one);
}

TEST_F(PtxFloat, APairConvertsItsFirstSourceIntoTheUpperHalf) {
  EXPECT_EQ(valueOf("cvt.rn.f16x2.f32 %out, 1.0, 2.0;"), 0x3c004000U);
  EXPECT_EQ(valueOf("cvt.rn.relu.bf16x2.f32 %out, 1.0, -2.0;"), 0x3f800000U);
}

TEST_F(PtxFloat, ConversionToIntegerSaturatesAndNaNDependsOnTheWidths) {
  EXPECT_EQ(valueOf("cvt.rzi.s32.f32 %out, 1e20;"), 0x7fffffffU);
  EXPECT_EQ(valueOf("cvt.rni.s32.f32 %out, 2.5;"), 2U);
  EXPECT_EQ(valueOf("cvt.rzi.s32.f32 %out, 0f7FC00000;"), 0U);
  EXPECT_EQ(valueOf("cvt.rzi.s32.f64 %out, 0d7FF8000000000000;"), 0x80000000U);
  EXPECT_EQ(valueOf("cvt.rmi.f32.f32 %out, 1.75;"), one);
}

TEST_F(PtxFloat, CopysignTakesTheSignFromItsFirstSource) {
  EXPECT_EQ(valueOf("copysign.f32 %out, -2.0, 1.0;"), one | minusZero);
}

TEST_F(PtxFloat, AProductAndASumWithoutRoundingModifiersMayFuse) {
  run("mul.f32 %r0, %x, %x; mov.b32 %r1, %r0; sub.f32 %out, %r1, 1.0;");
  ASSERT_EQ(out().op(), Op::Select);
  EXPECT_TRUE(out().operand(0).contains(VariableKind::Undefined));
  EXPECT_EQ(out().operand(1), terms.fma(Format::F32, x(), x(), number(one | minusZero)));
  EXPECT_EQ(out(1).operand(0), out(0).operand(0)) << "ptxas decides once for all lanes";
}

TEST_F(PtxFloat, ARoundingModifierOnEitherSideForbidsFusing) {
  run("mul.rn.f32 %r0, %x, %x; add.f32 %out, %r0, 1.0;");
  EXPECT_EQ(out().op(), Op::FAdd);
  run("mul.f32 %r0, %x, %x; add.rn.f32 %out, %r0, 1.0;");
  EXPECT_EQ(out().op(), Op::FAdd);
}

TEST_F(PtxFloat, AProductFromAnotherLaneIsNotFused) {
  run("mul.f32 %r0, %x, %x; shfl.sync.bfly.b32 %r0, %r0, 1, 31, -1; add.f32 %out, %r0, 1.0;");
  EXPECT_EQ(out().op(), Op::FAdd);
}

TEST_F(PtxFloat, AnApproximationIsAnUnknownFunctionOfItsOperands) {
  run("div.approx.f32 %out, %x, 3.0;");
  EXPECT_EQ(out(), terms.elementary({MathFunction::Divide}, Format::F32,
                                    {x(), terms.floatConstant(Format::F32, 3)}));
}

TEST_F(PtxFloat, ASquareRootRoundsAsItsSuffixSays) {
  EXPECT_EQ(valueOf("sqrt.rn.f32 %out, 2.0;"), 0x3fb504f3U);
  EXPECT_EQ(valueOf("sqrt.rz.f32 %out, 2.0;"), 0x3fb504f3U);
  EXPECT_EQ(valueOf("sqrt.rp.f32 %out, 2.0;"), 0x3fb504f4U);
  EXPECT_EQ(valueOf("sqrt.rp.f32 %out, 4.0;"), 0x40000000U);
}

TEST_F(PtxCompare, NotEqualIsOrderedUnlessItEndsInU) {
  EXPECT_EQ(valueOf("set.ne.u32.f32 %out, 0f7FC00000, 1.0;"), 0U);
  EXPECT_EQ(valueOf("set.neu.u32.f32 %out, 0f7FC00000, 1.0;"), ~0U);
  EXPECT_EQ(valueOf("set.lo.f32.u32 %out, 1, -1;"), one);
  EXPECT_EQ(valueOf("set.lt.f32.s32 %out, 1, -1;"), 0U);
}

TEST_F(PtxCompare, TheSecondPredicateIsTheOppositeOrTheUpperElement) {
  EXPECT_EQ(valueOf("mov.pred %p2, 0; setp.gt.and.s32 %p0|%p1, 1, 2, !%p2;"
                    "selp.b32 %out, 7, 8, %p1;"),
            7U);
  EXPECT_EQ(valueOf("mov.b32 %r0, 0x3c003c00; mov.b32 %r1, 0x40004000;"
                    "setp.lt.f16x2 %p0|%p1, %r0, %r1; selp.b32 %out, 7, 8, %p1;"),
            7U);
}

TEST_F(PtxCompare, ZeroIsNormalAndNotNegative) {
  EXPECT_EQ(valueOf("testp.normal.f32 %p0, 0.0; selp.b32 %out, 7, 8, %p0;"), 7U);
  EXPECT_EQ(valueOf("slct.b32.f32 %out, 7, 8, -0.0;"), 7U);
}

} // namespace
} // namespace lanecheck::test
