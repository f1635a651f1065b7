; lanecheck: --target gfx908 --strategy native --block 64 --opt 2 --isel dag --backend-only
; lanecheck-input: arg0[0]@0=0
; lanecheck-found: wrong-code
define <4 x i128> @f0(<4 x i128> %0, <4 x i128> %1, <4 x i128> %2, <4 x i128> %3, <4 x i128> %4, <4 x i128> %5) {
  %7 = mul <4 x i128> %4, %3
  %8 = call i128 @llvm.vector.reduce.add(<4 x i128> %7)
  %9 = insertelement <4 x i128> zeroinitializer, i128 %8, i32 1
  %10 = mul <4 x i128> %1, %5
  %11 = call i128 @llvm.vector.reduce.add(<4 x i128> %10)
  %12 = mul <4 x i128> %4, %0
  %13 = call i128 @llvm.vector.reduce.add(<4 x i128> %12)
  %14 = add i128 %11, %13
  %15 = insertelement <4 x i128> %9, i128 %14, i32 2
  %16 = mul <4 x i128> %1, %2
  %17 = call i128 @llvm.vector.reduce.add(<4 x i128> %16)
  %18 = insertelement <4 x i128> %15, i128 %17, i32 3
  ret <4 x i128> %18
}
