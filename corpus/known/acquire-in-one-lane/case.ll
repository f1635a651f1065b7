; lanecheck: --target gfx908 --strategy native --block 2 --opt 3 --isel dag --backend-only
; lanecheck-input: cell[0]=1 data[0]=1
; lanecheck-found: race
define amdgpu_kernel void @f0(ptr addrspace(1) %cell, ptr addrspace(1) %data, ptr addrspace(1) %out) {
  %before = load i32, ptr addrspace(1) %data, align 4
  %old = atomicrmw add ptr addrspace(1) %cell, i32 %before syncscope("agent") acquire, align 4
  %after = load i32, ptr addrspace(1) %data, align 4
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %x
  store i32 %after, ptr addrspace(1) %at, align 4
  ret void
}
