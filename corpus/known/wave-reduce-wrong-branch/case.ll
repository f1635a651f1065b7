; lanecheck: --target gfx1030 --strategy native --block 1 --opt 2 --isel dag --backend-only
; lanecheck-input: out[0]=2
; lanecheck-found: wrong-code
define amdgpu_kernel void @f0(ptr addrspace(1) %out, i32 %v) convergent {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %p = icmp eq i32 %x, 0
  %r = call i32 @llvm.amdgcn.wave.reduce.add.i32(i32 %v, i32 0)
  br i1 %p, label %then, label %join
then:
  store i32 %r, ptr addrspace(1) %out, align 4
  br label %join
join:
  ret void
}
