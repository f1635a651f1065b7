#include "oracles/terms/BitLevel.h"

#include "oracles/terms/DecisionDiagrams.h"
#include "oracles/terms/Walk.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace lanecheck {
namespace {

/// Giving up then costs a fraction of an easy query to Z3.
constexpr uint32_t maxSteps = 65'000, maxStepsForTuples = 600'000;
constexpr size_t maxWays = 16, maxTerms = 1000;
/// The place of the predicates, which select among all the rest.
constexpr int topPlace = 4 * maxWidth;

/// The lowest bit first.
using Word = std::vector<Formula>;
using Slice = ArrayRef<Formula>;

/// A value that is selected is kept apart from its condition. A copy of the condition's diagram in
/// each bit would take quadratic time.
struct Way {
  Formula when;
  Word word;
};
/// On each input, exactly one of them applies.
using Ways = SmallVector<Way, 2>;

Ways always(Word word) { return {{Formula::True, std::move(word)}}; }
Ways always(Formula bit) { return always(Word{bit}); }

Word constantWord(unsigned width, Bits value) {
  Word word(width);
  for (auto [index, bit] : enumerate(word))
    bit = value >> index & 1 ? Formula::True : Formula::False;
  return word;
}

/// Circuits for integers and floats.
class Circuits : public DecisionDiagrams {
public:
  using DecisionDiagrams::DecisionDiagrams;

  Word select(Formula condition, Slice ifTrue, Slice ifFalse) {
    Word word(ifTrue.size());
    for (auto [bit, a, b] : zip_equal(word, ifTrue, ifFalse))
      bit = choose(condition, a, b);
    return word;
  }

  Ways branch(Formula condition, Slice ifTrue, Slice ifFalse) {
    return {{condition, ifTrue}, {negation(condition), ifFalse}};
  }

  /// Applies `op` to each combination of the operands' ways that can occur.
  Ways combine(ArrayRef<Ways> operands, function_ref<Ways(ArrayRef<Slice>)> op) {
    Ways result;
    SmallVector<Slice, 3> taken;
    auto visit = [&](auto &self, Formula when) -> void {
      if (when == Formula::False)
        return;
      if (taken.size() == operands.size()) {
        for (Way &way : op(taken))
          addWay(result, {both(when, way.when), std::move(way.word)});
        return;
      }
      for (const Way &way : operands[taken.size()]) {
        taken.push_back(way.word);
        self(self, both(when, way.when));
        taken.pop_back();
      }
    };
    visit(visit, Formula::True);
    return result;
  }

  Word inverted(Slice a) {
    Word word = a;
    for (Formula &bit : word)
      bit = negation(bit);
    return word;
  }

  Formula carryOut(Slice a, Slice b, Formula carry) {
    for (auto [x, y] : zip_equal(a, b))
      carry = choose(difference(x, y), carry, x);
    return carry;
  }

  Word sum(Slice a, Slice b, Formula carry) {
    Word word(a.size());
    for (auto [bit, x, y] : zip_equal(word, a, b)) {
      Formula differs = difference(x, y);
      bit = difference(differs, carry);
      carry = choose(differs, carry, x);
    }
    return word;
  }

  Formula isEqual(Slice a, Slice b) {
    Formula equal = Formula::True;
    for (auto [x, y] : zip_equal(a, b))
      equal = choose(difference(x, y), Formula::False, equal);
    return equal;
  }

  Formula isLess(Slice a, Slice b, bool isSigned) {
    Formula less = carryOut(inverted(a.drop_back()), b.drop_back(), Formula::False);
    return choose(difference(a.back(), b.back()), isSigned ? a.back() : b.back(), less);
  }

  Formula isZero(Slice a) { return isEqual(a, constantWord(a.size(), 0)); }

  Word bitwise(Op op, Slice a, Slice b) {
    Word word = a;
    for (auto [x, y] : zip_equal(word, b))
      x = op == Op::And ? both(x, y) : op == Op::Or ? either(x, y) : difference(x, y);
    return word;
  }

  Ways integerStep(Op op, Slice a, Slice b);

  Formula isNaN(Format format, Slice a) {
    return isLess(constantWord(a.size() - 1, infinityBits(format)), a.drop_back(),
                  /*isSigned=*/false);
  }
  Formula isSignalling(Format format, Slice a) {
    return both(isNaN(format, a), negation(a[fractionWidth(format) - 1]));
  }
  /// Of floats that are not NaN, with -0 below +0.
  Formula isBelow(Slice a, Slice b) {
    return choose(both(a.back(), b.back()), isLess(b, a, /*isSigned=*/true),
                  isLess(a, b, /*isSigned=*/true));
  }

private:
  void addWay(Ways &ways, Way added) {
    if (added.when == Formula::False)
      return;
    Way *joined = find_if(ways, [&](const Way &way) { return way.word == added.word; });
    if (joined == ways.end() && ways.size() < (added.word.size() == 1 ? 1 : maxWays))
      return ways.push_back(std::move(added));
    if (joined == ways.end())
      joined = &ways.back();
    *joined = {either(joined->when, added.when), select(added.when, added.word, joined->word)};
  }

  static Word shifted(Op op, Slice a, size_t amount) {
    Word word(a.size(), op == Op::AShr ? a.back() : Formula::False);
    if (amount < a.size() && op == Op::Shl)
      copy(a.drop_back(amount), word.begin() + amount);
    else if (amount < a.size())
      copy(a.drop_front(amount), word.begin());
    return word;
  }
};

Ways Circuits::integerStep(Op op, Slice a, Slice b) {
  Word word = a;
  switch (op) {
  case Op::Add:
    return always(sum(a, b, Formula::False));
  case Op::Sub:
    return always(sum(a, inverted(b), Formula::True));
  case Op::Mul:
    word = constantWord(a.size(), 0);
    for (auto [index, bit] : enumerate(b))
      if (bit != Formula::False)
        word = select(bit, sum(word, shifted(Op::Shl, a, index), Formula::False), word);
    return always(word);
  case Op::Shl:
  case Op::LShr:
  case Op::AShr:
    for (auto [index, bit] : enumerate(b))
      word = select(bit, shifted(op, word, size_t(1) << std::min<size_t>(index, 8)), word);
    return always(word);
  case Op::UMin:
  case Op::SMin:
    return branch(isLess(a, b, op == Op::SMin), a, b);
  case Op::UMax:
  case Op::SMax:
    return branch(isLess(a, b, op == Op::SMax), b, a);
  case Op::Eq:
    return always(isEqual(a, b));
  case Op::ULt:
  case Op::SLt:
    return always(isLess(a, b, op == Op::SLt));
  default:
    return always(bitwise(op, a, b));
  }
}

class Translation {
public:
  explicit Translation(const Question &question)
      : question(question), order(postOrder(question.goal, question.isLeaf)) {}

  Answer decide() {
    if (order.size() > maxTerms ||
        !all_of(order, [&](Term term) { return question.isFree(term) || hasCircuit(term); }))
      return {};
    placeTerms();
    if (question.isOfTuples)
      separateComponents();
    for (auto [index, term] : enumerate(order)) {
      Ways ways = question.isFree(term) ? always(freeBits(index)) : compute(index);
      values[term] = std::move(ways);
    }
    Formula goal = waysOf(question.goal)[0].word[0];
    if (goal == Formula::False)
      return {Answer::Kind::Never};
    return {Answer::Kind::Sometimes, modelOf(goal)};
  }

private:
  static bool hasCircuit(Term term) {
    Op op = term.op();
    if (op == Op::FConvert)
      return term.format() == Format::BF16 && resultFormatOf(term) == Format::F32;
    // The diagrams of a wide product are never small.
    if (op == Op::Mul)
      return term.width() <= 8 || (term.operands().size() == 2 && term.operand(1).isConstant() &&
                                   __builtin_popcountg(term.operand(1).value()) <= 4);
    return op <= Op::Sub || (op >= Op::And && op <= Op::Borrow) ||
           (op >= Op::Select && op <= Op::SignExtend) ||
           (op >= Op::FMinNum && op <= Op::FlushDenormal);
  }

  /// Diagrams stay small if bits that meet in a sum or a comparison are neighbours in the order. So
  /// each term's lowest bit gets a place from the term's last user.
  void placeTerms() {
    for (Term term : reverse(order)) {
      int place = term.width() == 1 ? 0 : places.lookup(term);
      if (term.op() == Op::Extract)
        place -= static_cast<int>(term.attributes().number);
      if (term.op() == Op::FConvert)
        place += static_cast<int>(term.width() - term.operand(0).width());
      for (Term operand : question.isFree(term) ? ArrayRef<Term>() : term.operands()) {
        places.try_emplace(operand, std::clamp(place, -topPlace / 2, topPlace / 2));
        place += term.op() == Op::Concat ? static_cast<int>(operand.width()) : 0;
      }
    }
  }

  /// Words that never meet go one after the other, so the sizes of their diagrams add up. Side by
  /// side, they would multiply.
  void separateComponents() {
    DenseMap<Term, unsigned> indices;
    IntEqClasses meeting(order.size());
    for (auto [index, term] : enumerate(order)) {
      indices[term] = index;
      for (Term operand : question.isFree(term) ? ArrayRef<Term>() : term.operands())
        if (!operand.isConstant() && operand.width() > 1)
          meeting.join(index, indices.at(operand));
    }
    for (auto [index, term] : enumerate(order))
      places[term] -= static_cast<int>(meeting.findLeader(index)) * 2 * topPlace;
  }

  uint32_t rankOf(size_t index, unsigned bit) const {
    Term term = order[index];
    int place = term.width() == 1 ? topPlace : places.lookup(term) + static_cast<int>(bit);
    return (place + 2 * topPlace * maxTerms) * order.size() + index + 1;
  }

  /// Bits that belong to this term alone.
  Word freeBits(size_t index) {
    Word word(order[index].width());
    for (auto [number, bit] : enumerate(word))
      bit = circuits.atom(rankOf(index, number));
    return word;
  }

  Ways waysOf(Term term) const {
    return term.isConstant() ? always(constantWord(term.width(), term.value())) : values.at(term);
  }

  Word newNaN(size_t index) {
    Word plain = constantWord(order[index].width(), quietNaNBits(resultFormatOf(order[index])));
    return question.wantsModel ? plain : circuits.bitwise(Op::Or, plain, freeBits(index));
  }

  Ways minOrMax(size_t index, Slice a, Slice b) {
    Op op = order[index].op();
    Format format = order[index].format();
    Formula aIsNaN = circuits.isNaN(format, a), bIsNaN = circuits.isNaN(format, b);
    Formula givesNaN = op == Op::FMinimum || op == Op::FMaximum ? circuits.either(aIsNaN, bIsNaN)
                                                                : circuits.both(aIsNaN, bIsNaN);
    if (op == Op::FMinNum || op == Op::FMaxNum)
      for (Slice operand : {a, b})
        givesNaN = circuits.either(givesNaN, circuits.isSignalling(format, operand));
    Formula prefersA = isFloatMin(op) ? circuits.isBelow(a, b) : circuits.isBelow(b, a);
    Formula takesA = circuits.either(bIsNaN, circuits.choose(aIsNaN, Formula::False, prefersA));
    return {{givesNaN, newNaN(index)},
            {circuits.choose(givesNaN, Formula::False, takesA), a},
            {circuits.negation(circuits.either(givesNaN, takesA)), b}};
  }

  Ways floatStep(size_t index, Slice a, Slice b) {
    Term term = order[index];
    Format format = term.format();
    Formula isNaN = circuits.isNaN(format, a);
    switch (term.op()) {
    case Op::IsNaN:
      return always(isNaN);
    case Op::Quiet:
      return circuits.branch(isNaN, newNaN(index), a);
    case Op::FConvert: {
      Word wide = constantWord(term.width() - a.size(), 0);
      append_range(wide, a);
      return circuits.branch(isNaN, newNaN(index), wide);
    }
    case Op::FlushDenormal: {
      Word zero = constantWord(a.size(), 0);
      zero.back() = a.back();
      Slice exponent = a.drop_back().drop_front(fractionWidth(format));
      return circuits.branch(circuits.isZero(exponent), zero, a);
    }
    case Op::FEq:
    case Op::FLt:
      break;
    default:
      return minOrMax(index, a, b);
    }
    Formula areZeros =
        circuits.both(circuits.isZero(a.drop_back()), circuits.isZero(b.drop_back()));
    Formula holds = term.op() == Op::FEq
                        ? circuits.either(areZeros, circuits.isEqual(a, b))
                        : circuits.choose(areZeros, Formula::False, circuits.isBelow(a, b));
    Formula isUnordered = circuits.either(isNaN, circuits.isNaN(format, b));
    return always(circuits.choose(isUnordered, Formula::False, holds));
  }

  Ways step(size_t index, ArrayRef<Slice> operands) {
    Term term = order[index];
    Word word = operands[0];
    switch (term.op()) {
    case Op::Carry:
      return always(circuits.carryOut(word, operands[1], operands[2][0]));
    case Op::Borrow:
      return always(circuits.carryOut(circuits.inverted(word), operands[1], operands[2][0]));
    case Op::Select:
      return circuits.branch(word[0], operands[1], operands[2]);
    case Op::Concat:
      append_range(word, operands[1]);
      return always(word);
    case Op::Extract:
      return always(operands[0].slice(term.attributes().number, term.width()).vec());
    case Op::SignExtend:
      word.resize(term.width(), operands[0].back());
      return always(word);
    default:
      return takesFloats(term.op()) ? floatStep(index, word, operands.back())
                                    : circuits.integerStep(term.op(), word, operands[1]);
    }
  }

  /// An op with any number of operands takes them two at a time. Its steps can share one NaN,
  /// since only the last one's can come out.
  Ways compute(size_t index) {
    Op op = order[index].op();
    bool takesThree = op == Op::Select || op == Op::Carry || op == Op::Borrow;
    ArrayRef<Term> rest = order[index].operands();
    SmallVector<Ways, 3> operands = {waysOf(rest.consume_front())};
    do {
      while (!rest.empty() && operands.size() < (takesThree ? 3 : 2))
        operands.push_back(waysOf(rest.consume_front()));
      operands = {
          circuits.combine(operands, [&](ArrayRef<Slice> words) { return step(index, words); })};
    } while (!rest.empty());
    return operands[0];
  }

  /// As many zeros as can be, from the highest bits down.
  DenseMap<Term, Bits> modelOf(Formula goal) const {
    DenseSet<uint32_t> setRanks;
    while (goal != Formula::True) {
      DecisionDiagrams::Decision root = circuits.rootOf(goal);
      if (root.ifFalse == Formula::False)
        setRanks.insert(root.rank);
      goal = root.ifFalse == Formula::False ? root.ifTrue : root.ifFalse;
    }
    DenseMap<Term, Bits> model;
    for (auto [index, term] : enumerate(order))
      for (unsigned bit = 0; bit < term.width() && question.isFree(term); ++bit)
        model[term] |= Bits(setRanks.contains(rankOf(index, bit))) << bit;
    return model;
  }

  const Question &question;
  const std::vector<Term> order;
  Circuits circuits{question.isOfTuples ? maxStepsForTuples : maxSteps};
  DenseMap<Term, int> places;
  DenseMap<Term, Ways> values;
};

} // namespace

Answer decideBitByBit(const Question &question) {
  try {
    return Translation(question).decide();
  } catch (const DecisionDiagrams::TooLarge &) {
    return {};
  }
}

} // namespace lanecheck
