; lanecheck: --target gfx1201 --strategy native --block 1 --opt 0 --isel dag --backend-only
; lanecheck-input: any[0]=1 any1=1 arg0[0..31]=1 arg1[0]=1 arg3=1 arg4[0..31]=1 arg5[0..31]=1
; lanecheck-found: race
define amdgpu_kernel void @f0(ptr %0, <1 x i128> %1, i32 %any1, i128 %2, <32 x i128> %3, <32 x i128> %4, <1 x i32> %any) {
  %6 = load <32 x i128>, ptr %0, align 512
  %7 = trunc <1 x i32> %any to <1 x i1>
  %8 = extractelement <32 x i128> %6, i32 %any1
  %9 = call i128 @llvm.vp.reduce.add.v1i128(i128 %8, <1 x i128> %1, <1 x i1> %7, i32 1)
  %10 = insertelement <32 x i128> %3, i128 %2, i32 %any1
  %11 = insertelement <32 x i128> %4, i128 %9, i32 17
  %12 = shufflevector <32 x i128> %11, <32 x i128> %10, <32 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 16, i32 17, i32 50, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31>
  store <32 x i128> %12, ptr %0, align 512
  ret void
}
