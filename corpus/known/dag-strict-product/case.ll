; lanecheck: --target sm_60 --strategy native --block 32 --opt 2 --isel dag --backend-only
; lanecheck-input: in[0]@8=3.4028235e+38
; lanecheck-found: wrong-code
define float @f0(<2 x float> %in) {
  %t = fmul <2 x float> %in, splat (float 2.000000e+00)
  %r = call reassoc float @llvm.vector.reduce.fmul.v2f32(float 1.000000e+00, <2 x float> %t)
  ret float %r
}
