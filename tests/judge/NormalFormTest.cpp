#include "oracles/judge/proof/NormalForm.h"
#include "oracles/terms/Evaluator.h"
#include "tests/terms/RandomTerms.h"

#include <gtest/gtest.h>

namespace lanecheck {
namespace {

TEST(NormalForm, SimplifyingAndNormalisingKeepEveryValue) {
  for (unsigned seed = 0; seed < 12'000; ++seed) {
    RandomTerms random(seed);
    random.hasFloats = seed % 3 == 0;
    random.hasOpaqueOps = seed % 4 == 0;
    Term term = random.folded(random.draw(random.anyWidth(), 4));
    Simplifier simplifier(random.terms);
    Term simple = simplifier.simplify(term), form = NormalForm(simplifier).of(simple);
    Evaluator evaluator({term, simple, form});
    for (unsigned round = 0; round < 12; ++round) {
      random.reroll();
      evaluator.run([&](Term variable) { return random.valueOf(variable); });
      for (size_t root : {1, 2})
        ASSERT_TRUE(evaluator.valueOfRoot(0) == evaluator.valueOfRoot(root))
            << "seed " << seed << ": " << toString(term, 8) << " became "
            << toString(root == 1 ? simple : form, 8);
    }
  }
}

class Forms : public testing::Test {
protected:
  using Step = std::function<Term(Term, Term)>;

  std::vector<Term> inputs(unsigned count, unsigned width) {
    std::vector<Term> variables(count);
    for (Term &variable : variables)
      variable = terms.variable(VariableKind::Input, width);
    return variables;
  }
  Step plain(Op op) {
    return [this, op](Term a, Term b) { return terms.binary(op, a, b); };
  }
  static Term sequence(llvm::ArrayRef<Term> elements, const Step &step) {
    return elements.size() == 1 ? elements[0]
                                : step(sequence(elements.drop_back(), step), elements.back());
  }
  static Term tree(llvm::ArrayRef<Term> elements, const Step &step) {
    size_t half = elements.size() / 2;
    return half ? step(tree(elements.drop_front(half), step), tree(elements.take_front(half), step))
                : elements[0];
  }
  Term formOf(Term term) { return normalForm.of(simplifier.simplify(term)); }

  TermBuilder terms;
  Simplifier simplifier{terms};
  NormalForm normalForm{simplifier};
};

TEST_F(Forms, ANarrowReductionInWideRegistersHasTheFormOfTheNarrowOne) {
  std::vector<Term> bytes = inputs(7, 8);
  for (Op op :
       {Op::Add, Op::Mul, Op::And, Op::Or, Op::Xor, Op::UMin, Op::UMax, Op::SMin, Op::SMax}) {
    std::vector<Term> registers = bytes;
    for (Term &value : registers)
      value = isIntegerMinMax(op) ? terms.extend(value, 32, op >= Op::SMin)
                                  : terms.concat({value, terms.undefined(24, "")});
    EXPECT_EQ(formOf(terms.trunc(tree(registers, plain(op)), 8)),
              formOf(sequence(bytes, plain(op))));
  }
}

TEST_F(Forms, ACarryChainHasTheFormOfTheWideSum) {
  for (auto [width, word] : {std::pair(64U, 32U), std::pair(128U, 32U), std::pair(128U, 64U)}) {
    auto byWords = [&](Term a, Term b) {
      std::vector<Term> words;
      Term carry = Term::boolean(false);
      for (unsigned lowest = 0; lowest < width; lowest += word) {
        Term x = terms.extract(a, lowest, word), y = terms.extract(b, lowest, word);
        words.push_back(terms.add(terms.add(x, y), terms.zext(carry, word)));
        carry = terms.carry(x, y, carry);
      }
      return terms.concat(words);
    };
    std::vector<Term> elements = inputs(9, width);
    EXPECT_EQ(formOf(tree(elements, byWords)), formOf(sequence(elements, plain(Op::Add))));
  }
}

TEST_F(Forms, AWideDotProductByWordsHasTheFormOfTheWideOne) {
  std::vector<Term> values = inputs(4, 64);
  auto word = [&](unsigned value, unsigned index) {
    return terms.extract(values[value], 32 * index, 32);
  };
  Term sum = terms.zero(64);
  for (unsigned first : {0, 2}) {
    sum = terms.add(sum,
                    terms.mul(terms.zext(word(first, 0), 64), terms.zext(word(first + 1, 0), 64)));
    Term crossed = terms.add(terms.mul(word(first, 0), word(first + 1, 1)),
                             terms.mul(word(first, 1), word(first + 1, 0)));
    sum = terms.insert(sum, 32, terms.add(terms.extract(sum, 32, 32), crossed));
  }
  EXPECT_EQ(formOf(sum),
            formOf(terms.add(terms.mul(values[0], values[1]), terms.mul(values[2], values[3]))));
}

TEST_F(Forms, RepeatsCountInASumAndNotInAMaximum) {
  std::vector<Term> elements = inputs(4, 32), repeated = elements;
  repeated.push_back(elements[1]);
  EXPECT_NE(formOf(tree(repeated, plain(Op::Add))), formOf(tree(elements, plain(Op::Add))));
  EXPECT_EQ(formOf(tree(repeated, plain(Op::SMax))), formOf(tree(elements, plain(Op::SMax))));
  EXPECT_EQ(formOf(tree(std::vector(64, elements[0]), plain(Op::Add))),
            formOf(terms.binary(Op::Shl, elements[0], terms.constant(32, 6))));
}

TEST_F(Forms, AMaximumAbsorbsASelectBetweenItsOwnParts) {
  std::vector<Term> elements = inputs(4, 32);
  Term whole = tree(elements, plain(Op::UMax)), either = terms.variable(VariableKind::Schedule, 1);
  auto joined = [&](Term arm) {
    return formOf(
        terms.binary(Op::UMax, whole,
                     terms.select(either, terms.binary(Op::UMax, elements[0], elements[3]), arm)));
  };
  EXPECT_EQ(joined(elements[1]), formOf(whole));
  EXPECT_NE(joined(inputs(1, 32)[0]), formOf(whole));
}

TEST_F(Forms, AChainThatIsMergedWithItsOwnLinkHasAForm) {
  std::vector<Term> bytes = inputs(2, 8);
  Term wide = terms.sext(terms.binary(Op::SMax, bytes[0], bytes[1]), 32);
  Term chain = simplifier.simplify(terms.binary(Op::SMax, wide, inputs(1, 32)[0]));
  simplifier.lastResort = [&](Term term) {
    return term == terms.sext(bytes[0], 32) ? wide : Term();
  };
  EXPECT_EQ(normalForm.of(chain).op(), Op::SMax);
}

TEST_F(Forms, FloatSumsInDifferentOrdersStayApart) {
  std::vector<Term> elements = inputs(4, 32);
  Step add = [&](Term a, Term b) { return terms.floatBinary(Op::FAdd, Format::F32, a, b); };
  EXPECT_NE(formOf(tree(elements, add)), formOf(sequence(elements, add)));
}

TEST(NormalForm, EndsWhenItsWorkIsUsedUp) {
  TermBuilder terms;
  Term chain = terms.variable(VariableKind::Input, 32);
  for (unsigned link = 0; link < 100; ++link)
    chain = terms.binary(Op::UMax, chain, terms.variable(VariableKind::Input, 32));
  auto normalise = [&](int64_t steps) {
    terms.allowWork(steps);
    Simplifier simplifier(terms);
    return NormalForm(simplifier).of(simplifier.simplify(chain));
  };
  EXPECT_THROW(normalise(100), TermError);
  EXPECT_EQ(normalise(10'000).operands().size(), 101U);
}

} // namespace
} // namespace lanecheck
