; lanecheck: --target sm_60 --strategy native --block 32 --opt 2 --isel dag
; lanecheck-input: in[0]@0=1
; lanecheck-found: wrong-code
target triple = "nvptx64-nvidia-cuda"

define i32 @f0(<1 x i1> %in) {
  %t = sext <1 x i1> %in to <1 x i32>
  %r = call i32 @llvm.vector.reduce.mul.v1i32(<1 x i32> %t)
  ret i32 %r
}
