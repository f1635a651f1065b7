; lanecheck: --target gfx1201 --strategy native --block 2 --opt 2 --isel dag --backend-only
; lanecheck-input: arg1[0]=0
; lanecheck-found: race
define internal fastcc i64 @f0_callee0(i64 %v) unnamed_addr #0 {
entry:
  %s = tail call i64 @llvm.amdgcn.permlane16.i64(i64 poison, i64 %v, i32 1732584193, i32 -271733879, i1 false, i1 true)
  %t5 = add i64 %s, %v
  ret i64 %t5
}
define amdgpu_kernel void @f0(ptr addrspace(1) %out, ptr addrspace(1) %0) convergent {
entry:
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %p = icmp eq i32 %y, 0
  br i1 %p, label %then, label %join
then:
  %at = getelementptr i64, ptr addrspace(1) %0, i32 %y
  %v = load i64, ptr addrspace(1) %at, align 8
  %called = tail call fastcc i64 @f0_callee0(i64 %v)
  br label %join
join:
  %merged = phi i64 [ %called, %then ], [ 1, %entry ]
  %to = getelementptr i64, ptr addrspace(1) %out, i32 %y
  store i64 %merged, ptr addrspace(1) %to, align 4
  ret void
}
attributes #0 = { convergent mustprogress nofree noinline norecurse nounwind willreturn memory(none) "amdgpu-flat-work-group-size"="128,128" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "target-cpu"="gfx1201" "target-features"="+wavefrontsize32" "uniform-work-group-size"="false" }
