#include "tests/ptx/Snippet.h"

namespace lanecheck::test {
namespace {

using testing::HasSubstr;

using PtxParser = Snippet;

llvm::Expected<std::unique_ptr<Assembly>> parse(llvm::StringRef text) {
  return parsePtx(llvm::MemoryBufferRef(text, "in.ptx"), llvm::cantFail(Target::parse("sm_90")));
}

std::string errorOf(llvm::StringRef text) { return llvm::toString(parse(text).takeError()); }

constexpr llvm::StringLiteral debugModule = R"(// A comment.
.version 8.3
.target sm_90, debug
.address_size 64
.extern .func (.param .b32 r) elsewhere(.param .b64 a) .noreturn;
.global .attribute(.managed) .align 8 .u64 pointers[2] = {generic(pointers)+8, 0};
.visible .entry first(.param .u64 .ptr .global .align 1 p) .reqntid 32, 1, 1 .pragma "x";
{ /* two
     lines */
  .loc 1 3 5, function_name $L__name, inlined_at 1 6 41
  ret;
}
.weak .func second() {}
.file 1 "a;{.cu"
.section .debug_str { $L__name: .b8 102,0 }
)";

TEST_F(PtxParser, FindsTheFunctionsThatHaveABody) {
  auto assembly = llvm::cantFail(parse(debugModule));
  EXPECT_NE(assembly->find("first"), nullptr);
  EXPECT_EQ(assembly->find("elsewhere"), nullptr);
  EXPECT_EQ(assembly->textOf("second"), ".weak .func second() {}");
}

TEST_F(PtxParser, EveryPrefixOfAModuleParsesOrGetsADiagnostic) {
  for (size_t size = 0; size < debugModule.size(); ++size)
    EXPECT_THAT(errorOf(debugModule.take_front(size)),
                testing::MatchesRegex("(in.ptx:[0-9]+:[0-9]+: error: .+)?"));
}

TEST_F(PtxParser, ADiagnosticHasItsLineAndColumn) {
  EXPECT_EQ(errorOf(".entry f() {\r\n  .reg .b32 %r<2>;\r\n  mov.b32 %r2, 0;\r\n}"),
            "in.ptx:3:11: error: the register '%r2' is not declared");
}

TEST_F(PtxParser, BrokenStatementsAreErrors) {
  auto errorIn = [](const std::string &body) {
    return errorOf(".entry f() { .reg .b32 a; " + body + " }");
  };
  EXPECT_THAT(errorIn("bra nowhere;"), HasSubstr("the label 'nowhere' is not defined"));
  EXPECT_THAT(errorIn("l: l: ret;"), HasSubstr("defined twice"));
  EXPECT_THAT(errorIn("add.s32 a, a;"), HasSubstr("'add.s32' needs 3 operands"));
  EXPECT_THAT(errorIn("ld.b32 a, a;"), HasSubstr("expected an address"));
  EXPECT_THAT(errorIn("mov.b32 a, 0f12;"), HasSubstr("is not a number"));
  EXPECT_THAT(errorIn("mov.b32 a, 1"), HasSubstr("expected ';'"));
  EXPECT_THAT(errorIn(".reg .b32 %r<99999999999>;"), HasSubstr("more than"));
  EXPECT_THAT(errorIn(std::string(1000, '{')), HasSubstr("scopes nest"));
}

TEST_F(PtxParser, InlineAssemblyScopesHaveTheirOwnRegistersAndLabels) {
  std::string addOne = "{ .reg.b32 %t; mov.b32 %t, 1; bra skip; mov.b32 %t, 50;"
                       "skip: add.s32 %out, %out, %t; }";
  EXPECT_EQ(valuesOf("mov.b32 %out, 0;" + addOne + addOne + "add.s32 %out, %out, %t;"),
            each([](unsigned lane) { return lane + 2; }));
}

TEST_F(PtxParser, IntegersComeInFourBases) {
  EXPECT_EQ(valueOf("mad.lo.s32 %r0, 0b11, 010, 0x10U; add.s32 %out, %r0, WARP_SZ;"), 72U);
}

TEST_F(PtxParser, AnUnknownParameterTypeStopsOnlyItsOwnFunction) {
  EXPECT_EQ(stopOf("", {.module = ".entry other(.param .u24 p) { ret; }"}), "finished");
  EXPECT_THAT(stopOf(".param .u24 p;"), HasSubstr("the parameter type .u24 at line 1"));
}

} // namespace
} // namespace lanecheck::test
