; lanecheck: --target gfx942 --strategy native --block 2 --opt 2 --isel global --backend-only
; lanecheck-input: in[0]=1
; lanecheck-found: wrong-code
define amdgpu_kernel void @f0(ptr %in, ptr addrspace(1) %out) {
entry:
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %p = icmp ult i32 %x, 1
  br i1 %p, label %then, label %join
then:
  %v = load i32, ptr %in, align 4
  %r = call i32 @llvm.amdgcn.wave.reduce.add.i32(i32 %v, i32 0)
  br label %join
join:
  %merged = phi i32 [ %r, %then ], [ 3, %entry ]
  %at1 = getelementptr i32, ptr addrspace(1) %out, i32 %x
  store i32 %merged, ptr addrspace(1) %at1, align 4
  ret void
}
