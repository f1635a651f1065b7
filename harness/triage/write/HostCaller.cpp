#include "harness/triage/write/HostCaller.h"

#include "oracles/judge/InputText.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;

namespace lanecheck {

static bool isPlainValue(Type *type) {
  return (type->isIntOrIntVectorTy() || type->isFPOrFPVectorTy()) &&
         type->getScalarSizeInBits() <= 64;
}

static bool meansTheSameOnAnyHost(const Module &module) {
  auto leavesChoice = [](const Instruction &instruction) {
    return isa<FreezeInst>(instruction) ||
           (isa<FPMathOperator>(instruction) && instruction.getFastMathFlags().any());
  };
  return module.global_empty() && none_of(module, [&](const Function &function) {
           return function.isTargetIntrinsic() || any_of(instructions(function), leavesChoice);
         });
}

static Constant *argumentFor(Type *type, const Parameter &parameter, unsigned lane,
                             const Launch::InputValues &values) {
  SmallVector<Constant *> elements;
  for (unsigned index = 0; index < parameter.length; ++index) {
    Input input = {parameter.name, parameter.isUniform ? std::nullopt : std::optional(lane),
                   parameter.isVector ? std::optional<uint64_t>(index) : std::nullopt};
    input.type = parameter.element;
    APInt bits = APInt(64, static_cast<uint64_t>(values(input, 0))).trunc(input.type.width);
    elements.push_back(ConstantExpr::getBitCast(ConstantInt::get(type->getContext(), bits),
                                                type->getScalarType()));
  }
  return parameter.isVector ? ConstantVector::get(elements) : elements.front();
}

std::optional<std::string> hostCallerOf(const Exhibit &exhibit, const Signature &signature) {
  if (exhibit.before.language != Language::LlvmIr || exhibit.outputLanguage != Language::LlvmIr ||
      !exhibit.trailAfter || exhibit.judgement.isLeftOpen || signature.isKernel ||
      signature.floatMode != FloatMode())
    return std::nullopt;
  LLVMContext context;
  SMDiagnostic error;
  std::unique_ptr<Module> before = parseIR({exhibit.before.text, "before"}, error, context),
                          after = parseIR({exhibit.output, "after"}, error, context);
  auto values = expectedToOptional(parseInput(exhibit.judgement.input));
  Function *original = before ? before->getFunction(signature.name) : nullptr;
  if (!original || !after || !values || !meansTheSameOnAnyHost(*before) ||
      !meansTheSameOnAnyHost(*after) ||
      !all_of(original->getFunctionType()->subtypes(), isPlainValue) ||
      original->arg_size() != signature.parameters.size())
    return std::nullopt;

  Module module("main", context);
  IRBuilder<> builder(context);
  Function *main = Function::Create(FunctionType::get(builder.getInt32Ty(), false),
                                    GlobalValue::ExternalLinkage, "main", module);
  builder.SetInsertPoint(BasicBlock::Create(context, "", main));
  SmallVector<llvm::Value *> arguments;
  for (auto [argument, parameter] : zip_equal(original->args(), signature.parameters))
    arguments.push_back(
        argumentFor(argument.getType(), parameter, exhibit.trailAfter->lane.value_or(0), *values));
  CallInst *result = builder.CreateCall(
      module.getOrInsertFunction(signature.name, original->getFunctionType()), arguments);
  result->setAttributes(original->getAttributes().removeFnAttributes(context));

  FunctionCallee print = module.getOrInsertFunction(
      "printf", FunctionType::get(builder.getInt32Ty(), {builder.getPtrTy()}, /*isVarArg=*/true));
  llvm::Value *format = builder.CreateGlobalString(" 0x%llx", "format");
  auto *vector = dyn_cast<FixedVectorType>(result->getType());
  for (unsigned index = 0; index < (vector ? vector->getNumElements() : 1); ++index) {
    llvm::Value *element = vector ? builder.CreateExtractElement(result, index) : result;
    llvm::Value *bits = builder.CreateBitCast(
        element, builder.getIntNTy(element->getType()->getScalarSizeInBits()));
    builder.CreateCall(print, {format, builder.CreateZExt(bits, builder.getInt64Ty())});
  }
  builder.CreateRet(builder.getInt32(0));
  std::string text;
  raw_string_ostream(text) << module;
  return text;
}

} // namespace lanecheck
