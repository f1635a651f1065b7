; lanecheck: --target gfx942 --strategy native --block 128 --opt 2 --isel dag --backend-only
; lanecheck-input: start1[0]=1
; lanecheck-found: race
@f0_cell = internal addrspace(3) global [1 x i32] poison, align 16
@f0_cell1 = internal addrspace(3) global [1 x i32] poison, align 16
define amdgpu_kernel void @f0(ptr addrspace(1) %start1, i32 %v2) {
  %old = atomicrmw add ptr addrspace(3) @f0_cell, i32 %v2 syncscope("agent") acquire, align 4
  %v5 = load i32, ptr addrspace(1) %start1, align 4
  store i32 %v5, ptr addrspace(3) @f0_cell1, align 4
  ret void
}
