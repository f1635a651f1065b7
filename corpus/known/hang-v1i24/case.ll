; lanecheck: --target gfx1100 --strategy native --block 32 --opt 2 --isel dag --backend-only
; lanecheck-found: hang
define <1 x i32> @f0(<2 x i32> %v) {
  %t = trunc <2 x i32> %v to <2 x i24>
  %s2 = shufflevector <2 x i24> %t, <2 x i24> poison, <1 x i32> zeroinitializer
  %s3 = shufflevector <2 x i24> %t, <2 x i24> poison, <1 x i32> <i32 1>
  %t2 = add <1 x i24> %s2, %s3
  %t3 = zext <1 x i24> %t2 to <1 x i32>
  ret <1 x i32> %t3
}
