; lanecheck: --target gfx1150:wave64 --strategy native --block 64 --opt 0 --isel dag --backend-only
; lanecheck-input: t3[0]@1=-3196847227023272163
; lanecheck-found: wrong-code
define <1 x i64> @f0(<1 x i64> %t3) {
  %t6 = call <1 x i64> @llvm.bswap.v1i64(<1 x i64> %t3)
  ret <1 x i64> %t6
}
