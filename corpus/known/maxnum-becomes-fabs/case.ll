; lanecheck: --target gfx1030:wave64 --strategy native --block 64 --opt 2 --isel dag
; lanecheck-input: in@11=-1e-45
; lanecheck-found: wrong-code
define float @f0(float %in) "denormal-fp-math"="preserve-sign" {
  %t1 = fneg float %in
  %t2 = call float @llvm.maxnum.f32(float %in, float %t1)
  ret float %t2
}
