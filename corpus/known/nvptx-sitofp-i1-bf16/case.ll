; lanecheck: --target sm_120 --strategy native --block 32 --opt 2 --isel dag --backend-only
; lanecheck-input: in[0]@0=0
; lanecheck-found: wrong-code
target triple = "nvptx64-nvidia-cuda"

define bfloat @f0(<2 x half> %in) {
  %p = fcmp une <2 x half> %in, <half 0.5, half 3.0>
  %t = sitofp <2 x i1> %p to <2 x bfloat>
  %r = call bfloat @llvm.vector.reduce.fadd.v2bf16(bfloat -0.0, <2 x bfloat> %t)
  ret bfloat %r
}
