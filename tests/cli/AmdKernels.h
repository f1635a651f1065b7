// Judges small kernels for AMD's chips, as `llc` lowers them and with that assembly damaged.
#pragma once

#include "tests/cli/Cli.h"

#include "llvm/ADT/StringExtras.h"

namespace lanecheck {

class AmdKernels : public Cli, public testing::WithParamInterface<const char *> {
protected:
  static llvm::StringRef chip() { return GetParam(); }
  static bool isGfx9() { return chip().starts_with("gfx9"); }

  /// `%t` is the thread, and `%mine` and `%result` are its words of `%in` and `%out`.
  static std::string kernel(const llvm::Twine &body, const llvm::Twine &globals = "") {
    return (globals + R"(
      define amdgpu_kernel void @f(ptr addrspace(1) noalias align 16 %in,
                                   ptr addrspace(1) noalias align 16 %out, i32 %n) #0 {
      entry:
        %t = call i32 @llvm.amdgcn.workitem.id.x()
        %mine = getelementptr i32, ptr addrspace(1) %in, i32 %t
        %result = getelementptr i32, ptr addrspace(1) %out, i32 %t
      )" + body +
            "\nret void\n}\nattributes #0 = { nounwind }\n")
        .str();
  }

  /// `verdict: reason` for what `llc` makes of `lowered`, after `sed` has run `edit` on that.
  std::string judgeAs(llvm::StringRef source, llvm::StringRef lowered, llvm::StringRef edit = "",
                      llvm::StringRef options = "--block 64") const {
    write("source.ll", source);
    write("lowered.ll", lowered);
    Invocation check =
        run("llc -mtriple=amdgcn-amd-amdhsa -mcpu=" + chip() + " lowered.ll -o - | sed -E '" +
            edit + "' > lowered.s && lanecheck check --json source.ll --asm lowered.s " + options);
    return llvm::join(check.all("verdict"), " ") + ": " + llvm::join(check.all("reason"), " ") +
           check.errors;
  }
  std::string judge(llvm::StringRef source, llvm::StringRef edit = "",
                    llvm::StringRef options = "--block 64") const {
    return judgeAs(source, source, edit, options);
  }

  static std::string replaced(std::string text, llvm::StringRef from, llvm::StringRef to) {
    return text.replace(text.find(from), from.size(), to);
  }
};

inline std::string nameOfChip(const testing::TestParamInfo<const char *> &info) {
  return info.param;
}

} // namespace lanecheck
