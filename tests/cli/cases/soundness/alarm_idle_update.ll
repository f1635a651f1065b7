@flag = internal addrspace(3) global i32 undef, align 4

define amdgpu_kernel void @idle(ptr addrspace(1) %total, i32 %part) {
entry:
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %a = atomicrmw add ptr addrspace(1) %total, i32 %part syncscope("agent") monotonic
  %is_first = icmp eq i32 %x, 0
  br i1 %is_first, label %set, label %join
set:
  store i8 1, ptr addrspace(3) @flag
  br label %join
join:
  fence syncscope("workgroup") acquire
  %b = atomicrmw or ptr addrspace(3) @flag, i32 0 syncscope("agent") monotonic
  ret void
}
