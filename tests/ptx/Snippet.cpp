#include "tests/ptx/Snippet.h"

namespace lanecheck::test {

void Snippet::runModule(const std::string &text, const Setting &setting) {
  Target target = llvm::cantFail(Target::parse(setting.chip));
  std::string module = ".address_size 64 " + text;
  auto assembly = parsePtx(llvm::MemoryBufferRef(module, "snippet"), target);
  if (!assembly)
    throw std::runtime_error(llvm::toString(assembly.takeError()));
  finished.reset();
  launch.emplace(terms, signature, target, BlockSize{setting.threads}, setting.inputs);
  for (const Global &global : sourceGlobals)
    launch->declare(global);
  finished = runToEnd(*(*assembly)->find("f"), *launch, Memory::Side::Emitted);
}

void Snippet::run(const std::string &body, const Setting &setting) {
  runModule(setting.module +
                ".func (.param .b32 result) f(.param .b32 input) {"
                ".reg .pred %p<10>; .reg .b16 %h<10>; .reg .b32 %r<10>, %t, %x, %out;"
                ".reg .b64 %d<10>; mov.u32 %t, %tid.x; ld.param.b32 %x, [input];" +
                body + " st.param.b32 [result], %out; ret; }",
            setting);
}

std::vector<uint32_t> Snippet::valuesOf(const std::string &body, const Setting &setting) {
  run(body, setting);
  return each(
      [&](unsigned thread) {
        if (!out(thread).isConstant())
          throw std::runtime_error("the result is not constant: " + toString(out(thread)));
        return static_cast<uint32_t>(out(thread).value());
      },
      setting.threads);
}

uint32_t Snippet::valueOf(const std::string &body) { return valuesOf(body, {.threads = 1})[0]; }

std::string Snippet::stopOf(const std::string &body, const Setting &setting) {
  try {
    run(body, setting);
  } catch (const Stop &stop) {
    const char *kind = stop.kind == Stop::Kind::Fault       ? "fault: "
                       : stop.kind == Stop::Kind::Undecided ? "undecided: "
                                                            : "concrete: ";
    return kind + std::string(stop.what());
  }
  return "finished";
}

std::vector<uint32_t> Snippet::each(llvm::function_ref<uint32_t(unsigned)> value,
                                    unsigned threads) {
  std::vector<uint32_t> values(threads);
  for (unsigned thread = 0; thread < threads; ++thread)
    values[thread] = value(thread);
  return values;
}

} // namespace lanecheck::test
