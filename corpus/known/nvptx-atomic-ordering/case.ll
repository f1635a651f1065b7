; lanecheck: --target sm_80 --strategy native --block 1 --opt 2 --isel dag --backend-only
; lanecheck-input: count[0]=1
; lanecheck-found: race
define ptx_kernel void @f(ptr addrspace(1) %data, ptr addrspace(1) %count) {
  store i32 1, ptr addrspace(1) %data, align 4
  %old = atomicrmw add ptr addrspace(1) %count, i32 1 syncscope("device") release, align 4
  ret void
}
