; lanecheck: --target gfx1100:wave64 --strategy native --block 1 --opt 2 --isel dag --backend-only
; lanecheck-found: invalid
define amdgpu_kernel void @f0(ptr addrspace(1) %out, ptr addrspace(1) %0) {
  %2 = getelementptr i32, ptr addrspace(1) %0, i32 22
  %3 = load i16, ptr addrspace(1) %2
  %4 = load i16, ptr addrspace(1) %0
  %5 = insertelement <4 x i16> poison, i16 %3, i32 2
  %6 = insertelement <4 x i16> %5, i16 %4, i32 3
  store <4 x i16> %6, ptr addrspace(1) %out
  ret void
}
