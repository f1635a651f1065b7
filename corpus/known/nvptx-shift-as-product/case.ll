; lanecheck: --target sm_120 --strategy native --block 32 --opt 2 --isel dag --backend-only
; lanecheck-input: late_v1i32_a[0]@7=-1
; lanecheck-found: wrong-code
define <1 x i64> @f0(<1 x i32> %late_v1i32_a) {
  %t4 = shl nsw <1 x i32> %late_v1i32_a, splat (i32 31)
  %t5 = sext <1 x i32> %t4 to <1 x i64>
  ret <1 x i64> %t5
}
