; lanecheck: --target gfx1030 --strategy native --block 32 --opt 2 --isel dag --backend-only
; lanecheck-found: crash
define half @f0() {
  %sums = call <3 x half> @llvm.vector.partial.reduce.fadd.v3f16.v3f16(<3 x half> splat (half 0xH8000), <3 x half> <half 0xH3C00, half 0xH3800, half 0xH4000>)
  %r = call reassoc half @llvm.vector.reduce.fadd.v3f16(half 0xH8000, <3 x half> %sums)
  ret half %r
}
