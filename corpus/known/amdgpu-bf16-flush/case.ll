; lanecheck: --target gfx1030:wave64 --strategy native --block 1 --opt 2 --isel dag --backend-only
; lanecheck-input: v1=-1.1663108e-38
; lanecheck-found: wrong-code
define amdgpu_kernel void @f0(ptr addrspace(1) %out1, bfloat %v1) #0 {
  %t = fadd bfloat %v1, %v1
  store bfloat %t, ptr addrspace(1) %out1, align 2
  ret void
}
attributes #0 = { "denormal-fp-math-f32"="preserve-sign" }
