; lanecheck: --target gfx942 --strategy native --block 64 --opt 2 --isel dag --backend-only
; lanecheck-input: v@5=-0 v2@5=-0
; lanecheck-found: wrong-code
define float @f0(float %v, float %v2) {
  %t5 = fadd ninf contract float 1.000000e+00, %v
  %t8 = fmul ninf contract float %t5, %v2
  ret float %t8
}
