; lanecheck: --target gfx1100 --strategy native --block 1 --opt 2 --isel dag --backend-only
; lanecheck-input: v.1=0
; lanecheck-found: wrong-code
define amdgpu_kernel void @f0(ptr addrspace(1) %leak, ptr addrspace(1) %0, float %v.1) {
  %t1.1 = call float @llvm.minnum.f32(float %v.1, float -0.000000e+00)
  store float %t1.1, ptr addrspace(1) %leak, align 4
  %v.2 = load float, ptr addrspace(1) %0, align 4
  %t.2 = call float @llvm.maxnum.f32(float %v.2, float 0.000000e+00)
  %t1.2 = call float @llvm.minnum.f32(float %t.2, float -0.000000e+00)
  store float %t1.2, ptr addrspace(1) %leak, align 4
  ret void
}
