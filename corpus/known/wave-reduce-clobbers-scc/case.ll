; lanecheck: --target gfx906 --strategy native --block 1 --opt 2 --isel dag --backend-only
; lanecheck-found: invalid
define amdgpu_kernel void @f0(ptr addrspace(1) %out) convergent {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %p = icmp eq i32 %x, 0
  %t1 = zext i1 %p to i32
  %r = call i32 @llvm.amdgcn.wave.reduce.add.i32(i32 %t1, i32 0)
  br i1 %p, label %then, label %join
then:
  store i32 %r, ptr addrspace(1) %out, align 4
  br label %join
join:
  ret void
}
