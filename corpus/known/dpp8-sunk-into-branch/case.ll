; lanecheck: --target gfx1100:wave64 --strategy native --block 64 --opt 2 --isel dag --backend-only
; lanecheck-input: v=1
; lanecheck-found: wrong-code
define amdgpu_kernel void @f0(ptr addrspace(1) %out, i32 %v) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %s = call i32 @llvm.amdgcn.mov.dpp8.i32(i32 %v, i32 14570689)
  %p = icmp eq i32 %x, 63
  br i1 %p, label %then, label %join
then:
  store i32 %s, ptr addrspace(1) %out, align 4
  br label %join
join:
  ret void
}
