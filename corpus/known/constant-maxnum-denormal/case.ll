; lanecheck: --target gfx1030 --strategy native --block 32 --opt 2 --isel dag --backend-only
; lanecheck-found: wrong-code
define float @f0() "denormal-fp-math-f32"="preserve-sign" {
  %r = call float @llvm.vector.reduce.fmax.v2f32(<2 x float> <float 0x36A0000000000000, float 0xFFF0000000000000>)
  ret float %r
}
