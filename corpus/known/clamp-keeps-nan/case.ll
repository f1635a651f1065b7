; lanecheck: --target gfx1201:wave64 --strategy native --block 64 --opt 2 --isel dag
; lanecheck-input: e16@10=0xFFFFFFFF
; lanecheck-found: wrong-code
define float @f0(float %e16) {
  %p = fcmp olt float 0.000000e+00, %e16
  %t1 = select i1 %p, float 0.000000e+00, float %e16
  %p30 = fcmp olt float %t1, 0.000000e+00
  %t31 = select i1 %p30, float %t1, float 0.000000e+00
  ret float %t31
}
