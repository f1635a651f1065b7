; lanecheck: --target sm_90 --strategy native --block 32 --opt 2 --isel dag --backend-only
; lanecheck-input: e@14=-0
; lanecheck-found: wrong-code
define float @f0(float %e, float %e1) {
  %p = fcmp nnan olt float %e, %e1
  %t = select i1 %p, float %e, float %e1
  ret float %t
}
