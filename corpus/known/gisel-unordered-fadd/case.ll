; lanecheck: --target gfx942 --strategy native --block 64 --opt 2 --isel global --backend-only
; lanecheck-found: crash
target triple = "amdgcn-amd-amdhsa"

define float @f0(<3 x float> %in) {
  %r = call reassoc float @llvm.vector.reduce.fadd.v3f32(float -0.0, <3 x float> %in)
  ret float %r
}
