; lanecheck: --target gfx1100:wave64 --strategy native --block 64 --opt 2 --isel dag --backend-only
; lanecheck-input: in[0]@0=0
; lanecheck-found: race
define internal fastcc i64 @f0_callee0(<2 x i64> %s) unnamed_addr #0 {
entry:
  %r = tail call i64 @llvm.vector.reduce.add.v2i64(<2 x i64> %s)
  ret i64 %r
}
define i64 @f0(<2 x i64> %in, <2 x i64> %second) {
  %t = add <2 x i64> %second, %in
  %called = tail call fastcc i64 @f0_callee0(<2 x i64> %t)
  ret i64 %called
}
attributes #0 = { mustprogress nofree noinline norecurse nosync nounwind willreturn memory(none) "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "target-cpu"="gfx1100" "target-features"="+wavefrontsize64" "uniform-work-group-size"="false" }
