; lanecheck: --target sm_80 --strategy native --block 32 --opt 2 --isel dag --backend-only
; lanecheck-found: crash
define <1 x float> @f0(<1 x i128> %t2) {
  %t8 = sitofp <1 x i128> %t2 to <1 x float>
  ret <1 x float> %t8
}
