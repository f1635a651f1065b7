; lanecheck: --target gfx1150:wave64 --strategy native --block 1 --opt 2 --isel global --backend-only
; lanecheck-found: crash
define amdgpu_kernel void @f0(ptr addrspace(1) %out, <1 x float> %s, <1 x float> %s1) "amdgpu-ieee"="false" {
  %t = call <1 x float> @llvm.maximumnum.v1f32(<1 x float> %s, <1 x float> %s1)
  store <1 x float> %t, ptr addrspace(1) %out, align 4
  ret void
}
