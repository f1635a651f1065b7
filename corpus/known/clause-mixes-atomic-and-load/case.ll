; lanecheck: --target gfx1030:wave64 --strategy native --block 1 --opt 2 --isel dag --backend-only
; lanecheck-input: later[0]=1 signal[0]=1 v2=1
; lanecheck-found: race
define amdgpu_kernel void @f0(ptr addrspace(1) %signal, ptr addrspace(1) %later, ptr addrspace(1) %after, i32 %v2) {
  %pair = cmpxchg ptr addrspace(1) %signal, i32 1, i32 %v2 syncscope("agent") monotonic monotonic, align 4
  %v3 = load i32, ptr addrspace(1) %later, align 4
  store i32 %v3, ptr addrspace(1) %after, align 4
  ret void
}
