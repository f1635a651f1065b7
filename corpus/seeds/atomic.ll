; lanecheck: --block 40
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @partial_wave(ptr addrspace(1) %in, ptr addrspace(1) %cell) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr i32, ptr addrspace(1) %in, i32 %x
  %v = load i32, ptr addrspace(1) %at
  %old = atomicrmw add ptr addrspace(1) %cell, i32 %v syncscope("agent") monotonic
  ret void
}
