; lanecheck: --target sm_120 --strategy native --block 32 --opt 2 --isel dag --backend-only
; lanecheck-found: crash
define <2 x float> @f0(<2 x float> %v2) {
  %t7 = call <2 x float> @llvm.canonicalize.v2f32(<2 x float> %v2)
  ret <2 x float> %t7
}
