#include "harness/hardware/Caller.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <numeric>

using namespace llvm;

namespace lanecheck::hardware {
namespace {

/// `.param .align 4 .b8 f_param_0[12]`, in pieces.
struct Declaration {
  StringRef type, dimensions;
  /// 0 for a scalar, which is accessed whole.
  uint64_t alignment = 0;
};

std::vector<Declaration> declarationsOf(const ptx::Function &function) {
  std::vector<Declaration> declarations;
  for (StringRef text : drop_begin(split(function.text.split('{').first, ".param"))) {
    auto [type, name] = text.take_front(text.find_first_of(",)")).trim().rsplit(' ');
    Declaration &declaration = declarations.emplace_back(
        Declaration{type, name.drop_until([](char letter) { return letter == '['; })});
    if (type.consume_front(".align "))
      type.consumeInteger(10, declaration.alignment);
  }
  return declarations;
}

} // namespace

std::string callerOf(const ptx::Function &function, ArrayRef<CallerBuffer> buffers) {
  // PTX wants nothing but the accesses to parameters next to a call.
  std::string fetching, passing, collecting, storing;
  SmallVector<std::string> kernelParameters, results, arguments;
  std::vector<Declaration> declarations = declarationsOf(function);
  for (auto [index, declaration, buffer] : enumerate(declarations, buffers)) {
    bool isResult = index < function.resultCount;
    kernelParameters.push_back(formatv(".param .u64 buffer{0}", index));
    (isResult ? results : arguments).push_back(formatv("passed{0}", index));
    fetching += formatv("  .param {1} passed{0}{2};\n"
                        "  .reg .b64 %own{0};\n"
                        "  ld.param.u64 %own{0}, [buffer{0}];\n"
                        "  mad.wide.u32 %own{0}, %thread, {3}, %own{0};\n",
                        index, declaration.type, declaration.dimensions, buffer.stride);
    if (buffer.passesAddress) {
      passing += formatv("  st.param.b64 [passed{0}], %own{0};\n", index);
      continue;
    }
    uint64_t bytes = std::gcd(std::gcd(declaration.alignment, buffer.stride), uint64_t(8));
    for (uint64_t offset = 0; offset < buffer.stride; offset += bytes) {
      std::string value = formatv("%value{0}_{1}", index, offset);
      std::string own = formatv("[%own{0}+{1}]", index, offset);
      std::string passed = formatv("[passed{0}+{1}]", index, offset);
      fetching += formatv("  .reg .b{0} {1};\n", std::max<uint64_t>(16, 8 * bytes), value);
      (isResult ? collecting : fetching) +=
          formatv("  ld{0}.b{1} {2}, {3};\n", isResult ? ".param" : "", 8 * bytes, value,
                  isResult ? passed : own);
      (isResult ? storing : passing) +=
          formatv("  st{0}.b{1} {2}, {3};\n", isResult ? "" : ".param", 8 * bytes,
                  isResult ? own : passed, value);
    }
  }
  std::string call =
      formatv("  call.uni {0}{1}, ({2});\n", results.empty() ? "" : "(" + results.front() + "), ",
              function.name, join(arguments, ", "));
  return formatv("\n.visible .entry {0}(\n  {1})\n", callerName, join(kernelParameters, ", "))
             .str() +
         "{\n  .reg .b32 %thread;\n  mov.u32 %thread, %tid.x;\n" + fetching + passing + call +
         collecting + storing + "  ret;\n}\n";
}

} // namespace lanecheck::hardware
