#include "oracles/machine/ptx/Convention.h"

#include "oracles/machine/ptx/Block.h"
#include "oracles/machine/ptx/ParameterLayout.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

namespace lanecheck::ptx {

static bool isExtended(const Parameter &parameter) {
  return parameter.extension != Parameter::Extension::None && !parameter.isVector;
}

unsigned strideOf(const Parameter &parameter) {
  unsigned bytes = llvm::PowerOf2Ceil(parameter.element.bytes());
  return isExtended(parameter) ? std::max(bytes, 4U) : bytes;
}

bool hasWidenedElements(const Parameter &parameter) {
  unsigned width = parameter.element.width;
  return parameter.isVector && (width < 8 || !llvm::isPowerOf2_32(width));
}

/// The size of a struct's member, which is also its alignment.
static unsigned memberSize(const Parameter &member) {
  return llvm::PowerOf2Ceil(llvm::divideCeil(member.element.width * member.length, 8));
}

llvm::SmallVector<unsigned, 4> resultOffsets(const Signature &signature) {
  llvm::SmallVector<unsigned, 4> offsets;
  unsigned end = 0;
  for (const Parameter &result : signature.results)
    end = offsets.emplace_back(llvm::alignTo(end, memberSize(result))) + memberSize(result);
  return offsets;
}

/// A launch may pass all arguments in one buffer, in which each has the alignment of its type.
static void requireKernelLayout(const Function &kernel, llvm::ArrayRef<Argument> arguments) {
  constexpr uint64_t maxAlignment = 128;
  uint64_t declared = 0, expected = 0;
  for (auto [argument, size, attributes] :
       llvm::zip(arguments, kernel.parameterSizes, kernel.parameterAttributes)) {
    const Parameter &parameter = argument.parameters.front();
    const std::optional<Parameter::Member> &member = argument.member();
    declared = llvm::alignTo(declared, std::min(attributes.alignment, maxAlignment));
    expected = llvm::alignTo(
        expected, std::min(member ? member->wholeAlignment : memberSize(parameter), maxAlignment));
    if (declared != expected)
      undecided("the parameter " + parameter.name + " is at byte " + llvm::Twine(declared) +
                " in the assembly and at byte " + llvm::Twine(expected) + " in the source");
    declared += size;
    expected += member ? member->wholeBytes : memberSize(parameter);
  }
}

Convention::Convention(Run &run, const Function &function)
    : run(run), function(function), signature(run.launch.signature),
      arguments(argumentsOf(signature)) {
  if (function.isKernel != signature.isKernel)
    undecided("'" + function.name + "' is a kernel only in the " +
              (function.isKernel ? "assembly" : "source"));
  if (function.argumentCount < arguments.size())
    undecided("'" + function.name + "' has " + llvm::Twine(function.argumentCount) +
              " parameters in the assembly and " + llvm::Twine(arguments.size()) +
              " in the source");
  if (function.resultCount != (signature.results.empty() ? 0 : 1))
    undecided("the results of '" + function.name + "' differ between assembly and source");
  if (function.isKernel)
    requireKernelLayout(function, arguments);
  else if (signature.isVisible && !function.isVisible)
    undecided("other modules can call '" + function.name + "' only in the source");
}

/// ptxas may join accesses, or pick their instructions, by what `.ptr` promises.
void Convention::checkPointee(unsigned argument, unsigned thread) const {
  const Parameter &parameter = arguments[argument].parameters.front();
  const std::optional<Pointee> &pointee =
      function.parameterAttributes[function.resultCount + argument].pointee;
  if (!pointee || !parameter.addressSpace)
    return;
  Term pointer = run.launch.argument(arguments[argument].first, thread);
  // A kernel's generic pointers are global.
  if (pointee->addressSpace && pointee->addressSpace != std::max(*parameter.addressSpace, 1U))
    fault("the .ptr of " + parameter.name + " names another state space than the source");
  if (pointee->alignment > parameter.alignment && pointer.value() % pointee->alignment != 0)
    fault("the .ptr of " + parameter.name + " promises an alignment of " +
          llvm::Twine(pointee->alignment) + ", and the source does not");
}

Term Convention::paddedElement(unsigned index, unsigned thread, unsigned element) {
  const Parameter &parameter = signature.parameters[index];
  unsigned width = 8 * strideOf(parameter);
  llvm::SmallVector<Term, 2> parts;
  if (element < parameter.length) {
    Term value = run.launch.argument(index, thread, element);
    if (parameter.addressSpace.value_or(0) != 0)
      value = run.terms.add(
          value, run.terms.constant(64, originOf(run.launch, run.launch.spaceOf(parameter))));
    // Unless the source looks at the address, which it takes for a generic one.
    if (parameter.addressSpace == constantSpace && run.launch.isLeastAligned())
      value = run.terms.bitOr(value, run.terms.constant(64, constantSpaceBit));
    if (value.width() == width)
      return value;
    if (parameter.extension != Parameter::Extension::None)
      return run.terms.extend(value, width, parameter.extension == Parameter::Extension::Sign);
    parts.push_back(value);
    width -= value.width();
  }
  Term &arbitrary = padding[{index, signature.isKernel ? 0 : thread, element}];
  if (!arbitrary)
    arbitrary = run.terms.undefined(width, "the unused bits of the argument " + parameter.name);
  parts.push_back(arbitrary);
  return run.terms.concat(parts);
}

Term Convention::loadArgument(unsigned argument, unsigned thread, unsigned offset, unsigned bytes) {
  if (argument >= arguments.size())
    return trailingArgument(run.terms, 8 * bytes);
  if (arguments[argument].member())
    return loadMembers(arguments[argument], thread, offset, bytes);
  checkPointee(argument, thread);
  return loadParameter(arguments[argument].first, thread, offset, bytes);
}

bool Convention::isWidened(unsigned argument) const {
  return argument < arguments.size() &&
         llvm::any_of(arguments[argument].parameters, hasWidenedElements);
}

Term Convention::loadMembers(const Argument &whole, unsigned thread, unsigned offset,
                             unsigned bytes) {
  llvm::SmallVector<Term, 16> parts;
  for (unsigned end = offset + bytes; offset < end; offset += parts.back().width() / 8) {
    const Parameter *after = llvm::partition_point(
        whole.parameters, [&](const Parameter &other) { return other.member->offset <= offset; });
    const Parameter &member = after == whole.parameters.begin() ? *after : after[-1];
    unsigned start = member.member->offset, stop = start + member.length * strideOf(member);
    if (start <= offset && offset < stop)
      parts.push_back(loadParameter(&member - signature.parameters.data(), thread, offset - start,
                                    std::min(end, stop) - offset));
    else
      parts.push_back(run.terms.undefined(8, "the padding after " + member.name));
  }
  return run.terms.concat(parts);
}

Term Convention::loadParameter(unsigned index, unsigned thread, unsigned offset, unsigned bytes) {
  unsigned stride = strideOf(signature.parameters[index]);
  llvm::SmallVector<Term, 16> parts;
  for (unsigned end = offset + bytes; offset < end;) {
    unsigned skipped = offset % stride;
    unsigned taken = std::min(stride - skipped, end - offset);
    Term element = paddedElement(index, thread, offset / stride);
    parts.push_back(run.terms.extract(element, 8 * skipped, 8 * taken));
    offset += taken;
  }
  return parts.size() == 1 ? parts.front() : run.terms.concat(parts);
}

void Convention::takeResults(unsigned thread, ParameterBytes &results) {
  for (auto [result, offset] : llvm::zip_equal(signature.results, resultOffsets(signature))) {
    unsigned width = result.element.width;
    if (isExtended(result))
      width = std::max(width, 32U);
    for (unsigned element = 0; element < result.length; ++element) {
      Term bits = results.load(run.terms, Term::boolean(true), offset + element * strideOf(result),
                               llvm::divideCeil(width, 8), "the result");
      run.returned[thread].push_back({run.terms.trunc(bits, width)});
    }
  }
}

} // namespace lanecheck::ptx
