; lanecheck: --target gfx90a --strategy dpp --block 16 --opt 2 --isel dag --backend-only
; lanecheck-input: cell[0]=1 in[0]=1
; lanecheck-found: wrong-code
define amdgpu_kernel void @f0(ptr addrspace(1) %cell, ptr %in, ptr addrspace(1) %out) {
entry:
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %p = icmp ult i32 %x, 12
  br i1 %p, label %then, label %join
then:
  %v = load float, ptr %in, align 4
  %old = atomicrmw fadd ptr addrspace(1) %cell, float %v syncscope("agent") monotonic, align 4
  br label %join
join:
  %merged = phi float [ %old, %then ], [ -0.000000e+00, %entry ]
  %at1 = getelementptr float, ptr addrspace(1) %out, i32 %x
  store float %merged, ptr addrspace(1) %at1, align 4
  ret void
}
