; lanecheck: --target sm_60 --strategy native --block 32 --opt 2 --isel dag --backend-only
; lanecheck-input: in[2..3]@14=-0
; lanecheck-found: wrong-code
target triple = "nvptx64-nvidia-cuda"

define half @f0(<4 x half> %in) {
  %r = call nnan half @llvm.vector.reduce.fmax.v4f16(<4 x half> %in)
  ret half %r
}
