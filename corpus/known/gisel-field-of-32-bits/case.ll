; lanecheck: --target gfx942 --strategy native --block 64 --opt 2 --isel global --backend-only
; lanecheck-input: t4[0]@1=-3196847227023272163
; lanecheck-found: wrong-code
define <1 x i64> @f0(<1 x i64> %t4) {
  %t7 = shl <1 x i64> %t4, splat (i64 31)
  %t8 = lshr <1 x i64> %t7, splat (i64 32)
  ret <1 x i64> %t8
}
