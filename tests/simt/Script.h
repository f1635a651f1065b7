// Programs written as C++ lambdas: a kernel with the buffers `in` and `out`.
#pragma once

#include "oracles/simt/Run.h"

namespace lanecheck {

constexpr ScalarType i32 = ScalarType::integer(32), f32 = ScalarType::floating(Format::F32);

inline const Signature &inOutKernel() {
  static const Signature signature{
      "kernel",
      /*isKernel=*/true,
      {{.name = "in", .element = ScalarType::integer(64), .addressSpace = 1},
       {.name = "out", .element = ScalarType::integer(64), .addressSpace = 1}}};
  return signature;
}

inline Target warpTarget() { return llvm::cantFail(Target::parse("sm_90")); }

/// What a script works with.
struct Workgroup {
  Run &run;
  ScalarType type;
  TermBuilder &terms = run.terms;
  Memory &memory = run.memory;

  Access at(unsigned thread, unsigned buffer, unsigned element) const {
    auto base = static_cast<uint64_t>(run.launch.argument(buffer, thread).value());
    return {thread, base + element * type.bytes(), type};
  }
  Term in(unsigned element, unsigned thread = 0) const {
    return memory.load(at(thread, 0, element)).bits;
  }
  Term loadOut(unsigned element, unsigned thread) const {
    return memory.load(at(thread, 1, element)).bits;
  }
  void out(unsigned element, Term value, unsigned thread = 0) const {
    memory.store(at(thread, 1, element), {value});
  }
  std::vector<Term> inputs(unsigned count) const {
    std::vector<Term> elements(count);
    for (unsigned element = 0; element < count; ++element)
      elements[element] = in(element);
    return elements;
  }
  Term number(Bits value) const { return terms.constant(type.width, value); }
};

class Script final : public Executable {
public:
  using Body = std::function<void(const Workgroup &)>;
  Script(ScalarType type, Body body) : type(type), body(std::move(body)) {}
  void execute(Run &run) const override { body({run, type}); }

private:
  ScalarType type;
  Body body;
};

} // namespace lanecheck
