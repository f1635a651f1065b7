; lanecheck: --target gfx1150 --strategy native --block 1 --opt 2 --isel global --backend-only
; lanecheck-found: crash
define amdgpu_kernel void @f0(ptr addrspace(1) %keep, ptr addrspace(1) %out) {
  %v1 = load <33 x i1>, ptr addrspace(1) %keep, align 1
  %1 = extractelement <33 x i1> %v1, i64 0
  store i1 %1, ptr addrspace(1) %out, align 1
  ret void
}
