; lanecheck: --target sm_70 --strategy native --block 32 --opt 2 --isel dag --backend-only
; lanecheck-input: in[0]@8=65504 in[1]@8=6.097555e-05
; lanecheck-found: wrong-code
define half @f0(<2 x half> %in) "denormal-fp-math"="preserve-sign" {
  %r = call half @llvm.vector.reduce.fmin.v2f16(<2 x half> %in)
  ret half %r
}
