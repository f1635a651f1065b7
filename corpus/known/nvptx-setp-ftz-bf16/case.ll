; lanecheck: --target sm_120 --strategy native --block 1 --opt 2 --isel dag --backend-only
; lanecheck-found: invalid by ptxas
define ptx_kernel void @f0(ptr addrspace(1) %out, bfloat %v3, bfloat %v4) #0 {
  %p2 = fcmp ult bfloat %v3, %v4
  store i1 %p2, ptr addrspace(1) %out, align 1
  ret void
}
attributes #0 = { "denormal-fp-math"="preserve-sign" }
