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

Convention::Convention(Run &run, const Function &function)
    : run(run), signature(run.launch.signature) {
  if (function.isKernel != signature.isKernel)
    undecided("'" + function.name + "' is a kernel only in the " +
              (function.isKernel ? "assembly" : "source"));
  if (function.argumentCount != signature.parameters.size())
    undecided("'" + function.name + "' has " + llvm::Twine(function.argumentCount) +
              " parameters in the assembly and " + llvm::Twine(signature.parameters.size()) +
              " in the source");
  if (function.resultCount != (signature.results.empty() ? 0 : 1))
    undecided("the results of '" + function.name + "' differ between assembly and source");
}

Term Convention::paddedElement(unsigned argument, unsigned thread, unsigned element) {
  const Parameter &parameter = signature.parameters[argument];
  unsigned width = 8 * strideOf(parameter);
  llvm::SmallVector<Term, 2> parts;
  if (element < parameter.length) {
    Term value = run.launch.argument(argument, thread, element);
    // Unless the source looks at the address, which it takes for a generic one.
    constexpr unsigned constantSpace = 4;
    if (parameter.addressSpace == constantSpace && run.launch.isLeastAligned())
      value = run.terms.bitOr(value, run.terms.constant(64, constantSpaceBit));
    if (value.width() == width)
      return value;
    if (parameter.extension != Parameter::Extension::None)
      return run.terms.extend(value, width, parameter.extension == Parameter::Extension::Sign);
    parts.push_back(value);
    width -= value.width();
  }
  Term &arbitrary = padding[{argument, signature.isKernel ? 0 : thread, element}];
  if (!arbitrary)
    arbitrary = run.terms.undefined(width, "the unused bits of the argument " + parameter.name);
  parts.push_back(arbitrary);
  return run.terms.concat(parts);
}

Term Convention::loadArgument(unsigned argument, unsigned thread, unsigned offset, unsigned bytes) {
  unsigned stride = strideOf(signature.parameters[argument]);
  llvm::SmallVector<Term, 16> parts;
  for (unsigned end = offset + bytes; offset < end;) {
    unsigned skipped = offset % stride;
    unsigned taken = std::min(stride - skipped, end - offset);
    Term element = paddedElement(argument, thread, offset / stride);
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
