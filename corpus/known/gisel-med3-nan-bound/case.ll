; lanecheck: --target gfx900 --strategy native --block 64 --opt 2 --isel global --backend-only
; lanecheck-input: arg0[0]@0=0
; lanecheck-found: wrong-code
define <2 x float> @f0(<2 x float> %0) {
  %2 = call <2 x float> @llvm.maxnum.v2f32(<2 x float> %0, <2 x float> <float -1.000000e+00, float 0x7FF8000000000000>)
  %3 = call <2 x float> @llvm.minnum.v2f32(<2 x float> %2, <2 x float> <float 0x7FF8000000000000, float 0.000000e+00>)
  ret <2 x float> %3
}
