; lanecheck: --target sm_90 --strategy native --block 32 --opt 2 --isel dag
; lanecheck-input: in[1]@0=1 in[3]@0=1
; lanecheck-found: wrong-code
target triple = "nvptx64-nvidia-cuda"

define i32 @f0(<4 x i32> %in) {
  %s = shufflevector <4 x i32> %in, <4 x i32> poison, <4 x i32> <i32 2, i32 3, i32 poison, i32 poison>
  %t = add <4 x i32> %in, %s
  %s1 = shufflevector <4 x i32> %t, <4 x i32> poison, <4 x i32> <i32 1, i32 poison, i32 poison, i32 poison>
  %t1 = call <4 x i32> @llvm.smax.v4i32(<4 x i32> %t, <4 x i32> %s1)
  %e = extractelement <4 x i32> %t1, i64 0
  ret i32 %e
}
