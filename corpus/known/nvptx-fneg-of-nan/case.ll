; lanecheck: --target sm_100a --strategy native --block 32 --opt 2 --isel dag --backend-only
; lanecheck-input: in[1]@6=4 late_f32_a@6=0x7F800001
; lanecheck-found: wrong-code
define float @f0(<2 x float> %in, float %late_f32_a) {
  %r = extractelement <2 x float> %in, i32 1
  %1 = fneg float %late_f32_a
  %t1 = call float @llvm.copysign.f32(float %r, float %1)
  ret float %t1
}
