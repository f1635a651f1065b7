; lanecheck: --target gfx942 --strategy native --block 64 --opt 2 --isel dag --backend-only
; lanecheck-input: a@0=0x7F81
; lanecheck-found: wrong-code
define float @f0(bfloat %a, float %b) {
  %wide = fpext bfloat %a to float
  %r = call float @llvm.minimumnum.f32(float %wide, float %b)
  ret float %r
}
