#include "oracles/machine/ptx/Program.h"

#include "oracles/machine/ptx/Semantics.h"
#include "oracles/simt/Stop.h"

#include "llvm/ADT/STLExtras.h"

namespace lanecheck::ptx {
namespace {

using Kind = Operand::Kind;

class Expander {
public:
  explicit Expander(Program &program) : program(program) {}

  /// Appends the function's steps, and returns where it starts. `slots` are those of its results
  /// and arguments, if it has a caller.
  unsigned expand(const Function &function, llvm::ArrayRef<unsigned> slots, unsigned returnTo) {
    size_t count = function.instructions.size();
    if (program.steps.size() + count > Program::maxSteps ||
        program.slotSizes.size() + function.parameterSizes.size() > Program::maxSteps ||
        program.registerCount + function.registerCount > Program::maxRegisters)
      undecided("the function is too large once its calls are expanded");
    unsigned frame = addFrame(function, slots);
    unsigned first = program.steps.size();
    program.steps.resize(first + count);
    auto positionOf = [&](size_t index) -> unsigned {
      return index < count ? first + index : returnTo;
    };

    callStack.push_back(&function);
    for (auto [index, instruction] : llvm::enumerate(function.instructions)) {
      Step step{&instruction, frame, positionOf(index + 1)};
      const Form &form = *instruction.form;
      program.hasFusableProducts |= isFusableProduct(form);
      if (form.is(Control::Branch)) {
        step.targets = {positionOf(instruction.operands[0].index)};
      } else if (form.is(Control::IndexedBranch)) {
        for (const Operand &label : instruction.operands[1].elements)
          if (label.kind == Kind::Label)
            step.targets.push_back(positionOf(label.index));
      } else if (form.is(Control::Return)) {
        step.targets = {returnTo};
      } else if (form.is(Control::Exit)) {
        step.targets = {Step::end};
      } else if (form.is(Control::Call)) {
        expandCall(step);
      }
      if (!step.targets.empty() && !instruction.predicate)
        step.next = Step::end;
      program.steps[first + index] = std::move(step);
    }
    callStack.pop_back();
    return positionOf(0);
  }

private:
  unsigned addFrame(const Function &function, llvm::ArrayRef<unsigned> slots) {
    Frame frame{&function, program.registerCount, {slots.begin(), slots.end()}};
    program.registerCount += function.registerCount;
    for (uint32_t size : llvm::drop_begin(function.parameterSizes, slots.size())) {
      frame.slots.push_back(program.slotSizes.size());
      program.slotSizes.push_back(size);
    }
    program.frames.push_back(std::move(frame));
    return program.frames.size() - 1;
  }

  void expandCall(Step &step) {
    CallOperands call(*step.instruction);
    auto defined = program.module.functions.find(call.callee);
    const Function *callee = defined == program.module.functions.end()
                                 ? findLibraryFunction(call.callee)
                                 : &defined->second;
    if (!callee || callee->isKernel || !callee->refusal.empty() ||
        llvm::is_contained(callStack, callee) || callStack.size() > Program::maxCallDepth ||
        call.results.size() != callee->resultCount ||
        call.arguments.size() != callee->argumentCount)
      return;
    llvm::SmallVector<unsigned, 8> slots;
    for (const Operand &operand : llvm::concat<const Operand>(call.results, call.arguments)) {
      if (operand.kind != Kind::Parameter)
        return;
      slots.push_back(program.frames[step.frame].slots[operand.index]);
    }
    step.targets = {expand(*callee, slots, step.next)};
  }

  Program &program;
  llvm::SmallVector<const Function *, 8> callStack;
};

} // namespace

CallOperands::CallOperands(const Instruction &call) {
  llvm::ArrayRef<Operand> rest = call.operands;
  if (rest.size() > 1 && rest.front().kind == Kind::List)
    results = rest.consume_front().elements;
  callee = rest.consume_front().text;
  if (!rest.empty())
    arguments = rest.front().elements;
}

Program::Program(const Module &module, const Function &entry) : module(module), entry(entry) {
  Expander(*this).expand(entry, /*slots=*/{}, /*returnTo=*/Step::end);
  orderSteps(steps);
}

} // namespace lanecheck::ptx
