; lanecheck: --target sm_100 --strategy native --block 32 --opt 2 --isel dag --backend-only
; lanecheck-input: v6@8=1.1754942e-38
; lanecheck-found: wrong-code
define float @f0(float %v5, float %v6) "denormal-fp-math"="preserve-sign" {
  %p2 = fcmp nnan ninf nsz olt float %v5, %v6
  %t23 = select i1 %p2, float %v5, float %v6
  ret float %t23
}
