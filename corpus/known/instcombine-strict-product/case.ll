; lanecheck: --target gfx1201:wave64 --strategy native --block 64 --opt 2 --isel dag
; lanecheck-input: v@3=-104947008
; lanecheck-found: wrong-code
define float @f0(float %v) {
  %t2.1 = fmul float %v, -6.500000e+00
  %t3.1 = fmul reassoc float %v, %t2.1
  ret float %t3.1
}
