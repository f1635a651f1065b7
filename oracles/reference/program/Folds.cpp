#include "oracles/reference/program/Folds.h"

#include "oracles/reference/program/Arithmetic.h"

#include "llvm/ADT/STLExtras.h"

using llvm::ArrayRef;

namespace lanecheck::reference {

static Tuple bitsOf(ArrayRef<Value> values) {
  return Tuple(llvm::map_range(values, [](const Value &value) { return value.bits; }));
}

static llvm::SmallVector<Value, 4> valuesOf(ArrayRef<Term> tuple) {
  return llvm::SmallVector<Value, 4>(llvm::map_range(tuple, [](Term bits) { return Value{bits}; }));
}

static bool isPlainConstant(const Value &value) {
  return value.bits.isConstant() && value.poison.isFalse();
}

/// The body has no loop and no effect, so every block is run, and the guards select among them.
Folds::Values Folds::apply(const FoldCombiner &combiner, ArrayRef<Value> left,
                           ArrayRef<Value> right) {
  const Program &body = *combiner.body;
  std::vector<Register> registers(body.slotCount);
  for (const Program::Constant &constant : body.constants)
    registers[constant.slot] = {
        {terms.constant(constant.type.width, constant.value), Term::boolean(constant.isPoison)}};
  for (const Program::Argument &argument : body.arguments)
    registers[argument.slot] = {argument.parameter < left.size()
                                    ? left[argument.parameter]
                                    : right[argument.parameter - left.size()]};
  auto read = [&](ArrayRef<Slot> slots) {
    return llvm::SmallVector<Register, 4>(
        llvm::map_range(slots, [&](Slot slot) { return registers[slot]; }));
  };

  llvm::SmallVector<Term> guards(body.blocks.size(), Term::boolean(false));
  guards[0] = Term::boolean(true);
  Term poison = Term::boolean(false);
  for (auto [block, guard] : llvm::zip_equal(body.blocks, guards)) {
    if (guard.isFalse())
      continue;
    for (const Instruction &instruction : block.instructions)
      registers[instruction.result] = arithmetic.evaluate(instruction, read(instruction.operands));
    Register condition =
        block.edges.size() == 2 ? registers[block.condition] : Register{{Term::boolean(true)}};
    poison = arithmetic.either(poison, terms.bitAnd(guard, condition.poison));
    for (auto [index, edge] : llvm::enumerate(block.edges)) {
      Term taken = terms.bitAnd(guard, index ? terms.bitNot(condition.bits) : condition.bits);
      Term &arrived = guards[edge.target];
      for (auto [slot, value] :
           llvm::zip(body.blocks[edge.target].parameters, read(edge.arguments)))
        registers[slot] =
            arrived.isFalse() ? value : arithmetic.select(taken, value, registers[slot]);
      arrived = terms.bitOr(arrived, taken);
    }
  }
  Values results;
  for (const Register &result : read(body.results))
    results.push_back({result.bits, arithmetic.either(result.poison, poison)});
  return results;
}

Term Folds::holdsNaN(const FoldCombiner &combiner, ArrayRef<Term> tuple) {
  Term any = Term::boolean(false);
  for (auto [type, value] : llvm::zip_equal(combiner.types, tuple))
    if (type.isFloat())
      any = terms.bitOr(any, terms.isNaN(type.format, value));
  return any;
}

Folds::Laws Folds::lawsOf(const FoldCombiner &combiner, const Combiner &step) {
  auto areEqual = [&](Term a, Term b, Term assumed) { return areEqualWhere(terms, a, b, assumed); };
  auto holdsIn = [&](Domain domain) {
    return (!step.mayCommute || commutes(terms, step, domain, areEqual)) &&
           isAssociative(terms, step, domain, areEqual);
  };
  auto hasNoNaN = [&](ArrayRef<Term> tuple) { return terms.bitNot(holdsNaN(combiner, tuple)); };
  if (holdsIn([](ArrayRef<Term>) { return Term::boolean(true); }))
    return Laws::Always;
  return !hasNoNaN(step.left).isTrue() && holdsIn(hasNoNaN) ? Laws::WithoutNaNs : Laws::Unknown;
}

Folds::Study &Folds::studyOf(unsigned number) {
  if (auto known = studies.find(number); known != studies.end())
    return known->second;
  const FoldCombiner &combiner = program.combiners[number];
  Combiner step{.mayCommute = combiner.mayCommute};
  for (Tuple *operand : {&step.left, &step.right})
    for (ScalarType type : combiner.types)
      operand->push_back(terms.variable(VariableKind::Input, type.width));
  Values results = apply(combiner, valuesOf(step.left), valuesOf(step.right));
  step.results = bitsOf(results);
  // Whether `nsw` and the like hold depends on the tree.
  bool makesPoison =
      llvm::any_of(results, [](const Value &result) { return !result.poison.isFalse(); });
  Laws laws = makesPoison ? Laws::Unknown : lawsOf(combiner, step);
  // Lowered IR that still has the source's op must give the source's term.
  auto isSame = [&](const Combiner &other) {
    return run.memory.side() == Memory::Side::Emitted && other.mayCommute == step.mayCommute &&
           llvm::equal(other.left, step.left,
                       [](Term a, Term b) { return a.width() == b.width(); }) &&
           other.apply(terms, step.left, step.right) == step.results;
  };
  size_t index = llvm::find_if(terms.combiners, isSame) - terms.combiners.begin();
  if (index == terms.combiners.size())
    terms.combiners.push_back(std::move(step));

  auto onConstants = [this, &combiner](const Tuple &left, const Tuple &right) {
    Values combined = apply(combiner, valuesOf(left), valuesOf(right));
    return llvm::all_of(combined, isPlainConstant) ? bitsOf(combined) : Tuple();
  };
  return studies
      .try_emplace(number, combiner, index, laws, TreeAgreement(onConstants, combiner.mayCommute))
      .first->second;
}

Folds::Sequence Folds::extended(unsigned number, const Sequence *before, ArrayRef<Value> element) {
  Study &study = studyOf(number);
  Tuple bits = bitsOf(element);
  Sequence sequence{&study,
                    before ? apply(study.combiner, before->inOrder, element) : Values(element)};
  Term &escapes = sequence.escapesLaws = before ? before->escapesLaws : Term::boolean(false);
  if (study.laws != Laws::Always)
    escapes =
        arithmetic.either(escapes, study.laws == Laws::WithoutNaNs ? holdsNaN(study.combiner, bits)
                                                                   : Term::boolean(true));
  for (const Value &value : element)
    escapes = arithmetic.either(escapes, value.poison);

  if (llvm::all_of(element, isPlainConstant) && (!before || before->constants))
    sequence.constants = study.agreement.extend(before ? before->constants : std::nullopt, bits);
  llvm::SmallVector<Term> operands = {escapes, before ? before->term : Term::boolean(false)};
  llvm::append_range(operands, bits);
  sequence.term = terms.build(Op::Sequence, 1, operands, {.number = study.index});
  return sequence;
}

Value Folds::resultOf(const Sequence &sequence, unsigned component) {
  Value result = sequence.inOrder[component];
  Study &study = *sequence.study;
  bool isSingle = sequence.term.operand(1).isConstant();
  if (isSingle || (sequence.constants && (sequence.escapesLaws.isFalse() ||
                                          study.agreement.holdsFor(*sequence.constants))))
    return result;
  result.bits = terms.build(Op::AnyTree, result.bits.width(), {result.bits, sequence.term},
                            {.number = component});
  // A proof takes another tree than this one, and so cannot count on its poison.
  if (study.laws != Laws::Always && !run.launch.isConcrete())
    result.poison = Term::boolean(false);
  return result;
}

Value Folds::evaluate(Meaning meaning, ArrayRef<Value> operands) {
  if (meaning.opcode == Opcode::ReduceWorkgroup) {
    Sequence all = extended(meaning.number, nullptr, operands[0]);
    for (const Value &element : operands.drop_front())
      all = extended(meaning.number, &all, element);
    return resultOf(all, 0);
  }
  auto sequenceIn = [&](const Value &held) {
    return &sequences[concrete(held.bits, "which fold goes on")];
  };
  if (meaning.step == Op::AnyTree)
    return resultOf(*sequenceIn(operands[0]), meaning.number);
  size_t arity = program.combiners[meaning.number].types.size();
  sequences.push_back(extended(meaning.number,
                               operands.size() > arity ? sequenceIn(operands[0]) : nullptr,
                               operands.take_back(arity)));
  return {terms.constant(wordType.width, sequences.size() - 1)};
}

} // namespace lanecheck::reference
