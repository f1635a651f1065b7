; lanecheck: --target gfx1030:wave64 --strategy native --block 64 --opt 2 --isel dag --backend-only
; lanecheck-input: in[1]@13=-0.5
; lanecheck-found: wrong-code
target triple = "amdgcn-amd-amdhsa"

define half @f0(<2 x float> %in) {
  %r = call float @llvm.vector.reduce.fmul.v2f32(float 1.0, <2 x float> %in)
  %t = fptrunc float %r to half
  ret half %t
}
