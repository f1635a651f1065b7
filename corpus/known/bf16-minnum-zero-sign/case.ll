; lanecheck: --target gfx942 --strategy native --block 64 --opt 2 --isel dag --backend-only
; lanecheck-input: in[0]@14=-0
; lanecheck-found: wrong-code
target triple = "amdgcn-amd-amdhsa"

define bfloat @f0(<2 x bfloat> %in) {
  %r = call nnan bfloat @llvm.vector.reduce.fmin.v2bf16(<2 x bfloat> %in)
  ret bfloat %r
}
