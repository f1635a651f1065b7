; lanecheck: --target sm_90 --strategy native --block 32 --opt 2 --isel dag --backend-only
; lanecheck-input: in[0]@0=0
; lanecheck-found: wrong-code
define i1 @f0(<1 x float> %in) {
  %t = fptosi <1 x float> %in to <1 x i1>
  %r = call i1 @llvm.vector.reduce.or.v1i1(<1 x i1> %t)
  ret i1 %r
}
