; lanecheck: --target gfx908 --strategy native --block 64 --opt 2 --isel global --backend-only
; lanecheck-input: in[0]@14=-0
; lanecheck-found: wrong-code
target triple = "amdgcn-amd-amdhsa"

define float @f0(<2 x float> %in) {
  %r = call nnan float @llvm.vector.reduce.fmin.v2f32(<2 x float> %in)
  ret float %r
}
