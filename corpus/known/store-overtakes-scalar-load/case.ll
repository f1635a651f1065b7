; lanecheck: --target gfx906 --strategy native --block 1 --opt 2 --isel dag --backend-only
; lanecheck-input: arg0[31]=32
; lanecheck-found: race
define amdgpu_kernel void @f0(ptr addrspace(1) %0, ptr addrspace(1) %1) {
  %3 = load <32 x double>, ptr addrspace(1) %1, align 256
  %4 = shufflevector <32 x double> %3, <32 x double> poison, <16 x i32> <i32 1, i32 3, i32 5, i32 7, i32 9, i32 11, i32 13, i32 15, i32 17, i32 19, i32 21, i32 23, i32 25, i32 27, i32 29, i32 31>
  store <16 x double> %4, ptr addrspace(1) %0, align 128
  ret void
}
