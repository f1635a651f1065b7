; lanecheck: --target gfx1030:wave64 --strategy native --block 64 --opt 2 --isel dag --backend-only
; lanecheck-input: extra@6=0x7F800001 in[1]@6=4
; lanecheck-found: wrong-code
define float @f0(<2 x float> %in, float %extra) {
  %r = call nsz float @llvm.vector.reduce.fmin.v2f32(<2 x float> %in)
  %t = call float @llvm.minnum.f32(float %extra, float %r)
  ret float %t
}
