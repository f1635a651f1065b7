; lanecheck: --target sm_90 --strategy native --block 32 --opt 2 --isel dag
; lanecheck-input: in[1]@0=1
; lanecheck-found: wrong-code
target triple = "nvptx64-nvidia-cuda"

define i32 @f0(<3 x i32> %in) {
  %s = shufflevector <3 x i32> %in, <3 x i32> poison, <3 x i32> <i32 1, i32 2, i32 poison>
  %t = add <3 x i32> %in, %s
  %s1 = shufflevector <3 x i32> %t, <3 x i32> poison, <3 x i32> <i32 1, i32 poison, i32 poison>
  %t1 = add <3 x i32> %t, %s1
  %e = extractelement <3 x i32> %t1, i64 0
  ret i32 %e
}
