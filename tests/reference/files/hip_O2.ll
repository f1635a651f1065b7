; ModuleID = 'block_sum.cu'
source_filename = "block_sum.cu"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@_ZZ8blockSumPKjPjE7partial = internal unnamed_addr addrspace(3) global [32 x i32] undef, align 16
@__hip_cuid_f6261d20966d9136 = addrspace(1) global i8 0
@llvm.compiler.used = appending addrspace(1) global [1 x ptr] [ptr addrspacecast (ptr addrspace(1) @__hip_cuid_f6261d20966d9136 to ptr)], section "llvm.metadata"

; Function Attrs: convergent mustprogress nofree norecurse nounwind willreturn
define protected amdgpu_kernel void @_Z8blockSumPKjPj(ptr addrspace(1) noundef readonly captures(none) %0, ptr addrspace(1) noundef writeonly captures(none) %1) local_unnamed_addr #0 {
  %3 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %4 = zext nneg i32 %3 to i64
  %5 = getelementptr inbounds nuw i32, ptr addrspace(1) %0, i64 %4
  %6 = load i32, ptr addrspace(1) %5, align 4, !tbaa !4
  %7 = shl nuw nsw i32 %3, 2
  %8 = xor i32 %7, 128
  %9 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %8, i32 %6)
  %10 = add i32 %9, %6
  %11 = xor i32 %7, 64
  %12 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %11, i32 %10)
  %13 = add i32 %12, %10
  %14 = xor i32 %7, 32
  %15 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %14, i32 %13)
  %16 = add i32 %15, %13
  %17 = xor i32 %7, 16
  %18 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %17, i32 %16)
  %19 = add i32 %18, %16
  %20 = xor i32 %7, 8
  %21 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %20, i32 %19)
  %22 = add i32 %21, %19
  %23 = xor i32 %7, 4
  %24 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %23, i32 %22)
  %25 = and i32 %3, 63
  %26 = icmp eq i32 %25, 0
  br i1 %26, label %27, label %31

27:                                               ; preds = %2
  %28 = lshr exact i32 %3, 4
  %29 = getelementptr inbounds nuw i8, ptr addrspace(3) @_ZZ8blockSumPKjPjE7partial, i32 %28
  %30 = add i32 %24, %22
  store i32 %30, ptr addrspace(3) %29, align 4, !tbaa !4
  br label %31

31:                                               ; preds = %27, %2
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %32 = icmp samesign ugt i32 %3, 63
  br i1 %32, label %59, label %33

33:                                               ; preds = %31
  %34 = tail call align 8 dereferenceable(256) ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %35 = getelementptr inbounds nuw i8, ptr addrspace(4) %34, i64 12
  %36 = load i16, ptr addrspace(4) %35, align 4, !range !8, !invariant.load !9, !noundef !9
  %37 = lshr i16 %36, 6
  %38 = zext nneg i16 %37 to i32
  %39 = icmp samesign ult i32 %3, %38
  br i1 %39, label %40, label %43

40:                                               ; preds = %33
  %41 = getelementptr inbounds nuw i32, ptr addrspace(3) @_ZZ8blockSumPKjPjE7partial, i32 %3
  %42 = load i32, ptr addrspace(3) %41, align 4, !tbaa !4
  br label %43

43:                                               ; preds = %33, %40
  %44 = phi i32 [ %42, %40 ], [ 0, %33 ]
  %45 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %8, i32 %44)
  %46 = add i32 %45, %44
  %47 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %11, i32 %46)
  %48 = add i32 %47, %46
  %49 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %14, i32 %48)
  %50 = add i32 %49, %48
  %51 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %17, i32 %50)
  %52 = add i32 %51, %50
  %53 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %20, i32 %52)
  %54 = add i32 %53, %52
  %55 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %23, i32 %54)
  %56 = icmp eq i32 %3, 0
  br i1 %56, label %57, label %59

57:                                               ; preds = %43
  %58 = add i32 %55, %54
  store i32 %58, ptr addrspace(1) %1, align 4, !tbaa !4
  br label %59

59:                                               ; preds = %43, %57, %31
  ret void
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn
declare void @llvm.amdgcn.s.barrier() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef align 4 ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr() #1

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.ds.bpermute(i32, i32) #3

attributes #0 = { convergent mustprogress nofree norecurse nounwind willreturn "amdgpu-agpr-alloc"="0" "amdgpu-flat-work-group-size"="1,1024" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="gfx942" "target-features"="+16-bit-insts,+atomic-buffer-global-pk-add-f16-insts,+atomic-ds-pk-add-16-insts,+atomic-fadd-rtn-insts,+atomic-flat-pk-add-16-insts,+atomic-fmin-fmax-global-f64,+atomic-global-pk-add-bf16-inst,+ci-insts,+cube-insts,+cvt-pknorm-vop2-insts,+dl-insts,+dot1-insts,+dot10-insts,+dot2-insts,+dot3-insts,+dot4-insts,+dot5-insts,+dot6-insts,+dot7-insts,+dpp,+fp8-conversion-insts,+fp8-insts,+gfx8-insts,+gfx9-insts,+gfx90a-insts,+gfx940-insts,+lerp-inst,+mai-insts,+qsad-insts,+s-memrealtime,+s-memtime-inst,+sad-insts,+wavefrontsize64,+xf32-insts" "uniform-work-group-size"="true" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { convergent mustprogress nocallback nofree nounwind willreturn }
attributes #3 = { convergent mustprogress nocallback nofree nounwind willreturn memory(none) }

!llvm.module.flags = !{!0, !1, !2, !3}
!llvm.errno.tbaa = !{!4}

!0 = !{i32 1, !"amdhsa_code_object_version", i32 600}
!1 = !{i32 1, !"amdgpu_printf_kind", !"hostcall"}
!2 = !{i32 1, !"wchar_size", i32 4}
!3 = !{i32 8, !"PIC Level", i32 2}
!4 = !{!5, !5, i64 0}
!5 = !{!"int", !6, i64 0}
!6 = !{!"omnipotent char", !7, i64 0}
!7 = !{!"Simple C++ TBAA"}
!8 = !{i16 1, i16 1025}
!9 = !{}
