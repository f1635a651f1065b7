; lanecheck: --target gfx1100 --strategy native --block 1 --opt 2 --isel global --backend-only
; lanecheck-found: crash
define amdgpu_kernel void @f0(ptr addrspace(1) %0, ptr addrspace(1) %1) {
  %3 = load i16, ptr addrspace(1) %1, align 16
  store i16 %3, ptr addrspace(1) %0, align 2
  ret void
}
