; ModuleID = 'block_sum.cl'
source_filename = "block_sum.cl"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@blockSum.partial = internal unnamed_addr addrspace(3) global [256 x i32] undef, align 4

; Function Attrs: convergent norecurse nounwind
define protected amdgpu_kernel void @blockSum(ptr addrspace(1) noundef readonly align 4 captures(none) %0, ptr addrspace(1) noundef writeonly align 4 captures(none) %1) local_unnamed_addr #0 !kernel_arg_addr_space !8 !kernel_arg_access_qual !9 !kernel_arg_type !10 !kernel_arg_base_type !10 !kernel_arg_type_qual !11 {
  %3 = tail call i64 @_Z12get_local_idj(i32 noundef 0) #4
  %4 = tail call i64 @_Z13get_global_idj(i32 noundef 0) #4
  %5 = getelementptr inbounds nuw i32, ptr addrspace(1) %0, i64 %4
  %6 = load i32, ptr addrspace(1) %5, align 4, !tbaa !4, !amdgpu.noclobber !12
  %7 = trunc nuw nsw i64 %3 to i32
  %8 = getelementptr inbounds nuw i32, ptr addrspace(3) @blockSum.partial, i32 %7
  store i32 %6, ptr addrspace(3) %8, align 4, !tbaa !4
  %9 = tail call i64 @_Z14get_local_sizej(i32 noundef 0) #4
  %10 = lshr i64 %9, 1
  %11 = icmp eq i64 %10, 0
  br i1 %11, label %12, label %14

12:                                               ; preds = %24, %2
  %13 = icmp eq i64 %3, 0
  br i1 %13, label %27, label %31

14:                                               ; preds = %2, %24
  %15 = phi i64 [ %25, %24 ], [ %10, %2 ]
  tail call void @_Z7barrierj(i32 noundef 1) #5
  %16 = icmp ult i64 %3, %15
  br i1 %16, label %17, label %24

17:                                               ; preds = %14
  %18 = add nuw i64 %15, %3
  %19 = trunc nuw nsw i64 %18 to i32
  %20 = getelementptr inbounds nuw i32, ptr addrspace(3) @blockSum.partial, i32 %19
  %21 = load i32, ptr addrspace(3) %20, align 4, !tbaa !4
  %22 = load i32, ptr addrspace(3) %8, align 4, !tbaa !4
  %23 = add i32 %22, %21
  store i32 %23, ptr addrspace(3) %8, align 4, !tbaa !4
  br label %24

24:                                               ; preds = %17, %14
  %25 = lshr i64 %15, 1
  %26 = icmp eq i64 %25, 0
  br i1 %26, label %12, label %14

27:                                               ; preds = %12
  %28 = load i32, ptr addrspace(3) @blockSum.partial, align 4, !tbaa !4
  %29 = tail call i64 @_Z12get_group_idj(i32 noundef 0) #4
  %30 = getelementptr inbounds nuw i32, ptr addrspace(1) %1, i64 %29
  store i32 %28, ptr addrspace(1) %30, align 4, !tbaa !4
  br label %31

31:                                               ; preds = %12, %27
  ret void
}

; Function Attrs: alwaysinline convergent norecurse nounwind
define protected void @__clang_ocl_kern_imp_blockSum(ptr addrspace(1) noundef readonly align 4 captures(none) %0, ptr addrspace(1) noundef writeonly align 4 captures(none) %1) local_unnamed_addr #1 !kernel_arg_addr_space !8 !kernel_arg_access_qual !9 !kernel_arg_type !10 !kernel_arg_base_type !10 !kernel_arg_type_qual !11 {
  %3 = tail call i64 @_Z12get_local_idj(i32 noundef 0) #4
  %4 = tail call i64 @_Z13get_global_idj(i32 noundef 0) #4
  %5 = getelementptr inbounds nuw i32, ptr addrspace(1) %0, i64 %4
  %6 = load i32, ptr addrspace(1) %5, align 4, !tbaa !4
  %7 = trunc nuw nsw i64 %3 to i32
  %8 = getelementptr inbounds nuw i32, ptr addrspace(3) @blockSum.partial, i32 %7
  store i32 %6, ptr addrspace(3) %8, align 4, !tbaa !4
  %9 = tail call i64 @_Z14get_local_sizej(i32 noundef 0) #4
  %10 = lshr i64 %9, 1
  %11 = icmp eq i64 %10, 0
  br i1 %11, label %12, label %14

12:                                               ; preds = %24, %2
  %13 = icmp eq i64 %3, 0
  br i1 %13, label %27, label %31

14:                                               ; preds = %2, %24
  %15 = phi i64 [ %25, %24 ], [ %10, %2 ]
  tail call void @_Z7barrierj(i32 noundef 1) #5
  %16 = icmp ult i64 %3, %15
  br i1 %16, label %17, label %24

17:                                               ; preds = %14
  %18 = add nuw i64 %15, %3
  %19 = trunc nuw nsw i64 %18 to i32
  %20 = getelementptr inbounds nuw i32, ptr addrspace(3) @blockSum.partial, i32 %19
  %21 = load i32, ptr addrspace(3) %20, align 4, !tbaa !4
  %22 = load i32, ptr addrspace(3) %8, align 4, !tbaa !4
  %23 = add i32 %22, %21
  store i32 %23, ptr addrspace(3) %8, align 4, !tbaa !4
  br label %24

24:                                               ; preds = %14, %17
  %25 = lshr i64 %15, 1
  %26 = icmp eq i64 %25, 0
  br i1 %26, label %12, label %14

27:                                               ; preds = %12
  %28 = load i32, ptr addrspace(3) @blockSum.partial, align 4, !tbaa !4
  %29 = tail call i64 @_Z12get_group_idj(i32 noundef 0) #4
  %30 = getelementptr inbounds nuw i32, ptr addrspace(1) %1, i64 %29
  store i32 %28, ptr addrspace(1) %30, align 4, !tbaa !4
  br label %31

31:                                               ; preds = %27, %12
  ret void
}

; Function Attrs: convergent mustprogress nofree nounwind willreturn memory(none)
declare hidden i64 @_Z12get_local_idj(i32 noundef) local_unnamed_addr #2

; Function Attrs: convergent mustprogress nofree nounwind willreturn memory(none)
declare hidden i64 @_Z13get_global_idj(i32 noundef) local_unnamed_addr #2

; Function Attrs: convergent mustprogress nofree nounwind willreturn memory(none)
declare hidden i64 @_Z14get_local_sizej(i32 noundef) local_unnamed_addr #2

; Function Attrs: convergent nounwind
declare hidden void @_Z7barrierj(i32 noundef) local_unnamed_addr #3

; Function Attrs: convergent mustprogress nofree nounwind willreturn memory(none)
declare hidden i64 @_Z12get_group_idj(i32 noundef) local_unnamed_addr #2

attributes #0 = { convergent norecurse nounwind "amdgpu-flat-work-group-size"="1,256" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="gfx942" "target-features"="+16-bit-insts,+atomic-buffer-global-pk-add-f16-insts,+atomic-ds-pk-add-16-insts,+atomic-fadd-rtn-insts,+atomic-flat-pk-add-16-insts,+atomic-fmin-fmax-global-f64,+atomic-global-pk-add-bf16-inst,+ci-insts,+cube-insts,+cvt-pknorm-vop2-insts,+dl-insts,+dot1-insts,+dot10-insts,+dot2-insts,+dot3-insts,+dot4-insts,+dot5-insts,+dot6-insts,+dot7-insts,+dpp,+fp8-conversion-insts,+fp8-insts,+gfx8-insts,+gfx9-insts,+gfx90a-insts,+gfx940-insts,+lerp-inst,+mai-insts,+qsad-insts,+s-memrealtime,+s-memtime-inst,+sad-insts,+wavefrontsize64,+xf32-insts" "uniform-work-group-size"="true" }
attributes #1 = { alwaysinline convergent norecurse nounwind "amdgpu-flat-work-group-size"="1,256" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="gfx942" "target-features"="+16-bit-insts,+atomic-buffer-global-pk-add-f16-insts,+atomic-ds-pk-add-16-insts,+atomic-fadd-rtn-insts,+atomic-flat-pk-add-16-insts,+atomic-fmin-fmax-global-f64,+atomic-global-pk-add-bf16-inst,+ci-insts,+cube-insts,+cvt-pknorm-vop2-insts,+dl-insts,+dot1-insts,+dot10-insts,+dot2-insts,+dot3-insts,+dot4-insts,+dot5-insts,+dot6-insts,+dot7-insts,+dpp,+fp8-conversion-insts,+fp8-insts,+gfx8-insts,+gfx9-insts,+gfx90a-insts,+gfx940-insts,+lerp-inst,+mai-insts,+qsad-insts,+s-memrealtime,+s-memtime-inst,+sad-insts,+wavefrontsize64,+xf32-insts" "uniform-work-group-size"="false" }
attributes #2 = { convergent mustprogress nofree nounwind willreturn memory(none) "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="gfx942" "target-features"="+16-bit-insts,+atomic-buffer-global-pk-add-f16-insts,+atomic-ds-pk-add-16-insts,+atomic-fadd-rtn-insts,+atomic-flat-pk-add-16-insts,+atomic-fmin-fmax-global-f64,+atomic-global-pk-add-bf16-inst,+ci-insts,+cube-insts,+cvt-pknorm-vop2-insts,+dl-insts,+dot1-insts,+dot10-insts,+dot2-insts,+dot3-insts,+dot4-insts,+dot5-insts,+dot6-insts,+dot7-insts,+dpp,+fp8-conversion-insts,+fp8-insts,+gfx8-insts,+gfx9-insts,+gfx90a-insts,+gfx940-insts,+lerp-inst,+mai-insts,+qsad-insts,+s-memrealtime,+s-memtime-inst,+sad-insts,+wavefrontsize64,+xf32-insts" "uniform-work-group-size"="false" }
attributes #3 = { convergent nounwind "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="gfx942" "target-features"="+16-bit-insts,+atomic-buffer-global-pk-add-f16-insts,+atomic-ds-pk-add-16-insts,+atomic-fadd-rtn-insts,+atomic-flat-pk-add-16-insts,+atomic-fmin-fmax-global-f64,+atomic-global-pk-add-bf16-inst,+ci-insts,+cube-insts,+cvt-pknorm-vop2-insts,+dl-insts,+dot1-insts,+dot10-insts,+dot2-insts,+dot3-insts,+dot4-insts,+dot5-insts,+dot6-insts,+dot7-insts,+dpp,+fp8-conversion-insts,+fp8-insts,+gfx8-insts,+gfx9-insts,+gfx90a-insts,+gfx940-insts,+lerp-inst,+mai-insts,+qsad-insts,+s-memrealtime,+s-memtime-inst,+sad-insts,+wavefrontsize64,+xf32-insts" "uniform-work-group-size"="false" }
attributes #4 = { convergent nounwind willreturn memory(none) }
attributes #5 = { convergent nounwind }

!llvm.module.flags = !{!0, !1, !2}
!opencl.ocl.version = !{!3}
!llvm.errno.tbaa = !{!4}

!0 = !{i32 1, !"amdhsa_code_object_version", i32 600}
!1 = !{i32 1, !"wchar_size", i32 4}
!2 = !{i32 8, !"PIC Level", i32 2}
!3 = !{i32 1, i32 2}
!4 = !{!5, !5, i64 0}
!5 = !{!"int", !6, i64 0}
!6 = !{!"omnipotent char", !7, i64 0}
!7 = !{!"Simple C/C++ TBAA"}
!8 = !{i32 1, i32 1}
!9 = !{!"none", !"none"}
!10 = !{!"uint*", !"uint*"}
!11 = !{!"const", !""}
!12 = !{}
