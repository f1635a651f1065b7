; lanecheck: --target gfx1100:wave64 --strategy native --block 64 --opt 2 --isel dag --backend-only
; lanecheck-found: wrong-code
define amdgpu_kernel void @f0(ptr addrspace(1) %out) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %t4 = add i32 %x, %x
  %s5 = call i32 @llvm.amdgcn.permlane64.i32(i32 %t4)
  %p = icmp eq i32 %x, 0
  br i1 %p, label %then, label %join
then:
  store i32 %s5, ptr addrspace(1) %out, align 4
  br label %join
join:
  ret void
}
