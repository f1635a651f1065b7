; lanecheck: --target gfx1150 --strategy native --block 1 --opt 2 --isel dag --backend-only
; lanecheck-input: e=-1.1663108e-38
; lanecheck-found: wrong-code
define amdgpu_kernel void @f0(ptr addrspace(1) %out, bfloat %e, bfloat %e1) #0 {
  %t1 = call bfloat @llvm.minimumnum.bf16(bfloat %e, bfloat %e1)
  store bfloat %t1, ptr addrspace(1) %out, align 2
  ret void
}
attributes #0 = { "denormal-fp-math"="preserve-sign" }
