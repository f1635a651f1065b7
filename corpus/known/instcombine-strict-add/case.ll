; lanecheck: --target sm_90 --strategy native --block 32 --opt 2 --isel dag
; lanecheck-input: x@16=-33554432
; lanecheck-found: wrong-code
define float @f0(float %x) {
  %a = fadd float %x, 1.000000e+00
  %b = fadd reassoc nsz float %a, 1.000000e+00
  ret float %b
}
