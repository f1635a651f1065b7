// MLIR lowers some float ops to calls into libdevice, which is linked in only later. Those that are
// an instruction or two there are defined here, and the elementary functions as unknown ones.
#include "oracles/machine/ptx/Module.h"

#include "llvm/Support/raw_ostream.h"

namespace lanecheck::ptx {
namespace {

struct LibraryFunction {
  const char *name;
  unsigned width;
  unsigned argumentCount;
  /// Takes the arguments from %0 on, and leaves the result in %0.
  const char *body;
};

constexpr LibraryFunction libraryFunctions[] = {
    {"__nv_fminf", 32, 2, "min.f32 %0, %0, %1"},
    {"__nv_fmin", 64, 2, "min.f64 %0, %0, %1"},
    {"__nv_fmaxf", 32, 2, "max.f32 %0, %0, %1"},
    {"__nv_fmax", 64, 2, "max.f64 %0, %0, %1"},
    {"__nv_fabsf", 32, 1, "abs.f32 %0, %0"},
    {"__nv_fabs", 64, 1, "abs.f64 %0, %0"},
    {"__nv_copysignf", 32, 2, "copysign.f32 %0, %1, %0"},
    {"__nv_copysign", 64, 2, "copysign.f64 %0, %1, %0"},
    {"__nv_fmaf", 32, 3, "fma.rn.f32 %0, %0, %1, %2"},
    {"__nv_fma", 64, 3, "fma.rn.f64 %0, %0, %1, %2"},
    {"__nv_sqrtf", 32, 1, "sqrt.rn.f32 %0, %0"},
    {"__nv_sqrt", 64, 1, "sqrt.rn.f64 %0, %0"},
    {"__nv_fsqrt_rn", 32, 1, "sqrt.rn.f32 %0, %0"},
    {"__nv_fdiv_rn", 32, 2, "div.rn.f32 %0, %0, %1"},
    {"__nv_fast_fdividef", 32, 2, "div.approx.f32 %0, %0, %1"},
    {"__nv_fast_expf", 32, 1, "mul.rn.f32 %0, %0, 0f3FB8AA3B; ex2.approx.f32 %0, %0"},
    {"__nv_fast_logf", 32, 1, "lg2.approx.f32 %0, %0; mul.rn.f32 %0, %0, 0f3F317218"},
    {"__nv_fast_log2f", 32, 1, "lg2.approx.f32 %0, %0"},
    {"__nv_fast_sinf", 32, 1, "sin.approx.f32 %0, %0"},
    {"__nv_fast_cosf", 32, 1, "cos.approx.f32 %0, %0"},
    {"__nv_abs", 32, 1, "abs.s32 %0, %0"},
    {"__nv_llabs", 64, 1, "abs.s64 %0, %0"},
};

void define(llvm::raw_ostream &out, const LibraryFunction &function) {
  std::string type = ".b" + std::to_string(function.width);
  out << ".func (.param" << type << " result) " << function.name << "(";
  for (unsigned index = 0; index < function.argumentCount; ++index)
    out << (index ? ", " : "") << ".param" << type << " argument" << index;
  out << ") { .reg" << type << " %<3>;";
  for (unsigned index = 0; index < function.argumentCount; ++index)
    out << "ld.param" << type << " %" << index << ", [argument" << index << "];";
  out << function.body << "; st.param" << type << " [result], %0; ret; }";
}

std::string libraryText() {
  std::string text = ".address_size 64 .func __assertfail(.param.b64 message, .param.b64 file, "
                     ".param.b32 line, .param.b64 function, .param.b64 size) { trap; }";
  llvm::raw_string_ostream out(text);
  for (const LibraryFunction &function : libraryFunctions)
    define(out, function);
  for (const Opcode &opcode : libraryOpcodes()) {
    std::string name = opcode.pattern.split(' ').first.str();
    define(out, {(name + "f").c_str(), 32, 1, (name + ".f32 %0, %0").c_str()});
    define(out, {name.c_str(), 64, 1, (name + ".f64 %0, %0").c_str()});
  }
  return text;
}

} // namespace

const Function *findLibraryFunction(llvm::StringRef name) {
  static const std::string text = libraryText();
  static const std::unique_ptr<Module> library =
      llvm::cantFail(Module::parse(llvm::MemoryBufferRef(text, "libdevice")));
  auto found = library->functions.find(name);
  return found == library->functions.end() ? nullptr : &found->second;
}

} // namespace lanecheck::ptx
