; lanecheck: --target gfx1201:wave64 --strategy native --block 64 --opt 2 --isel global --backend-only
; lanecheck-input: e@5=-0
; lanecheck-found: wrong-code
define float @f0(float %e) {
  %p1 = fcmp ogt float 0.000000e+00, %e
  %t1 = select i1 %p1, float 0.000000e+00, float %e
  ret float %t1
}
