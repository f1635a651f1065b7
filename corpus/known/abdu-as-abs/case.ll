; lanecheck: --target sm_100a --strategy native --block 32 --opt 2 --isel dag --backend-only
; lanecheck-input: arg0[0]@0=0
; lanecheck-found: wrong-code
define <4 x i64> @f0(<4 x i32> %0, <4 x i32> %1) {
  %3 = shufflevector <4 x i32> <i32 -1, i32 poison, i32 -1, i32 -1>, <4 x i32> %0, <4 x i32> <i32 0, i32 5, i32 2, i32 3>
  %4 = zext <4 x i32> %3 to <4 x i64>
  %5 = zext <4 x i32> %1 to <4 x i64>
  %6 = sub <4 x i64> %4, %5
  %7 = call <4 x i64> @llvm.abs.v4i64(<4 x i64> %6, i1 true)
  ret <4 x i64> %7
}
