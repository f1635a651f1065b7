; lanecheck: --target gfx1150:wave64 --strategy native --block 64 --opt 2 --isel dag --backend-only
; lanecheck-found: hang
define <1 x i32> @f0(<1 x i1> %in, <1 x i1> %other) {
  %t = zext <1 x i1> %in to <1 x i32>
  %t1 = zext <1 x i1> %other to <1 x i32>
  %t2 = call <1 x i32> @llvm.umax(<1 x i32> %t, <1 x i32> %t1)
  %t3 = call <1 x i32> @llvm.umin(<1 x i32> %t, <1 x i32> %t1)
  %t4 = sub <1 x i32> %t2, %t3
  ret <1 x i32> %t4
}
