; lanecheck: --target gfx950 --strategy native --block 64 --opt 2 --isel global --backend-only
; lanecheck-found: crash
define float @f0(i8 %byte) {
  %x = uitofp i8 %byte to float
  %above = call float @llvm.maxnum.f32(float %x, float 0.000000e+00)
  %clamped = call float @llvm.minnum.f32(float %above, float 1.000000e+00)
  ret float %clamped
}
