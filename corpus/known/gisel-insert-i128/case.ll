; lanecheck: --target gfx1030 --strategy native --block 1 --opt 2 --isel global --backend-only
; lanecheck-found: crash
define amdgpu_kernel void @f0(<2 x i128> %0, ptr addrspace(1) %1) {
  %3 = insertelement <2 x i128> %0, i128 3, i32 1
  store <2 x i128> %3, ptr addrspace(1) %1, align 32
  ret void
}
