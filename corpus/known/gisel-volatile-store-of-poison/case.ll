; lanecheck: --target gfx1201 --strategy native --block 1 --opt 2 --isel global --backend-only
; lanecheck-input: leak[0]=0
; lanecheck-found: race
define amdgpu_kernel void @f0(ptr addrspace(1) %leak) {
  store volatile <1 x i32> poison, ptr addrspace(1) %leak
  ret void
}
