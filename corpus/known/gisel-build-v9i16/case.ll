; lanecheck: --target gfx1201 --strategy native --block 32 --opt 2 --isel global --backend-only
; lanecheck-found: crash
define <4 x i1> @f0(i1 %0, i1 %1, <9 x i1> %2, <36 x i1> %3) {
  %5 = shufflevector <36 x i1> %3, <36 x i1> poison, <9 x i32> <i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 16, i32 17>
  %6 = call i1 @llvm.vp.reduce.add.v9i1(i1 %1, <9 x i1> %5, <9 x i1> %2, i32 9)
  %7 = insertelement <4 x i1> zeroinitializer, i1 %6, i32 1
  %8 = shufflevector <36 x i1> %3, <36 x i1> poison, <9 x i32> <i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26>
  %9 = call i1 @llvm.vp.reduce.add.v9i1(i1 %0, <9 x i1> %8, <9 x i1> %2, i32 9)
  %10 = insertelement <4 x i1> %7, i1 %9, i32 2
  ret <4 x i1> %10
}
