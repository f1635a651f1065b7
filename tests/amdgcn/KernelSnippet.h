// Wraps hand-written assembly in a kernel.
#pragma once

#include "tests/amdgcn/Snippet.h"

namespace lanecheck {

/// s[0:1] points to the arguments, and s[4:5] is the first of them.
inline std::string kernelOf(const std::string &body, const std::string &directives = "") {
  return "f:\ns_load_dwordx2 s[4:5], s[0:1], 0x0\ns_waitcnt lgkmcnt(0)\n" + body +
         "\ns_endpgm\n.section .rodata\n.amdhsa_kernel f\n.amdhsa_user_sgpr_kernarg_segment_ptr "
         "1\n" +
         directives + "\n.end_amdhsa_kernel\n";
}

inline Signature kernelTaking(std::vector<Parameter> others = {}) {
  others.insert(others.begin(), pointer(1, 1024));
  return {"f", true, others};
}

} // namespace lanecheck
