; lanecheck: --target gfx1201 --strategy native --block 32 --opt 2 --isel dag --backend-only
; lanecheck-input: in[0]@14=-0
; lanecheck-found: wrong-code
define <1 x float> @f0(<1 x float> %in, <1 x float> %s) {
  %p = fcmp nnan olt <1 x float> %in, %s
  %t = select <1 x i1> %p, <1 x float> %in, <1 x float> %s
  ret <1 x float> %t
}
