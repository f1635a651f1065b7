// What a function of LLVM IR takes and returns.
#include "oracles/reference/llvmir/LlvmDecoder.h"

#include "llvm/IR/DataLayout.h"

using llvm::Attribute;

namespace lanecheck::reference {
namespace {

Parameter parameterOf(llvm::Type *type, llvm::AttributeSet attributes, std::string name) {
  if (isFatPointer(type) || isBufferResource(type))
    undecided("a parameter that is a buffer resource is not modelled: pass its base and its size");
  Parameter parameter{std::move(name), scalarTypeOf(type), lengthOf(type), type->isVectorTy()};
  if (attributes.hasAttribute(Attribute::ZExt))
    parameter.extension = Parameter::Extension::Zero;
  if (attributes.hasAttribute(Attribute::SExt))
    parameter.extension = Parameter::Extension::Sign;
  parameter.isUniform = attributes.hasAttribute(Attribute::InReg);
  if (type->isPtrOrPtrVectorTy()) {
    if (type->isVectorTy())
      undecided("a parameter that is a vector of pointers is not modelled");
    parameter.addressSpace = type->getPointerAddressSpace();
    parameter.knownBytes =
        std::max(attributes.getDereferenceableBytes(), attributes.getDereferenceableOrNullBytes());
    parameter.alignment = attributes.getAlignment().valueOrOne().value();
    parameter.isNoAlias = attributes.hasAttribute(Attribute::NoAlias);
    parameter.mayBeNull =
        !attributes.hasAttribute(Attribute::NonNull) && !attributes.getDereferenceableBytes();
  }
  return parameter;
}

/// The type that is passed in memory, if the argument is the address of a copy of it. In a plain
/// function `byref` is no copy, but a pointer like any other.
llvm::Type *copiedTypeOf(const llvm::Argument &argument) {
  if (argument.hasByValAttr())
    return argument.getParamByValType();
  return argument.getParent()->hasKernelCallingConv() && argument.hasByRefAttr()
             ? argument.getParamByRefType()
             : nullptr;
}

void addMembers(const llvm::Argument &argument, const std::string &name,
                std::vector<Parameter> &parameters) {
  const llvm::DataLayout &layout = argument.getParent()->getDataLayout();
  llvm::Type *copied = copiedTypeOf(argument), *whole = copied ? copied : argument.getType();
  llvm::Align alignment = layout.getABITypeAlign(whole);
  if (copied)
    alignment = argument.getParamAlign().value_or(alignment);
  size_t first = parameters.size();
  forEachMember(whole, 0, layout, [&](llvm::Type *type, uint64_t offset) {
    unsigned index = checkedLength(parameters.size() - first);
    Parameter &member = parameters.emplace_back(parameterOf(
        type, {}, whole->isAggregateType() ? name + "." + std::to_string(index) : name));
    // The vendors lay these out in different ways.
    if (spaceNumbered(member.addressSpace.value_or(0)) != Space::Global ||
        (member.isVector && member.element.width != 8 * llvm::PowerOf2Ceil(member.element.bytes())))
      undecided("the layout of the parameter " + name + " is not modelled");
    member.isUniform = argument.hasInRegAttr();
    member.member = {index == 0, offset, layout.getTypeAllocSize(whole), alignment.value(),
                     copied != nullptr};
  });
  if (parameters.size() == first)
    undecided("the parameter " + name + " is empty, which is not modelled");
}

void addResults(llvm::Type *type, llvm::AttributeSet attributes, std::vector<Parameter> &results) {
  if (type->isPtrOrPtrVectorTy())
    undecided("a returned pointer is not modelled");
  if (type->isStructTy()) {
    for (llvm::Type *member : type->subtypes())
      addResults(member, attributes, results);
  } else if (type->isArrayTy()) {
    for (unsigned left = checkedLength(type->getArrayNumElements()); left > 0; --left)
      addResults(type->getArrayElementType(), attributes, results);
  } else if (!type->isVoidTy()) {
    results.push_back(parameterOf(type, attributes, "result"));
    checkedLength(results.size());
  }
}

} // namespace

std::vector<Parameter> parametersOf(const llvm::Function &function) {
  std::vector<Parameter> parameters;
  // `memory` may leave out the reads of what cannot change, so it tells only of the writes.
  llvm::ModRefInfo effects = function.getMemoryEffects().getModRef(llvm::IRMemLocation::ArgMem);
  for (const llvm::Argument &argument : function.args()) {
    std::string name =
        argument.hasName() ? argument.getName().str() : "arg" + std::to_string(argument.getArgNo());
    if (argument.getType()->isAggregateType() || copiedTypeOf(argument)) {
      addMembers(argument, name, parameters);
      continue;
    }
    if (argument.hasPassPointeeByValueCopyAttr())
      undecided("an inalloca or preallocated parameter is not modelled");
    Parameter &parameter = parameters.emplace_back(
        parameterOf(argument.getType(), argument.getAttributes(), std::move(name)));
    // Reads of constant memory do not count. 6 is AMDGPU's space of it with 32-bit addresses.
    parameter.mayBeRead = parameter.addressSpace == 4U || parameter.addressSpace == 6U ||
                          (!argument.hasAttribute(Attribute::ReadNone) &&
                           !argument.hasAttribute(Attribute::WriteOnly));
    parameter.mayBeWritten = isModSet(effects) && !argument.onlyReadsMemory();
  }
  return parameters;
}

std::vector<Parameter> resultsOf(const llvm::Function &function) {
  std::vector<Parameter> results;
  addResults(function.getReturnType(), function.getAttributes().getRetAttrs(), results);
  return results;
}

Slots LlvmDecoder::decodeArgument(llvm::Argument &argument, const Argument &given) {
  Slots value;
  for (auto [index, parameter] : llvm::enumerate(given.parameters)) {
    Slots elements = builder.argument(given.first + index, parameter);
    if (parameter.addressSpace)
      elements = pointersFrom(
          elements, llvm::PointerType::get(argument.getContext(), *parameter.addressSpace));
    value.append(elements);
  }
  llvm::Type *copied = copiedTypeOf(argument);
  if (!copied)
    return value;
  Slot copy = builder.variable(Opcode::Allocate, {.name = "a byval argument",
                                                  .space = Space::Private,
                                                  .size = given.member()->wholeBytes,
                                                  .isOutput = false});
  store(copy, copied, value, llvm::Align());
  return {copy};
}

} // namespace lanecheck::reference
