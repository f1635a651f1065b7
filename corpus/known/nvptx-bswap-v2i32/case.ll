; lanecheck: --target sm_100a --strategy native --block 32 --opt 2 --isel dag --backend-only
; lanecheck-found: crash
define <2 x i32> @f0(<2 x i32> %t2) {
  %t3 = call <2 x i32> @llvm.bswap.v2i32(<2 x i32> %t2)
  ret <2 x i32> %t3
}
