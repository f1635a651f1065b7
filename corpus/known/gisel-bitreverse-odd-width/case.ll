; lanecheck: --target gfx1100:wave64 --strategy native --block 64 --opt 2 --isel global --backend-only
; lanecheck-found: crash
define <1 x i32> @f0(<1 x i32> %wide) {
  %1 = zext <1 x i32> %wide to <1 x i80>
  %t5 = call <1 x i80> @llvm.bitreverse.v1i80(<1 x i80> %1)
  %2 = trunc <1 x i80> %t5 to <1 x i32>
  ret <1 x i32> %2
}
