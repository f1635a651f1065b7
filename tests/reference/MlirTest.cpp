#include "tests/reference/Interpreted.h"

#include "llvm/Support/FormatVariadic.h"

using llvm::formatv;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::SizeIs;
using testing::StartsWith;

namespace lanecheck::test {
namespace {

TEST(Mlir, DivisionsRoundAsTheyAreNamed) {
  Interpreted divisions(R"(func.func @f(%a: i8, %b: i8) -> (i8, i8, i8, i8) {
    %toZero = arith.divsi %a, %b : i8
    %up = arith.ceildivsi %a, %b : i8
    %down = arith.floordivsi %a, %b : i8
    %unsigned = arith.ceildivui %a, %b : i8
    return %toZero, %up, %down, %unsigned : i8, i8, i8, i8
  })",
                        given({256 - 7, 2}));
  EXPECT_THAT(divisions.results(), ElementsAre(256 - 3, 256 - 3, 256 - 4, 125));
}

TEST(Mlir, AnExtendedResultFillsItsWord) {
  auto returnedWith = [](const char *attribute) {
    return Interpreted(
               formatv("func.func @f(%a: i8) -> (i8 {{{0}}) {{ return %a : i8 }", attribute).str(),
               given({0xfe}))
        .results();
  };
  EXPECT_THAT(returnedWith("llvm.signext"), ElementsAre(0xfffffffe));
  EXPECT_THAT(returnedWith("llvm.zeroext"), ElementsAre(0xfe));
}

TEST(Mlir, AnUninitializedPrivateGlobalMayHoldAnything) {
  Interpreted loaded(R"(func.func @f() -> i32 {
    %m = memref.get_global @g : memref<i32>
    %r = memref.load %m[] : memref<i32>
    return %r : i32
  }
  memref.global "private" @g : memref<i32> = uninitialized)");
  EXPECT_TRUE(Interpreted::allows(loaded.returned(), 0));
  EXPECT_TRUE(Interpreted::allows(loaded.returned(), 12345));
}

TEST(Mlir, AffineDivisionsRoundDownAndLeaveAPositiveRemainder) {
  Interpreted affine(R"(func.func @f(%i: index, %n: index) -> (index, index) {
    %rest = affine.apply affine_map<(d)[s] -> ((d - s) mod 4)>(%i)[%n]
    %least = affine.min affine_map<(d)[s] -> ((d - s) floordiv 4 + 10, s)>(%i)[%n]
    return %rest, %least : index, index
  })",
                     given({15, 20}));
  EXPECT_THAT(affine.results(), ElementsAre(3, 8));
}

TEST(Mlir, AnAffineLoopRunsFromItsGreatestStartToItsLeastEnd) {
  Interpreted sum(R"(func.func @f(%m: memref<16xi32>) -> i32 {
    %zero = arith.constant 0 : i32
    %r = affine.for %i = max affine_map<() -> (0, 2)>() to min affine_map<() -> (7, 12)>() step 2
        iter_args(%sum = %zero) -> i32 {
      %x = affine.load %m[%i + 1] : memref<16xi32>
      %next = arith.addi %sum, %x : i32
      affine.store %next, %m[0] : memref<16xi32>
      affine.yield %next : i32
    }
    %stored = affine.load %m[0] : memref<16xi32>
    %both = arith.addi %r, %stored : i32
    return %both : i32
  })",
                  {[](const Input &input) { return input.element.value_or(0); }});
  EXPECT_THAT(sum.results(), ElementsAre(2 * (3 + 5 + 7)));
}

/// Runs `access` on a buffer of four elements that holds 1, 2, 3, 4, and returns its `%r`.
Numbers afterAccess(const char *access) {
  std::string text = formatv(R"(func.func @f() -> vector<4xi32> {{
    %m = memref.alloca() : memref<4xi32>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %pad = arith.constant 9 : i32
    %mask = arith.constant dense<[true, false, true, false]> : vector<4xi1>
    %first = arith.constant dense<[1, 2, 3, 4]> : vector<4xi32>
    %other = arith.constant dense<[5, 6, 7, 8]> : vector<4xi32>
    vector.store %first, %m[%c0] : memref<4xi32>, vector<4xi32>
    {0}
    return %r : vector<4xi32>
  })",
                             access);
  return Interpreted(text).results();
}

TEST(Mlir, AReadPastTheEndOrMaskedOffGivesThePadding) {
  EXPECT_THAT(afterAccess("%r = vector.transfer_read %m[%c1], %pad : memref<4xi32>, vector<4xi32>"),
              ElementsAre(2, 3, 4, 9));
  EXPECT_THAT(
      afterAccess("%r = vector.transfer_read %m[%c1], %pad, %mask : memref<4xi32>, vector<4xi32>"),
      ElementsAre(2, 9, 4, 9));
  EXPECT_THAT(afterAccess(R"(%r = vector.maskedload %m[%c1], %mask, %other
      : memref<4xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>)"),
              ElementsAre(2, 6, 4, 8));
}

TEST(Mlir, AWritePastTheEndOrMaskedOffIsDropped) {
  EXPECT_THAT(afterAccess(R"(vector.transfer_write %other, %m[%c1] : vector<4xi32>, memref<4xi32>
      %r = vector.load %m[%c0] : memref<4xi32>, vector<4xi32>)"),
              ElementsAre(1, 5, 6, 7));
  EXPECT_THAT(afterAccess(R"(vector.maskedstore %m[%c1], %mask, %other
      : memref<4xi32>, vector<4xi1>, vector<4xi32>
      %r = vector.load %m[%c0] : memref<4xi32>, vector<4xi32>)"),
              ElementsAre(1, 5, 3, 7));
}

TEST(Mlir, ASubviewOutOfBoundsIsUndefined) {
  auto stopFor = [](int start, int size) {
    return stopOf(formatv(R"(func.func @f(%m: memref<8xi32>) {{
      %start = arith.constant {0} : index
      %size = arith.constant {1} : index
      %view = memref.subview %m[%start][%size][2] : memref<8xi32> to memref<?xi32, strided<[2], offset: ?>>
      return
    })",
                          start, size)
                      .str());
  };
  EXPECT_EQ(stopFor(1, 4), "");
  EXPECT_EQ(stopFor(8, 0), "");
  EXPECT_THAT(stopFor(2, 4), StartsWith("fault: a subview out of bounds"));
  EXPECT_THAT(stopFor(4, -1), StartsWith("fault: a subview out of bounds"));
}

TEST(Mlir, AContractionSumsProductsAsItsMapsSay) {
  Interpreted product(R"(func.func @f() -> vector<2xi32> {
    %matrix = arith.constant dense<[[1, 2], [3, 4], [5, 6]]> : vector<3x2xi32>
    %weights = arith.constant dense<[1, 10, 100]> : vector<3xi32>
    %start = arith.constant dense<[1000, 2000]> : vector<2xi32>
    %r = vector.contract {iterator_types = ["parallel", "reduction"], indexing_maps = [
        affine_map<(i, k) -> (k, i)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>]}
      %matrix, %weights, %start : vector<3x2xi32>, vector<3xi32> into vector<2xi32>
    return %r : vector<2xi32>
  })");
  EXPECT_THAT(product.results(), ElementsAre(1531, 2642));
}

TEST(Mlir, AMaskOnAContractionLiesOverItsIterations) {
  Interpreted product(R"(func.func @f() -> vector<2xi32> {
    %matrix = arith.constant dense<[[1, 2], [3, 4], [5, 6]]> : vector<3x2xi32>
    %weights = arith.constant dense<[1, 10, 100]> : vector<3xi32>
    %start = arith.constant dense<[1000, 2000]> : vector<2xi32>
    %mask = arith.constant dense<[[true, true, false], [false, false, true]]> : vector<2x3xi1>
    %r = vector.mask %mask { vector.contract {iterator_types = ["parallel", "reduction"],
        indexing_maps = [
          affine_map<(i, k) -> (k, i)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>]}
      %matrix, %weights, %start : vector<3x2xi32>, vector<3xi32> into vector<2xi32>
    } : vector<2x3xi1> -> vector<2xi32>
    return %r : vector<2xi32>
  })");
  EXPECT_THAT(product.results(), ElementsAre(1031, 2600));
}

TEST(Mlir, FloatComparisonsMeanWhatLlvmsDo) {
  for (const char *order : {"false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq",
                            "ugt", "uge", "ult", "ule", "une", "true"})
    for (float a : {1.F, 2.F, 3.F, NAN}) {
      std::string mlir = formatv("func.func @f(%a: f32, %b: f32) -> i1 {{ %r = arith.cmpf {0}, %a, "
                                 "%b : f32 return %r : i1 }",
                                 order);
      std::string llvmIr = formatv(
          "define i1 @f(float %a, float %b) {{ %r = fcmp {0} float %a, %b ret i1 %r }", order);
      EXPECT_EQ(Interpreted(mlir, given({f32(a), f32(2)})).results(),
                Interpreted(llvmIr, given({f32(a), f32(2)})).results())
          << order;
    }
}

TEST(Mlir, FlagsGivePoisonWhenBroken) {
  Interpreted flagged(R"(func.func @f(%a: i8, %b: i8) -> (i8, i8, i8) {
    %signed = arith.addi %a, %b overflow<nsw> : i8
    %unsigned = arith.addi %a, %b overflow<nuw> : i8
    %exact = arith.shrui %a, %b exact : i8
    return %signed, %unsigned, %exact : i8, i8, i8
  })",
                      given({127, 1}));
  EXPECT_THAT(flagged.results(), ElementsAre(Interpreted::poison, 128, Interpreted::poison));
}

TEST(Mlir, MaxnumfLeavesZerosUnorderedAndLlvmsMaxnumDoesNot) {
  Numbers zeros{f32(0), f32(-0.F)};
  Interpreted mlir(
      "func.func @f(%a: f32, %b: f32) -> f32 { %r = arith.maxnumf %a, %b : f32 return %r : f32 }",
      given(zeros));
  Interpreted llvmIr("define float @f(float %a, float %b) { %r = call float @llvm.maxnum(float %a, "
                     "float %b) ret float %r }",
                     given(zeros));
  EXPECT_TRUE(Interpreted::allows(mlir.returned(), f32(-0.F)));
  EXPECT_FALSE(Interpreted::allows(llvmIr.returned(), f32(-0.F)));
}

TEST(Mlir, AMaskLeavesElementsOutOfAReduction) {
  const char *text = R"(func.func @f(%v: vector<3xf32>, %m: vector<3xi1>) -> f32 {
    %r = vector.mask %m { vector.reduction <maximumf>, %v fastmath<nnan> : vector<3xf32> into f32 } : vector<3xi1> -> f32
    return %r : f32
  })";
  EXPECT_THAT(Interpreted(text, given({f32(9), f32(-6.5), f32(NAN), 0, 1, 0})).results(),
              ElementsAre(f32(-6.5)));
  Interpreted empty(text, given({0, 0, 0, 0, 0, 0}));
  EXPECT_THAT(empty.results(), ElementsAre(Interpreted::poison));
  EXPECT_THAT(empty.run->notes, ElementsAre(HasSubstr("all-false mask")));
}

TEST(Mlir, ASumOfNegativeZerosWithNoAccumulatorHasEitherSign) {
  Interpreted sum(R"(func.func @f(%v: vector<2xf32>) -> f32 {
    %r = vector.reduction <add>, %v : vector<2xf32> into f32
    return %r : f32
  })",
                  given({f32(-0.F), f32(-0.F)}));
  EXPECT_TRUE(Interpreted::allows(sum.returned(), f32(0)));
  EXPECT_TRUE(Interpreted::allows(sum.returned(), f32(-0.F)));
  EXPECT_THAT(sum.run->notes, SizeIs(1));
}

TEST(Mlir, AMultiReductionKeepsTheOtherDimensions) {
  Interpreted sums(R"(func.func @f(%v: vector<2x2x2xi32>, %acc: vector<2xi32>) -> vector<2xi32> {
    %r = vector.multi_reduction <add>, %v, %acc [0, 2] : vector<2x2x2xi32> to vector<2xi32>
    return %r : vector<2xi32>
  })",
                   given({1, 2, 4, 8, 16, 32, 64, 128, 1000, 2000}));
  EXPECT_THAT(sums.results(), ElementsAre(1051, 2204));
}

Numbers moved(const char *type, const char *op) {
  std::string text = formatv(R"(func.func @f(%i: index) -> {0} {{
    %m = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi8>
    %v = arith.constant dense<[7, 8]> : vector<2xi8>
    %s = arith.constant 9 : i8
    %cube = vector.shape_cast %m : vector<2x3xi8> to vector<1x2x3xi8>
    %column = vector.shape_cast %v : vector<2xi8> to vector<2x1xi8>
    %r = {1}
    return %r : {0}
  })",
                             type, op);
  return Interpreted(text, given({1})).results();
}

TEST(Mlir, VectorOpsMoveElementsInRowMajorOrder) {
  EXPECT_THAT(moved("vector<3x1x2xi8>",
                    "vector.transpose %cube, [2, 0, 1] : vector<1x2x3xi8> to vector<3x1x2xi8>"),
              ElementsAre(1, 4, 2, 5, 3, 6));
  EXPECT_THAT(
      moved("vector<2x2xi8>", "vector.broadcast %column : vector<2x1xi8> to vector<2x2xi8>"),
      ElementsAre(7, 7, 8, 8));
  EXPECT_THAT(moved("vector<2x2xi8>", "vector.broadcast %s : i8 to vector<2x2xi8>"),
              ElementsAre(9, 9, 9, 9));
  EXPECT_THAT(moved("vector<3xi8>", "vector.extract %m[%i] : vector<3xi8> from vector<2x3xi8>"),
              ElementsAre(4, 5, 6));
  EXPECT_THAT(moved("vector<2x3xi8>", "vector.insert %s, %m[%i, 2] : i8 into vector<2x3xi8>"),
              ElementsAre(1, 2, 3, 4, 5, 9));
  EXPECT_THAT(moved("vector<1x2xi8>",
                    "vector.extract_strided_slice %m {offsets = [1, 1], sizes = [1, 2], "
                    "strides = [1, 1]} : vector<2x3xi8> to vector<1x2xi8>"),
              ElementsAre(5, 6));
  EXPECT_THAT(moved("vector<2x3xi8>", "vector.insert_strided_slice %v, %m {offsets = [1, 1], "
                                      "strides = [1]} : vector<2xi8> into vector<2x3xi8>"),
              ElementsAre(1, 2, 3, 4, 7, 8));
  EXPECT_THAT(
      moved("vector<3xi8>", "vector.shuffle %v, %v [3, -1, 0] : vector<2xi8>, vector<2xi8>"),
      ElementsAre(8, Interpreted::poison, 7));
  EXPECT_THAT(moved("vector<1xi16>", "vector.bitcast %v : vector<2xi8> to vector<1xi16>"),
              ElementsAre(0x807));
  EXPECT_THAT(moved("vector<2x2xi1>", "vector.create_mask %i, %i : vector<2x2xi1>"),
              ElementsAre(1, 0, 0, 0));
}

TEST(Mlir, StructuredLoopsBranchesAndCallsRunForEachLane) {
  Interpreted nested(R"(
    func.func private @twice(%a: i32) -> i32 {
      %r = arith.addi %a, %a : i32
      return %r : i32
    }
    func.func @f(%n: i32) -> i32 {
      %zero = arith.constant 0 : i32
      %one = arith.constant 1 : i32
      %limit = arith.constant 10 : i32
      %power = scf.for %i = %zero to %n step %one iter_args(%p = %one) -> i32 : i32 {
        %isOdd = arith.trunci %i : i32 to i1
        %next = scf.if %isOdd -> i32 {
          scf.yield %p : i32
        } else {
          %doubled = func.call @twice(%p) : (i32) -> i32
          scf.yield %doubled : i32
        }
        scf.yield %next : i32
      }
      %r = scf.while (%sum = %zero) : (i32) -> i32 {
        %isSmall = arith.cmpi slt, %sum, %limit : i32
        scf.condition(%isSmall) %sum : i32
      } do {
      ^body(%sum: i32):
        %next = arith.addi %sum, %power : i32
        scf.yield %next : i32
      }
      return %r : i32
    })",
                     counting({5}));
  EXPECT_THAT(nested.resultsOfLanes(), ElementsAre(10, 10, 12, 12, 16));
}

TEST(Mlir, ALoopNeedsAPositiveStepEvenForNoTrips) {
  constexpr llvm::StringLiteral loop = R"(func.func @f(%step: i32) {
    scf.for %i = %step to %step step %step : i32 {}
    return
  })";
  EXPECT_TRUE(Interpreted(loop, given({1})).run->undefinedIf.isFalse());
  EXPECT_TRUE(Interpreted(loop, given({0})).run->undefinedIf.isTrue());
}

TEST(Mlir, AnExplodingTreeOfCallsIsRefused) {
  std::string text;
  for (unsigned depth = 0; depth < 40; ++depth)
    text +=
        formatv("func.func @f{0}() {{ call @f{1}() : () -> () call @f{1}() : () -> () return }\n",
                depth, depth + 1);
  EXPECT_THAT(stopOf(text + "func.func @f40() { return }"),
              StartsWith("undecided: more than 10000 blocks"));
}

TEST(Mlir, SwitchesChooseForEachLane) {
  Interpreted choice(R"(func.func @f(%n: i32) -> i32 {
    %key = arith.index_cast %n : i32 to index
    %k = scf.index_switch %key -> i32
    case 1 { %seven = arith.constant 7 : i32 scf.yield %seven : i32 }
    default { scf.yield %n : i32 }
    %zero = arith.constant 0 : i32
    cf.switch %k : i32, [default: ^end(%k : i32), 2: ^end(%zero : i32)]
  ^end(%r: i32):
    return %r : i32
  })",
                     counting({3}));
  EXPECT_THAT(choice.resultsOfLanes(), ElementsAre(7, 0, 3));
}

TEST(Mlir, MemRefsFollowTheirStridesAndPadVectors) {
  Interpreted copy(R"(gpu.module @m {
    memref.global "private" constant @table : memref<2x3xi16> = dense<[[1, 2, 3], [4, 5, 6]]>
    gpu.func @f(%out: memref<2xvector<3xi16>>) kernel {
      %t = gpu.thread_id x
      %zero = arith.constant 0 : index
      %table = memref.get_global @table : memref<2x3xi16>
      %row = memref.subview %table[%t, 0] [1, 3] [1, 1] : memref<2x3xi16> to memref<3xi16, strided<[1], offset: ?>>
      %v = vector.load %row[%zero] : memref<3xi16, strided<[1], offset: ?>>, vector<3xi16>
      memref.store %v, %out[%t] : memref<2xvector<3xi16>>
      gpu.return
    }
  })",
                   counting({2}));
  EXPECT_THAT(copy.buffer(0, 7, 16), ElementsAre(1, 2, 3, testing::_, 4, 5, 6));
}

std::string kernelWith(const std::string &body, const char *type = "i32") {
  return formatv(R"(gpu.module @m {{
    gpu.func @f(%in: memref<100x{0}>, %out: memref<100x{0}>)
        workgroup(%shared: memref<100x{0}, #gpu.address_space<workgroup>>) kernel {{
      %t = gpu.thread_id x
      %v = memref.load %in[%t] : memref<100x{0}>
      {1}
      memref.store %r, %out[%t] : memref<100x{0}>
      gpu.return
    }
  })",
                 type, body);
}

TEST(Mlir, AnIndexPastItsDimensionIsUndefined) {
  EXPECT_EQ(stopOf(kernelWith("%r = arith.addi %v, %v : i32"), {.block = {101}}),
            "fault: an index out of bounds, at line 5");
}

TEST(Mlir, ABarrierLetsWavesSeeEachOthersStores) {
  Interpreted broadcast(kernelWith(R"(
    memref.store %v, %shared[%t] : memref<100xi32, #gpu.address_space<workgroup>>
    gpu.barrier
    %last = arith.constant 39 : index
    %r = memref.load %shared[%last] : memref<100xi32, #gpu.address_space<workgroup>>)"),
                        counting({40}));
  EXPECT_THAT(broadcast.buffer(1, 40), Each(40));
}

TEST(AllReduce, EachRoundCoversTheWholeWorkgroup) {
  Interpreted sums(kernelWith(R"(
    %once = gpu.all_reduce add %v uniform {} : (i32) -> i32
    %r = gpu.all_reduce add %once uniform {} : (i32) -> i32)"),
                   counting({100}));
  EXPECT_THAT(sums.buffer(1, 100), Each(505000));
}

std::string regionOf(const char *body, const char *type = "i32") {
  return kernelWith(formatv("%r = gpu.all_reduce %v uniform {{ ^bb(%a: {0}, %b: {0}): {1} \n "
                            "gpu.yield %c : {0} } : ({0}) -> {0}",
                            type, body),
                    type);
}

TEST(AllReduce, ARegionIsRecognisedInAnySpelling) {
  auto resultOf = [](const char *body) {
    return Interpreted(regionOf(body), counting({4})).buffer(1, 1)[0];
  };
  EXPECT_EQ(resultOf("%c = arith.muli %b, %a : i32"), 24U);
  EXPECT_EQ(resultOf("%p = arith.cmpi sge, %a, %b : i32 %c = arith.select %p, %a, %b : i32"), 4U);
  EXPECT_EQ(resultOf("%p = arith.cmpi ugt, %a, %b : i32 %c = arith.select %p, %b, %a : i32"), 1U);
  EXPECT_EQ(stopOf(regionOf("%c = arith.addf %a, %b fastmath<fast> : f32", "f32")), "");
  EXPECT_EQ(stopOf(regionOf("%c = arith.maxnumf %b, %a : f32", "f32")), "");
}

TEST(AllReduce, AnyOtherRegionHasOneResultWhereItsTreesAgree) {
  auto resultOf = [](const std::string &text, const Numbers &elements) {
    auto setup = given(elements);
    setup.block = {static_cast<unsigned>(elements.size())};
    Interpreted run(text, setup);
    return run.run->memory.load(
        {.address = concrete(run.launch->argument(1, 0), "a buffer"), .type = {32}});
  };
  std::string lawful = regionOf("%s = arith.addi %a, %b : i32 %p = arith.muli %a, %b : i32 "
                                "%c = arith.addi %s, %p : i32");
  EXPECT_TRUE(resultOf(lawful, {1, 2, 3, 4}).bits.is(119));
  std::string larger =
      regionOf("%p = arith.cmpf ogt, %a, %b : f32 %c = arith.select %p, %a, %b : f32", "f32");
  EXPECT_TRUE(resultOf(larger, {f32(1), f32(3), f32(2)}).bits.is(f32(3)));
  Value withNaN = resultOf(larger, {f32(1), 0x7fc00000, f32(2)});
  EXPECT_TRUE(Interpreted::allows(withNaN, f32(1)) && Interpreted::allows(withNaN, f32(2)));
  std::string difference = regionOf("%c = arith.subi %a, %b : i32");
  EXPECT_TRUE(resultOf(difference, {0, 0, 0}).bits.is(0));
  EXPECT_TRUE(Interpreted::allows(resultOf(difference, {5, 3}), -2U));
}

TEST(AllReduce, ARegionThatMayBeUndefinedIsUndecided) {
  EXPECT_THAT(stopOf(regionOf("%c = arith.divui %a, %b : i32")),
              StartsWith("undecided: a combiner with"));
}

TEST(VectorScan, OnlyAnExclusiveOneStartsFromItsInitialValue) {
  auto scanOf = [](bool isInclusive, unsigned dimension) {
    return Interpreted(formatv(R"(func.func @f() -> (vector<2x2xi32>, vector<2xi32>) {{
      %v = arith.constant dense<[[1, 2], [30, 40]]> : vector<2x2xi32>
      %s = arith.constant dense<[500, 600]> : vector<2xi32>
      %r:2 = vector.scan <add>, %v, %s {{inclusive = {0}, reduction_dim = {1}}
        : vector<2x2xi32>, vector<2xi32>
      return %r#0, %r#1 : vector<2x2xi32>, vector<2xi32>
    })",
                               isInclusive, dimension)
                           .str())
        .results();
  };
  EXPECT_THAT(scanOf(true, 0), ElementsAre(1, 2, 31, 42, 31, 42));
  EXPECT_THAT(scanOf(true, 1), ElementsAre(1, 3, 30, 70, 3, 70));
  EXPECT_THAT(scanOf(false, 0), ElementsAre(500, 600, 501, 602, 501, 602));
  EXPECT_THAT(scanOf(false, 1), ElementsAre(500, 501, 600, 630, 501, 630));
}

TEST(SubgroupReduce, ClustersAdvanceByTheirStride) {
  Interpreted sums(
      kernelWith("%r = gpu.subgroup_reduce add %v cluster(size = 2, stride = 2) : (i32) -> i32"),
      counting({32}));
  EXPECT_THAT(sums.buffer(1, 6), ElementsAre(4, 6, 4, 6, 12, 14));
}

TEST(SubgroupReduce, APartialWaveReducesTheLanesThatItHas) {
  Interpreted maxima(kernelWith("%r = gpu.subgroup_reduce maxui %v uniform : (i32) -> i32"),
                     counting({34}));
  Numbers results = maxima.buffer(1, 34);
  EXPECT_EQ(results[0], 32U);
  EXPECT_EQ(results[32], 34U);
  EXPECT_THAT(maxima.run->notes, ElementsAre(partialSubgroupNote));
}

TEST(SubgroupReduce, AllLanesOfAClusterGetOneTerm) {
  Interpreted sums(R"(func.func @f(%v: f32) -> f32 {
    %r = gpu.subgroup_reduce add %v cluster(size = 4) : (f32) -> f32
    return %r : f32
  })",
                   {.block = {32}});
  EXPECT_EQ(sums.returned(0, 0).bits.op(), Op::AnyOrder);
  EXPECT_EQ(sums.returned(0, 0).bits, sums.returned(0, 3).bits);
  EXPECT_NE(sums.returned(0, 0).bits, sums.returned(0, 4).bits);
}

TEST(SubgroupReduce, UnderABranchOnlyTheLanesThereTakePart) {
  auto divergent = [](const char *uniform) {
    return kernelWith(formatv(R"(%isOdd = arith.trunci %v : i32 to i1
      %r = scf.if %isOdd -> i32 {{
        %sum = gpu.subgroup_reduce add %v {0} : (i32) -> i32
        scf.yield %sum : i32
      } else {{ scf.yield %v : i32 })",
                              uniform));
  };
  EXPECT_THAT(Interpreted(divergent(""), counting({4})).buffer(1, 4), ElementsAre(4, 2, 4, 4));
  EXPECT_THAT(stopOf(divergent("uniform"), counting({4})),
              StartsWith("fault: a uniform reduction"));
  EXPECT_THAT(stopOf(divergent(""), {.block = {4}}), StartsWith("concrete: "));
}

TEST(Mlir, AShufflePastTheWidthIsPoisonAndNotValid) {
  Interpreted down(R"(func.func @f(%v: i32) -> (i32, i1) {
    %one = arith.constant 1 : i32
    %width = arith.constant 3 : i32
    %r, %valid = gpu.shuffle down %v, %one, %width : i32
    return %r, %valid : i32, i1
  })",
                   counting({3}));
  EXPECT_THAT(down.resultsOfLanes(), ElementsAre(2, 3, Interpreted::poison));
  EXPECT_TRUE(down.returned(1, 1).bits.isTrue());
  EXPECT_TRUE(down.returned(1, 2).bits.isFalse());
}

} // namespace
} // namespace lanecheck::test
