; lanecheck: --target gfx1100 --strategy native --block 32 --opt 2 --isel global --backend-only
; lanecheck-found: crash
define half @f0(<4 x i1> %0) {
  %2 = call half @llvm.vp.reduce.fmul.v4f16(half 0xH3C00, <4 x half> <half 0xH4000, half 0xHFC00, half 0xH3800, half 0xHBC00>, <4 x i1> %0, i32 4)
  ret half %2
}
