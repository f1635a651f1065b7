#include "tests/reference/Interpreted.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SourceMgr.h"

#include <random>

using llvm::APInt;
using llvm::formatv;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

namespace lanecheck::test {
namespace {

constexpr uint64_t poison = Interpreted::poison;

std::string returning(llvm::StringRef type, const std::string &instruction) {
  return formatv("define {0} @f() {{\n %r = {1}\n ret {0} %r\n}", type, instruction);
}

APInt awkwardInteger(std::mt19937_64 &random, unsigned width) {
  APInt any(width, {random(), random()});
  std::array choices{any,
                     any.lshr(width / 2),
                     APInt(64, random() % 9).zextOrTrunc(width),
                     APInt::getAllOnes(width),
                     APInt::getSignedMinValue(width),
                     APInt::getSignedMaxValue(width)};
  return choices[random() % choices.size()];
}

void expectAsLlvmFolds(const std::string &text) {
  llvm::LLVMContext context;
  llvm::SMDiagnostic diagnostic;
  std::unique_ptr<llvm::Module> module = llvm::parseAssemblyString(text, diagnostic, context);
  ASSERT_TRUE(module) << text;
  llvm::Constant *folded =
      llvm::ConstantFoldInstruction(&module->begin()->front().front(), module->getDataLayout());
  ASSERT_TRUE(folded) << text;

  Interpreted interpreted(text, given({}));
  Value result = interpreted.returned();
  bool isPoison = llvm::isa<llvm::PoisonValue>(folded);
  bool givesPoison = Interpreted::allows({result.poison}, 1);
  EXPECT_EQ(givesPoison || interpreted.run->undefinedIf.isTrue(), isPoison) << text;
  if (!isPoison)
    EXPECT_TRUE(result.bits.is(toBits(llvm::cast<llvm::ConstantInt>(folded)->getValue()))) << text;
}

TEST(LlvmIr, IntegerOpsAgreeWithLlvmsConstantFolder) {
  std::mt19937_64 random(1); // NOLINT(bugprone-random-generator-seed): failures must repeat.
  for (unsigned width : {1, 8, 24, 64, 128})
    for (unsigned round = 0; round < 8; ++round) {
      std::string type = "i" + std::to_string(width);
      auto number = [&] { return toString(awkwardInteger(random, width), 10, /*Signed=*/true); };
      auto call = [&](const char *name, unsigned operands, const char *flag = "") {
        std::vector<std::string> arguments;
        while (arguments.size() < operands)
          arguments.push_back(type + " " + number());
        return returning(type, formatv("call {0} @llvm.{1}.{0}({2}{3})", type, name,
                                       llvm::join(arguments, ", "), flag));
      };
      for (const char *op :
           {"add", "sub", "mul", "udiv", "urem", "and", "or", "xor", "shl", "lshr", "ashr"})
        expectAsLlvmFolds(
            returning(type, formatv("{0} {1} {2}, {3}", op, type, number(), number())));
      for (const char *order : {"eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"})
        expectAsLlvmFolds(
            returning("i1", formatv("icmp {0} {1} {2}, {3}", order, type, number(), number())));
      for (const char *name :
           {"umin", "umax", "smin", "smax", "uadd.sat", "usub.sat", "sadd.sat", "ssub.sat"})
        expectAsLlvmFolds(call(name, 2));
      for (const char *name : {"fshl", "fshr"})
        expectAsLlvmFolds(call(name, 3));
      for (const char *name : {"ctpop", "bitreverse"})
        expectAsLlvmFolds(call(name, 1));
      for (const char *name : {"abs", "ctlz", "cttz"})
        expectAsLlvmFolds(call(name, 1, round % 2 ? ", i1 true" : ", i1 false"));
    }
}

TEST(LlvmIr, FloatComparisonsAndConversionsAgreeWithLlvmsConstantFolder) {
  const std::array values{"0.0",    "-0.5",   "-1.0",  "127.5",   "128.0",
                          "-128.5", "-129.0", "256.0", "0xH7E00", "0xHFC00"};
  for (const char *value : values) {
    for (const char *op : {"fptosi", "fptoui"})
      for (const char *type : {"i8", "i32"})
        expectAsLlvmFolds(returning(type, formatv("{0} half {1} to {2}", op, value, type)));
    for (const char *order : {"oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt",
                              "uge", "ult", "ule", "une"})
      expectAsLlvmFolds(returning("i1", formatv("fcmp {0} half {1}, -1.0", order, value)));
  }
}

TEST(LlvmIr, WrapFlagsGivePoisonExactlyOnOverflow) {
  using Checked = APInt (APInt::*)(const APInt &, bool &) const;
  const std::pair<const char *, Checked> ops[] = {
      {"add nsw", &APInt::sadd_ov}, {"add nuw", &APInt::uadd_ov}, {"sub nsw", &APInt::ssub_ov},
      {"sub nuw", &APInt::usub_ov}, {"mul nsw", &APInt::smul_ov}, {"mul nuw", &APInt::umul_ov},
      {"shl nsw", &APInt::sshl_ov}, {"shl nuw", &APInt::ushl_ov}};
  std::mt19937_64 random(2); // NOLINT(bugprone-random-generator-seed): failures must repeat.
  for (unsigned width : {4, 64, 128})
    for (auto [op, checked] : ops)
      for (unsigned round = 0; round < 30; ++round) {
        APInt a = awkwardInteger(random, width), b = awkwardInteger(random, width);
        bool overflows = false;
        (void)(a.*checked)(b, overflows);
        std::string type = "i" + std::to_string(width);
        std::string text = returning(type, formatv("{0} {1} {2}, {3}", op, type,
                                                   toString(a, 10, true), toString(b, 10, true)));
        EXPECT_EQ(Interpreted(text).returned().poison.isTrue(), overflows) << text;
      }
}

TEST(LlvmIr, OtherPromisesGivePoisonWhenBroken) {
  for (const char *broken : {"or disjoint i32 3, 1", "lshr exact i32 3, 1", "sdiv exact i32 7, 2",
                             "zext nneg i8 -1 to i32", "trunc nuw i64 -1 to i32",
                             "call range(i32 0, 2) i32 @llvm.ctpop.i32(i32 3)",
                             "extractelement <2 x i32> zeroinitializer, i32 2"})
    EXPECT_THAT(Interpreted(returning("i32", broken)).results(), ElementsAre(poison)) << broken;
  for (const char *kept : {"or disjoint i32 2, 1", "lshr exact i32 6, 1", "trunc nuw i64 3 to i32",
                           "select i1 true, i32 3, i32 poison"})
    EXPECT_THAT(Interpreted(returning("i32", kept)).results(), ElementsAre(3)) << kept;
}

TEST(LlvmIr, ACalleeChangesOnlyItsCopyOfAByvalArgument) {
  Interpreted call(R"(define internal i32 @take(ptr byval({i8, i32}) %pair) {
    %second = getelementptr i8, ptr %pair, i32 4
    %old = load i32, ptr %second
    store i32 0, ptr %second
    ret i32 %old
  }
  define i32 @f() {
    %pair = alloca {i8, i32}
    store {i8, i32} {i8 1, i32 20}, ptr %pair
    %once = call i32 @take(ptr byval({i8, i32}) %pair)
    %again = call i32 @take(ptr byval({i8, i32}) %pair)
    %sum = add i32 %once, %again
    ret i32 %sum
  })");
  EXPECT_THAT(call.results(), ElementsAre(40));
}

TEST(LlvmIr, AnEndlessLoopStopsAtTheFirstLimitThatItMeets) {
  auto stopWith = [](const char *body, const char *exit) {
    std::string text = formatv(R"(define void @f() {{
      %cell = alloca i32
      br label %loop
    loop:
      {0}
      br i1 true, label %loop, label %{1}
    done:
      ret void
    })",
                               body, exit);
    return stopOf(text, {.block = {4}});
  };
  EXPECT_THAT(stopWith("", "loop"), HasSubstr("a loop that has no exit"));
  EXPECT_THAT(stopWith("", "done"), HasSubstr("no end after 2000000 steps"));
  EXPECT_THAT(stopWith("store i32 1, ptr %cell", "done"), HasSubstr("no end after 1000000 stores"));
}

TEST(LlvmIr, ShuffledPoisonStaysInItsOwnElement) {
  Interpreted shifted(R"(define <3 x i32> @f(<3 x i32> %v) {
    %s = shufflevector <3 x i32> %v, <3 x i32> poison, <3 x i32> <i32 1, i32 2, i32 poison>
    %a = add <3 x i32> %v, %s
    ret <3 x i32> %a
  })",
                      given({1, 10, 100}));
  EXPECT_THAT(shifted.results(), ElementsAre(11, 110, poison));
}

TEST(LlvmIr, VectorsArePackedBitByBitLowestFirst) {
  Interpreted packed(R"(define {i12, i8} @f(<3 x i4> %v) {
    %cell = alloca i16
    store <3 x i4> %v, ptr %cell
    %byte = load i8, ptr %cell
    %bits = bitcast <3 x i4> %v to i12
    %first = insertvalue {i12, i8} poison, i12 %bits, 0
    %both = insertvalue {i12, i8} %first, i8 %byte, 1
    ret {i12, i8} %both
  })",
                     given({1, 2, 3}));
  EXPECT_THAT(packed.results(), ElementsAre(0x321, 0x21));
}

TEST(LlvmIr, ABranchOnDataBecomesASelect) {
  Interpreted choice(R"(define i32 @f(i1 %c, i32 %a, i32 %b) {
  entry:
    br i1 %c, label %then, label %join
  then:
    br label %join
  join:
    %r = phi i32 [%a, %then], [%b, %entry]
    ret i32 %r
  })");
  auto argument = [&](unsigned index) { return choice.launch->argument(index, 0); };
  EXPECT_EQ(choice.returned().bits, choice.terms.select(argument(0), argument(1), argument(2)));
}

constexpr const char *swappingLoop = R"(define i32 @f(i32 %n) {
entry:
  br label %loop
done:
  ret i32 %a
loop:
  %i = phi i32 [1, %entry], [%next, %loop]
  %a = phi i32 [7, %entry], [%b, %loop]
  %b = phi i32 [9, %entry], [%a, %loop]
  %next = add i32 %i, 1
  %more = icmp ult i32 %i, %n
  br i1 %more, label %loop, label %done
})";

TEST(LlvmIr, PhisMoveAtOnceAndEachLaneLeavesALoopInItsOwnTurn) {
  EXPECT_THAT(Interpreted(swappingLoop, counting({4})).resultsOfLanes(), ElementsAre(7, 9, 7, 9));
}

TEST(LlvmIr, ALoopOnDataNeedsConcreteInputs) {
  EXPECT_EQ(stopOf(swappingLoop), "concrete: the loop at line 12 depends on data");
}

TEST(LlvmIr, ADivisionByDataIsUndefinedForSomeInputs) {
  Interpreted division("define i32 @f(i32 %a) { %r = udiv i32 7, %a ret i32 %r }");
  EXPECT_EQ(division.run->undefinedIf,
            division.terms.eq(division.launch->argument(0, 0), division.terms.zero(32)));
  EXPECT_THAT(stopOf(returning("i32", "sdiv i32 -2147483648, -1")),
              StartsWith("fault: a division"));
}

TEST(LlvmIr, CallsSwitchesAndConstantTablesWorkTogether) {
  Interpreted lookup(R"(
    @table = internal addrspace(4) constant [2 x {i8, i32}] [{i8, i32} {i8 1, i32 20}, {i8, i32} {i8 3, i32 40}]
    define internal i32 @pick(i32 %key) {
      switch i32 %key, label %other [i32 1, label %known i32 2, label %known]
    known:
      %row = sub i32 %key, 1
      %at = getelementptr [2 x {i8, i32}], ptr addrspace(4) @table, i32 0, i32 %row, i32 1
      %value = load i32, ptr addrspace(4) %at
      ret i32 %value
    other:
      ret i32 5
    }
    define i32 @f(i32 %key) { %r = call i32 @pick(i32 %key) ret i32 %r })",
                     counting({3}));
  EXPECT_THAT(lookup.resultsOfLanes(), ElementsAre(20, 40, 5));
}

TEST(LlvmIr, ASignExtendedResultFillsItsWord) {
  EXPECT_THAT(Interpreted("define signext i8 @f() { ret i8 -2 }").results(),
              ElementsAre(0xfffffffe));
}

TEST(LlvmIr, WhatIsNotModelledIsNamedWithItsLine) {
  EXPECT_EQ(stopOf(returning("float", "call float @llvm.asin.f32(float 1.0)")),
            "undecided: llvm.asin.f32 is not modelled, at line 2");
  EXPECT_THAT(stopOf("define void @f() { call void @f() ret void }"), HasSubstr("recursive"));
  EXPECT_THAT(stopOf("define void @f(<100000 x i8> %v) { ret void }"),
              HasSubstr("more than 16384 elements"));
  EXPECT_THAT(stopOf("define void @f() { br label %a a: br label %a }"),
              StartsWith("undecided: no end"));
}

TEST(LlvmIr, APredicatedReductionEndsAtItsExplicitLength) {
  llvm::StringRef text = R"(define i32 @f(i32 %length) {
    %r = call i32 @llvm.vp.reduce.add(i32 10000, <4 x i32> <i32 1, i32 10, i32 100, i32 poison>,
                                      <4 x i1> <i1 1, i1 0, i1 1, i1 poison>, i32 %length)
    ret i32 %r
  })";
  EXPECT_THAT(Interpreted(text, given({0})).results(), ElementsAre(10000));
  EXPECT_THAT(Interpreted(text, given({3})).results(), ElementsAre(10101));
  EXPECT_TRUE(Interpreted(text, given({5})).run->undefinedIf.isTrue());
}

TEST(LlvmIr, AConstantExplicitLengthPastTheEndIsUndefinedToo) {
  std::string stop = stopOf(R"(define i32 @f() {
    %r = call i32 @llvm.vp.reduce.add(i32 0, <2 x i32> splat (i32 1), <2 x i1> splat (i1 1), i32 3)
    ret i32 %r
  })");
  EXPECT_THAT(stop, testing::HasSubstr("past the end of the vector"));
}

TEST(LlvmIr, OnlyTheSumOfAPartialReductionIsKnown) {
  auto program = [](llvm::StringRef use) {
    return R"(define i32 @f() {
      %p = call <2 x i32> @llvm.vector.partial.reduce.add(<2 x i32> <i32 100, i32 200>,
                                                          <4 x i32> <i32 1, i32 2, i32 3, i32 4>)
      %r = )" +
           use.str() + " ret i32 %r }";
  };
  EXPECT_THAT(Interpreted(program("call i32 @llvm.vector.reduce.add(<2 x i32> %p)")).results(),
              ElementsAre(310));
  EXPECT_THAT(stopOf(program("extractelement <2 x i32> %p, i32 0")),
              HasSubstr("undecided: a partial reduction"));
}

} // namespace
} // namespace lanecheck::test
