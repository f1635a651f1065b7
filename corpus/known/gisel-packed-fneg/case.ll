; lanecheck: --target gfx950 --strategy native --block 64 --opt 0 --isel global --backend-only
; lanecheck-found: crash
define <2 x float> @f0() {
  %t = fpext <2 x half> splat (half 0xHBC00) to <2 x float>
  %t1 = fmul <2 x float> %t, %t
  ret <2 x float> %t1
}
