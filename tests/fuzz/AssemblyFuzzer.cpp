// Feeds arbitrary text to a machine. The parser must accept it or give a diagnostic with a line,
// and running the kernel `k` or the plain function `f` must end with a result or a `Stop`.
#include "oracles/machine/Assembly.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

// The build gives each program the targets of one machine.
#ifndef LANECHECK_FUZZ_TARGETS
#define LANECHECK_FUZZ_TARGETS "sm_90,gfx942"
#endif

namespace lanecheck {
namespace {

/// Far below `stepsOfLongRun`, so that endless loops do not slow the search.
constexpr unsigned maxSteps = 2000;

void execute(const Assembly &assembly, const Signature &signature, Target target) {
  const Executable *code = assembly.find(signature.name);
  if (!code)
    return;
  TermBuilder terms;
  // A kernel gets a full wave and a partial one.
  Launch launch(terms, signature, target, {target.waveSize + (signature.isKernel ? 3 : 0)});
  try {
    runToEnd(*code, launch, Memory::Side::Emitted, {.maxSteps = maxSteps});
  } catch (const Stop &) {
    return;
  }
}

void check(llvm::StringRef text, Target target) {
  static const llvm::Regex diagnostic("^input:[0-9]+:[0-9]+: error: ");
  constexpr ScalarType word = ScalarType::integer(32);
  static const Parameter pointer{
      .name = "p", .element = ScalarType::integer(64), .addressSpace = 1, .knownBytes = 4096};
  static const Signature kernel{"k", /*isKernel=*/true, {pointer, {"n", word}}};
  static const Signature plain{
      "f", /*isKernel=*/false, {{"v", word, 4, /*isVector=*/true}}, {{"r", word}}};

  auto assembly = parseAssembly(llvm::MemoryBufferRef(text, "input"), target);
  if (!assembly) {
    std::string message = llvm::toString(assembly.takeError());
    if (!diagnostic.match(message))
      llvm::report_fatal_error("a diagnostic without a place: " + llvm::Twine(message));
    return;
  }
  execute(**assembly, kernel, target);
  execute(**assembly, plain, target);
}

} // namespace
} // namespace lanecheck

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  for (llvm::StringRef name : llvm::split(LANECHECK_FUZZ_TARGETS, ','))
    lanecheck::check(llvm::toStringRef({data, size}),
                     llvm::cantFail(lanecheck::Target::parse(name)));
  return 0;
}
