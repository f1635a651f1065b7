; lanecheck: --target gfx1201:wave64 --strategy native --block 64 --opt 2 --isel dag --backend-only
; lanecheck-input: t[0]@47=-1e-45
; lanecheck-found: wrong-code
define float @f0(<4 x float> %t) {
  %t1 = shufflevector <4 x float> %t, <4 x float> poison, <4 x i32> zeroinitializer
  %t2 = fmul <4 x float> %t1, splat (float -6.500000e+00)
  %r = call reassoc nnan ninf nsz float @llvm.vector.reduce.fadd.v4f32(float -0.000000e+00, <4 x float> %t2)
  ret float %r
}
