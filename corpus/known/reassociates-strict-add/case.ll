; lanecheck: --target gfx950 --strategy native --block 64 --opt 2 --isel dag --backend-only
; lanecheck-input: v3@16=-33554432
; lanecheck-found: wrong-code
define float @f0(float %v3) {
  %t11 = fadd float %v3, 1.000000e+00
  %t18 = fadd fast float 1.000000e+00, %t11
  ret float %t18
}
