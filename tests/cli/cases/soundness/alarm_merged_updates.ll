@cells = internal addrspace(3) global [4 x i32] undef, align 16

define amdgpu_kernel void @merged() convergent {
entry:
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  store i32 %x, ptr addrspace(3) @cells
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %is_odd_one = icmp eq i32 %x, 3
  br i1 %is_odd_one, label %own, label %first
own:
  %at = getelementptr i32, ptr addrspace(3) @cells, i32 %x
  %a = atomicrmw add ptr addrspace(3) %at, i32 5 syncscope("agent") monotonic
  br label %done
first:
  %b = atomicrmw add ptr addrspace(3) @cells, i32 5 syncscope("agent") monotonic
  br label %done
done:
  ret void
}
