; lanecheck: --target gfx1201 --strategy native --block 32 --opt 2 --isel dag --backend-only
; lanecheck-found: hang
define <1 x i64> @f0(<8 x i16> %in) {
  %t = zext <8 x i16> %in to <8 x i64>
  %s = shufflevector <8 x i64> %t, <8 x i64> poison, <4 x i32> <i32 0, i32 2, i32 4, i32 6>
  %s2 = shufflevector <4 x i64> %s, <4 x i64> poison, <2 x i32> <i32 0, i32 2>
  %s4 = shufflevector <2 x i64> %s2, <2 x i64> poison, <1 x i32> zeroinitializer
  %s5 = shufflevector <2 x i64> %s2, <2 x i64> poison, <1 x i32> <i32 1>
  %t2 = add <1 x i64> %s4, %s5
  ret <1 x i64> %t2
}
