; lanecheck: --target gfx90a --strategy native --block 64 --opt 2 --isel dag --backend-only
; lanecheck-found: crash
define <1 x double> @f0(<1 x double> %late_v1f64_a, <1 x double> %t2) {
  %t4 = call <1 x double> @llvm.copysign.v1f64(<1 x double> %t2, <1 x double> %late_v1f64_a)
  %t5 = call <1 x double> @llvm.fmuladd.v1f64(<1 x double> %t4, <1 x double> %t2, <1 x double> %t4)
  ret <1 x double> %t5
}
