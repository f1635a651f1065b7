; lanecheck: --target sm_90 --strategy native --block 32 --opt 2 --isel dag --backend-only
; lanecheck-input: v@11=-1e-45
; lanecheck-found: wrong-code
define float @f0(float %v) #0 {
  %r = call float @llvm.fabs.f32(float %v)
  ret float %r
}
attributes #0 = { "denormal-fp-math-f32"="preserve-sign" }
