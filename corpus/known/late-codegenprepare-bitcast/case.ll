; lanecheck: --target gfx1100 --strategy native --block 32 --opt 2 --isel dag --backend-only
; lanecheck-found: invalid
define i24 @f0(<1 x i32> %0, i32 %1) {
  %3 = trunc <1 x i32> %0 to <1 x i24>
  br label %4
4:
  %5 = phi i24 [ 2, %2 ], [ %9, %4 ]
  %6 = phi i32 [ 0, %2 ], [ %10, %4 ]
  %7 = insertelement <1 x i24> poison, i24 %5, i32 0
  %8 = call <1 x i24> @llvm.smin.v1i24(<1 x i24> %3, <1 x i24> %7)
  %9 = extractelement <1 x i24> %8, i32 0
  %10 = add i32 %6, 1
  %exitcond.not = icmp eq i32 %6, %1
  br i1 %exitcond.not, label %11, label %4
11:
  ret i24 %5
}
