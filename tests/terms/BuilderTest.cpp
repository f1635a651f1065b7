#include "oracles/terms/Walk.h"
#include "tests/terms/RandomTerms.h"

#include "llvm/ADT/APFloat.h"

#include <gtest/gtest.h>

namespace lanecheck {
namespace {

TEST(Builder, FoldingKeepsEveryValue) {
  for (unsigned seed = 0; seed < 6000; ++seed) {
    RandomTerms random(seed);
    random.hasFloats = random.hasOpaqueOps = seed % 2;
    Term raw = random.draw(seed % 3 ? random.anyWidth() : 1, 4), folded = random.folded(raw);
    for (unsigned round = 0; round < 8; ++round) {
      random.reroll();
      ASSERT_TRUE(random.evaluate(raw) == random.evaluate(folded))
          << "seed " << seed << ": " << toString(raw) << " became " << toString(folded);
    }
  }
}

TEST(Builder, ConstantInputsGiveTheEvaluatorsConstant) {
  for (unsigned seed = 0; seed < 2000; ++seed) {
    RandomTerms random(seed);
    Term raw = random.draw(random.anyWidth(), 4);
    random.reroll();
    Term result = substitute(random.terms, raw, [&](Term term) {
      return term.op() == Op::Variable ? random.terms.constant(term.width(), random.valueOf(term))
                                       : Term();
    })[0];
    ASSERT_TRUE(result.is(random.evaluate(raw))) << "seed " << seed;
  }
}

TEST(Builder, EveryFoldOfThreePredicatesKeepsItsTruthTable) {
  TermBuilder terms;
  // Each term with its value on all eight inputs, one to a bit.
  std::vector<std::pair<Term, uint8_t>> known;
  for (uint8_t table : {0xaa, 0xcc, 0xf0}) {
    known.emplace_back(terms.variable(VariableKind::Input, 1), table);
    known.emplace_back(terms.bitNot(known.back().first), ~table);
  }
  for (unsigned level = 0; level < 2; ++level)
    for (auto earlier = known; auto [a, aTable] : earlier)
      for (auto [b, bTable] : earlier)
        known.insert(known.end(), {{terms.bitAnd(a, b), aTable & bTable},
                                   {terms.bitOr(a, b), aTable | bTable},
                                   {terms.bitXor(a, b), aTable ^ bTable}});
  llvm::DenseMap<Term, uint8_t> tables = {{Term::boolean(false), 0}, {Term::boolean(true), 0xff}};
  for (auto [term, table] : known)
    ASSERT_EQ(tables.try_emplace(term, table).first->second, table) << toString(term);
}

TEST(Builder, PackingAndUnpackingCancel) {
  TermBuilder terms;
  Term low = terms.variable(VariableKind::Input, 16),
       high = terms.variable(VariableKind::Input, 16);
  Term sixteen = terms.constant(32, 16);
  Term packed =
      terms.bitOr(terms.zext(low, 32), terms.binary(Op::Shl, terms.zext(high, 32), sixteen));
  EXPECT_EQ(terms.trunc(packed, 16), low);
  EXPECT_EQ(terms.binary(Op::AShr, packed, sixteen), terms.sext(high, 32));
}

TEST(Builder, GuardsThatSplitAtABranchJoinAgain) {
  TermBuilder terms;
  Term guard = terms.variable(VariableKind::Input, 1),
       taken = terms.variable(VariableKind::Input, 1);
  EXPECT_EQ(terms.bitOr(terms.bitAnd(guard, taken), terms.bitAnd(guard, terms.bitNot(taken))),
            guard);
}

TEST(Builder, FloatComparisonsAndClassesAgreeWithAPFloat) {
  RandomTerms random(1);
  TermBuilder &terms = random.terms;
  for (unsigned round = 0; round < 2000; ++round) {
    auto format = static_cast<Format>(1 + random.below(4));
    unsigned width = widthOf(format), predicate = random.below(16), classes = random.below(1024);
    Term a = terms.constant(width, random.value(width)),
         b = terms.constant(width, random.value(width));
    llvm::APFloat x(semanticsOf(format), toAPInt(a.value(), width));
    llvm::APFloat y(semanticsOf(format), toAPInt(b.value(), width));
    unsigned relation = x == y ? 1 : x > y ? 2 : x < y ? 4 : 8;
    ASSERT_EQ(terms.compare(static_cast<FloatPredicate>(predicate), format, a, b).isTrue(),
              (predicate & relation) != 0);
    ASSERT_EQ(terms.isInClass(format, a, classes).isTrue(), (x.classify() & classes) != 0);
  }
}

TEST(Builder, RefusesOperandsOfDifferentWidths) {
  TermBuilder terms;
  EXPECT_THROW(terms.add(terms.zero(8), terms.zero(16)), TermError);
  EXPECT_THROW(terms.extract(terms.zero(8), 4, 8), TermError);
}

} // namespace
} // namespace lanecheck
