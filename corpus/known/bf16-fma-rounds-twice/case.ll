; lanecheck: --target sm_60 --strategy native --block 32 --opt 2 --isel dag --backend-only
; lanecheck-input: late_v1bf16_a[0]@19=-5.0309883e+30 late_v1bf16_b[0]@19=388
; lanecheck-found: wrong-code
define <1 x bfloat> @f0(<1 x bfloat> %late_v1bf16_a, <1 x bfloat> %late_v1bf16_b) {
  %t12 = call <1 x bfloat> @llvm.fma.v1bf16(<1 x bfloat> %late_v1bf16_a, <1 x bfloat> splat (bfloat 0xRC040), <1 x bfloat> %late_v1bf16_b)
  ret <1 x bfloat> %t12
}
