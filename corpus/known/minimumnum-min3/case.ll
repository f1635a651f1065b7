; lanecheck: --target gfx942 --strategy native --block 64 --opt 2 --isel dag --backend-only
; lanecheck-input: in1@6=4 in2@6=0x7F800001
; lanecheck-found: wrong-code
define float @f0(float %in, float %in1, float %in2) {
  %t = call float @llvm.minimumnum.f32(float %in, float %in2)
  %t2 = call float @llvm.minimumnum.f32(float %t, float %in1)
  ret float %t2
}
