; lanecheck: --target gfx908 --strategy native --block 64 --opt 2 --isel dag --backend-only
; lanecheck-input: v@48=0x7F800001
; lanecheck-found: wrong-code
define float @f0(float %v, float %k) "denormal-fp-math-f32"="preserve-sign" {
  %t2 = fmul float %v, -1.000000e+00
  %t3 = call float @llvm.minimumnum.f32(float %t2, float %k)
  ret float %t3
}
