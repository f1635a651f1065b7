; lanecheck: --target gfx942 --strategy native --block 64 --opt 2 --isel global --backend-only
; lanecheck-found: crash
define <1 x i32> @f0(<1 x i32> %t7) {
  %t9 = sext <1 x i32> %t7 to <1 x i65>
  %t12 = call <1 x i65> @llvm.cttz.v1i65(<1 x i65> %t9, i1 false)
  %1 = trunc <1 x i65> %t12 to <1 x i32>
  ret <1 x i32> %1
}
