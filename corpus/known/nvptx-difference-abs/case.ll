; lanecheck: --target sm_70 --strategy native --block 32 --opt 2 --isel dag --backend-only
; lanecheck-input: in[0]@0=0
; lanecheck-found: wrong-code
define <4 x i32> @f0(<4 x i16> %in, <4 x i16> %other) {
  %t = select <4 x i1> <i1 false, i1 false, i1 false, i1 true>, <4 x i16> %in, <4 x i16> splat (i16 -1)
  %t1 = zext <4 x i16> %t to <4 x i32>
  %t2 = zext <4 x i16> %other to <4 x i32>
  %t3 = call <4 x i32> @llvm.umax.v4i32(<4 x i32> %t1, <4 x i32> %t2)
  %t4 = call <4 x i32> @llvm.umin.v4i32(<4 x i32> %t1, <4 x i32> %t2)
  %t5 = sub <4 x i32> %t3, %t4
  ret <4 x i32> %t5
}
