; lanecheck: --target sm_90 --strategy native --block 32 --opt 2 --isel dag --backend-only
; lanecheck-input: a@0=-1.1754942e-38
; lanecheck-found: wrong-code
define float @f(float %a, float %b) "denormal-fp-math"="preserve-sign,ieee" {
  %r = fadd float %a, %b
  ret float %r
}
