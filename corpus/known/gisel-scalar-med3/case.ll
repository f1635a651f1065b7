; lanecheck: --target gfx1150 --strategy native --block 1 --opt 0 --isel global --backend-only
; lanecheck-found: crash
define amdgpu_kernel void @f0(ptr addrspace(1) %out1) "amdgpu-ieee"="false" {
  %t = call <2 x float> @llvm.maxnum.v2f32(<2 x float> splat (float 2.000000e+00), <2 x float> splat (float -6.500000e+00))
  %t1 = call <2 x float> @llvm.minnum.v2f32(<2 x float> %t, <2 x float> zeroinitializer)
  store <2 x float> %t1, ptr addrspace(1) %out1, align 8
  ret void
}
