; ModuleID = 'block_sum.cu'
source_filename = "block_sum.cu"
target datalayout = "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

$_Z7waveSumIjET_S0_ = comdat any

@_ZZ8blockSumPKjPjE7partial = internal addrspace(3) global [32 x i32] undef, align 4

; Function Attrs: convergent mustprogress noinline norecurse nounwind optnone
define dso_local ptx_kernel void @_Z8blockSumPKjPj(ptr noundef %0, ptr noundef %1) #0 {
  %3 = alloca ptr, align 8
  %4 = alloca ptr, align 8
  %5 = alloca i32, align 4
  store ptr %0, ptr %3, align 8
  store ptr %1, ptr %4, align 8
  %6 = load ptr, ptr %3, align 8
  %7 = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %8 = sext i32 %7 to i64
  %9 = getelementptr inbounds i32, ptr %6, i64 %8
  %10 = load i32, ptr %9, align 4
  %11 = call noundef i32 @_Z7waveSumIjET_S0_(i32 noundef %10) #5
  store i32 %11, ptr %5, align 4
  %12 = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %13 = srem i32 %12, 32
  %14 = icmp eq i32 %13, 0
  br i1 %14, label %15, label %21

15:                                               ; preds = %2
  %16 = load i32, ptr %5, align 4
  %17 = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %18 = sdiv i32 %17, 32
  %19 = sext i32 %18 to i64
  %20 = getelementptr inbounds [32 x i32], ptr addrspacecast (ptr addrspace(3) @_ZZ8blockSumPKjPjE7partial to ptr), i64 0, i64 %19
  store i32 %16, ptr %20, align 4
  br label %21

21:                                               ; preds = %15, %2
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %22 = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %23 = icmp sge i32 %22, 32
  br i1 %23, label %24, label %25

24:                                               ; preds = %21
  br label %44

25:                                               ; preds = %21
  %26 = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %27 = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  %28 = sdiv i32 %27, 32
  %29 = icmp slt i32 %26, %28
  br i1 %29, label %30, label %35

30:                                               ; preds = %25
  %31 = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %32 = sext i32 %31 to i64
  %33 = getelementptr inbounds [32 x i32], ptr addrspacecast (ptr addrspace(3) @_ZZ8blockSumPKjPjE7partial to ptr), i64 0, i64 %32
  %34 = load i32, ptr %33, align 4
  br label %36

35:                                               ; preds = %25
  br label %36

36:                                               ; preds = %35, %30
  %37 = phi i32 [ %34, %30 ], [ 0, %35 ]
  %38 = call noundef i32 @_Z7waveSumIjET_S0_(i32 noundef %37) #5
  store i32 %38, ptr %5, align 4
  %39 = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %40 = icmp eq i32 %39, 0
  br i1 %40, label %41, label %44

41:                                               ; preds = %36
  %42 = load i32, ptr %5, align 4
  %43 = load ptr, ptr %4, align 8
  store i32 %42, ptr %43, align 4
  br label %44

44:                                               ; preds = %24, %41, %36
  ret void
}

; Function Attrs: convergent mustprogress noinline nounwind optnone
define linkonce_odr dso_local noundef i32 @_Z7waveSumIjET_S0_(i32 noundef %0) #1 comdat {
  %2 = alloca i32, align 4
  %3 = alloca i32, align 4
  store i32 %0, ptr %2, align 4
  store i32 16, ptr %3, align 4
  br label %4

4:                                                ; preds = %13, %1
  %5 = load i32, ptr %3, align 4
  %6 = icmp sgt i32 %5, 0
  br i1 %6, label %7, label %16

7:                                                ; preds = %4
  %8 = load i32, ptr %2, align 4
  %9 = load i32, ptr %3, align 4
  %10 = call i32 @llvm.nvvm.shfl.sync.bfly.i32(i32 -1, i32 %8, i32 %9, i32 31)
  %11 = load i32, ptr %2, align 4
  %12 = add i32 %11, %10
  store i32 %12, ptr %2, align 4
  br label %13

13:                                               ; preds = %7
  %14 = load i32, ptr %3, align 4
  %15 = sdiv i32 %14, 2
  store i32 %15, ptr %3, align 4
  br label %4, !llvm.loop !3

16:                                               ; preds = %4
  %17 = load i32, ptr %2, align 4
  ret i32 %17
}

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.nvvm.read.ptx.sreg.tid.x() #2

; Function Attrs: convergent nocallback nounwind
declare void @llvm.nvvm.barrier.cta.sync.aligned.all(i32) #3

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 1, 1025) i32 @llvm.nvvm.read.ptx.sreg.ntid.x() #2

; Function Attrs: convergent nocallback nounwind memory(inaccessiblemem: readwrite)
declare i32 @llvm.nvvm.shfl.sync.bfly.i32(i32, i32, i32, i32) #4

attributes #0 = { convergent mustprogress noinline norecurse nounwind optnone "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_90" "target-features"="+ptx80,+ptx88,+sm_90" "uniform-work-group-size"="true" }
attributes #1 = { convergent mustprogress noinline nounwind optnone "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="sm_90" "target-features"="+ptx80,+ptx88,+sm_90" }
attributes #2 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #3 = { convergent nocallback nounwind }
attributes #4 = { convergent nocallback nounwind memory(inaccessiblemem: readwrite) }
attributes #5 = { convergent nounwind }

!llvm.module.flags = !{!0, !1, !2}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 4, !"nvvm-reflect-ftz", i32 0}
!2 = !{i32 7, !"frame-pointer", i32 2}
!3 = distinct !{!3, !4}
!4 = !{!"llvm.loop.mustprogress"}
