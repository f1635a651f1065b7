; lanecheck: --target gfx90a --strategy native --block 64 --opt 2 --isel global --backend-only
; lanecheck-input: v.1@10=0x7FFFFFFF
; lanecheck-found: wrong-code
define float @f0(float %v.1, float %t) {
  %t18 = call float @llvm.minnum.f32(float %t, float 1.000000e+00)
  %1 = call float @llvm.minimum.f32(float %t18, float %v.1)
  ret float %1
}
