; lanecheck: --target gfx906 --strategy native --block 2 --opt 2 --isel dag --backend-only
; lanecheck-input: in[0]=1
; lanecheck-found: wrong-code
define amdgpu_kernel void @f0(ptr addrspace(1) %out, ptr addrspace(1) %in, ptr addrspace(1) %second) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %first = load i32, ptr addrspace(1) %in, align 4
  %p = icmp ugt i32 %x, 14
  br i1 %p, label %then, label %join
then:
  %at = getelementptr i32, ptr addrspace(1) %in, i32 120
  %far = load i32, ptr addrspace(1) %at, align 4
  br label %join
join:
  %r = phi i32 [ poison, %0 ], [ %far, %then ]
  store i32 %first, ptr addrspace(1) %out, align 4
  store i32 %r, ptr addrspace(1) %second, align 4
  ret void
}
